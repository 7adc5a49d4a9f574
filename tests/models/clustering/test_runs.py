import numpy as np
import pytest
from scipy.linalg import eigh, subspace_angles
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from rolecall_models.clustering.runs import RUNS, k_means, partition, shi_malik, spaces
from rolecall_models.clustering.settings import FirstStage


def test_the_embedding_solves_shi_and_maliks_eigenproblem():
    points, sigma = np.random.default_rng(0).normal(size=(40, 2)), 1.5
    edges = np.exp(-cdist(points, points, "sqeuclidean") / (2 * sigma**2)) * (1 - np.eye(40))
    degrees = np.diag(edges.sum(axis=1))

    expected = eigh(degrees - edges, degrees)[1][:, :3]

    assert subspace_angles(shi_malik(points, sigma, 3), expected).max() < 0.01


def test_spectral_clustering_separates_rings_that_k_means_cannot():
    angles, ring, chance = np.linspace(0, 4 * np.pi, 120), np.repeat([0, 1], 60), np.random.default_rng(0)
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + 2 * ring[:, None])

    assert adjusted_rand_score(ring, k_means(shi_malik(points, 0.4, 2), 2, chance)) == 1
    assert adjusted_rand_score(ring, k_means(points, 2, chance)) < 0.1


@pytest.mark.parametrize("stage", FirstStage)
def test_most_runs_of_each_first_stage_find_two_plain_clusters(stage):
    chance, truth = np.random.default_rng(0), np.repeat([0, 1], 20)
    points = chance.normal(size=(40, 2)) / 5 + 2 * truth[:, None]

    runs = [partition(each, stage, 2, chance) for each in spaces([points], stage, 2)]

    assert sum(adjusted_rand_score(truth, run) == 1 for run in runs) > 0.8 * RUNS


def test_two_views_share_the_runs_equally():
    widths = [each.shape[1] for each in spaces([np.zeros((5, 3)), np.zeros((5, 2))], FirstStage.KMEANS, 3)]

    assert (widths.count(3), widths.count(2)) == (25, 25)
