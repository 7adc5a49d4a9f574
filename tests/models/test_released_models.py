"""Model folders that earlier releases wrote must load whole, and work as they did.

`released/format-1.tar.xz` holds what the first release made of 24 made-up shows with `train --from-scratch --topics 6`:
the folder `trained` with labels, and `clusters` without. Beside them are two other shows, their labels, and that
release's results for them with each model. Never make it again with later code.
"""

import json
import tarfile
from pathlib import Path

import pytest

from rolecall import Labels, TopicShift
from rolecall.readers import read
from rolecall_models.model import Model
from rolecall_models.registry import PARTS
from tests.support import only, results_of


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).parent / "released" / "format-1.tar.xz") as packed:
        for member in filter(tarfile.TarInfo.isfile, packed):
            (folder / member.name).parent.mkdir(exist_ok=True)
            (folder / member.name).write_bytes(packed.extractfile(member).read())
    return folder


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def results_with(released, model):
    events = [event for batch in read(released / "unseen.events.jsonl") for event in batch.events]
    return results_of(events, model=model)


@pytest.mark.parametrize(("name", "detector"), [("trained", "trained"), ("clusters", "margin")])
def test_a_released_folder_gives_its_own_roles_and_shifts(released, name, detector):
    results = results_with(released, released / name)
    for labels, truth in zip(only(Labels, results), lines_of(released / "unseen.labels.jsonl"), strict=True):
        assert (labels.model.name, labels.model.shifts, labels.model.labeller) == (name, detector, name)
        assert {speaker.speaker: speaker.role for speaker in labels.speakers} == truth["roles"]
        assert 3 <= len(labels.topics) <= 9
    then = [result for result in lines_of(released / f"{name}.results.jsonl") if result["type"] == "topic_shift"]
    assert sorted((shift.conversation_id, shift.seq) for shift in only(TopicShift, results)) == sorted(
        (shift["conversation_id"], shift["seq"]) for shift in then
    )


def test_a_released_folder_borrows_only_the_parts_that_came_later(released, model):
    loaded = Model.load(released / "trained")
    assert loaded.borrowed == set(PARTS) - {"lexicon", "topics", "phrases", "shifts", "speakers"}
    assert all(getattr(loaded, part) is getattr(model, part) for part in loaded.borrowed)


def test_a_released_folder_can_be_saved_again(released, tmp_path):
    Model.load(released / "trained").save(tmp_path)
    assert results_with(released, tmp_path) == results_with(released, released / "trained")
