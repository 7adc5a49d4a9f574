"""The paper's five measures of a speaker, and the scaling under which roles form clusters."""

import numpy as np

from rolecall_models.clustering.settings import FeatureSet
from rolecall_models.kernels import Array

# A show's measures have a row for each speaker and these columns. Times are in seconds.
TALK_TIME, TURNS, LONGEST_TURN, SIGNATURE, CONVERSATIONAL = range(5)

_STRUCT, _LEX = [TALK_TIME, TURNS, LONGEST_TURN], [SIGNATURE, CONVERSATIONAL]
_COLUMNS = {
    FeatureSet.STRUCT: [_STRUCT],
    FeatureSet.LEX: [_LEX],
    FeatureSet.STRUCT_AND_LEX: [_STRUCT + _LEX],
    FeatureSet.STRUCT_PLUS_LEX: [_STRUCT, _LEX],
    FeatureSet.SIGNATURE: [[SIGNATURE]],
}
# Added before taking logarithms, so that a remark of two seconds and one of ten are not far apart.
_OFFSETS = np.array([15, 1, 10, 1, 3])
_MOST_DEVIATIONS = 5


def measures_of(counts: Array, phrases: Array) -> Array:
    """A show's measures, from its rows of `structure.COUNTS` and `phrases.counts.PHRASE_COUNTS`."""
    structural = [counts["talk_time"], counts["turns"], counts["longest_turn"]]
    return np.array([*structural, phrases["signature"], phrases["conversational"]]).T


def scaled(measures: Array) -> Array:
    """One show's features.

    A soundbite is short in a show of any length, so amounts of talk are logarithms of the plain figures. A host
    stands out from the others in the show, so turns and signature phrases are relative to the most that anyone has.
    """
    features: Array = np.log(measures + _OFFSETS)
    features[:, TURNS] = np.sqrt(measures[:, TURNS] / measures[:, TURNS].max())
    features[:, SIGNATURE] = measures[:, SIGNATURE] / (measures[:, SIGNATURE].max() + 1)
    return features


def standardised(features: Array) -> Array:
    """A pool's features with mean 0 and variance 1, clipped so that no stray speaker gets a cluster alone."""
    scores: Array = (features - features.mean(axis=0)) / np.maximum(features.std(axis=0), 1e-9)
    return scores.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


def views(features: Array, chosen: FeatureSet) -> list[Array]:
    """The sets of columns between which the runs are divided."""
    return [features[:, columns] for columns in _COLUMNS[chosen]]
