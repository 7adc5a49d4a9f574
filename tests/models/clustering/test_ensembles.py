import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import adjusted_rand_score

from rolecall_models.clustering.ensembles import assignment_features, combine, select_partition, svd_features
from rolecall_models.clustering.settings import Combination


def adjacency(run):
    return np.equal.outer(run, run)


def test_selection_counts_partitions_however_their_clusters_are_numbered():
    runs = np.array([[0, 1, 1, 1], [0, 1, 1, 1], [0, 0, 1, 2], [2, 2, 0, 1], [1, 1, 2, 0]])

    assert select_partition(runs).tolist() == [0, 0, 1, 2]


def test_a_tie_goes_to_the_partition_nearest_the_mode():
    runs = np.array([[0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]])

    assert select_partition(runs).tolist() == [0, 0, 0, 1, 1, 1]


@given(arrays(int, (7, 6), elements=st.integers(0, 2)))
def test_selection_agrees_with_the_papers_full_adjacency_matrices(runs):
    matrices = np.array([adjacency(run) for run in runs])

    def merit(matrix):
        return (matrices == matrix).all(axis=(1, 2)).sum(), -np.sum(matrix != (matrices.mean(axis=0) > 0.5))

    assert merit(adjacency(select_partition(runs))) == max(map(merit, matrices))


def test_assignment_gives_the_share_of_aligned_clusters_that_hold_a_speaker():
    runs = np.array([[0, 0, 0, 1, 1], [1, 1, 1, 0, 0], [1, 1, 0, 0, 0], [0, 0, 0, 1, 1]])

    assert assignment_features(runs).tolist() == [[1, 0], [1, 0], [0.75, 0.25], [0, 1], [0, 1]]


def test_svd_features_keep_how_often_two_speakers_share_a_cluster():
    runs = np.array([[0, 0, 1, 2], [2, 2, 0, 1], [1, 1, 2, 0]])

    features = svd_features(runs)

    assert features.shape == (4, 3)
    assert features @ features.T == pytest.approx(3 * adjacency(runs[0]), abs=1e-9)


@pytest.mark.parametrize("how", [Combination.ASSIGNMENT, Combination.SVD])
@pytest.mark.parametrize("clusters", [3, 4])
def test_meta_clustering_finds_three_roles_that_no_single_run_does(how, clusters):
    chance, truth = np.random.default_rng(0), np.repeat([0, 1, 2], 20)
    noisy = np.where(chance.random((50, 60)) < 0.3, chance.integers(clusters, size=(50, 60)), truth)
    runs = np.array([chance.permutation(clusters)[run] for run in noisy])

    assert max(adjusted_rand_score(truth, run) for run in runs) < 0.9
    assert adjusted_rand_score(truth, combine(runs, how, 3, chance)) == 1
