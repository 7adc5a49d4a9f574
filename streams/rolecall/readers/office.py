"""Gets the text out of Word documents and Excel workbooks, to be read like any other."""

import csv
import datetime
import io
import warnings
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any

from rolecall.errors import InputError
from rolecall.readers.captions.other_formats import is_teams
from rolecall.readers.document import Document
from rolecall.readers.limits import MAX_COLUMNS, MAX_FILE_BYTES, MAX_OFFICE_BYTES, MAX_ROWS
from rolecall.readers.text.prose import has_turns
from rolecall.readers.text.table import find_header

_BLOCKS = ".//w:p[not(ancestor::w:tr or ancestor::w:p)] | .//w:tr[not(ancestor::w:tr)]"
_CELLS = "w:tc | w:sdt/w:sdtContent/w:tc"
# python-docx leaves out of a paragraph's text whatever was typed with changes tracked.
_RUNS = "w:r | w:*[not(self::w:del or self::w:moveFrom or self::w:r)]//w:r"


def office_documents(path: Path, data: bytes) -> list[Document]:
    """One for a Word document, and one for each sheet of a workbook that holds a transcript."""
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        xml_bytes = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
        if xml_bytes > MAX_OFFICE_BYTES or sum(part.file_size for part in parts) > MAX_FILE_BYTES:
            raise InputError(f"the file unpacks to more than the limit of {MAX_OFFICE_BYTES // 10**6} MB")
        if any(part.filename.startswith("word/document") for part in parts):
            return [_word_document(path, data)]
        if any(part.filename == "xl/workbook.xml" for part in parts):
            sheets = [Document(path, text) for text in _sheets(data)]
            return _with_headers([sheet for sheet in sheets if sheet.text])
    except InputError:
        raise
    except Exception as error:  # the libraries raise whatever a malformed part leads to
        raise InputError(f"the Word or Excel file is damaged: {str(error)[:200]}") from None
    raise InputError("this zip archive is neither a Word document nor an Excel workbook: unpack it")


def _word_document(path: Path, data: bytes) -> Document:
    """A line for each paragraph, and for each row of a table with its cells between tabs."""
    import docx

    lines, paragraphs = [], []
    for block in docx.Document(io.BytesIO(data)).element.body.xpath(_BLOCKS):
        if block.tag.endswith("}tr"):
            cells = (" ".join(map(_typed_text, cell.xpath(".//w:p"))) for cell in block.xpath(_CELLS))
            lines.append("\t".join(" ".join(cell.split()) for cell in cells))
        else:
            lines.append(_typed_text(block))
            paragraphs.append(lines[-1])
    whole, prose = (Document(path, "\n".join(some), is_docx=True) for some in (lines, paragraphs))
    if len(paragraphs) == len(lines) or not (is_teams(prose) or has_turns(prose.text)):
        return whole
    if find_header(whole.head) and len(whole.text) > 2 * len(prose.text):
        return whole
    prose.warnings.append(f"A table of {len(lines) - len(paragraphs)} rows, beside the speech, was left out.")
    return prose


def _typed_text(paragraph: Any) -> str:
    return "".join(run.text for run in paragraph.xpath(_RUNS))


def _with_headers(sheets: list[Document]) -> list[Document]:
    kept = [sheet for sheet in sheets if find_header(sheet.head)] or sheets[:1]
    if len(kept) < len(sheets):
        kept[0].warnings.append(f"Sheets with no header row for speech were left out: {len(sheets) - len(kept)}.")
    return kept


def _sheets(data: bytes) -> list[str]:
    """Each as CSV."""
    import openpyxl

    texts = []
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not know
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # many programs state them wrongly
            rows = islice(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True), MAX_ROWS)
            filled = [row for row in rows if row.count(None) < len(row)]
            width = max((at + 1 for row in filled for at, cell in enumerate(row) if cell is not None), default=0)
            text = io.StringIO()
            csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
                map(_cell_text, row[:width]) for row in filled
            )
            texts.append(text.getvalue())
    return texts


def _cell_text(cell: Any) -> str:
    if isinstance(cell, datetime.datetime) and cell.year == 1900:  # a time of over 24 hours
        cell -= datetime.datetime(1899, 12, 31)
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return "" if cell is None else str(cell)
