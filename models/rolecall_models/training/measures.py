"""How segmentations and labels are scored."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

TOLERANCE = 2  # utterances by which a shift may miss and still count
_RESAMPLES = 2000


class Segmentation(NamedTuple):
    pk: float
    window_diff: float
    f1: float


class Estimate(NamedTuple):
    """A score with its 95% interval."""

    value: float
    low: float
    high: float


def score_segmentation(length: int, truth: Collection[int], found: Collection[int]) -> Segmentation:
    """Compare the positions that open topics. Pk and WindowDiff slide a window of half the mean true segment."""
    window = max(1, length // (len(truth) + 1) // 2)
    passed = np.cumsum([np.bincount(np.fromiter(starts, int), minlength=length) for starts in (truth, found)], axis=1)
    true_inside, found_inside = passed[:, window:] - passed[:, :-window]
    unmatched = sorted(truth)
    for position in sorted(found):
        match = next((start for start in unmatched if abs(start - position) <= TOLERANCE), None)
        if match is not None:
            unmatched.remove(match)
    windows = max(1, len(true_inside))
    return Segmentation(
        pk=np.count_nonzero((true_inside > 0) != (found_inside > 0)) / windows,
        window_diff=np.count_nonzero(true_inside != found_inside) / windows,
        f1=2 * (len(truth) - len(unmatched)) / (len(truth) + len(found)) if truth or found else 1.0,
    )


def estimate_ratio(fractions: Sequence[tuple[float, float]]) -> Estimate:
    """The sum of numerators over the sum of denominators, a pair for each conversation, with a bootstrap interval."""
    pairs = np.array(fractions, float)
    draws = np.random.default_rng(0).multinomial(len(pairs), np.full(len(pairs), 1 / len(pairs)), _RESAMPLES)
    sums = np.vstack([pairs.sum(axis=0), draws @ pairs])
    ratios = sums[:, 0] / np.maximum(sums[:, 1], 1e-12)
    low, high = np.percentile(ratios[1:], [2.5, 97.5]).tolist()
    return Estimate(float(ratios[0]), low, high)
