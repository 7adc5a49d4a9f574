"""The first stage: many clusterings of the same speakers. A partition gives each speaker's cluster number."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.manifold import spectral_embedding
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.mixture import GaussianMixture

from rolecall_models.clustering.settings import FirstStage
from rolecall_models.kernels import Array

RUNS = 50
SIGMA_UNIT = 0.1  # of a standard deviation
_WEAKEST_EDGE = 1e-4  # keeps the graph in one piece at a small sigma, where the solver would hardly converge
_LEAST_VARIANCE = 1e-2  # most speakers use no signature phrase, and a component would collapse on to them


def spaces(views: Sequence[Array], stage: FirstStage, clusters: int) -> list[Array]:
    """The points that each run clusters. The runs take the views in turn, and spectral ones sigma 1, 2, 3 and so on."""
    points = [views[run % len(views)] for run in range(RUNS)]
    if stage != FirstStage.SPECTRAL:
        return points
    return [shi_malik(each, sigma * SIGMA_UNIT, clusters) for sigma, each in enumerate(points, 1)]


def shi_malik(points: Array, sigma: float, dimensions: int) -> Array:
    """The first generalised eigenvectors of the graph whose edges weigh exp(-distance^2 / (2 sigma^2))."""
    graph = rbf_kernel(points, gamma=1 / (2 * sigma**2)) + _WEAKEST_EDGE
    vectors: Array = spectral_embedding(graph, n_components=dimensions, drop_first=False, random_state=0)
    return vectors


def partition(points: Array, stage: FirstStage, clusters: int, chance: np.random.Generator) -> Array:
    """One run. As in the paper, k-means and the mixture start from speakers picked at random."""
    if stage == FirstStage.SPECTRAL:
        return k_means(points, clusters, chance)
    centres = points[chance.choice(len(points), clusters, replace=False)]
    if stage == FirstStage.KMEANS:
        method = KMeans(clusters, init=centres, n_init=1)
    else:
        method = GaussianMixture(
            clusters,
            covariance_type="diag",
            reg_covar=_LEAST_VARIANCE,
            means_init=centres,
            weights_init=np.full(clusters, 1 / clusters),
            precisions_init=np.tile(1 / (points.var(axis=0) + _LEAST_VARIANCE), (clusters, 1)),
        )
    found: Array = method.fit_predict(points)
    return found


def k_means(points: Array, clusters: int, chance: np.random.Generator, starts: int = 3) -> Array:
    found: Array = KMeans(clusters, n_init=starts, random_state=chance.integers(2**32)).fit_predict(points)
    return found
