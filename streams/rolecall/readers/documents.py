"""Reads a file that is understood as a whole, which is any but a stream of events or live messages."""

import csv
import gc
import io
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from rolecall.errors import InputError
from rolecall.readers.assemble import assemble
from rolecall.readers.batch import Batch
from rolecall.readers.document import HEAD_CHARACTERS, Document, Format
from rolecall.readers.formats import detect_format, format_called
from rolecall.readers.json_files import JsonLines, Parts, is_json, sort_json
from rolecall.readers.limits import check_text
from rolecall.readers.recording import Recording
from rolecall.readers.source import Source, describe, name_conversation, to_text
from rolecall.readers.streams import STREAM_NAMES, read_stream
from rolecall.results import rejection

_COLOURS_AND_FENCES = re.compile(r"\x1b\[[\d;]*m|^```\w*$", re.MULTILINE)
_QUOTED_LINE = re.compile(r'^"((?:[^"\n]|"")*+)"$', re.MULTILINE)
# Soft hyphens, marks of the direction of writing, and a typesetter's ligatures.
_TYPESETTING = dict.fromkeys("\xad\u200e\u200f\u202a\u202b\u202c", "") | {
    "ﬀ": "ff",
    "ﬁ": "fi",
    "ﬂ": "fl",
    "ﬃ": "ffi",
    "ﬄ": "ffl",
}
_UNREAD = {
    b"%PDF": "PDF is not supported: save the transcript as text or docx",
    b"\xd0\xcf\x11\xe0": "this is a .doc or .xls file, or is protected by a password: save it as docx or xlsx",
    b"@UTF8": "TalkBank's CHAT is not supported: export the transcript as SRT or CSV",
    b"SQLite format 3": "this is an SQLite database, such as an archive, and not a transcript",
}


def read_document(path: Path, data: bytes, input_format: str | None) -> Iterator[Batch]:
    """Reading makes many objects and no cycles, and looking for cycles among them would take a fifth of the time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _read(path, data, input_format)
    finally:
        if was_collecting:
            gc.enable()


def _read(path: Path, data: bytes, input_format: str | None) -> Iterator[Batch]:
    stream = STREAM_NAMES.get(input_format or "")
    stated = format_called(input_format) if input_format and not (stream or input_format in ("docx", "xlsx")) else None
    documents = _documents(path, data)
    data = "".join([document.text for document in documents]).encode()
    conversation_id = name_conversation(path, data)
    if not (stream or (stated.is_json if stated else is_json(documents[0].text))):
        for document in documents:
            document.text = _unpasted(_replaced(document.text, _TYPESETTING))
        return _batches(conversation_id, [(stated or _text_format(document), document) for document in documents])
    parts = sort_json(path, data, stated, stream)
    if not isinstance(parts, JsonLines):
        return _batches(conversation_id, parts)
    chunks = Source(path, io.BytesIO(parts.data), is_live=False).chunks()
    return read_stream(parts.stream, describe(path), chunks, b"", lambda _: conversation_id)


def _documents(path: Path, data: bytes) -> list[Document]:
    for opening, cause in _UNREAD.items():
        if data[:20].removeprefix(b"\xef\xbb\xbf").startswith(opening):
            raise InputError(cause)
    if data.startswith(b"PK\x03\x04"):
        from rolecall.readers.office import office_documents

        return [replace(part, text=_cleaned(part.text)) for part in office_documents(path, data) or [Document(path)]]
    return [Document(path, _cleaned(to_text(data)))]


def _cleaned(text: str) -> str:
    """Without what copying from a terminal, a chat or a web page leaves in a transcript."""
    if "\x1b" in text or ("`" in text and "```" in text):
        text = _COLOURS_AND_FENCES.sub("", text)
    return unicodedata.normalize("NFC", _replaced(text, {"\0": "", "\xa0": " "}))


def _replaced(text: str, replacements: dict[str, str]) -> str:
    for unwanted, instead in replacements.items():
        if unwanted in text:  # ten times as quick as finding that there is nothing to replace
            text = text.replace(unwanted, instead)
    return text


def _unpasted(text: str) -> str:
    """Without a margin, or the quotation marks that Excel puts round lines that were pasted into one column."""
    if text.startswith(" "):
        return textwrap.dedent(text)
    is_quoted = text.find('"\n', 0, HEAD_CHARACTERS) > 0 and _QUOTED_LINE.search(text, 0, HEAD_CHARACTERS)
    if is_quoted and '"' not in _QUOTED_LINE.sub("", text):
        return _QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), text)
    return text


def _text_format(document: Document) -> Format:
    check_text(document.text)
    with _explained("text"):
        return detect_format(document) or format_called("text")


def _batches(conversation_id: str, parts: Parts) -> Iterator[Batch]:
    name, source = parts[0][0].name, describe(parts[0][1].path)
    with _explained(name):
        recordings = [recording for entry, document in parts for recording in entry.read(document)] or [Recording([])]
    recordings[0].warnings += [warning for _, document in parts for warning in document.warnings]
    batches = [Batch(source) for _ in recordings]
    batches[0].rejected = [rejected for _, document in parts for rejected in document.rejected]
    for number, (recording, batch) in enumerate(zip(recordings, batches, strict=True), 1):
        own_id = recording.conversation_id or conversation_id + (f"-{number}" if len(recordings) > 1 else "")
        if recording.name:  # the file's hash keeps it apart from a namesake in another file
            own_id = f"{recording.name}-{conversation_id.rpartition('-')[2]}"
        try:
            with _explained(name):
                batch.events = assemble(recording, own_id)
            if not batch.events:
                raise InputError("; ".join([f"no speech found in this {name} transcript", *recording.warnings]))
        except InputError as error:
            if len(recordings) == 1 and not batch.rejected:
                raise
            batch.rejected.append(rejection(str(error), source, conversation_id=own_id[:100]))
    return iter(batches)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Readers trust the shape of their format, and this says so when a file breaks it."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"not a valid {name} transcript: the field {error} is missing") from None
    except (AttributeError, IndexError, TypeError) as error:
        raise InputError(f"not a valid {name} transcript: a field has the wrong type or shape ({error})") from None
    except (csv.Error, OverflowError, SyntaxError, ValueError) as error:
        raise InputError(f"not a valid {name} transcript: {str(error)[:200]}") from None
