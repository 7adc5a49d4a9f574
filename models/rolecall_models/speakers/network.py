"""A network with one hidden layer, which scikit-learn fits and a kernel serves."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, kernel


class Network(NamedTuple):
    """Reads `columns` of a row, each held within the `limits` seen in training. A layer's last row is its bias."""

    columns: Array
    limits: Array
    hidden: Array
    output: Array

    def logits(self, rows: Array) -> Array:
        logits = np.empty((len(rows), self.output.shape[1]))
        _forward(rows, self.columns, self.limits, self.hidden, self.output, logits)
        return logits


def softmax(logits: Array) -> Array:
    """Each row's logits as probabilities."""
    probabilities: Array = np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))
    return probabilities


@kernel
def _forward(rows: Array, columns: Array, limits: Array, hidden: Array, output: Array, logits: Array) -> None:
    inputs, units = len(columns), hidden.shape[1]
    active = np.empty(units, np.float32)
    for row in range(len(rows)):
        for unit in range(units):
            active[unit] = hidden[inputs, unit]
        for at in range(inputs):
            value = min(max(rows[row, columns[at]], limits[at, 0]), limits[at, 1])
            for unit in range(units):
                active[unit] += value * hidden[at, unit]
        for kind in range(output.shape[1]):
            total = output[units, kind]
            for unit in range(units):
                total += max(active[unit], np.float32(0)) * output[unit, kind]
            logits[row, kind] = total
