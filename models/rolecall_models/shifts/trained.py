"""The trained detector: phrases, turns and cohesion give each position a chance, and strong peaks become shifts."""

import math
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.network import Network
from rolecall_models.shifts import peaks
from rolecall_models.shifts.cohesion import AHEAD
from rolecall_models.shifts.detector import STRIDE, Shift
from rolecall_models.shifts.features import Features
from rolecall_models.shifts.opening_phrases import OpeningPhrases
from rolecall_models.shifts.peaks import Peak, Peaks
from rolecall_models.token_blocks import TokenBlock

LAG = AHEAD - 1 + peaks.LAG  # utterances after a peak that are heard before it is known
GRANULARITIES = 2 ** np.linspace(-2, 2, 9)


class Calibration(NamedTuple):
    """What a peak's strength means: the least for each of GRANULARITIES, and a line from its logarithm to log odds."""

    thresholds: Array
    slope: float
    intercept: float

    def threshold(self, granularity: float) -> float:
        return float(np.interp(granularity, GRANULARITIES, self.thresholds))

    def confidence(self, strength: float) -> float:
        return 1 / (1 + math.exp(-self.slope * math.log(strength) - self.intercept))


class ShiftModel(NamedTuple):
    cues: OpeningPhrases
    network: Network
    scale: Calibration

    def start(self, granularity: float) -> "TrainedDetector":
        return TrainedDetector(self, granularity)


class TrainedDetector:
    __slots__ = ("_features", "_model", "_peaks", "_threshold", "_waiting")

    def __init__(self, model: ShiftModel, granularity: float) -> None:
        self._model = model
        self._threshold = model.scale.threshold(granularity)
        self._features = Features(model.cues)
        self._peaks = Peaks()
        self._waiting: list[Shift] = []

    def read(self, block: TokenBlock, mixtures: Array) -> list[Shift]:
        self._follow(self._features.read(block))
        if not self._waiting:
            return []
        due = [shift for shift in self._waiting if shift.decided_at < len(block.utterances)]
        del self._waiting[: len(due)]
        return due

    def finish(self, utterances: Array) -> list[Shift]:
        self._follow(self._features.finish(utterances))
        self._keep_strong(self._peaks.finish())
        return [shift._replace(decided_at=len(utterances) - 1) for shift in self._waiting]

    def _follow(self, features: Array) -> None:
        self._keep_strong(self._peaks.read(features, self._model.network.logits(features)))

    def _keep_strong(self, found: list[Peak]) -> None:
        for position, strength in found:
            if strength >= self._threshold:
                decided_at = (position + LAG) // STRIDE * STRIDE + STRIDE - 1
                self._waiting.append(Shift(position, decided_at, self._model.scale.confidence(strength)))
