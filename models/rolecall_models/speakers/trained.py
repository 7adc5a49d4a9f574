"""The trained labeller: networks for the genre, the roles and the leader, over words and turn-taking."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, pinned_kernel
from rolecall_models.network import Network, chances
from rolecall_models.speakers.features import Features, FeatureTracker
from rolecall_models.speakers.labeller import BROADCAST, HOST, MEETING, Evidence, Judgement, main_host_scores
from rolecall_models.speakers.ngram_scores import NgramModel
from rolecall_models.speakers.rehearsal import Rehearsal
from rolecall_models.speakers.upgrade import upgrade
from rolecall_models.token_blocks import TokenBlock

_HOSTLESS = 0.1  # the odds of a broadcast in which no host has spoken, beside what its speakers suggest one by one
_NO_LANGUAGES = np.array([], str)


class Classifiers(NamedTuple):
    genre: Network
    """The log odds of a meeting."""
    roles: Network
    leader: Network
    """The log odds that a speaker leads rather than nobody."""

    def likeliest_genre(self, features: Features) -> str:
        return MEETING if self.genre.logits(features.conversation).item() > 0 else BROADCAST

    def judge(self, features: Features, genre: str, method: str) -> Judgement:
        if genre == MEETING:
            return Judgement(genre, None, chances(self.leader.logits(features.speakers)[:, 0].astype(float)), method)
        roles = role_chances(self.roles.logits(features.speakers))
        return Judgement(genre, roles, main_host_scores(roles), method)


def role_chances(logits: Array) -> Array:
    """Each speaker's probability of each role, given that a broadcast nearly always has a host."""
    roles = logits.astype(float)
    _to_role_chances(roles)
    return roles


@pinned_kernel
def _to_role_chances(roles: Array) -> None:
    hostless = 1.0
    for own in roles:
        highest = max(own[0], own[1], own[2])
        for role in range(len(own)):
            own[role] = np.exp(own[role] - highest)
        _normalise(own)
        hostless *= max(1 - own[HOST], 1e-9)
    for own in roles:
        own[HOST] /= 1 - (1 - _HOSTLESS) * hostless / max(1 - own[HOST], 1e-9)
        _normalise(own)


@inlined
def _normalise(own: Array) -> None:
    total = own[0] + own[1] + own[2]
    for role in range(len(own)):
        own[role] /= total


class SpeakerModel(NamedTuple):
    """`structural` reads turn-taking and stock phrases, and serves the languages whose words were not learnt."""

    ngrams: NgramModel
    lexical: Classifiers
    structural: Classifiers
    without_roles: Array = _NO_LANGUAGES
    """Languages that the model knows, but in which it was given too few roles to learn their words."""
    without_leaders: Array = _NO_LANGUAGES
    rehearsal: tuple[Rehearsal, ...] = ()
    """Not needed to analyse. There is one for each time that the labeller was fitted or adjusted."""

    @staticmethod
    def upgrade(arrays: dict[str, Array]) -> dict[str, Array]:
        return upgrade(arrays)

    def unlearnt(self, genre: str) -> Array:
        return self.without_leaders if genre == MEETING else self.without_roles

    def judge(self, features: Features, genre: str | None, language: str | None) -> Judgement:
        """`language` is None if the model does not know it."""
        classifiers, method = (self.structural, "structure") if language is None else (self.lexical, "trained")
        genre = genre or classifiers.likeliest_genre(features)
        if language in self.unlearnt(genre).tolist():
            classifiers = self.structural
        return classifiers.judge(features, genre, method)

    def start(self) -> "TrainedLabeller":
        return TrainedLabeller(self)


class TrainedLabeller:
    __slots__ = ("_features", "_model")

    def __init__(self, model: SpeakerModel) -> None:
        self._model = model
        self._features = FeatureTracker(model.ngrams)

    def read(self, block: TokenBlock) -> None:
        self._features.read(block)

    def judge(self, evidence: Evidence, genre: str | None) -> Judgement:
        language = evidence.language if evidence.knows_language else None
        return self._model.judge(self._features.features(evidence), genre, language)
