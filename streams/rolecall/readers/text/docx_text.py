"""Gets the text out of a Word document, to be read like any other."""

import io
import zipfile
import zlib

import docx
from docx.opc.exceptions import OpcError

from rolecall.errors import InputError
from rolecall.readers.limits import MAX_DOCX_BYTES, MAX_FILE_BYTES


def docx_text(data: bytes) -> str:
    """The paragraphs, a line each, with the cells of a table's row between tabs."""
    try:
        _check_size(zipfile.ZipFile(io.BytesIO(data)))
        body = docx.Document(io.BytesIO(data)).element.body
    except (
        zipfile.BadZipFile,
        zlib.error,
        OpcError,
        EOFError,
        KeyError,
        RuntimeError,
        SyntaxError,
        ValueError,
    ) as error:
        raise InputError(f"the Word document is damaged: {error}") from None
    lines = []
    for block in body.xpath(".//w:p[not(ancestor::w:tr or ancestor::w:p)] | .//w:tr[not(ancestor::w:tr)]"):
        if block.tag.endswith("}tr"):
            cells = (" ".join(paragraph.text for paragraph in cell.xpath(".//w:p")) for cell in block.tc_lst)
            lines.append("\t".join(" ".join(cell.split()) for cell in cells))
        else:  # python-docx leaves out of a paragraph's text whatever was typed with changes tracked
            lines.append(
                "".join(
                    run.text for run in block.xpath("w:r | w:*[not(self::w:del or self::w:moveFrom or self::w:r)]//w:r")
                )
            )
    return "\n".join(lines)


def _check_size(archive: zipfile.ZipFile) -> None:
    if "word/document.xml" not in archive.namelist():
        raise InputError("this archive is not a Word document: unpack a zip file, and save a spreadsheet as CSV")
    parts = archive.infolist()
    xml_bytes = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
    if xml_bytes > MAX_DOCX_BYTES or sum(part.file_size for part in parts) > MAX_FILE_BYTES:
        raise InputError(f"the Word document unpacks to more than the limit of {MAX_DOCX_BYTES // 10**6} MB")
