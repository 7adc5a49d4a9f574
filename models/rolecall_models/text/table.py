"""A fixed list of words or phrases in which kernels look up a hash."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, step
from rolecall_models.text.tokens import hash_phrases

ABSENT = -1

# A slot holds the high bits of a hash above a row number, so that a look-up touches one cache line.
_ROW_BITS = 24
_ROW_MASK = np.uint64((1 << _ROW_BITS) - 1)


class PhraseTable(NamedTuple):
    """Maps each phrase to its place in the list that the table was made of. The list is kept, for people to read."""

    slots: Array
    text: Array

    @classmethod
    def of(cls, phrases: list[str]) -> "PhraseTable":
        mask = (1 << (2 * len(phrases) + 1).bit_length()) - 1
        slots = [0] * (mask + 1)
        for row, code in enumerate(hash_phrases(phrases).tolist()):
            at = code & mask
            while slots[at]:
                at = (at + 1) & mask
            slots[at] = code >> _ROW_BITS << _ROW_BITS | row + 1
        return cls(np.array(slots, np.uint64), np.frombuffer(bytearray("\n".join(phrases).encode()), np.uint8))

    def phrases(self) -> list[str]:
        return self.text.tobytes().decode().split("\n") if len(self.text) else []


@step
def find(slots: Array, code: np.uint64) -> int:
    """The row of the phrase with this hash, or ABSENT."""
    mask = np.uint64(len(slots) - 1)
    at = code & mask
    while slots[at]:
        if slots[at] ^ code <= _ROW_MASK:
            return int(np.int64(slots[at] & _ROW_MASK) - 1)
        at = (at + np.uint64(1)) & mask
    return ABSENT
