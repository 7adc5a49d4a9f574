"""The choices that the paper compares."""

from enum import StrEnum
from typing import NamedTuple


class FeatureSet(StrEnum):
    """`&` joins features in each run, and `+` gives each set half of the runs."""

    STRUCT = "struct"
    LEX = "lex"
    STRUCT_AND_LEX = "struct&lex"
    STRUCT_PLUS_LEX = "struct+lex"
    SIGNATURE = "signature"


class FirstStage(StrEnum):
    SPECTRAL = "spectral"
    KMEANS = "kmeans"
    GMM = "gmm"


class Combination(StrEnum):
    PARTITION_SELECTION = "ps"
    ASSIGNMENT = "ipc"
    SVD = "svd"


class ClusterSettings(NamedTuple):
    """By default the features are `struct&lex` for shows with soundbites, and `signature` for shows without."""

    features: FeatureSet | None = None
    first_stage: FirstStage = FirstStage.SPECTRAL
    combination: Combination = Combination.PARTITION_SELECTION
    clusters: int | None = None
    """In each run of the first stage. By default, one for each role."""
    seed: int = 0
