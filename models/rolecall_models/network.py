"""A perceptron with one hidden layer, for topic shifts, speakers, role clusters and names."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel


class Network(NamedTuple):
    """Reads `columns` of a row, each held between the `limits` seen in training. A unit's last weight is its bias."""

    columns: Array
    limits: Array
    hidden: Array
    output: Array

    @classmethod
    def of_layers(cls, hidden: Array, hidden_biases: Array, output: Array, output_biases: Array) -> "Network":
        """From layers laid out as scikit-learn's are, with a row for each input. It reads every column, unlimited."""
        limits = np.array([[-np.inf], [np.inf]], np.float32).repeat(len(hidden), axis=1)
        layers = np.column_stack([hidden.T, hidden_biases]), np.column_stack([output.T, output_biases])
        columns = np.arange(len(hidden), dtype=np.uint32)
        return cls(columns, limits, *(np.ascontiguousarray(layer, np.float32) for layer in layers))

    def logits(self, rows: Array) -> Array:
        logits = np.empty((len(rows), len(self.output)), np.float32)
        _forward(self, rows, logits)
        return logits


def chances(logits: Array) -> Array:
    """The probability of each alternative along the last axis. What they lack of 1 is the probability of none."""
    shares: Array = np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True, initial=0))
    return shares


@inlined
def activate_one_hot(network: Network, ones: Array, active: Array) -> None:
    """Fill in the hidden units for an input that is 1 in the columns `ones`, and 0 in all others."""
    hidden, units = network.hidden, len(network.hidden)
    for unit in range(units):
        active[unit] = hidden[unit, hidden.shape[1] - 1]
    for at in range(len(ones)):  # this order vectorises if `hidden` is laid out by columns
        for unit in range(units):
            active[unit] += hidden[unit, ones[at]]
    for unit in range(units):
        active[unit] = max(active[unit], np.float32(0))


@inlined
def logit(network: Network, active: Array, kind: int) -> np.float32:
    """One output, given the hidden units."""
    output, units = network.output, len(network.hidden)
    total: np.float32 = output[kind, units]
    for unit in range(units):
        total += active[unit] * output[kind, unit]
    return total


@kernel
def _forward(network: Network, rows: Array, logits: Array) -> None:
    # Not BLAS, whose rounding depends on how many rows it is given.
    columns, limits, hidden = network.columns, network.limits, network.hidden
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
        for kind in range(len(network.output)):
            logits[row, kind] = logit(network, active, kind)
