"""Answers from an archive, as a table, JSON Lines or CSV."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from rolecall.output.cells import csv_lines
from rolecall.output.streams import emit
from rolecall.output.text import columns

ListFormat = Literal["table", "jsonl", "csv"]
_Row = TypeVar("_Row", bound=Struct)
_IDS = ("conversation_id", "speaker", "source")


def write_listing(
    pages: Iterable[Sequence[_Row]], kind: type[_Row], chosen: ListFormat, table: Mapping[str, Callable[[_Row], object]]
) -> int:
    """Returns the number of rows. `table` gives each column by its heading, which `>` before aligns to the right."""
    fields, count = kind.__struct_fields__, 0
    if chosen == "csv":
        emit(csv_lines([fields]))
    for page in pages:
        if chosen == "jsonl":
            emit(msgspec.json.Encoder().encode_lines(page))
        elif chosen == "csv":
            rows = ([flat(value) for value in msgspec.structs.astuple(row)] for row in page)
            emit(csv_lines(rows, {at for at, name in enumerate(fields) if name in _IDS}))
        elif page:
            cells = [["" if (value := cell(row)) is None else str(value) for cell in table.values()] for row in page]
            alignments = "".join(">" if heading.startswith(">") else "<" for heading in table)
            lines = columns([[heading.lstrip(">") for heading in table], *cells], alignments, indent="")
            emit("\n".join([*[""] * bool(count), *lines, ""]).encode())
        count += len(page)
    return count


def flat(value: object) -> object:
    """Counts such as a person's roles, in one cell: `host 12, guest 1`."""
    return ", ".join(f"{key} {count}" for key, count in value.items()) if isinstance(value, dict) else value
