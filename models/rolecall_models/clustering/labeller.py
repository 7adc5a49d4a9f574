"""Labelling a new show as the clustering of an archive would have."""

from typing import NamedTuple

import numpy as np

from rolecall_models.clustering.features import TALK_TIME, TURNS, measures_of, scaled
from rolecall_models.kernels import Array
from rolecall_models.network import Network
from rolecall_models.speakers.labeller import BROADCAST, BROADCAST_ROLES, HOST, Evidence, Judgement, main_host_scores
from rolecall_models.token_blocks import TokenBlock

_LEAST_HOST = 0.5
_SOME_DOUBT = 0.05  # so that turns decide in a meeting where nobody is like a host
_NO_ROLES = np.zeros((0, len(BROADCAST_ROLES)))


class RoleClusters(NamedTuple):
    """The layers of a network that has learnt the archive's clusters."""

    hidden_weights: Array
    hidden_biases: Array
    role_weights: Array
    role_biases: Array

    def start(self) -> "ClusterLabeller":
        return ClusterLabeller(Network.of_layers(*self))


class ClusterLabeller(NamedTuple):
    """It takes a broadcast unless told otherwise. A meeting's leader is whoever is most like a host."""

    network: Network

    def read(self, block: TokenBlock) -> None:
        pass

    def judge(self, evidence: Evidence, genre: str | None) -> Judgement:
        genre, counts = genre or BROADCAST, evidence.counts
        roles = self._probabilities(describe(counts, evidence.phrases)) if len(counts) else _NO_ROLES
        if genre != BROADCAST:
            likeness = counts["turns"] * np.sqrt(roles[:, HOST] + _SOME_DOUBT)
            return Judgement(genre, None, likeness / max(likeness.sum(), 1e-9), "clusters")
        return Judgement(genre, roles, main_host_scores(roles), "clusters")

    def _probabilities(self, inputs: Array) -> Array:
        scores = self.network.logits(inputs.astype(np.float32, order="C")).astype(float)
        roles: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
        roles /= roles.sum(axis=1, keepdims=True)
        # Every show has a host.
        likeliest = roles[roles[:, HOST].argmax()]
        if likeliest[HOST] < _LEAST_HOST:
            likeliest *= (1 - _LEAST_HOST) / (1 - likeliest[HOST]) * (1 - 1e-9)
            likeliest[HOST] = _LEAST_HOST
        return roles


def describe(counts: Array, phrases: Array) -> Array:
    """The network's inputs: what is clustered, and what tells one format, or stage of a show, from another."""
    measures = measures_of(counts, phrases)
    talk, order = measures[:, TALK_TIME], np.arange(len(counts))
    since_heard = counts["last_end"].max() - counts["last_end"]
    asking = counts["questions"] / (counts["words"] + 100)
    own = [np.log(measures[:, TURNS]), talk / (talk.max() + 1), order == 0, np.log1p(since_heard / 60), asking]
    shared = np.log1p([talk.sum(), talk.min(), len(talk)])
    return np.hstack([scaled(measures), np.array(own).T, np.broadcast_to(shared, (len(talk), len(shared)))])
