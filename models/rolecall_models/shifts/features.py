"""A position's features: the signals of the utterances round it, and its cohesion beside the conversation's usual."""

import math

import numpy as np

from rolecall_models.kernels import Array, kernel
from rolecall_models.shifts.cohesion import AHEAD, MEASURE, MEASURES, Cohesion
from rolecall_models.shifts.opening_phrases import OpeningPhrases
from rolecall_models.shifts.signals import MEMORY, SIGNAL, SIGNALS, Signals
from rolecall_models.text.tokens import TOKEN
from rolecall_models.token_blocks import TokenBlock

# Signals are averaged over each of these spans of utterances, counted from the position, and over the whole MEMORY.
SPANS = np.array([(-AHEAD, -6), (-6, -2), (-2, -1), (-1, 0), (0, 1), (1, 2), (2, 3), (3, 7), (7, AHEAD)])
_EARLIER = 3  # positions over which a measure's change is taken
_KEPT = 2 * AHEAD


def _names_in(record: np.dtype[np.void]) -> list[str]:
    return [name for name in record.names or () for _ in range(record[name].itemsize // 4)]


# What each column of a row is a view of. A measure is given as it is, in standard deviations, and as a change.
FEATURE_NAMES = _names_in(SIGNAL) * (len(SPANS) + 1) + _names_in(MEASURE) * 3
FEATURES = len(FEATURE_NAMES)
OWN_LENGTH = FEATURE_NAMES.index("length", SPANS.tolist().index([0, 1]) * SIGNALS)
_USUAL_SIGNALS, _FIRST_MEASURE = len(SPANS) * SIGNALS, (len(SPANS) + 1) * SIGNALS

_HISTORY = np.dtype(
    [
        ("signals", "f4", (_KEPT, SIGNALS)),
        ("usual_signals", "f4", (SIGNALS,)),
        ("measures", "f4", (_EARLIER, MEASURES)),
        ("mean", "f4", (MEASURES,)),
        ("variance", "f4", (MEASURES,)),
    ]
)


class Features:
    """Follows one conversation."""

    __slots__ = ("_cohesion", "_history", "_phrases", "_signals")

    def __init__(self, phrases: OpeningPhrases) -> None:
        self._phrases = phrases
        self._signals = Signals()
        self._cohesion = Cohesion()
        self._history = np.zeros(1, _HISTORY)

    def read(self, block: TokenBlock) -> Array:
        """A row of FEATURES for each position that has AHEAD utterances now that the block is heard."""
        return self._describe(block, self._signals.read(block, self._phrases.score(block)))

    def finish(self, utterances: Array) -> Array:
        """The rows of the last positions, as if silence followed them."""
        silence = TokenBlock(utterances, len(utterances), np.zeros(0, TOKEN), np.zeros(AHEAD, np.int64), 0)
        return self._describe(silence, np.zeros(AHEAD - 1, SIGNAL))

    def _describe(self, block: TokenBlock, signals: Array) -> Array:
        features = np.empty((max(0, len(signals) - max(0, AHEAD - 1 - block.first)), FEATURES), np.float32)
        measures = self._cohesion.read(block)
        _assemble(block.first, signals.view(np.float32), measures.view(np.float32), self._history, features)
        return features


def features_of(block: TokenBlock, phrases: OpeningPhrases) -> Array:
    """A row for each utterance of a whole conversation."""
    features = Features(phrases)
    return np.vstack([features.read(block), features.finish(block.utterances)])


@kernel
def _assemble(first: int, signals: Array, measures: Array, histories: Array, features: Array) -> None:
    history, count = histories[0], len(signals) // SIGNALS
    kept, usual, mean, variance = history["signals"], history["usual_signals"], history["mean"], history["variance"]
    for index in range(count):
        for column in range(SIGNALS):
            kept[np.uint64((first + index) % _KEPT), column] = signals[np.uint64(index * SIGNALS + column)]
        position = first + index + 1 - AHEAD
        if position < 0:
            continue
        row = features[len(features) - count + index]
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
            usual[column] += rate * (kept[np.uint64(position % _KEPT), column] - usual[column])
            row[_USUAL_SIGNALS + column] = usual[column]
        earlier = history["measures"][np.uint64(position % _EARLIER)]
        for column in range(MEASURES):
            value, start = measures[np.uint64(index * MEASURES + column)], _FIRST_MEASURE + column
            mean[column] += rate * (value - mean[column])
            excess = value - mean[column]
            variance[column] += rate * (excess * excess - variance[column])
            row[start] = value
            row[start + MEASURES] = excess / math.sqrt(variance[column] + np.float32(1e-3))
            row[start + 2 * MEASURES] = value - earlier[column]
            earlier[column] = value
