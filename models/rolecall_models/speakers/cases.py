"""The cases that each network is fitted to, made of samples. A small corpus counts for more than its size."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rolecall_models.fit_network import Cases
from rolecall_models.kernels import Array
from rolecall_models.speakers.feature_names import SPEAKER_FEATURES
from rolecall_models.speakers.labeller import BROADCAST_ROLES, MEETING, SOUNDBITE, UNLABELLED
from rolecall_models.speakers.samples import Sample

_SOME_CLIPS = 0.15  # of the speakers: more than the stray voices of variants make up


def genre_cases(samples: Sequence[Sample]) -> Cases:
    meetings = np.array([sample.example.genre == MEETING for sample in samples], int)
    weights = 1 / _corpus_sizes(samples)
    rows = np.concatenate([sample.features.conversation for sample in samples])
    return Cases.of_rows(rows, meetings, weights / np.bincount(meetings, weights)[meetings])


def role_cases(samples: Sequence[Sample], without_clips: float = 1.0) -> Cases:
    """Each labelled speaker. Those of a corpus that has hardly any soundbites weigh `without_clips` as much."""
    shows = [sample for sample in samples if (sample.roles != UNLABELLED).any()]
    sizes = np.array([len(show.roles) for show in shows], int)
    roles = np.concatenate([np.zeros(0, int), *(show.roles for show in shows)])
    corpora = np.unique([show.example.corpus for show in shows], return_inverse=True)[1].repeat(sizes)
    has_clips = np.bincount(corpora, roles == SOUNDBITE) > _SOME_CLIPS * np.bincount(corpora)
    weights = np.repeat(_corpus_sizes(shows) ** -0.5, sizes) * np.where(has_clips, 1, without_clips)[corpora]
    known = roles != UNLABELLED
    targets = np.eye(len(BROADCAST_ROLES))[roles[known]]
    return Cases(_speaker_rows(shows)[known], targets, np.ones(len(targets), np.int64), weights[known])


def leader_cases(samples: Sequence[Sample]) -> Cases:
    """A meeting's speakers compete. In a stretch of it that the leader is silent in, nobody wins."""
    meetings = [sample for sample in samples if sample.leads is not None]
    leads = [sample.leads for sample in samples if sample.leads is not None]
    targets = np.concatenate([np.zeros(0), *(own / max(own.sum(), 1) for own in leads)])
    sizes = np.array([len(own) for own in leads], np.int64)
    return Cases(_speaker_rows(meetings), targets[:, None], sizes, _corpus_sizes(meetings) ** -0.5)


def _speaker_rows(samples: Sequence[Sample]) -> Array:
    none = np.zeros((0, len(SPEAKER_FEATURES)), np.float32)
    return np.concatenate([none, *(sample.features.speakers for sample in samples)])


def _corpus_sizes(samples: Sequence[Sample]) -> Array:
    sizes = Counter(sample.example.corpus for sample in samples)
    return np.array([sizes[sample.example.corpus] for sample in samples], float)
