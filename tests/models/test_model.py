import json
import shutil
from typing import NamedTuple

import numpy as np
import pytest

from rolecall_models.model import BUNDLED, Model
from rolecall_models.parts import ModelError, load_part, save_part
from tests.support import SHOW, results_of, utterances_of


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


def test_a_saved_model_gives_the_same_results(model, tmp_path):
    model.save(tmp_path)
    assert results_of(utterances_of(SHOW), model=tmp_path) == results_of(utterances_of(SHOW), model=model)


def test_the_bundled_model_is_under_20_mb():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 20_000_000


def test_a_later_format_is_named(folder):
    manifest = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(ModelError, match="has format 99, and this rolecall reads 1"):
        Model.load(folder)


@pytest.mark.parametrize("name", ["model.json", "lexicon.npz", "topics.npz"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"[]",
        lambda data: data[: len(data) // 2],
        lambda data: data[: len(data) // 2] + bytes(8 * [255]) + data[len(data) // 2 + 8 :],
    ],
)
def test_damage_is_a_clear_error(folder, name, damage):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=f"{name} is (missing or )?damaged"):
        Model.load(folder)


def test_a_file_of_another_model_is_refused(folder):
    arrays = dict(np.load(folder / "topics.npz"))
    np.savez(folder / "topics.npz", **arrays | {"weights": arrays["weights"][:10]})
    with pytest.raises(ModelError, match=r"topics\.npz is missing or damaged"):
        Model.load(folder)


def test_an_unknown_method_is_named(folder, model):
    with pytest.raises(ModelError, match="has no magic detector of topic shifts: use trained or margin"):
        model.with_detector("magic")
    manifest = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(manifest | {"detector": "magic"}))
    with pytest.raises(ModelError, match="has the detector 'magic'"):
        Model.load(folder)


def test_a_field_that_an_older_file_lacks_takes_its_default(tmp_path):
    class Old(NamedTuple):
        slope: float

    class New(NamedTuple):
        slope: float
        intercept: float = 0.5
        inner: Old | None = None

    path = tmp_path / "part.npz"
    assert load_part(path, New, save_part(path, Old(2.0))) == New(2.0, 0.5, None)
    for part in (New(1.0, 3.0, Old(4.0)), New(1.0, 3.0, None)):
        assert load_part(path, New, save_part(path, part)) == part
