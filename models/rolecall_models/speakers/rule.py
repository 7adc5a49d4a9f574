"""The baseline of Hutchinson, Zhang and Ostendorf: most turns is the host, five utterances or fewer a soundbite."""

import numpy as np

from rolecall_models.hearing import Heard
from rolecall_models.kernels import Array
from rolecall_models.speakers.labeller import BROADCAST, GUEST, HOST, SOUNDBITE, Evidence, Judgement

MOST_SOUNDBITE_UTTERANCES = 5
_PUBLISHED_ACCURACY = 0.8  # the mean over the paper's three sets, which is all that the rule knows of its own odds


def rule_roles(counts: Array) -> Array:
    """Each speaker's role, as an index into BROADCAST_ROLES."""
    roles = np.where(counts["utterances"] <= MOST_SOUNDBITE_UTTERANCES, SOUNDBITE, GUEST)
    if len(counts):
        roles[counts["turns"].argmax()] = HOST
    return roles


class Rule:
    """A labeller with no state and no training. It cannot tell the genre, and takes a broadcast unless told."""

    def start(self) -> "Rule":
        return self

    def read(self, heard: Heard) -> None:
        pass

    def judge(self, evidence: Evidence, genre: str | None) -> Judgement:
        genre, turns = genre or BROADCAST, evidence.counts["turns"]
        roles = np.where(np.eye(3)[rule_roles(evidence.counts)], _PUBLISHED_ACCURACY, (1 - _PUBLISHED_ACCURACY) / 2)
        return Judgement(genre, roles if genre == BROADCAST else None, turns / max(turns.sum(), 1), "rule")
