"""Labels as a person writes them in a spreadsheet: a row for each speaker's role, and for each start of a topic."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast, get_args

from rolecall.corrections.labelling import Labelling
from rolecall.errors import InputError
from rolecall.events import Genre, Role
from rolecall.output.cells import unguarded
from rolecall.output.text import one_line
from rolecall.readers.source import open_source, to_text
from rolecall.readers.times import clock

COLUMNS = (
    "conversation",
    "speaker",
    "role",
    "name",
    "speaker_title",
    "same_as",
    "topic_start",
    "group",
    "language",
    "genre",
)
_OTHER_NAMES = {"conversation_id": "conversation", "file": "conversation", "speaker_name": "name", "full_name": "name"}
_SPEAKER_FIELDS = {"role": "roles", "name": "people", "speaker_title": "speaker_titles", "same_as": "merges"}
_MOST_TITLE_LINES = 30


def read_label_csv(path: Path) -> list[Labelling]:
    """An empty `conversation` cell means the one above."""
    labellings: dict[str, Labelling] = {}
    current = None
    for line, row in _rows(path):
        place = f"{path}:{line}"
        if name := row.get("conversation"):
            current = labellings.setdefault(name, Labelling(name, place))
        try:
            if current is None:
                raise ValueError("the row names no conversation")
            _add_row(current, row)
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
    return list(labellings.values())


def _add_row(labelling: Labelling, row: dict[str, str]) -> None:
    speaker, role, start = row.get("speaker"), _choice(row, "role", get_args(Role)), row.get("topic_start")
    if not speaker and (role or any(map(row.get, ("name", "speaker_title", "same_as")))):
        raise ValueError("a role, name or same_as needs a speaker")
    for column, field in _SPEAKER_FIELDS.items():
        if value := role if column == "role" else row.get(column):
            stated = getattr(labelling, field) or {}
            if stated.get(speaker, value) != value:
                raise ValueError(f"{speaker} has been given another {column} above")
            setattr(labelling, field, stated | {speaker: value})
    if start and re.fullmatch(r"#\d+", start):
        labelling.topic_starts = [*(labelling.topic_starts or ()), int(start[1:])]
    elif start:
        labelling.topic_times = [*(labelling.topic_times or ()), clock(start)]
    labelling.group = row.get("group") or labelling.group
    labelling.language = row.get("language") or labelling.language
    labelling.genre = cast("Genre | None", _choice(row, "genre", get_args(Genre))) or labelling.genre


def _choice(row: dict[str, str], column: str, allowed: tuple[str, ...]) -> str | None:
    value = row.get(column, "").lower()
    if value and value not in allowed:
        raise ValueError(f"{row[column]!r} is not a {column}: use {', '.join(allowed)}")
    return value or None


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    with open_source(path) as source:
        lines = ["" if line.startswith("```") else line for line in io.StringIO(to_text(source.whole()))]
    for number, delimiter in itertools.product(range(min(len(lines), _MOST_TITLE_LINES)), ",;\t|"):
        headings = _headings(next(csv.reader([lines[number]], delimiter=delimiter), []))
        if "conversation" in headings and len(set(headings) & set(COLUMNS)) > 1:
            break
    else:
        raise InputError(f"{path}: labels need a header row with the columns conversation, speaker and role")
    reader = csv.reader(lines[number + 1 :], delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        line = number + 1 + reader.line_num
        if any(cell.strip() for cell in cells[len(headings) :]) or any("\n" in cell for cell in cells[:3]):
            raise InputError(f"{path}:{line}: the row does not fit the header; check its quotation marks and commas")
        row = {
            heading: one_line(unguarded(cell))
            for heading, cell in zip(headings, cells, strict=False)
            if heading in COLUMNS
        }
        if any(row.values()) and _headings(cells) != headings:
            yield line, row


def _headings(cells: list[str]) -> list[str]:
    headings = (re.sub(r"[\s-]+", "_", cell.strip(' "\n\u00a0').lower()) for cell in cells)
    return [_OTHER_NAMES.get(heading, heading) for heading in headings]
