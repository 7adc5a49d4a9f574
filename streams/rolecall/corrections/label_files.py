"""Reading files of labels."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from rolecall.corrections.label_csv import read_label_csv
from rolecall.corrections.labelling import Labelling
from rolecall.errors import InputError

_Line = TypeVar("_Line")


def read_labels(path: Path) -> list[Labelling]:
    """Labels from JSON Lines, or else from a spreadsheet's CSV."""
    if ".jsonl" not in path.suffixes:
        return read_label_csv(path)
    return [msgspec.structs.replace(labels, source=place) for place, labels in json_lines(path, Labelling)]


def json_lines(path: Path, kind: type[_Line]) -> Iterator[tuple[str, _Line]]:
    decode, number = msgspec.json.Decoder(kind).decode, 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield f"{path}:{number}", decode(line)
    except (msgspec.DecodeError, UnicodeError, EOFError, zlib.error) as error:
        raise InputError(f"{path}:{max(number, 1)}: these labels cannot be read: {error}") from None
