"""A perceptron with one hidden layer, for topic shifts and for speakers."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, kernel


class Network(NamedTuple):
    """Reads `columns` of a row, each held between the `limits` seen in training. A unit's last weight is its bias."""

    columns: Array
    limits: Array
    hidden: Array
    output: Array

    def logits(self, rows: Array) -> Array:
        logits = np.empty((len(rows), len(self.output)), np.float32)
        _forward(rows, self.columns, self.limits, self.hidden, self.output, logits)
        return logits


def chances(logits: Array) -> Array:
    """The probability of each alternative along the last axis. What they lack of 1 is the probability of none."""
    shares: Array = np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True, initial=0))
    return shares


@kernel
def _forward(rows: Array, columns: Array, limits: Array, hidden: Array, output: Array, logits: Array) -> None:
    # Not BLAS, whose rounding depends on how many rows it is given.
    width, units = len(columns), len(hidden)
    inputs, active = np.empty(width, np.float32), np.empty(units, np.float32)
    for row in range(len(rows)):
        for at in range(width):
            inputs[at] = min(max(rows[row, columns[at]], limits[0, at]), limits[1, at])
        for unit in range(units):
            total = hidden[unit, width]
            for at in range(width):
                total += inputs[at] * hidden[unit, at]
            active[unit] = max(total, np.float32(0))
        for kind in range(len(output)):
            total = output[kind, units]
            for unit in range(units):
                total += active[unit] * output[kind, unit]
            logits[row, kind] = total
