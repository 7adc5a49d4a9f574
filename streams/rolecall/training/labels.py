"""Finding and reading files of labels."""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from rolecall.errors import InputError
from rolecall.training.label_csv import read_label_csv
from rolecall.training.labelling import Labelling
from rolecall_models.training.examples import Act

_Line = TypeVar("_Line")


class _ActLine(Struct):
    conversation_id: str
    seq: int
    act: str | None = None
    responds_to: int | None = None
    response: str | None = None


def read_labels(path: Path) -> list[Labelling]:
    """Labels from JSON Lines, or else from a spreadsheet's CSV."""
    if ".jsonl" not in path.suffixes:
        return read_label_csv(path)
    return [msgspec.structs.replace(labels, source=place) for place, labels in _lines(path, Labelling)]


def read_acts(path: Path) -> dict[str, dict[int, Act]]:
    """Dialogue acts by conversation and `seq`."""
    acts: dict[str, dict[int, Act]] = defaultdict(dict)
    for _, line in _lines(path, _ActLine):
        acts[line.conversation_id][line.seq] = Act(line.act or "", line.responds_to, line.response)
    return dict(acts)


def companion(events: Path, kind: str) -> Path | None:
    """The file `NAME.KIND.jsonl` beside `NAME.events.jsonl`, if there is one. Either may be gzipped."""
    stem, found, _ = events.name.partition(".events.jsonl")
    candidates = (events.with_name(f"{stem}.{kind}.jsonl{packed}") for packed in ("", ".gz") if found)
    return next((path for path in candidates if path.is_file()), None)


def is_companion(path: Path) -> bool:
    return path.name.removesuffix(".gz").endswith((".labels.jsonl", ".acts.jsonl"))


def _lines(path: Path, kind: type[_Line]) -> Iterator[tuple[str, _Line]]:
    decode, number = msgspec.json.Decoder(kind).decode, 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield f"{path}:{number}", decode(line)
    except (msgspec.DecodeError, UnicodeError, EOFError, zlib.error) as error:
        raise InputError(f"{path}:{max(number, 1)}: these labels cannot be read: {error}") from None
