"""The baseline of Hutchinson, Zhang and Ostendorf: most turns is the host, five utterances or fewer a soundbite."""

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.speakers.labeller import BROADCAST, GUEST, HOST, SOUNDBITE, Evidence, Judgement
from rolecall_models.token_blocks import TokenBlock

MOST_SOUNDBITE_UTTERANCES = 5
_PUBLISHED_ACCURACY = 0.8  # the mean over the paper's three sets, which is all that the rule knows of its own odds


def rule_role(has_most_turns: bool, utterances: int) -> int:
    """A speaker's role, as an index into BROADCAST_ROLES."""
    return HOST if has_most_turns else SOUNDBITE if utterances <= MOST_SOUNDBITE_UTTERANCES else GUEST


def rule_roles(counts: Array) -> Array:
    host = counts["turns"].argmax() if len(counts) else None
    return np.array([rule_role(number == host, said) for number, said in enumerate(counts["utterances"])], int)


class Rule:
    """A labeller with no state and no training. It cannot tell the genre, and takes a broadcast unless told."""

    def start(self) -> "Rule":
        return self

    def read(self, block: TokenBlock) -> None:
        pass

    def judge(self, evidence: Evidence, genre: str | None) -> Judgement:
        genre, turns = genre or BROADCAST, evidence.counts["turns"]
        roles = np.where(np.eye(3)[rule_roles(evidence.counts)], _PUBLISHED_ACCURACY, (1 - _PUBLISHED_ACCURACY) / 2)
        return Judgement(genre, roles if genre == BROADCAST else None, turns / max(turns.sum(), 1), "rule")
