"""CSV whose text stays text in a spreadsheet, and can be read back exactly."""

import csv
import io
import re
from collections.abc import Container, Iterable, Sequence

# A spreadsheet runs a cell that starts so as a formula. Where it splits on semicolons or tabs, a cell starts there too.
# Text that has apostrophes in front already gets one more, so that taking one away always gives it back.
_BEFORE_FORMULA = r"(?=[\s\"']*+[=+\-@＝＋－＠])"
_FORMULA_START = re.compile(rf"(^|[;\t\r\n]){_BEFORE_FORMULA}")
_GUARD = re.compile(rf"(^|[;\t\r\n])'{_BEFORE_FORMULA}")
# Without brackets, quotation marks or a bar, a formula can call and fetch nothing. YouTube's ids often start so.
_is_harmless_id = re.compile(r"-[\w./~-]+").fullmatch


def csv_lines(rows: Iterable[Sequence[object]], id_columns: Container[int] = ()) -> bytes:
    """In the `id_columns`, on which tables are joined, only what could do harm is altered."""
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value, at in id_columns) for at, value in enumerate(row)] for row in rows)
    return text.getvalue().encode()


def unguarded(cell: str) -> str:
    """A cell's text as it was before `csv_lines` wrote it."""
    return _GUARD.sub(r"\1", cell) if "'" in cell else cell


def _cell(value: object, is_id: bool) -> object:
    if isinstance(value, str):
        return value if is_id and _is_harmless_id(value) else _FORMULA_START.sub(r"\1'", value)
    return str(value).lower() if isinstance(value, bool) else value
