"""A model, and the folder that holds it: `model.json`, and a file of plain arrays for each part of the registry."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from rolecall_models.adverts.finder import AdvertModel
from rolecall_models.names.networks import NameModel
from rolecall_models.parts import ModelError, load_part, save_part
from rolecall_models.phrases.counts import PhraseLists
from rolecall_models.registry import PARTS, Method, resolve
from rolecall_models.shifts.detector import ShiftMethod
from rolecall_models.speakers.labeller import LabelMethod
from rolecall_models.text.lexicon import Lexicon, primary_code
from rolecall_models.titles.chooser import TitleModel
from rolecall_models.topics.mixtures import TopicModel

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent / "bundled"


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
    names: NameModel
    adverts: AdvertModel
    titles: TitleModel
    labelled_languages: tuple[str, ...]
    """Those in which the labeller has learnt what words say about roles."""
    borrowed: frozenset[str]
    """The parts that its folder lacks, and that are therefore the bundled model's. They are not saved."""

    @classmethod
    def load(cls, folder: Path | str | None = None) -> "Model":
        """Read a model folder, by default the bundled one. Raises `ModelError` if it is wrong or damaged."""
        return _bundled() if folder is None else _load(Path(folder))

    def knows(self, language: str) -> bool:
        return primary_code(language) in self.labelled_languages

    def method_of(self, part: str) -> Method:
        methods, chosen_by, _ = PARTS[part]
        return methods[getattr(self, chosen_by) if chosen_by else "trained"]

    def with_part(self, part: str, method: str, fitted: Any = None) -> "Model":
        """This model with one part replaced. A method that has no file needs nothing `fitted`."""
        methods, chosen_by, _ = PARTS[part]
        derive = methods[method].derive
        fields: dict[str, Any] = {part: derive(self.topics) if derive else fitted}
        if chosen_by:
            fields[chosen_by] = method
        return replace(self, borrowed=self.borrowed - {part}, **fields)

    def with_detector(self, detector: str | None) -> "Model":
        """This model, finding shifts with the method named, if any."""
        if detector is None or detector == self.detector:
            return self
        usable = [name for name, method in PARTS["shifts"].methods.items() if method.derive or name == self.detector]
        if detector not in usable:
            raise ModelError(
                f"the model {self.name} has no {detector} detector of topic shifts: use {' or '.join(usable)}"
            )
        return self.with_part("shifts", detector)

    def with_margin_rule(self, **settings: Any) -> "Model":
        """This model, with the margin detector and these of its `TopicSettings` changed."""
        topics = self.topics._replace(settings=self.topics.settings._replace(**settings))
        return replace(self, topics=topics).with_part("shifts", "margin")

    def save(self, folder: Path, only: Collection[str] = ()) -> None:
        """Write the model. With `only`, the folder holds its other parts already, and their files are left alone."""
        folder.mkdir(parents=True, exist_ok=True)
        stored = [part for part in PARTS if part not in self.borrowed and self.method_of(part).stored]
        kept = _read_manifest(folder)["checksums"] if only else {}
        manifest = {
            "format": FORMAT_VERSION,
            "name": self.name,
            **{part.chosen_by: getattr(self, part.chosen_by) for part in PARTS.values() if part.chosen_by},
            "labelled_languages": self.labelled_languages,
            "checksums": {
                part: kept[part]
                if only and part not in only
                else save_part(folder / f"{part}.npz", getattr(self, part))
                for part in stored
            },
        }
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


def _read_manifest(folder: Path) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((folder / "model.json").read_bytes())
    if manifest["format"] != FORMAT_VERSION:
        raise ModelError(
            f"the model in {folder} has format {manifest['format']}, and this rolecall reads {FORMAT_VERSION}"
        )
    return manifest


def _assemble(folder: Path, manifest: dict[str, Any]) -> Model:
    fields: dict[str, Any] = {}
    borrowed = set()
    for name, (methods, chosen_by, reads_labels) in PARTS.items():
        chosen = manifest[chosen_by] if chosen_by else "trained"
        if chosen not in methods:
            raise ModelError(f"the model in {folder} has the {chosen_by} {chosen!r}, which this rolecall does not know")
        if chosen_by:
            fields[chosen_by] = chosen
        method = methods[chosen]
        if method.derive:
            fields[name] = method.derive(fields["topics"])
        elif name in manifest["checksums"] or chosen_by or not reads_labels:
            fields[name] = load_part(folder / f"{name}.npz", resolve(method.stored or ""), manifest["checksums"][name])
        else:
            # The bundled model itself lacks a part only until a new entry of the registry is first fitted.
            fields[name] = None if folder.resolve() == BUNDLED.resolve() else getattr(_bundled(), name)
            borrowed.add(name)
    languages = tuple(manifest["labelled_languages"])
    return Model(name=manifest["name"], labelled_languages=languages, borrowed=frozenset(borrowed), **fields)
