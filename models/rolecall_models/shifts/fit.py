"""Fitting the trained detector."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from rolecall_models.fit_network import Cases, Shape, fit_network
from rolecall_models.kernels import Array
from rolecall_models.network import Network
from rolecall_models.parts import ModelError
from rolecall_models.shifts.features import FEATURES, features_of
from rolecall_models.shifts.fit_opening_phrases import PhraseMatrix, near_starts
from rolecall_models.shifts.peaks import Peak, Peaks
from rolecall_models.shifts.trained import GRANULARITIES, Calibration, ShiftModel
from rolecall_models.text.lexicon import Lexicon
from rolecall_models.token_blocks import read_as_block
from rolecall_models.training.examples import Example
from rolecall_models.training.folds import FOLDS, fit_without_each
from rolecall_models.training.measures import TOLERANCE, score_segmentation

LEAST_SHIFTS = 100
SHAPE = Shape(units=32, passes=10, dropout=0.12, decay=0.5)
_OTHERS_KEPT = 0.15  # of the positions that are near no shift
_THRESHOLDS = np.arange(0.2, 1, 0.05).tolist()


class _Described(NamedTuple):
    """A labelled conversation's features, under phrases that have not met it."""

    example: Example
    rows: Array
    weight: float


def fit_shifts(
    examples: Sequence[Example], lexicon: Lexicon, seed: int, columns: Sequence[int] = range(FEATURES)
) -> ShiftModel:
    labelled = [example for example in examples if example.topic_starts]
    shifts = Counter(example.corpus for example in labelled for _ in example.topic_starts or ())
    if shifts.total() < LEAST_SHIFTS or len(labelled) < FOLDS:
        raise ModelError(f"it takes {LEAST_SHIFTS} labelled topic starts, in at least {FOLDS} conversations")
    random = np.random.default_rng(seed)
    blocks = [read_as_block(lexicon, example.transcript) for example in labelled]
    matrix, sizes = PhraseMatrix.of(labelled, blocks), [len(example.transcript) for example in labelled]
    # A small corpus counts for more, so that no one kind of talk decides.
    weights = np.array([(300 / shifts[example.corpus]) ** 0.6 for example in labelled])
    unmet = fit_without_each(labelled, lambda included: matrix.fit(np.repeat(weights * included, sizes), random))
    views = [[features_of(talk, phrases) for phrases in own] for talk, own in zip(blocks, unmet, strict=True)]
    described = [
        _Described(example, rows, weight / len(own))
        for example, weight, own in zip(labelled, weights, views, strict=True)
        for rows in own
    ]
    parts = [_sample(talk, random) for talk in described]
    network = fit_network(Cases(*map(np.concatenate, zip(*parts, strict=True))), columns, SHAPE, random)
    return ShiftModel(matrix.fit(np.repeat(weights, sizes), random), network, _calibrate(described, network))


def _soft_targets(example: Example) -> Array:
    """People put the same shift a few utterances apart."""
    shares = {(0,): 0.8, (-1, 1): 0.4, (-2, 2): 0.25, (-5, -4, -3, 3, 4, 5): 0.08}
    targets: Array = np.max([share * near_starts([example], *offsets) for offsets, share in shares.items()], axis=0)
    return targets


def _sample(talk: _Described, random: np.random.Generator) -> Cases:
    targets = _soft_targets(talk.example)
    odds = np.where(targets > 0, 1, _OTHERS_KEPT)
    kept = random.random(len(targets)) < odds
    return Cases.of_rows(talk.rows[kept], targets[kept], talk.weight / odds[kept])


def _calibrate(described: Sequence[_Described], network: Network) -> Calibration:
    """The usual threshold is the one with the best F1 less twice Pk, and the others give multiples of its shifts."""
    found = [_peaks(talk, network) for talk in described]
    strengths = np.array([peak.strength for peaks in found for peak in peaks])
    best = max(_THRESHOLDS, key=lambda threshold: _merit(described, found, threshold))
    thresholds = np.quantile(strengths, np.clip(1 - GRANULARITIES * np.mean(strengths >= best), 0, 1))
    right = [
        near_starts([talk.example], *range(-TOLERANCE, TOLERANCE + 1))[[peak.position for peak in peaks]]
        for talk, peaks in zip(described, found, strict=True)
    ]
    # A wrong weak peak and a right strong one are added, since a regression needs both kinds.
    line = LogisticRegression().fit(np.log([1e-3, 2, *strengths])[:, None], np.concatenate([[False, True], *right]))
    return Calibration(thresholds, float(line.coef_[0, 0]), float(line.intercept_[0]))


def _peaks(talk: _Described, network: Network) -> list[Peak]:
    peaks = Peaks()
    return peaks.read(talk.rows, network.logits(talk.rows)) + peaks.finish()


def _merit(described: Sequence[_Described], found: Sequence[list[Peak]], threshold: float) -> float:
    by_corpus = defaultdict(list)
    for (example, rows, _), peaks in zip(described, found, strict=True):
        starts = [peak.position for peak in peaks if peak.strength >= threshold]
        score = score_segmentation(len(rows), example.topic_starts or (), starts)
        by_corpus[example.corpus].append(score.f1 - 2 * score.pk)
    return sum(map(mean, by_corpus.values()))
