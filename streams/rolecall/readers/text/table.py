"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from rolecall.errors import InputError
from rolecall.readers.columns import WHO, Column, find_columns
from rolecall.readers.document import HEAD_CHARACTERS, Document
from rolecall.readers.labels import is_name, is_surely_person
from rolecall.readers.limits import MAX_FILE_BYTES
from rolecall.readers.recording import Recording
from rolecall.readers.rows import read_rows
from rolecall.readers.times import clock

_DELIMITERS = ",\t;|"
_MOST_TITLE_LINES = 30
_is_timed_turn = re.compile(r"(?:[^\t]{1,60}\t)?(?:\d+:[\d:.,]+\t){1,2}[^\t]+(?:\t[^\t]*)?$").match
_SPLIT_THOUSANDS = re.compile(r"(?<=\d)(?<!\d{4}), (?=\d{3}(?!\d))")
_ROWS_TRIED = 200
_FORMULA_ERRORS = ("#NAME?", "#NOM?", "#¿NOMBRE?", "#NOME?", "#NAAM?", "#ERROR!")
_is_clock = re.compile(r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d+)?").fullmatch
_is_number = re.compile(r'\s*"?\d[\d:.,]*"?\s*').fullmatch


def is_table(document: Document) -> bool:
    """It has a header row; or it lacks one, and must not pass for prose."""
    if find_header(document.head):
        return True
    lines = [line for line in document.head.split("\n", 20)[:20] if line.strip()]
    if sum(bool(_is_timed_turn(line)) for line in lines) > len(lines) / 2:
        return False
    for delimiter in _DELIMITERS:
        rows = [re.split(f"{re.escape(delimiter)}(?! )", line) for line in lines]
        if sum(len(row) > 2 and any(map(_is_number, row)) for row in rows) >= max(2, 0.6 * len(rows)):
            return True
        labels = [row[0] for row in rows if len(row) > 1 and len(row[0]) < 40 and ":" not in row[0]]
        if delimiter in ",;" and len(labels) >= max(4, 0.9 * len(rows)) and len(set(labels)) <= len(labels) / 2 + 1:
            return True
    return False


def find_header(text: str) -> tuple[int, str, list[str], dict[str, Column]] | None:
    """The header's line, counted from 0, the delimiter, the headings and what they mean."""
    for number, line in enumerate(text[:HEAD_CHARACTERS].split("\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES]):
        for delimiter in (mark for mark in _DELIMITERS if mark in line):
            headings = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            columns = find_columns(enumerate(headings))
            is_prose = any(len(heading.split()) > 5 or ": " in heading for heading in headings)
            if "text" in columns and len(columns) > 1 and not is_prose:
                return number, delimiter, headings, columns
    return None


def read_table(document: Document) -> list[Recording]:
    text = document.text
    header = find_header(text)
    if header is None:
        raise InputError("the table needs a header row that names its columns, such as speaker, start, end and text")
    number, delimiter, headings, columns = header
    numbers, rows, text_column = [], [], columns["text"].key
    for line, row in _rows("".join(text.split("\n", number + 1)[number + 1 :]), delimiter, number + 2):
        # A header may come again at a page break, and a Markdown table has a rule under it.
        if row == headings or not "".join(row).strip(" -:"):
            continue
        if len(row) <= text_column:
            document.reject(line, f"the row has {len(row)} fields, and the header {len(headings)}", delimiter.join(row))
        elif row[text_column] in _FORMULA_ERRORS:
            document.reject(line, "Excel took the text for a formula, and saved an error instead", delimiter.join(row))
        else:
            numbers.append(line)
            rows.append(row if len(row) == len(headings) else _fitted(row, len(headings), text_column, delimiter))
    if len(rows) > 1 and all(_is_number(row[text_column]) for row in rows):
        raise InputError(f"no speech found: the column {headings[text_column]!r} holds only numbers")
    document.warnings += _add_unnamed_columns(columns, rows[:_ROWS_TRIED], headings)
    return read_rows(columns, lambda key: [row[key] for row in rows], lambda index: f"line {numbers[index]}")


def _add_unnamed_columns(columns: dict[str, Column], rows: list[list[str]], headings: list[str]) -> list[str]:
    """Under a heading that is not known, the cells may still show that they are speakers or times. Else warn."""
    doubtful = []
    for key, column in enumerate(zip(*rows, strict=True)):
        cells = [] if find_columns([(key, headings[key])]) else list(filter(None, column))
        if len(values := set(cells)) < 2:
            continue
        if all(map(_is_clock, cells)):  # durations are in no order
            if sum(clock(after) < clock(before) for before, after in pairwise(cells)) <= len(cells) / 10:
                columns.setdefault("end" if "start" in columns else "start", Column(key, None))
        elif len(values) < len(cells) and columns.keys().isdisjoint(WHO) and all(map(_may_be_person, values)):
            if sum(map(is_surely_person, values)) >= len(values) / 2:
                columns["speaker"] = Column(key, None)
            doubtful.append(f"The column {headings[key][:30]!r} was not read. If it says who speaks, call it speaker.")
    return doubtful[:1] if columns.keys().isdisjoint(WHO) else []


def _may_be_person(cell: str) -> bool:
    return len(cell) < 60 and cell[0].isalpha() and is_name(cell)


def _rows(text: str, delimiter: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    if '\\"' in text and '""' not in text.replace('\\""', ""):  # as whisper.cpp escapes them
        text = re.sub(r'(?<=.)\\"(?!$)', '""', text, flags=re.MULTILINE)
    csv.field_size_limit(MAX_FILE_BYTES)
    # Whisper's TSV, like most, quotes nothing, so there a quotation mark that opens a field may be speech.
    quote = '"' if delimiter in ",;" or not _has_bare_quotes(text, delimiter) else None
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, quotechar=quote)
    line = first_line
    for row in reader:
        if reader.line_num > line - first_line + 1 and _swallows_rows(row, delimiter):
            raise InputError(f"line {line}: a quotation mark opens a field and is never closed")
        yield line, row
        line = first_line + reader.line_num


def _has_bare_quotes(text: str, delimiter: str) -> bool:
    try:
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
        return '"' in text and any(_swallows_rows(row, delimiter) for row in rows)
    except csv.Error:
        return True


def _swallows_rows(row: list[str], delimiter: str) -> bool:
    """A field may run over lines, but not over lines that look like rows."""
    separators = re.compile(f"{re.escape(delimiter)}(?! )")
    counts = Counter(len(separators.findall(line)) > 0 for field in row for line in field.split("\n")[1:] if line)
    return counts[True] > counts[False]


def _fitted(row: list[str], width: int, text_column: int, delimiter: str) -> list[str]:
    """Typed tables leave commas in speech unquoted, and spreadsheets leave off empty fields at the end."""
    row = row + [""] * (width - len(row))
    while len(row) > width and not row[-1].strip():
        row.pop()
    end = text_column + len(row) - width + 1
    text = f"{delimiter} ".join(row[text_column:end])
    text = _SPLIT_THOUSANDS.sub(",", text) if end > text_column + 1 else text
    return [*row[:text_column], text, *row[end:]]
