"""How much the talk after a position has in common with the talk before it: in words, in meaning and in voices.

Each is measured near and far. Distances count words, so they do not depend on how speech is cut into utterances.
"""

import math
from typing import NamedTuple

import numpy as np

from rolecall_models.hearing import Heard, is_measured
from rolecall_models.kernels import Array, kernel, step
from rolecall_models.shifts.signals import log, words_among
from rolecall_models.text.table import ABSENT, PhraseTable, find

AHEAD = 16  # utterances, from a position on, that are heard before it is described
DIMENSIONS = 32
VOICES = 16  # speakers beyond these share a column

# Columns. REPEATS has four, for terms soon or later after the position that were said just or long before it.
REPEATS, CONTENT, MEANING, SAME_VOICES = 0, 4, 6, 8
ELAPSED, REMAINING, TIMED = range(10, 13)
MEASURES = 16

_WIDTH = DIMENSIONS + VOICES
_TERMS = 1024  # remembered at once; a new term takes the place of an old one with the same low bits
_TERM = np.dtype([("tag", "u2"), ("uses", "u2"), ("said_until", "f4")])
_NEVER = np.float32(-1e9)
_NEAR, _FAR = np.float32(40), np.float32(200)  # words over which a vector fades to a third

# Rows of `pending`, which has a column for each position that is still to be described.
_CLOCK, _FADE_NEAR, _FADE_FAR, _FRESH, _JUST_BEFORE, _LONG_BEFORE, _SUMS = range(7)
# Rows of `vectors`, after one for each of those positions.
_BEFORE, _AFTER = AHEAD, AHEAD + 2


class WordVectors(NamedTuple):
    """Unit vectors of topical terms, in 127ths."""

    terms: PhraseTable
    vectors: Array


class Cohesion:
    """Follows one conversation's words and voices."""

    __slots__ = ("_clock", "_pending", "_terms", "_vectors", "_words")

    def __init__(self, words: WordVectors) -> None:
        self._words = words
        self._clock = 0.0
        self._terms = np.zeros(_TERMS, _TERM)
        self._pending = np.zeros((_SUMS + MEANING, AHEAD), np.float32)
        self._vectors = np.zeros((_AFTER + 2, _WIDTH), np.float32)

    def read(self, heard: Heard) -> Array:
        """For each new utterance, the MEASURES of the position AHEAD - 1 before it.

        `heard.bounds` may run on past the last utterance, to describe the positions that the end leaves waiting.
        """
        measures = np.zeros((len(heard.bounds) - 1, MEASURES), np.float32)
        self._clock = _follow(
            heard.utterances,
            heard.first,
            heard.tokens,
            heard.bounds,
            self._words.terms.slots,
            self._words.vectors,
            self._clock,
            self._terms,
            self._pending,
            self._vectors,
            measures,
        )
        return measures


@kernel
def _follow(
    utterances: Array,
    first: int,
    tokens: Array,
    bounds: Array,
    slots: Array,
    meanings: Array,
    clock: float,
    terms: Array,
    pending: Array,
    vectors: Array,
    measures: Array,
) -> float:
    for index in range(len(measures)):
        position = first + index
        newest, oldest = np.uint64(position % AHEAD), np.uint64((position + 1) % AHEAD)
        words = words_among(tokens, bounds[index], bounds[index + 1])
        for row in range(len(pending)):
            pending[row, newest] = 0
        pending[_CLOCK, newest] = clock
        pending[_FADE_NEAR, newest], pending[_FADE_FAR, newest] = math.exp(-words / _NEAR), math.exp(-words / _FAR)
        for column in range(_WIDTH):
            vectors[newest, column] = 0
        if position < len(utterances):
            vectors[newest, DIMENSIONS + utterances[position]["speaker"] % VOICES] = words
        for at in range(bounds[index], bounds[index + 1]):
            token = tokens[np.uint64(at)]
            if token["weight"] > 0:
                _link(token, np.float32(clock), np.float32(clock + words), terms, pending)
                row = find(slots, token["term"])
                if row != ABSENT:
                    weight = token["weight"] / np.float32(127)
                    for column in range(DIMENSIONS):
                        vectors[newest, column] += weight * np.float32(meanings[np.uint64(row), column])
        _add_links(np.float32(clock), pending)
        clock += float(words)
        described = position + 1 - AHEAD
        if described >= 0:
            measure = measures[index]
            _compare_words(pending, oldest, measure)
            _compare_vectors(pending, vectors, described, measure)
            measure[ELAPSED] = log(1 + min(pending[_CLOCK, oldest], 1500) / 50)
            measure[REMAINING] = min(len(utterances) - described, AHEAD) / AHEAD
            measure[TIMED] = is_measured(utterances, described)
    return clock


@step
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


@step
def _add_links(clock: np.float32, pending: Array) -> None:
    """Move one utterance's counts into the sums, by how long after each position it comes."""
    for kind in range(3):
        for column in range(AHEAD):
            distance, count = clock - pending[_CLOCK, column], pending[_FRESH + kind, column]
            pending[_SUMS + 2 * kind, column] += count * _fading(distance, np.float32(40))
            pending[_SUMS + 2 * kind + 1, column] += count * _fading(distance, np.float32(300))
            pending[_FRESH + kind, column] = 0


@step
def _fading(distance: np.float32, scale: np.float32) -> np.float32:
    share = scale / (scale + distance)
    return share * share


@step
def _compare_words(pending: Array, oldest: np.uint64, measure: Array) -> None:
    for reach in range(2):
        fresh = pending[_SUMS + reach, oldest]
        measure[CONTENT + reach] = log(1 + fresh)
        measure[REPEATS + reach] = math.sqrt((pending[_SUMS + 2 + reach, oldest] + 0.1) / (fresh + 1))
        measure[REPEATS + 2 + reach] = math.sqrt((pending[_SUMS + 4 + reach, oldest] + 0.4) / (fresh + 1))


@step
def _compare_vectors(pending: Array, vectors: Array, described: int, measure: Array) -> None:
    oldest = np.uint64(described % AHEAD)
    for reach in range(2):
        before, after = vectors[_BEFORE + reach], vectors[_AFTER + reach]
        for column in range(_WIDTH):
            after[column] = 0
        weight = np.float32(1)
        for position in range(described, described + AHEAD):
            place = np.uint64(position % AHEAD)
            for column in range(_WIDTH):
                after[column] += weight * vectors[place, column]
            weight *= pending[_FADE_NEAR + reach, place]
        measure[MEANING + reach] = _cosine(before, after, 0, DIMENSIONS)
        measure[SAME_VOICES + reach] = _cosine(before, after, DIMENSIONS, _WIDTH)
        for column in range(_WIDTH):
            before[column] = before[column] * pending[_FADE_NEAR + reach, oldest] + vectors[oldest, column]


@step
def _cosine(left: Array, right: Array, first: int, stop: int) -> float:
    """Shrunk towards 0 where either side has next to nothing."""
    shared, left_size, right_size = np.float32(0), np.float32(0.5), np.float32(0.5)
    for column in range(np.uint64(first), np.uint64(stop)):
        shared += left[column] * right[column]
        left_size += left[column] * left[column]
        right_size += right[column] * right[column]
    return float(shared / math.sqrt(left_size * right_size))
