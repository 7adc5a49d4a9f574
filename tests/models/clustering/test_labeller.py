import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from rolecall import Snapshot, Utterance
from rolecall_models.clustering import fit
from rolecall_models.clustering.fit import fit_clusters
from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from tests import shows
from tests.support import SHOW, labels_of, only, results_of, transcript_of


def fitted(model, archive):
    return replace(model, labeller="clusters", speakers=fit_clusters(archive, model, 0))


@pytest.fixture(scope="module")
def clustered(model):
    return fitted(model, [shows.example(number) for number in range(12)])


def wrong(result):
    return [speaker.speaker for speaker in result.speakers if speaker.role != shows.role_of(speaker.speaker)]


def test_labels_a_new_show_at_its_close(clustered):
    labels = labels_of(shows.events(99), model=clustered)

    assert (len(labels.speakers), wrong(labels)) == (7, [])
    assert (labels.leader, labels.model.labeller) == ("host", "clusters")
    assert sum(speaker.leader_score for speaker in labels.speakers) == pytest.approx(1, abs=0.01)


def test_snapshots_are_right_while_the_show_runs(clustered):
    snapshots = only(Snapshot, results_of(shows.events(99), model=clustered, snapshot_every=50))

    assert len(snapshots) >= 4
    assert [wrong(snapshot) for snapshot in snapshots] == [[]] * len(snapshots)


def test_a_stated_meeting_gets_a_leader(clustered):
    labels = labels_of(shows.events(99, genre="meeting"), model=clustered)

    assert (labels.genre, labels.leader) == ("meeting", "host")
    assert {speaker.role for speaker in labels.speakers} == {"leader", "participant"}


@pytest.mark.parametrize("speakers", [[None], ["A"], ["A", "B"]])
def test_the_least_of_shows_has_a_host_if_it_has_a_speaker(clustered, speakers):
    labels = labels_of([Utterance("talk", "...", speaker=speaker) for speaker in speakers], model=clustered)

    assert (labels.leader is None) == (speakers == [None])


def test_an_archive_without_soundbites_never_gives_one(model):
    interviews = fitted(model, [shows.example(number, guests=1, soundbites=0) for number in range(12)])

    assert wrong(labels_of(shows.events(99, guests=1, soundbites=0), model=interviews)) == []
    assert "soundbite" not in [speaker.role for speaker in labels_of(shows.events(99), model=interviews).speakers]


@pytest.mark.parametrize("classes", [2, 3])
def test_serving_gives_scikit_learns_probabilities(monkeypatch, classes):
    inputs = np.random.default_rng(0).normal(5, 3, (90, 4))
    networks, fit_network = [], fit.MLPClassifier.fit
    monkeypatch.setattr(fit.MLPClassifier, "fit", lambda *arguments: networks.append(fit_network(*arguments)))

    served = fit._learn(inputs, inputs[:, :classes].argmax(axis=1), 0).start()._probabilities(inputs)

    expected = networks[0].predict_proba((inputs - inputs.mean(axis=0)) / inputs.std(axis=0))
    assert served[:, :classes] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("count", "genre", "reason"), [(9, "broadcast", "9 long shows.*too few"), (12, "meeting", "there are none")]
)
def test_too_small_a_pool_is_refused(model, count, genre, reason):
    with pytest.raises(ModelError, match=reason):
        fit_clusters([shows.example(number, genre=genre) for number in range(count)], model, 0)


def test_a_saved_model_labels_alike_and_without_scikit_learn(clustered, tmp_path):
    clustered.save(tmp_path)
    replay = f"import sys, rolecall; list(rolecall.replay({str(SHOW)!r}, model={str(tmp_path)!r}))"

    assert labels_of(shows.events(99), model=Model.load(tmp_path)) == labels_of(shows.events(99), model=clustered)
    subprocess.run([sys.executable, "-c", f"{replay}; assert 'sklearn' not in sys.modules"], check=True)


def test_stray_shows_in_the_archive_do_no_harm(model):
    strays = [transcript_of(("A", "Hello."), ("B", "...")), transcript_of(("A", "Alone.")), transcript_of()]
    archive = [shows.example(number) for number in range(12)]
    archive += [replace(archive[0], transcript=transcript) for transcript in strays]

    assert wrong(labels_of(shows.events(99), model=fitted(model, archive))) == []
