"""Reads the names of `--roster FILE`."""

import csv
import re
from pathlib import Path

from rolecall.errors import InputError
from rolecall.limits import MAX_LABEL_LENGTH, MAX_ROSTER
from rolecall.person_names import is_full_name
from rolecall.readers.source import open_source, to_text
from rolecall_models.names.labels import name_in_label

_LIST_MARK = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_NAME_HEADINGS = ("name", "names", "full name", "speaker", "speakers", "person", "roster", "姓名")


def read_roster(path: Path) -> tuple[str, ...]:
    """A name a line, which a title may follow; or several names a line; or a sheet with a column `name`."""
    with open_source(path) as source:
        try:
            lines = to_text(source.whole()).splitlines()
        except InputError:
            raise InputError(f"{path}: a roster must be plain text or CSV, with a name on each line") from None
    names: list[str] = []
    column = None
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LABEL_LENGTH * 100:
            raise InputError(f"{path}:{number}: the line is too long for a list of names")
        cells = _cells(line)
        headings = [at for at, cell in enumerate(cells) if cell.lower() in _NAME_HEADINGS]
        if headings and (column is None or column in headings) and not any(map(is_full_name, cells[: headings[0]])):
            column = next((at for at in headings if cells[at].lower() == "name"), headings[0])
        else:
            found = _names_among(cells) if column is None else filter(None, cells[column : column + 1])
            names += map(_surname_last, found)
        if names and len(names[-1]) > MAX_LABEL_LENGTH:
            raise InputError(f"{path}:{number}: a name may have at most {MAX_LABEL_LENGTH} characters")
    roster = tuple(dict.fromkeys(names))
    if not 0 < len(roster) <= MAX_ROSTER:
        raise InputError(f"{path}: a roster needs from 1 to {MAX_ROSTER:,} names, and this has {len(roster):,}")
    return roster


def _cells(line: str) -> list[str]:
    """A comment, a heading such as `Guests:` and the fence round a block of code have none."""
    line = _LIST_MARK.sub("", re.sub("[\u200b\ufeff]", "", line).strip())
    if line.startswith(("#", "```", "sep=")) or line.rstrip(",;\t").endswith((":", "：")):
        return []
    delimiter = next((mark for mark in "\t;|、，" if mark in line), ",")
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [" ".join(cell.strip('"“” ').split()) if any(map(str.isalpha, cell)) else "" for cell in cells]


def _names_among(cells: list[str]) -> list[str]:
    first, *others = [*filter(None, cells)] or [""]
    if others and not is_full_name(first) and is_full_name(f"{first}, {others[0]}"):
        first = f"{first}, {others.pop(0)}"
    are_given_names = not is_full_name(first)
    names = (cell for cell in others if is_full_name(cell) or (are_given_names and name_in_label(cell).name == cell))
    return [first, *names] if first else []


def _surname_last(name: str) -> str:
    return name_in_label(name).name or name if "," in name else name
