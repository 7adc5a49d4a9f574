"""How many words the talk after a position has in common with the talk before it, near and far.

Distances count words, so they do not depend on how speech is cut into utterances.
"""

import math

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel
from rolecall_models.shifts.signals import log, words_among
from rolecall_models.token_blocks import TokenBlock, is_measured

AHEAD = 16  # utterances, from a position on, that are heard before it is described

# Columns. REPEATS has four, for terms soon or later after the position that were said just or long before it.
REPEATS, CONTENT = 0, 4
ELAPSED, REMAINING, TIMED = range(6, 9)
MEASURES = 9

_TERMS = 1024  # remembered at once; a new term takes the place of an old one with the same low bits
_TERM = np.dtype([("tag", "u2"), ("uses", "u2"), ("said_until", "f4")])
_NEVER = np.float32(-1e9)

# Rows of `pending`, which has a column for each position that is still to be described.
_CLOCK, _FRESH, _JUST_BEFORE, _LONG_BEFORE, _SUMS = range(5)
_ROWS = _SUMS + 6


class Cohesion:
    """Follows one conversation's words."""

    __slots__ = ("_clock", "_pending", "_terms")

    def __init__(self) -> None:
        self._clock = 0.0
        self._terms = np.zeros(_TERMS, _TERM)
        self._pending = np.zeros((_ROWS, AHEAD), np.float32)

    def read(self, block: TokenBlock) -> Array:
        """For each new utterance, the MEASURES of the position AHEAD - 1 before it.

        `heard.bounds` may run on past the last utterance, to describe the positions that the end leaves waiting.
        """
        utterances, first, tokens, bounds, _ = block
        measures = np.zeros((len(bounds) - 1, MEASURES), np.float32)
        self._clock = _follow(utterances, first, tokens, bounds, self._clock, self._terms, self._pending, measures)
        return measures


@kernel
def _follow(
    utterances: Array,
    first: int,
    tokens: Array,
    bounds: Array,
    clock: float,
    terms: Array,
    pending: Array,
    measures: Array,
) -> float:
    for index in range(len(measures)):
        position = first + index
        newest, oldest = np.uint64(position % AHEAD), np.uint64((position + 1) % AHEAD)
        words = words_among(tokens, bounds[index], bounds[index + 1])
        for row in range(_ROWS):
            pending[row, newest] = 0
        pending[_CLOCK, newest] = clock
        for at in range(bounds[index], bounds[index + 1]):
            token = tokens[np.uint64(at)]
            if token["weight"] > 0:
                _link(token, np.float32(clock), np.float32(clock + words), terms, pending)
        _add_links(np.float32(clock), pending)
        clock += float(words)
        described = position + 1 - AHEAD
        if described >= 0:
            measure = measures[index]
            _compare(pending, oldest, measure)
            measure[ELAPSED] = log(1 + min(pending[_CLOCK, oldest], 1500) / 50)
            measure[REMAINING] = min(len(utterances) - described, AHEAD) / AHEAD
            measure[TIMED] = is_measured(utterances, described)
    return clock


@inlined
def _link(token: Array, start: np.float32, end: np.float32, terms: Array, pending: Array) -> None:
    """Count a term for each position since its last use, by how long before that position the use was."""
    term, tag = terms[token["term"] & np.uint64(_TERMS - 1)], np.uint16(token["term"] >> np.uint64(48))
    if term["tag"] != tag or not term["uses"]:
        term["tag"], term["uses"], term["said_until"] = tag, 0, _NEVER
    said_until = term["said_until"]
    if said_until == end:
        return
    # A term that the whole conversation uses says little about any part of it.
    weight = token["weight"] / np.float32(math.sqrt(1 + term["uses"] / (1 + start / 1500)))
    term["uses"], term["said_until"] = min(term["uses"] + 1, 0xFFFF), end
    for column in range(AHEAD):
        distance = pending[_CLOCK, column] - said_until
        fresh = weight if distance >= 0 else np.float32(0)
        pending[_FRESH, column] += fresh
        pending[_JUST_BEFORE, column] += fresh * _fading(abs(distance), np.float32(60))
        pending[_LONG_BEFORE, column] += fresh * _fading(abs(distance), np.float32(600))


@inlined
def _add_links(clock: np.float32, pending: Array) -> None:
    """Move one utterance's counts into the sums, by how long after each position it comes."""
    for kind in range(3):
        for column in range(AHEAD):
            distance, count = clock - pending[_CLOCK, column], pending[_FRESH + kind, column]
            pending[_SUMS + 2 * kind, column] += count * _fading(distance, np.float32(40))
            pending[_SUMS + 2 * kind + 1, column] += count * _fading(distance, np.float32(300))
            pending[_FRESH + kind, column] = 0


@inlined
def _fading(distance: np.float32, scale: np.float32) -> np.float32:
    share = scale / (scale + distance)
    return share * share


@inlined
def _compare(pending: Array, oldest: np.uint64, measure: Array) -> None:
    for reach in range(2):
        fresh = pending[_SUMS + reach, oldest]
        measure[CONTENT + reach] = log(1 + fresh)
        measure[REPEATS + reach] = math.sqrt((pending[_SUMS + 2 + reach, oldest] + 0.1) / (fresh + 1))
        measure[REPEATS + 2 + reach] = math.sqrt((pending[_SUMS + 4 + reach, oldest] + 0.4) / (fresh + 1))
