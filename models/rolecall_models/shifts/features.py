"""A position's features: the signals of the utterances round it, and its cohesion beside the conversation's usual."""

import math

import numpy as np

from rolecall_models.kernels import Array, kernel
from rolecall_models.shifts.cohesion import AHEAD, MEASURES, Cohesion
from rolecall_models.shifts.opening_phrases import Cues
from rolecall_models.shifts.signals import LENGTH, MEMORY, SIGNALS, Signals
from rolecall_models.text.tokens import TOKEN
from rolecall_models.token_blocks import TokenBlock

# Signals are averaged over each of these spans of utterances, counted from the position, and over the whole MEMORY.
SPANS = np.array([(-AHEAD, -6), (-6, -2), (-2, -1), (-1, 0), (0, 1), (1, 2), (2, 3), (3, 7), (7, AHEAD)])
SIGNAL_VIEWS = len(SPANS) + 1
# A measure is given as it is, in standard deviations from its usual value, and as a change over _EARLIER positions.
MEASURE_VIEWS = 3
FEATURES = SIGNAL_VIEWS * SIGNALS + MEASURE_VIEWS * MEASURES
OWN_LENGTH = SPANS.tolist().index([0, 1]) * SIGNALS + LENGTH

_EARLIER = 3
_KEPT = 2 * AHEAD
_MEAN, _VARIANCE = _EARLIER, _EARLIER + 1


class Features:
    """Follows one conversation."""

    __slots__ = ("_cohesion", "_cues", "_past_measures", "_past_signals", "_signals")

    def __init__(self, cues: Cues) -> None:
        self._cues = cues
        self._signals = Signals()
        self._cohesion = Cohesion()
        # The last few rows of each, and then their running statistics.
        self._past_signals = np.zeros((_KEPT + 1, SIGNALS), np.float32)
        self._past_measures = np.zeros((_VARIANCE + 1, MEASURES), np.float32)

    def read(self, block: TokenBlock) -> Array:
        """A row of FEATURES for each position that has AHEAD utterances now that the block is heard."""
        return self._describe(block, self._signals.read(block, self._cues.score(block)))

    def finish(self, utterances: Array) -> Array:
        """The rows of the last positions, as if silence followed them."""
        silence = TokenBlock(utterances, len(utterances), np.zeros(0, TOKEN), np.zeros(AHEAD, np.int64), 0)
        return self._describe(silence, np.zeros((AHEAD - 1, SIGNALS), np.float32))

    def _describe(self, block: TokenBlock, signals: Array) -> Array:
        features = np.empty((max(0, len(signals) - max(0, AHEAD - 1 - block.first)), FEATURES), np.float32)
        _assemble(block.first, signals, self._cohesion.read(block), self._past_signals, self._past_measures, features)
        return features


def features_of(block: TokenBlock, cues: Cues) -> Array:
    """A row for each utterance of a whole conversation."""
    features = Features(cues)
    return np.vstack([features.read(block), features.finish(block.utterances)])


@kernel
def _assemble(first: int, signals: Array, measures: Array, kept: Array, past: Array, features: Array) -> None:
    for index in range(len(signals)):
        for column in range(SIGNALS):
            kept[np.uint64((first + index) % _KEPT), column] = signals[index, column]
        position = first + index + 1 - AHEAD
        if position < 0:
            continue
        row = features[len(features) - len(signals) + index]
        for view in range(len(SPANS)):
            at, share = np.uint64(view * SIGNALS), np.float32(1 / (SPANS[view, 1] - SPANS[view, 0]))
            for column in range(np.uint64(SIGNALS)):
                row[at + column] = 0
            for offset in range(SPANS[view, 0], SPANS[view, 1]):
                place = np.uint64((position + offset) % _KEPT)
                for column in range(np.uint64(SIGNALS)):
                    row[at + column] += share * kept[place, column]
        rate = np.float32(1 / min(position + 1, MEMORY))
        for column in range(SIGNALS):
            kept[_KEPT, column] += rate * (kept[np.uint64(position % _KEPT), column] - kept[_KEPT, column])
            row[(SIGNAL_VIEWS - 1) * SIGNALS + column] = kept[_KEPT, column]
        earlier = np.uint64(position % _EARLIER)
        for column in range(MEASURES):
            value, start = measures[index, column], SIGNAL_VIEWS * SIGNALS + column
            past[_MEAN, column] += rate * (value - past[_MEAN, column])
            excess = value - past[_MEAN, column]
            past[_VARIANCE, column] += rate * (excess * excess - past[_VARIANCE, column])
            row[start] = value
            row[start + MEASURES] = excess / math.sqrt(past[_VARIANCE, column] + np.float32(1e-3))
            row[start + 2 * MEASURES] = value - past[earlier, column]
            past[earlier, column] = value
