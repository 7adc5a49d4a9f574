"""Reads the names of `--roster FILE`."""

import csv
import re
from pathlib import Path

from rolecall.errors import InputError
from rolecall.limits import MAX_LABEL_LENGTH, MAX_ROSTER
from rolecall.output.text import one_line
from rolecall.person_names import is_full_name
from rolecall.readers.source import open_source, to_text
from rolecall_models.names.labels import name_in_label

_LIST_MARK = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
# A sheet's cell may run over lines.
_QUOTED_CELL = re.compile(r'(?<=[,;\t])"(?:[^"]|"")*+"(?=[,;\t]|$)|^"(?:[^"]|"")*+"(?=[,;\t])', re.MULTILINE)
_LONGEST_LINE = 100_000
_MOST_TITLE_LINES = 10
_GIVEN_NAME_HEADINGS = ("first name", "given name", "firstname")
_SURNAME_HEADINGS = ("last name", "surname", "family name", "lastname")
_NAME_HEADINGS = ("name", "full name", "姓名", "speaker", "person")
_LIST_HEADINGS = ("names", "speakers", "roster", "hosts", "guests", "attendees", "participants")


def read_roster(path: Path) -> tuple[str, ...]:
    """A name a line, which a title may follow; or several names a line; or a sheet with a column `name`."""
    with open_source(path) as source:
        try:
            lines = _QUOTED_CELL.sub(lambda cell: one_line(cell[0]), to_text(source.whole())).splitlines()
        except InputError:
            raise InputError(f"{path}: a roster must be plain text or CSV, with a name on each line") from None
    rows = []
    for number, line in enumerate(lines, 1):
        cells = _cells(line) if len(line) < _LONGEST_LINE else [line]
        if any(len(cell) > MAX_LABEL_LENGTH for cell in cells):
            raise InputError(f"{path}:{number}: a name may have at most {MAX_LABEL_LENGTH} characters")
        rows.append(cells)
    roster = tuple(dict.fromkeys(map(_surname_last, filter(None, _names_in(rows)))))
    if not 0 < len(roster) <= MAX_ROSTER:
        raise InputError(f"{path}: a roster needs from 1 to {MAX_ROSTER:,} names, and this has {len(roster):,}")
    return roster


def _names_in(rows: list[list[str]]) -> list[str]:
    for place, header in enumerate(rows[:_MOST_TITLE_LINES]):
        if columns := _name_columns(header):
            below = (row for row in rows[place:] if row != header)
            return [" ".join(row[at] for at in columns if at < len(row)).strip() for row in below]
    return [name for row in rows for name in _names_among(row) if name.lower() not in _LIST_HEADINGS]


def _name_columns(cells: list[str]) -> list[int]:
    """Where the names are, if this is a sheet's header. `Ada Okafor, speaker` is not one."""
    headings = [cell.lower().replace("_", " ") for cell in cells]

    def first_of(names: tuple[str, ...]) -> list[int]:
        return [headings.index(name) for name in names if name in headings][:1]

    in_two = first_of(_GIVEN_NAME_HEADINGS) + first_of(_SURNAME_HEADINGS)
    columns = in_two if len(in_two) == 2 else first_of(_NAME_HEADINGS)
    is_role = columns and columns[0] > 0 and headings[columns[0]] == "speaker"
    return [] if is_role else columns


def _cells(line: str) -> list[str]:
    """A comment, a heading such as `Guests:` and the fence round a block of code have none."""
    line = _LIST_MARK.sub("", re.sub("[\u200b\ufeff]", "", line).strip())
    if line.startswith(("#", "```", "sep=")) or line.rstrip(",;\t").endswith((":", "：")):
        return []
    delimiter = next((mark for mark in "\t;|、，" if mark in line), ",")
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [one_line(cell.strip('"“” ')) if any(map(str.isalpha, cell)) else "" for cell in cells]


def _names_among(cells: list[str]) -> list[str]:
    first, *others = [*filter(None, cells)] or [""]
    if others and not is_full_name(first) and is_full_name(f"{first}, {others[0]}"):
        first = f"{first}, {others.pop(0)}"
    are_given_names = not is_full_name(first)
    names = (cell for cell in others if is_full_name(cell) or (are_given_names and name_in_label(cell).name == cell))
    return [first, *names] if first else []


def _surname_last(name: str) -> str:
    return name_in_label(name).name or name if "," in name else name
