import numpy as np
import pytest

from rolecall_models.clustering import roles
from rolecall_models.clustering.pools import Show, cluster_shows
from rolecall_models.clustering.roles import agreement, name_clusters
from rolecall_models.clustering.settings import ClusterSettings, Combination, FeatureSet, FirstStage
from rolecall_models.speakers.labeller import GUEST, HOST, SOUNDBITE

# Talk time, turns, longest turn, signature and conversational scores.
TYPICAL = {HOST: [800, 50, 90, 25, 100], GUEST: [200, 8, 60, 0.1, 25], SOUNDBITE: [10, 1, 8, 0, 1]}
PANEL = [GUEST, HOST, SOUNDBITE, GUEST, SOUNDBITE]
INTERVIEW = [[1800, 40, 150, 1, 300], [700, 40, 60, 9, 120]]


def shows_like(rows, count=12, language="en"):
    chance = np.random.default_rng(0)
    return [Show(language, np.array(rows) * chance.uniform(0.85, 1.15, np.shape(rows))) for _ in range(count)]


def panels(count=12, language="en"):
    return shows_like([TYPICAL[role] for role in PANEL], count, language)


def roles_by_show(shows, **settings):
    found, _ = cluster_shows(shows, ClusterSettings(**settings))
    return [found[number].roles.tolist() if number in found else None for number in range(len(shows))]


def reasons(shows):
    return [f"{pool}: {reason}" for pool, reason in cluster_shows(shows, ClusterSettings()).refusals]


@pytest.mark.parametrize("combination", Combination)
@pytest.mark.parametrize("first_stage", FirstStage)
def test_every_method_finds_plain_roles(first_stage, combination):
    assert roles_by_show(panels(), first_stage=first_stage, combination=combination) == [PANEL] * 12


@pytest.mark.parametrize("features", [FeatureSet.STRUCT, FeatureSet.LEX, FeatureSet.STRUCT_PLUS_LEX])
def test_every_feature_set_finds_plain_roles(features):
    assert roles_by_show(panels(), features=features) == [PANEL] * 12


def test_the_first_stage_may_have_more_clusters_than_there_are_roles():
    shows = shows_like([*(TYPICAL[role] for role in PANEL), [600, 20, 200, 0, 90]])

    assert roles_by_show(shows, clusters=4) == [[*PANEL, GUEST]] * 12


def test_the_odd_panel_without_soundbites_is_clustered_with_the_rest_but_an_interview_is_not():
    panel = shows_like([TYPICAL[HOST], *[TYPICAL[GUEST]] * 4], 1)

    assert roles_by_show(panel + shows_like(INTERVIEW, 1) + panels()) == [[HOST, *[GUEST] * 4], None, *[PANEL] * 12]


def test_speakers_outside_the_sample_take_their_neighbours_roles(monkeypatch):
    monkeypatch.setattr(roles, "MOST_CLUSTERED", 60)

    assert roles_by_show(panels(200)) == [PANEL] * 200


def test_interviews_get_no_soundbites_even_beside_shows_that_have_them():
    assert roles_by_show(shows_like(INTERVIEW) + panels()) == [[GUEST, HOST]] * 12 + [PANEL] * 12


def test_languages_are_pooled_apart_and_dialects_together():
    shows = panels(5) + panels(5, "en-GB") + panels(9, "zh") + shows_like([TYPICAL[HOST]], 1)

    assert roles_by_show(shows) == [PANEL] * 10 + [None] * 10
    assert reasons(shows) == [
        "9 long shows in language zh, with soundbites: too few to cluster, which takes 10 of a kind"
    ]


def test_a_show_with_nobody_in_the_host_cluster_still_gets_a_host_though_unsure():
    hostless = Show("en", np.array([TYPICAL[GUEST]] * 4 + [[220, 9, 60, 0.2, 25], TYPICAL[SOUNDBITE]]))

    found = cluster_shows([*panels(30), hostless], ClusterSettings()).roles[30]

    assert found.roles.tolist() == [GUEST] * 4 + [HOST, SOUNDBITE]
    assert found.confidence[4] == 0.5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("first_stage", FirstStage)
@pytest.mark.parametrize("combination", Combination)
@pytest.mark.parametrize("talk", [5.0, 600.0])
def test_speakers_who_are_all_alike_are_refused(first_stage, combination, talk):
    alike = [Show("en", np.array([[talk, 3, 5, 0, 0]] * 3))] * 12

    assert roles_by_show(alike, first_stage=first_stage, combination=combination) == [None] * 12


def test_interviews_with_no_signature_phrases_are_refused():
    assert roles_by_show(shows_like(np.array(INTERVIEW) * [1, 1, 1, 0, 0])) == [None] * 12


def test_clusters_that_tell_programmes_apart_and_not_roles_are_refused():
    wordy, plain = shows_like([[900, 40, 90, 9, 100]] * 2), shows_like([[900, 40, 90, 0, 100]] * 2)

    assert "do not divide most shows into hosts and guests" in reasons(wordy + plain)[0]


def test_clusters_are_named_by_turns_and_then_by_signature_phrases():
    measures = np.array([[1, 2, 1, 0, 0], [1, 41, 1, 0, 0], [1, 40, 1, 5, 0], [1, 9, 1, 0, 0]])

    assert name_clusters(np.arange(4), measures, soundbites=True).tolist() == [SOUNDBITE, GUEST, HOST, GUEST]
    assert name_clusters(np.arange(4), measures, soundbites=False).tolist() == [GUEST, GUEST, HOST, GUEST]


def test_confidence_is_the_smoothed_share_of_runs_that_agree():
    runs = np.array([[0, 0, 0, 1, 1]] * 4 + [[1, 1, 0, 0, 0]] * 3)

    confidence = agreement(runs, np.array([GUEST, GUEST, GUEST, HOST, HOST]))

    assert confidence.tolist() == [0.8, 0.8, 0.5, 0.8, 0.8]
