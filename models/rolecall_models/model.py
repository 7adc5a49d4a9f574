"""A model, and the folder that holds it: `model.json`, and a file of plain arrays for each part."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from rolecall_models.parts import ModelError, load_part, save_part
from rolecall_models.phrases.counts import PhraseLists
from rolecall_models.shifts.detector import ShiftMethod
from rolecall_models.shifts.margin import MarginMethod
from rolecall_models.speakers.labeller import LabelMethod
from rolecall_models.speakers.rule import Rule
from rolecall_models.text.lexicon import Lexicon, primary_code
from rolecall_models.topics.mixtures import TopicModel

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent / "bundled"

# The methods that `model.json` may name, and the part that each keeps. None needs no file.
_DETECTORS = {"trained": "rolecall_models.shifts.trained:ShiftModel", "margin": None}
_LABELLERS = {
    "trained": "rolecall_models.speakers.trained:SpeakerModel",
    "clusters": "rolecall_models.clustering.labeller:RoleClusters",
    "rule": None,
}


class _Manifest(NamedTuple):
    name: str
    detector: str
    labeller: str
    labelled_languages: list[str]
    checksums: dict[str, int]


@dataclass(frozen=True)
class Model:
    name: str
    lexicon: Lexicon
    topics: TopicModel
    phrases: PhraseLists
    detector: str
    shifts: ShiftMethod
    labeller: str
    speakers: LabelMethod
    labelled_languages: tuple[str, ...]
    """Those in which the labeller has learnt what words say about roles."""

    @classmethod
    def load(cls, folder: Path | str | None = None) -> "Model":
        """Read a model folder, by default the bundled one. Raises `ModelError` if it is wrong or damaged."""
        return _bundled() if folder is None else _load(Path(folder))

    def knows(self, language: str) -> bool:
        return primary_code(language) in self.labelled_languages

    def with_detector(self, detector: str | None) -> "Model":
        """This model, finding shifts with the method named, if any."""
        if detector in (None, self.detector):
            return self
        if detector != "margin":
            raise ModelError(f"the model {self.name} has no {detector} detector of topic shifts")
        return replace(self, detector=detector, shifts=MarginMethod(self.topics.settings))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        parts: dict[str, Any] = {"lexicon": self.lexicon, "topics": self.topics, "phrases": self.phrases}
        if _DETECTORS[self.detector]:
            parts["shifts"] = self.shifts
        if _LABELLERS[self.labeller]:
            parts["speakers"] = self.speakers
        checksums = {name: save_part(folder / f"{name}.npz", part) for name, part in parts.items()}
        described = _Manifest(self.name, self.detector, self.labeller, list(self.labelled_languages), checksums)
        manifest = {"format": FORMAT_VERSION, **described._asdict()}
        (folder / "model.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


@cache
def _bundled() -> Model:
    return _load(BUNDLED)


def _load(folder: Path) -> Model:
    try:
        return _assemble(folder, _read_manifest(folder))
    except OSError as error:
        raise ModelError(f"{folder} is not a model folder: cannot read model.json ({error.strerror})") from None
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"the model file {folder / 'model.json'} is damaged: {error!r}") from None


def _read_manifest(folder: Path) -> _Manifest:
    fields = json.loads((folder / "model.json").read_bytes())
    if fields["format"] != FORMAT_VERSION:
        raise ModelError(
            f"the model in {folder} has format {fields['format']}, and this rolecall reads {FORMAT_VERSION}"
        )
    return _Manifest(*(fields[name] for name in _Manifest._fields))


def _assemble(folder: Path, manifest: _Manifest) -> Model:
    def part(name: str, kind: type) -> Any:
        return load_part(folder / f"{name}.npz", kind, manifest.checksums[name])

    shifts, speakers, topics = _DETECTORS[manifest.detector], _LABELLERS[manifest.labeller], part("topics", TopicModel)
    return Model(
        manifest.name,
        part("lexicon", Lexicon),
        topics,
        part("phrases", PhraseLists),
        manifest.detector,
        part("shifts", resolve_name(shifts)) if shifts else MarginMethod(topics.settings),
        manifest.labeller,
        part("speakers", resolve_name(speakers)) if speakers else Rule(),
        tuple(manifest.labelled_languages),
    )
