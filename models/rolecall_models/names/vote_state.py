"""The state that the votes of one conversation are counted in."""

import numpy as np

from rolecall_models.kernels import with_room
from rolecall_models.names.candidates import CANDIDATE, CANDIDATES, FULL_NAME, FULL_NAMES
from rolecall_models.names.claims import CLAIM, Claim, weigh_claims
from rolecall_models.names.mentions import MENTION
from rolecall_models.names.networks import NameModel
from rolecall_models.names.votes import PROGRESS, WAITING, VoteCounts, count_votes
from rolecall_models.names.word_classes import class_table
from rolecall_models.token_blocks import TokenBlock
from rolecall_models.transcript import NOBODY


class VoteState:
    """Each speaker's candidate names so far. It keeps the last `room` mentions."""

    __slots__ = ("_model", "counts")

    def __init__(self, model: NameModel, room: int = WAITING) -> None:
        self._model = model
        self.counts = VoteCounts(
            progress=np.zeros(1, PROGRESS),
            mentions=np.zeros(room, MENTION),
            full_names=np.zeros(FULL_NAMES, FULL_NAME),
            turns=np.zeros(0, np.int32),
            candidates=np.zeros((0, CANDIDATES), CANDIDATE),
        )
        self.counts.progress["speaker"] = self.counts.progress["last"] = NOBODY

    def read(self, block: TokenBlock, text: bytearray) -> None:
        counts = self.counts
        if block.speakers > len(counts.turns):
            self.counts = counts._replace(
                turns=with_room(counts.turns, block.speakers), candidates=with_room(counts.candidates, block.speakers)
            )
        count_votes(block, np.frombuffer(text, np.uint8), class_table(), self._model, self.counts)

    def claims(self, least_odds: float) -> list[Claim]:
        """The claims that have at least those log-odds."""
        claims = np.empty(self.counts.candidates.size, CLAIM)
        count = weigh_claims(self.counts.candidates, least_odds, claims)
        return list(map(Claim._make, claims[:count].tolist()))
