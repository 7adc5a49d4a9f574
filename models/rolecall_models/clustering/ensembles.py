"""The paper's three ways to make one partition of many. `runs` has a partition in each row."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from rolecall_models.clustering.runs import k_means
from rolecall_models.clustering.settings import Combination
from rolecall_models.kernels import Array

_MOST_PASSES = 20
_STARTS = 10


def combine(runs: Array, how: Combination, clusters: int, chance: np.random.Generator) -> Array:
    """Selection keeps the first stage's number of clusters. The others end with `clusters`."""
    if how == Combination.PARTITION_SELECTION:
        return select_partition(runs)
    features = assignment_features(runs) if how == Combination.ASSIGNMENT else svd_features(runs)
    return k_means(features, clusters, chance, _STARTS)


def select_partition(runs: Array) -> Array:
    """The commonest partition. A tie goes to the one whose adjacency matrix is nearest to the mode of them all."""
    distinct, votes = np.unique([_in_order_of_appearance(run) for run in runs], axis=0, return_counts=True)
    tied: Array = distinct[votes == votes.max()]
    # Speakers whom no run separates share a row of every adjacency matrix, so one stands for them all.
    _, examples, sizes = np.unique(distinct, axis=1, return_index=True, return_counts=True)

    def adjacency(run: Array) -> Array:
        return np.equal.outer(run[examples], run[examples])

    mode = 2 * sum(count * adjacency(run) for run, count in zip(distinct, votes, strict=True)) > len(runs)
    chosen: Array = tied[np.argmin([sizes @ (adjacency(run) != mode) @ sizes for run in tied])]
    return chosen


def assignment_features(runs: Array) -> Array:
    """For each speaker and meta-cluster, the share of its clusters that hold the speaker.

    A meta-cluster takes one cluster from each run. Each run in turn is assigned so as to make its clusters most
    similar, by cosine, to those of the other runs in the same meta-clusters, until no assignment changes.
    """
    members = _memberships(runs)
    unit = members / np.sqrt(np.maximum(members.sum(axis=2, keepdims=True), 1))
    placed = np.zeros_like(unit)
    total = placed.sum(axis=0)
    for _ in range(_MOST_PASSES):
        before = placed.copy()
        for run, clusters in enumerate(unit):
            total -= placed[run]
            placed[run] = clusters[linear_sum_assignment(total @ clusters.T, maximize=True)[1]]
            total += placed[run]
        if np.array_equal(placed, before):
            break
    shares: Array = (placed > 0).mean(axis=0).T
    return shares


def svd_features(runs: Array) -> Array:
    """Each speaker's row of US, where USV' best approximates the stacked memberships at the rank of one run."""
    members = _memberships(runs)
    left, values, _ = np.linalg.svd(members.reshape(-1, runs.shape[1]).T, full_matrices=False)
    rows: Array = (left * values)[:, : members.shape[1]]
    return rows


def _memberships(runs: Array) -> Array:
    """1 or 0 for each run, cluster and speaker."""
    members: Array = runs[:, None, :] == np.arange(runs.max() + 1)[:, None]
    return members.astype(float)


def _in_order_of_appearance(run: Array) -> Array:
    _, first, which = np.unique(run, return_index=True, return_inverse=True)
    return first.argsort().argsort()[which]
