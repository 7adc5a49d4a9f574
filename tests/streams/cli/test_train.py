"""`train` and `evaluate`, on made-up shows in a language that the bundled model does not know."""

import codecs
import json
import random

import pytest
from msgspec.structs import replace

from rolecall import Labels, Utterance
from rolecall.events import encode_event
from rolecall_models.model import BUNDLED, Model
from tests import shows
from tests.adverts import SPONSOR_READ, show_with
from tests.support import MEETING, SHOW, labels_of, only, parse, run

SUBJECTS = [[f"{subject}{letter}" for letter in "abcdefgh"] for subject in ("farming", "weather", "banking", "singing")]


def write_shows(folder, numbers):
    """Each quarter of a show has its own subject, and all is in ROT13."""
    folder.mkdir()
    for number in numbers:
        chance = random.Random(number)
        spoken, subjects = only(Utterance, shows.events(number)), chance.sample(SUBJECTS, 4)
        texts = (f"{chance.choice(subjects[4 * said.seq // len(spoken)])} {said.text.lower()}" for said in spoken)
        events = (replace(said, text=codecs.encode(text, "rot13")) for said, text in zip(spoken, texts, strict=True))
        (folder / f"{number}.jsonl").write_bytes(b"\n".join(map(encode_event, events)))
    return folder


def write_roles(path, numbers):
    speakers = [(number, who) for number in numbers for who in sorted({who for who, _ in shows.script(number)})]
    rows = [f"show-{number},{who},{shows.role_of(who)}\n" for number, who in speakers]
    path.write_text("conversation,speaker,role\n" + "".join(rows))
    return path


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    root = tmp_path_factory.mktemp("archive")
    write_shows(root / "new", [100, 101])
    return write_shows(root / "old", range(16))


def assert_labels_new_shows(archive, model, labeller):
    for labels in only(
        Labels, parse(run("replay", archive.parent / "new", "--model", model, "--format", "jsonl").stdout)
    ):
        assert (labels.model.name, labels.model.labeller, labels.language) == (model.name, labeller, "xx")
        assert [speaker.role for speaker in labels.speakers] == [shows.role_of(s.speaker) for s in labels.speakers]


def test_with_no_labels_a_seeded_model_labels_new_shows_by_clusters(archive, tmp_path):
    for name in ("first", "second"):
        done = run(
            "train", archive, "--language", "xx", "--genre", "broadcast", "--topics", 4, "--out", tmp_path / name
        )
        assert done.returncode == 0, done.stderr
    assert_labels_new_shows(archive, tmp_path / "first", "clusters")
    first, second = (
        [path.read_bytes() for path in sorted(tmp_path.glob(f"{name}/*.npz"))] for name in ("first", "second")
    )
    assert first == second


def test_with_labels_it_fits_classifiers_and_compares_them_with_the_bundled_ones(archive, tmp_path):
    labels = write_roles(tmp_path / "labels.csv", range(16))
    done = run("train", archive, "--labels", labels, "--language", "xx", "--folds", 2, "--out", tmp_path / "model")
    assert done.returncode == 0, done.stderr
    header, *rows = done.stdout.splitlines()
    assert "Yours, cross-validated" in header
    assert "Bundled" in header
    assert any(row.split()[:4] == ["old", "roles", "16", "1.000"] for row in rows), rows
    assert_labels_new_shows(archive, tmp_path / "model", "trained")


def test_a_new_language_is_judged_by_structure_while_the_labeller_has_not_learnt_it(archive, tmp_path):
    run("train", archive, "--language", "xx", "--keep-labeller", "--out", tmp_path / "model")
    labels = parse(run("replay", archive / "0.jsonl", "--model", tmp_path / "model", "--format", "jsonl").stdout)[-1]
    assert (labels.language, labels.model.labeller) == ("xx", "structure")
    assert "judged by turn-taking" in labels.warnings[0]


def test_train_overwrites_nothing_that_is_not_a_model_and_refuses_too_little_speech(tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"conversation_id": "c", "text": "Hello."}')
    assert "is not empty" in run("train", SHOW, "--out", tmp_path, "--overwrite").stderr
    done = run("train", tmp_path / "notes.jsonl", "--out", tmp_path / "model")
    assert (done.returncode, "too little speech" in done.stderr) == (1, True)


def test_evaluate_scores_beside_the_baselines(tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text(
        "conversation,speaker,role\ntalk-show,SPEAKER_00,host\n,SPEAKER_05,soundbite\nmeeting,Wei Zhang,leader\n"
    )
    rows = map(json.loads, run("evaluate", SHOW, MEETING, "--labels", labels, "--format", "jsonl").stdout.splitlines())
    scores = {row["measure"]: (row["conversations"], row["model"]["value"], row["baseline"]) for row in rows}
    # One of the two roles and the leader are labelled wrongly on purpose.
    assert (scores["roles"], scores["leader"], scores["genre"]) == ((1, 0.5, 0.5), (1, 0, 0), (2, 1, None))
    assert "none of these transcripts has labels" in run("evaluate", SHOW).stderr


def test_only_refits_the_part_named_and_leaves_the_other_files_as_they_are(archive, tmp_path):
    done = run("train", archive, "--language", "xx", "--only", "lexicon", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    changed = [path.name for path in BUNDLED.glob("*.npz") if path.read_bytes() != (tmp_path / path.name).read_bytes()]
    assert changed == ["lexicon.npz"]
    assert Model.load(tmp_path).lexicon.knows("xx")


@pytest.mark.parametrize(("part", "cause"), [("shifts", "shifts cannot be fitted"), ("magic", "has no part 'magic'")])
def test_only_refuses_a_part_that_it_cannot_fit(tmp_path, part, cause):
    done = run("train", SHOW, "--only", part, "--out", tmp_path)
    assert (done.returncode, cause in done.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_evaluate_scores_closed_topics_titles_and_adverts(tmp_path):
    spoken = show_with(SPONSOR_READ, "SPEAKER_00", 100)
    found = labels_of(spoken)
    topics, [advert] = found.topics[1:], found.adverts
    (tmp_path / "a.events.jsonl").write_bytes(b"\n".join(map(encode_event, spoken)))
    truth = {
        "conversation_id": "talk",
        "topic_starts": [topic.seq for topic in topics],
        "topic_titles": [topics[0].title, *["Zzz"] * (len(topics) - 1)],
        "advert_spans": [[advert.seq, advert.last_seq + 20]],
    }
    (tmp_path / "a.labels.jsonl").write_text(json.dumps(truth))
    rows = map(json.loads, run("evaluate", tmp_path, "--format", "jsonl").stdout.splitlines())
    scores = {row["measure"]: row["model"]["value"] for row in rows}
    assert (scores["topics at close, F1"], scores["topics at close, Pk"], scores["adverts, precision"]) == (1, 0, 1)
    assert scores["titles, overlap"] == pytest.approx(1 / len(topics))
    assert 0 < scores["adverts, recall"] < 0.5
