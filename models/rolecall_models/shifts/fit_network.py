"""Fitting the network with Adam. scikit-learn's perceptron has neither dropout nor soft targets, and scores worse."""

import numpy as np
from scipy.special import expit

from rolecall_models.kernels import Array
from rolecall_models.shifts.network import Network

UNITS = 48
_BATCH = 256
_PASSES = 6
_LEAST_STEPS = 600
_RATE, _WARM_STEPS, _DECAY = 4e-3, 30, 0.3
_FEATURE_DROPOUT, _UNIT_DROPOUT = 0.1, 0.2


def fit_network(features: Array, targets: Array, weights: Array, random: np.random.Generator) -> Network:
    """Minimise the weighted cross-entropy to `targets`, which lie between 0 and 1."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    standard = (features - mean) / spread
    targets, weights = targets.astype(np.float32), (weights / weights.mean()).astype(np.float32)
    width = features.shape[1]
    hidden = random.normal(0, 0.5 / width**0.5, (width, UNITS)).astype(np.float32)
    output = random.normal(0, 0.1, UNITS).astype(np.float32)
    biases, bias = np.zeros(UNITS, np.float32), np.full(1, -2, np.float32)
    optimiser = _Adam([hidden, biases, output, bias])
    feature_masks, unit_masks = _masks(width, _FEATURE_DROPOUT, random), _masks(UNITS, _UNIT_DROPOUT, random)
    steps = max(_LEAST_STEPS, _PASSES * len(features) // _BATCH)
    order = np.concatenate([random.permutation(len(features)) for _ in range(steps * _BATCH // len(features) + 1)])
    for step, batch in enumerate(order[: steps * _BATCH].reshape(steps, _BATCH)):
        masks = slice(first := random.integers(len(unit_masks) - _BATCH), first + _BATCH)
        inputs = standard[batch] * feature_masks[masks]
        sums = inputs @ hidden + biases
        gates = (sums > 0) * unit_masks[masks]
        units = sums * gates
        errors = (expit(units @ output + bias) - targets[batch]) * weights[batch] / _BATCH
        unit_errors = errors[:, None] * output * gates
        rate = _RATE * min(1, (step + 1) / _WARM_STEPS) * (1 - step / steps)
        hidden *= 1 - rate * _DECAY
        output *= 1 - rate * _DECAY
        optimiser.descend([inputs.T @ unit_errors, unit_errors.sum(axis=0), errors @ units, errors.sum()], rate)
    rescaled = hidden.T / spread
    return Network(np.column_stack([rescaled, biases - rescaled @ mean]).copy(order="C"), np.append(output, bias))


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
            values -= rate * momentum / (np.sqrt(power / (1 - 0.99**self._steps)) + 1e-8)
