"""The trained labeller: networks for the genre, the roles and the leader, over cues and turn-taking."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.network import Network, chances
from rolecall_models.speakers.features import Features, FeatureTracker
from rolecall_models.speakers.labeller import BROADCAST, HOST, MEETING, Evidence, Judgement
from rolecall_models.speakers.ngram_scores import NgramModel
from rolecall_models.token_blocks import TokenBlock

_HOSTLESS = 0.1  # the odds of a broadcast in which no host has spoken, beside what its speakers suggest one by one


class Classifiers(NamedTuple):
    genre: Network
    """The log odds of a meeting."""
    roles: Network
    leader: Network
    """The log odds that a speaker leads rather than nobody."""

    def judge(self, features: Features, genre: str | None, method: str) -> Judgement:
        if genre is None:
            genre = MEETING if self.genre.logits(features.conversation).item() > 0 else BROADCAST
        if genre == MEETING:
            return Judgement(genre, None, chances(self.leader.logits(features.speakers)[:, 0].astype(float)), method)
        roles = role_chances(self.roles.logits(features.speakers))
        return Judgement(genre, roles, roles[:, HOST] / max(roles[:, HOST].sum(), 1), method)


def role_chances(logits: Array) -> Array:
    """Each speaker's probability of each role, given that a broadcast nearly always has a host."""
    roles = chances(logits.astype(float))
    roles /= roles.sum(axis=1, keepdims=True)
    others = np.maximum(1 - roles[:, HOST], 1e-9)
    roles[:, HOST] /= 1 - (1 - _HOSTLESS) * others.prod() / others
    roles /= roles.sum(axis=1, keepdims=True)
    return roles


class SpeakerModel(NamedTuple):
    """`wordless` reads only the structure of the talk, and serves the languages that the lexicon does not know."""

    cues: NgramModel
    worded: Classifiers
    wordless: Classifiers

    def start(self) -> "TrainedLabeller":
        return TrainedLabeller(self)


class TrainedLabeller:
    __slots__ = ("_features", "_model")

    def __init__(self, model: SpeakerModel) -> None:
        self._model = model
        self._features = FeatureTracker(model.cues)

    def read(self, block: TokenBlock) -> None:
        self._features.read(block)

    def judge(self, evidence: Evidence, genre: str | None) -> Judgement:
        features = self._features.features(evidence)
        if evidence.knows_language:
            return self._model.worded.judge(features, genre, "trained")
        return self._model.wordless.judge(features, genre, "structure")
