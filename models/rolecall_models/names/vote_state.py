"""The state that the votes of one conversation are counted in."""

import numpy as np

from rolecall_models.kernels import Array, with_room
from rolecall_models.names.candidates import CANDIDATE, CANDIDATES, FULL_NAME, FULL_NAMES
from rolecall_models.names.claims import CLAIM, weigh_claims
from rolecall_models.names.context_words import cue_table
from rolecall_models.names.mentions import MENTION
from rolecall_models.names.votes import PROGRESS, WAITING, read_block
from rolecall_models.token_blocks import TokenBlock
from rolecall_models.transcript import NOBODY


class VoteState:
    """Each speaker's candidate names so far. It keeps the last `room` mentions."""

    __slots__ = ("_full_names", "_networks", "_progress", "_turns", "candidates", "mentions")

    def __init__(self, networks: Array, room: int = WAITING) -> None:
        self.candidates = np.zeros((0, CANDIDATES), CANDIDATE)
        self._turns = np.zeros(0, np.int32)
        self.mentions = np.zeros(room, MENTION)
        self._networks = networks
        self._full_names = np.zeros(FULL_NAMES, FULL_NAME)
        self._progress = np.zeros(1, PROGRESS)
        self._progress["speaker"] = self._progress["last"] = NOBODY

    def read(self, block: TokenBlock, text: bytearray) -> None:
        if block.speakers > len(self._turns):
            self._turns = with_room(self._turns, block.speakers)
            self.candidates = with_room(self.candidates, block.speakers)
        slots, listed = cue_table()
        read_block(
            block.utterances,
            block.first,
            block.tokens,
            block.bounds,
            np.frombuffer(text, np.uint8),
            slots,
            listed,
            self._networks,
            self._progress,
            self.mentions,
            self._full_names,
            self._turns,
            self.candidates,
        )

    def claims(self, least_odds: float) -> list[tuple[float, float, int, int, int, int, int, int, int]]:
        """The fields of each CLAIM that has at least those log-odds."""
        claims = np.empty(self.candidates.size, CLAIM)
        count = weigh_claims(self.candidates, least_odds, claims)
        return claims[:count].tolist()  # type: ignore[no-any-return]
