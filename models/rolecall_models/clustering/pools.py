"""Dividing shows into pools that can be clustered, and refusing clusters that are not roles."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rolecall_models.clustering.features import TALK_TIME, scaled
from rolecall_models.clustering.roles import Roles, cluster_roles, hosting
from rolecall_models.clustering.settings import ClusterSettings
from rolecall_models.kernels import Array
from rolecall_models.speakers.labeller import GUEST, HOST, SOUNDBITE
from rolecall_models.text.lexicon import primary_code

LEAST_SHOWS = 10
BRIEF_SECONDS = 45  # a show has soundbites if anyone in it talks for less
SEGMENT_SECONDS = 900  # with less talk than this, it is a segment and not a whole show
PANEL_VOICES = 5
LEAST_HOSTED = 0.6  # the share of shows in which the host cluster must hold some speakers, and not all
LEAST_HOST_LEAD = 2  # how many times more like a host its members must be than the guests
UNDECIDED = 0.5


class Show(NamedTuple):
    language: str
    measures: Array


class Pool(NamedTuple):
    """The shows of one language and format, by their places in the input."""

    language: str
    segments: bool
    soundbites: bool
    shows: list[int]

    def __str__(self) -> str:
        shows = f"{len(self.shows):,} {'short' if self.segments else 'long'} show{'s' * (len(self.shows) != 1)}"
        return f"{shows} in language {self.language}, {'with' if self.soundbites else 'without'} soundbites"


class Clustering(NamedTuple):
    """The roles in each show that could be clustered, by its place in the input, and why any others could not."""

    roles: dict[int, Roles]
    refusals: list[tuple[Pool, str]]


class _UnfitPoolError(Exception):
    pass


def cluster_shows(shows: Sequence[Show], settings: ClusterSettings) -> Clustering:
    """Cluster each pool apart. A show with fewer than two speakers is in none."""
    clustering = Clustering({}, [])
    for pool in divide(shows):
        try:
            found = _cluster_pool([shows[number].measures for number in pool.shows], pool.soundbites, settings)
        except _UnfitPoolError as reason:
            clustering.refusals.append((pool, str(reason)))
        else:
            clustering.roles.update(zip(pool.shows, found, strict=True))
    return clustering


def divide(shows: Sequence[Show]) -> list[Pool]:
    """Mixed shows would cluster by language or format, and three clusters would find soundbites where none are."""
    pools = defaultdict(list)
    for number, (language, measures) in enumerate(shows):
        if len(measures) > 1:
            talk = measures[:, TALK_TIME].tolist()
            pools[primary_code(language), sum(talk) < SEGMENT_SECONDS, min(talk) < BRIEF_SECONDS].append(number)
    # A programme with soundbites has the odd episode without. It has many voices, unlike an interview.
    for (language, segments, soundbites), numbers in pools.items():
        usual = pools.get((language, segments, True))
        if not soundbites and len(numbers) < LEAST_SHOWS and usual:
            usual += [number for number in numbers if len(shows[number].measures) >= PANEL_VOICES]
            numbers[:] = [number for number in numbers if len(shows[number].measures) < PANEL_VOICES]
    return [Pool(*kind, numbers) for kind, numbers in sorted(pools.items()) if numbers]


def _cluster_pool(shows: list[Array], soundbites: bool, settings: ClusterSettings) -> list[Roles]:
    if len(shows) < LEAST_SHOWS:
        raise _UnfitPoolError(f"too few to cluster, which takes {LEAST_SHOWS} of a kind")
    measures = np.concatenate(shows)
    roles, confidence = cluster_roles(measures, np.concatenate(list(map(scaled, shows))), soundbites, settings)
    ends = np.cumsum([len(show) for show in shows])[:-1]
    found = list(map(Roles, np.split(roles, ends), np.split(confidence, ends)))
    _check_roles(measures, roles, found)
    for show, (own, sure) in zip(shows, found, strict=True):
        if HOST not in own:
            host = hosting(show).argmax()
            own[host], sure[host] = HOST, UNDECIDED
    return found


def _check_roles(measures: Array, roles: Array, by_show: list[Roles]) -> None:
    """Clusters can always be found. These tests tell, with no labels, when they are something other than roles."""
    hosted = np.mean([0 < np.sum(own == HOST) < len(own) for own, _ in by_show])
    if hosted < LEAST_HOSTED or GUEST not in roles:
        raise _UnfitPoolError("the clusters do not divide most shows into hosts and guests")
    hosts, guests = hosting(np.array([measures[roles == role].mean(axis=0) for role in (HOST, GUEST)]))
    if hosts < LEAST_HOST_LEAD * guests:
        raise _UnfitPoolError("no cluster stands out as hosts, by turns or by signature phrases")
    if SOUNDBITE in roles and np.median(measures[roles == SOUNDBITE, TALK_TIME]) > BRIEF_SECONDS:
        raise _UnfitPoolError("the cluster with the fewest turns talks too long to be soundbites")
