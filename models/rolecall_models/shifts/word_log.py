"""A compact record of the words said, from which the talk on the two sides of any position can be compared."""

import math
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined

CODES = 8192  # terms and first words are hashed to this many
FIRST_WORDS = 6
NO_WORD = CODES

# A use of a topical term. Its weight is in units of _UNIT.
_USE = np.dtype([("code", "u2"), ("weight", "u2")])
_ENTRY = np.dtype([("words_before", "f4"), ("uses_before", "u4"), ("first_words", "u2", (FIRST_WORDS,))])
_UNIT = np.float32(1 / 1024)
_REACH = np.float32(700)  # words on each side that are compared


class WordLog(NamedTuple):
    entries: Array
    """One for each utterance, and one more for the totals."""
    uses: Array

    @classmethod
    def empty(cls) -> "WordLog":
        return cls(np.zeros(1, _ENTRY), np.zeros(0, _USE))


@inlined
def _code(hashed: np.uint64) -> np.uint64:
    return hashed >> np.uint64(20) & np.uint64(CODES - 1)


@inlined
def log_utterance(log: WordLog, position: int, tokens: Array, words: np.float32) -> None:
    entry, totals = log.entries[position], log.entries[position + 1]
    totals["words_before"], totals["uses_before"] = entry["words_before"] + words, entry["uses_before"]
    for at in range(FIRST_WORDS):
        entry["first_words"][at] = _code(tokens[at]["hash"]) if at < len(tokens) else np.uint64(NO_WORD)


@inlined
def log_term(log: WordLog, position: int, term: np.uint64, weight: np.float32) -> None:
    totals = log.entries[position + 1]
    use = log.uses[totals["uses_before"]]
    use["code"], use["weight"] = _code(term), weight / _UNIT + 1
    totals["uses_before"] += 1


@inlined
def weight_of(use: Array) -> np.float32:
    return np.float32(use["weight"]) * _UNIT


@inlined
def likeness(log: WordLog, position: int, stop: int, sums: Array) -> np.float32:
    """The cosine between the terms before a position and those from it up to `stop`, the nearest counting most.

    `sums` has two zeros for each of the CODES, and is left so.
    """
    entries, here = log.entries, log.entries[position]["words_before"]
    first = last = position
    while first > 0 and here - entries[first]["words_before"] < _REACH:
        first -= 1
        _add_uses(log, first, 1 - (here - entries[first + 1]["words_before"]) / _REACH, sums, 0)
    while last < stop and entries[last]["words_before"] - here < _REACH:
        _add_uses(log, last, 1 - (entries[last]["words_before"] - here) / _REACH, sums, 1)
        last += 1
    shared, before, after = np.float32(0.1), np.float32(2), np.float32(2)
    for at in range(entries[first]["uses_before"], entries[last]["uses_before"]):
        code = log.uses[at]["code"]
        one, other = sums[code, 0], sums[code, 1]
        shared, before, after = shared + one * other, before + one * one, after + other * other
        sums[code, 0] = sums[code, 1] = 0
    return np.float32(math.sqrt(shared / math.sqrt(before * after)))


@inlined
def _add_uses(log: WordLog, position: int, share: float, sums: Array, side: int) -> None:
    for at in range(log.entries[position]["uses_before"], log.entries[position + 1]["uses_before"]):
        sums[log.uses[at]["code"], side] += np.float32(share) * weight_of(log.uses[at])
