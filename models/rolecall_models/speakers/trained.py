"""The trained labeller: networks for the genre, the roles and the leader, over cues and turn-taking."""

from typing import NamedTuple

import numpy as np

from rolecall_models.hearing import Heard
from rolecall_models.kernels import Array
from rolecall_models.speakers.cues import CueModel
from rolecall_models.speakers.features import Features, Observer
from rolecall_models.speakers.labeller import BROADCAST, HOST, MEETING, Evidence, Judgement
from rolecall_models.speakers.network import Network, softmax


class Classifiers(NamedTuple):
    genre: Network
    """The log odds of a meeting."""
    roles: Network
    leader: Network
    """The log odds that a speaker leads rather than nobody."""

    def judge(self, features: Features, genre: str | None, method: str) -> Judgement:
        if genre is None:
            genre = MEETING if self.genre.logits(features.conversation).item() > 0 else BROADCAST
        leading = self.leader.logits(features.speakers)[:, 0]
        if genre == MEETING:
            return Judgement(genre, None, leader_shares(leading), method)
        roles = softmax(self.roles.logits(features.speakers))
        return Judgement(genre, roles, roles[:, HOST] / max(roles[:, HOST].sum(), 1), method)


def leader_shares(logits: Array) -> Array:
    """At most one speaker leads. What the shares lack of 1 is the probability that nobody does."""
    shares: Array = np.exp(logits - np.logaddexp.reduce(logits, initial=0))
    return shares


class SpeakerModel(NamedTuple):
    """`wordless` reads only the structure of the talk, and serves the languages that the lexicon does not know."""

    cues: CueModel
    worded: Classifiers
    wordless: Classifiers

    def start(self) -> "TrainedLabeller":
        return TrainedLabeller(self)


class TrainedLabeller:
    __slots__ = ("_model", "_observer")

    def __init__(self, model: SpeakerModel) -> None:
        self._model = model
        self._observer = Observer(model.cues)

    def read(self, heard: Heard) -> None:
        self._observer.read(heard)

    def judge(self, evidence: Evidence, genre: str | None) -> Judgement:
        features = self._observer.features(evidence)
        if evidence.knows_language:
            return self._model.worded.judge(features, genre, "trained")
        return self._model.wordless.judge(features, genre, "structure")
