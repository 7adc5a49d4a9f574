"""Fitting a network with Adam.

scikit-learn's perceptron has no dropout, no soft targets and no choice among rows, and scores worse for it.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.network import Network

_BATCH = 256
_LEAST_STEPS = 600
_RATE, _WARM_STEPS = 4e-3, 30
_UNIT_DROPOUT = 0.2


class Cases(NamedTuple):
    """What a network is fitted to. A case is a run of rows. At most one of all their outputs holds, maybe none."""

    rows: Array
    targets: Array
    """For each row, the probability of each output."""
    sizes: Array
    weights: Array
    """For each case."""

    @classmethod
    def of_rows(cls, rows: Array, targets: Array, weights: Array) -> "Cases":
        return cls(rows, targets.reshape(len(rows), -1), np.ones(len(rows), np.int64), weights)


class Shape(NamedTuple):
    """How large a network is, and how hard it is held back from learning its cases by heart."""

    units: int
    passes: int
    dropout: float
    decay: float


def fit_network(
    cases: Cases, columns: Sequence[int], shape: Shape, random: np.random.Generator, base: Network | None = None
) -> Network:
    """Minimise the weighted cross-entropy. Given a `base`, the new units only learn what it gets wrong."""
    read = np.union1d(columns, base.columns if base else ()).astype(np.uint32)
    inputs = cases.rows[:, read]
    limits = np.array([inputs.min(axis=0), inputs.max(axis=0)])
    offsets = np.zeros(cases.targets.shape, np.float32)
    if base:
        limits[:, read.searchsorted(base.columns)] = base.limits
        inputs, offsets = inputs.clip(*limits), base.logits(cases.rows)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-2
    standard = cases._replace(rows=(inputs - mean) / spread)
    hidden, biases, output, bias = _descend(standard, offsets, shape, random)
    rescaled = hidden.T / spread
    layers = np.column_stack([rescaled, biases - rescaled @ mean]), np.column_stack([output.T, bias])
    network = Network(read, limits, *(np.ascontiguousarray(layer, np.float32) for layer in layers))
    return added(network, base) if base else network


def added(network: Network, other: Network) -> Network:
    """One network whose logits are the sum of both's. It keeps the columns and limits of the first."""
    hidden = np.zeros((len(other.hidden), network.hidden.shape[1]), np.float32)
    hidden[:, [*network.columns.searchsorted(other.columns), -1]] = other.hidden
    output = np.hstack([network.output[:, :-1], other.output])
    output[:, -1] += network.output[:, -1]
    return network._replace(hidden=np.vstack([network.hidden, hidden]), output=output)


def averaged(networks: Sequence[Network]) -> Network:
    """One network whose logits are the mean of theirs. They must have been fitted to the same cases."""
    columns = np.unique(np.concatenate([network.columns for network in networks]))
    limits = np.zeros((2, len(columns)), np.float32)
    for network in networks:
        limits[:, columns.searchsorted(network.columns)] = network.limits
    no_units = np.zeros((0, len(columns) + 1), np.float32), np.zeros((len(networks[0].output), 1), np.float32)
    total = functools.reduce(added, networks, Network(columns, limits, *no_units))
    return total._replace(output=total.output / len(networks))


def joined(groups: Sequence[Cases]) -> Cases:
    """The cases of all the groups, each of which weighs the same in all."""
    balanced = (cases._replace(weights=cases.weights / cases.weights.sum()) for cases in groups)
    return Cases(*map(np.concatenate, zip(*balanced, strict=True)))


def _descend(cases: Cases, offsets: Array, shape: Shape, random: np.random.Generator) -> list[Array]:
    width, outputs = cases.rows.shape[1], cases.targets.shape[1]
    targets, weights = cases.targets.astype(np.float32), (cases.weights / cases.weights.mean()).astype(np.float32)
    hidden = random.normal(0, 0.5 / width**0.5, (width, shape.units)).astype(np.float32)
    output = random.normal(0, 0.1, (shape.units, outputs)).astype(np.float32)
    biases, bias = np.zeros(shape.units, np.float32), np.zeros(outputs, np.float32)
    optimiser = _Adam([hidden, biases, output, bias])
    input_masks, unit_masks = _masks(width, shape.dropout, random), _masks(shape.units, _UNIT_DROPOUT, random)
    steps = max(_LEAST_STEPS, shape.passes * len(cases.rows) // _BATCH)
    for step, (batch, rows) in zip(range(steps), _batches(cases.sizes, random), strict=False):
        sizes = cases.sizes[batch]
        # The rows of a case lose the same inputs and units, so that they stay comparable.
        masks = np.repeat(random.integers(len(unit_masks), size=len(batch)), sizes)
        inputs = cases.rows[rows] * input_masks[masks]
        sums = inputs @ hidden + biases
        gates = (sums > 0) * unit_masks[masks]
        units = sums * gates
        odds = np.exp(np.minimum(units @ output + bias + offsets[rows], 30))
        totals = 1 + np.add.reduceat(odds.sum(axis=1), sizes.cumsum() - sizes)
        errors = (odds / totals.repeat(sizes)[:, None] - targets[rows]) * weights[batch].repeat(sizes)[:, None]
        unit_errors = errors @ output.T * gates
        rate = _RATE * min(1, (step + 1) / _WARM_STEPS) * (1 - step / steps)
        hidden *= 1 - rate * shape.decay
        output *= 1 - rate * shape.decay
        optimiser.descend([inputs.T @ unit_errors, unit_errors.sum(axis=0), units.T @ errors, errors.sum(axis=0)], rate)
    return [hidden, biases, output, bias]


def _batches(sizes: Array, random: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Endless batches of cases, with their rows."""
    stops = sizes.cumsum()
    while True:
        for batch in np.array_split(random.permutation(len(sizes)), max(1, min(len(sizes), stops[-1] // _BATCH))):
            own = sizes[batch]
            yield batch, np.repeat(stops[batch] - own.cumsum(), own) + np.arange(own.sum())


def _masks(width: int, dropout: float, random: np.random.Generator) -> Array:
    """Drawn once, as drawing afresh would take longer than the step itself."""
    return ((random.random((16 * _BATCH, width)) >= dropout) / (1 - dropout)).astype(np.float32)


class _Adam:
    def __init__(self, parameters: list[Array]) -> None:
        self._slots = [(values, np.zeros_like(values), np.zeros_like(values)) for values in parameters]
        self._steps = 0

    def descend(self, gradients: list[Array], rate: float) -> None:
        self._steps += 1
        for (values, momentum, power), gradient in zip(self._slots, gradients, strict=True):
            momentum += 0.1 * (gradient - momentum)
            power += 0.01 * (gradient * gradient - power)
            values -= rate * momentum / (np.sqrt(power / (1 - 0.99**self._steps)) + 1e-6)
