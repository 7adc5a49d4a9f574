"""A position's features: the signals of the utterances round it, and its cohesion beside the conversation's usual."""

import math
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, pinned_kernel, with_room
from rolecall_models.shifts.cohesion import AHEAD, COHESION, MEASURE, MEASURES, follow_terms, measure_position, no_terms
from rolecall_models.shifts.drift import compare_mixtures, follow_mixture, no_drift
from rolecall_models.shifts.opening_phrases import OpeningPhrases, score_phrases
from rolecall_models.shifts.signals import (
    FIRST_SPEAKER,
    KEPT,
    MEMORY,
    SIGNAL,
    SIGNALS,
    TALK,
    TALLY,
    describe_speaker,
    describe_utterance,
    words_among,
)
from rolecall_models.shifts.word_log import WordLog, log_utterance
from rolecall_models.text.tokens import TOKEN
from rolecall_models.token_blocks import TokenBlock

# Signals are averaged over each of these spans of utterances, counted from the position, and over the whole MEMORY.
SPANS = np.array([(-AHEAD, -6), (-6, -2), (-2, -1), (-1, 0), (0, 1), (1, 2), (2, 3), (3, 7), (7, AHEAD)])
_STEP = 48  # utterances
_EARLIER = 3  # positions over which a measure's change is taken


def _names_in(record: np.dtype[np.void]) -> list[str]:
    return [name for name in record.names or () for _ in range(record[name].itemsize // 4)]


# What each column of a row is a view of. A measure is given as it is, in standard deviations, and as a change.
FEATURE_NAMES = _names_in(SIGNAL) * (len(SPANS) + 1) + _names_in(MEASURE) * 3
FEATURES = len(FEATURE_NAMES)
_USUAL_SIGNALS, FIRST_MEASURE = len(SPANS) * SIGNALS, (len(SPANS) + 1) * SIGNALS

_HISTORY = np.dtype(
    [
        ("usual_signals", "f4", (SIGNALS,)),
        ("measures", "f4", (_EARLIER, MEASURES)),
        ("mean", "f4", (MEASURES,)),
        ("variance", "f4", (MEASURES,)),
    ]
)
_SUMS = np.dtype([("talk", TALK), ("cohesion", COHESION), ("history", _HISTORY)], align=True)


class _State(NamedTuple):
    phrases: OpeningPhrases
    sums: Array
    signals: Array
    terms: Array
    tallies: Array
    drift: Array
    log: WordLog


class _Numbers(NamedTuple):
    """The records of the signals and of the measure, as plain numbers."""

    signals: Array
    measure: Array


class Features:
    """Follows one conversation."""

    __slots__ = ("_logged_uses", "_state")

    def __init__(self, phrases: OpeningPhrases) -> None:
        self._logged_uses = 0
        self._state = _State(
            phrases=phrases,
            sums=np.zeros(1, _SUMS),
            signals=np.zeros(KEPT, SIGNAL),
            terms=no_terms(),
            tallies=np.zeros(FIRST_SPEAKER, TALLY),
            drift=no_drift(0),
            log=WordLog.empty(),
        )

    @property
    def log(self) -> WordLog:
        return self._state.log

    def read(self, block: TokenBlock, mixtures: Array) -> Array:
        """A row of FEATURES for each position that has AHEAD utterances now that the block is heard."""
        self._make_room(block, mixtures.shape[1])
        positions = len(block.bounds) - 1 - max(0, AHEAD - 1 - block.first)
        features = np.empty((max(0, positions), FEATURES), np.float32)
        self._logged_uses = _follow(block, mixtures, self._state, features)
        return features

    def finish(self, utterances: Array) -> Array:
        """The rows of the last positions, as if silence followed them."""
        silence = TokenBlock(utterances, len(utterances), np.zeros(0, TOKEN), np.zeros(AHEAD, np.int64), 0)
        return self.read(silence, np.zeros((0, 0), np.float32))

    def _make_room(self, block: TokenBlock, topics: int) -> None:
        state, speakers = self._state, FIRST_SPEAKER + block.speakers
        utterances, uses = block.first + len(block.bounds), self._logged_uses + len(block.tokens)
        if speakers > len(state.tallies) or utterances > len(state.log.entries) or uses > len(state.log.uses):
            # Growing in steps of _STEP spares a young conversation from growing at every block.
            log = WordLog(with_room(state.log.entries, utterances + _STEP), with_room(state.log.uses, uses + 4 * _STEP))
            drift = state.drift if block.first else no_drift(topics)
            self._state = state._replace(tallies=with_room(state.tallies, speakers + 2), drift=drift, log=log)


@pinned_kernel
def _follow(block: TokenBlock, mixtures: Array, state: _State, features: Array) -> int:
    """Returns the number of uses in the log."""
    measure = np.empty(1, MEASURE)
    numbers = _Numbers(state.signals.view(np.float32).reshape(KEPT, SIGNALS), measure.view(np.float32))
    _follow_each(block, mixtures, state, measure[0], numbers, features)
    return int(state.log.entries[block.first + len(block.bounds) - 1]["uses_before"])


@inlined
def _follow_each(
    block: TokenBlock, mixtures: Array, state: _State, measure: Array, numbers: _Numbers, features: Array
) -> None:
    utterances, sums, signals, count = block.utterances, state.sums[0], state.signals, len(block.bounds) - 1
    ring, measures = numbers
    for index in range(count):
        newest, tokens = block.first + index, block.tokens[block.bounds[index] : block.bounds[index + 1]]
        row, words = signals[newest % KEPT], words_among(tokens)
        for column in range(SIGNALS):
            ring[np.uint64(newest % KEPT), column] = 0
        if newest < len(utterances):
            row["familiar"] = score_phrases(state.phrases, tokens, row["phrases"])
            describe_utterance(utterances, newest, words, sums["talk"], row)
            describe_speaker(utterances, newest, words, sums["talk"], state.tallies, signals)
            follow_mixture(mixtures[index], newest, state.drift)
        log_utterance(state.log, newest, tokens, words)
        follow_terms(tokens, newest, words, sums["cohesion"], state.terms, signals, state.log)
        position = newest + 1 - AHEAD
        if position >= 0:
            measure_position(utterances, position, sums["cohesion"], measure)
            compare_mixtures(position, min(newest, len(utterances) - 1), state.drift, measure["mixtures"])
            _view_signals(position, ring, sums["history"], features[len(features) - count + index])
            _view_measures(position, measures, sums["history"], features[len(features) - count + index])


@inlined
def _view_signals(position: int, ring: Array, history: Array, row: Array) -> None:
    for view in range(len(SPANS)):
        at, share = np.uint64(view * SIGNALS), np.float32(1 / (SPANS[view, 1] - SPANS[view, 0]))
        for column in range(np.uint64(SIGNALS)):
            row[at + column] = 0
        for offset in range(SPANS[view, 0], SPANS[view, 1]):
            place = np.uint64((position + offset) % KEPT)
            for column in range(np.uint64(SIGNALS)):
                row[at + column] += share * ring[place, column]
    usual, rate = history["usual_signals"], np.float32(1 / min(position + 1, MEMORY))
    for column in range(SIGNALS):
        usual[column] += rate * (ring[np.uint64(position % KEPT), column] - usual[column])
        row[_USUAL_SIGNALS + column] = usual[column]


@inlined
def _view_measures(position: int, measures: Array, history: Array, row: Array) -> None:
    mean, variance, earlier = history["mean"], history["variance"], history["measures"][np.uint64(position % _EARLIER)]
    rate = np.float32(1 / min(position + 1, MEMORY))
    for column in range(MEASURES):
        value, start = measures[column], FIRST_MEASURE + column
        mean[column] += rate * (value - mean[column])
        excess = value - mean[column]
        variance[column] += rate * (excess * excess - variance[column])
        row[start] = value
        row[start + MEASURES] = excess / math.sqrt(variance[column] + np.float32(1e-3))
        row[start + 2 * MEASURES] = value - earlier[column]
        earlier[column] = value
