"""Finding the positions at which the chance of a new topic peaks, and how strongly for this conversation."""

import math
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel
from rolecall_models.shifts.features import OWN_LENGTH

BEHIND, BEYOND = 8, 6  # positions on each side that a peak must top
# A shift counts when it is nearly in the right place, so neighbours lend their chances.
_SHARES = np.array([0.5, 0.8, 1.0, 0.8, 0.5], np.float32)
LAG = BEYOND + len(_SHARES) // 2
_KEPT = 16

# Some kinds of talk give high peaks throughout and others none, so a peak is set against the rate of those before it.
_USUAL_WORDS = 1000  # to a topic
_PRIOR_TOPICS = 2
_FAINT = 0.3  # a peak much lower than this adds little to the rate
_ADAPTATION = 0.6

_STATE = np.dtype([("chances", "f4", (_KEPT,)), ("heights", "f4", (_KEPT,)), ("words", "f8"), ("topics", "f8")])


class Peak(NamedTuple):
    position: int
    strength: float


class Peaks:
    """Follows one conversation's chances. A peak is known LAG positions later."""

    __slots__ = ("_count", "_state")

    def __init__(self) -> None:
        self._count = 0
        self._state = np.zeros(1, _STATE)

    def read(self, features: Array, logits: Array) -> list[Peak]:
        """The peaks that the next positions settle, given each one's log odds. They overwrite `logits`."""
        first = self._count
        self._count += len(logits)
        if not _mark(first, features, logits, self._state):
            return []
        return [Peak(at, strength) for at, (strength,) in enumerate(logits.tolist(), first - LAG) if strength]

    def finish(self) -> list[Peak]:
        count, silence = self._count, np.zeros((LAG, OWN_LENGTH + 1), np.float32)
        return [peak for peak in self.read(silence, np.full((LAG, 1), -100, np.float32)) if peak.position < count]


@kernel
def _mark(first: int, features: Array, logits: Array, states: Array) -> int:
    state, found = states[0], 0
    chances, heights = state["chances"], state["heights"]
    for index in range(len(logits)):
        newest = first + index
        state["words"] += math.exp(features[index, OWN_LENGTH]) - 1
        chances[newest % _KEPT] = 1 / (1 + math.exp(-logits[index, 0])) if newest else 0
        centre, height = newest - len(_SHARES) // 2, np.float32(0)
        for offset in range(len(_SHARES)):
            height += _SHARES[offset] * chances[(newest - offset) % _KEPT]
        heights[centre % _KEPT] = height + chances[centre % _KEPT] / 2
        position = newest - LAG
        height = heights[position % _KEPT]
        peak = position > 2
        for offset in range(1, BEHIND + 1):
            peak &= height > heights[(position - offset) % _KEPT]
        for offset in range(1, BEYOND + 1):
            peak &= height >= heights[(position + offset) % _KEPT]
        logits[index, 0] = _strength(float(height), state) if peak else 0
        found += peak
    return found


@inlined
def _strength(height: float, state: Array) -> float:
    rate = (state["topics"] + _PRIOR_TOPICS) / (state["words"] / _USUAL_WORDS + _PRIOR_TOPICS)
    state["topics"] += height * height / (height + _FAINT)
    return float(height * rate**-_ADAPTATION)
