"""A perceptron with one hidden layer, which turns a position's features into the chance that a topic opens there."""

import math
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, kernel


class Network(NamedTuple):
    """`hidden[unit]` weighs the features, and `output` the rectified units. Each ends with its bias."""

    hidden: Array
    output: Array

    def chances(self, features: Array) -> Array:
        chances = np.empty(len(features), np.float32)
        _forward(features, self.hidden, self.output, chances)
        return chances


@kernel
def _forward(features: Array, hidden: Array, output: Array, chances: Array) -> None:
    # Not BLAS, whose rounding depends on how many rows it is given.
    width = features.shape[1]
    for row in range(len(features)):
        odds = output[-1]
        for unit in range(len(hidden)):
            total = hidden[unit, width]
            for column in range(width):
                total += features[row, column] * hidden[unit, column]
            odds += output[unit] * max(total, np.float32(0))
        chances[row] = 1 / (1 + math.exp(-odds))
