"""Reads a file that is understood as a whole, which is any but a stream of events or live messages."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from rolecall.errors import InputError
from rolecall.readers.assemble import assemble
from rolecall.readers.batch import Batch
from rolecall.readers.document import Document, Format
from rolecall.readers.formats import detect_format, format_called
from rolecall.readers.json_text import is_json, parse_values
from rolecall.readers.live.detection import find_message
from rolecall.readers.source import Source, describe, name_conversation, to_text
from rolecall.readers.streams import STREAM_NAMES, Stream, detect_stream, read_stream
from rolecall.results import rejection

_ITEMS_TRIED = 100
_COLOURS_AND_FENCES = re.compile(r"\x1b\[[\d;]*m|^```\w*$", re.MULTILINE)
_T = TypeVar("_T")

Parts = list[tuple[Format, Document]]


def read_document(path: Path, data: bytes, input_format: str | None) -> Iterator[Batch]:
    stream = STREAM_NAMES.get(input_format or "")
    stated = format_called(input_format) if input_format and input_format != "docx" and not stream else None
    if data.startswith(b"%PDF"):
        raise InputError("PDF is not supported: save the transcript as text or docx")
    if is_docx := input_format == "docx" or data.startswith(b"PK\x03\x04"):
        from rolecall.readers.text.docx_text import docx_text

        text = docx_text(data)
    else:
        text = to_text(data)
    document = Document(path, _cleaned(text), is_docx=is_docx)
    conversation_id = name_conversation(path, document.text.encode())
    if stream or (stated.is_json if stated else is_json(document.text)):
        return _read_json(document, conversation_id, stated, stream)
    return _batches(conversation_id, [(stated or _text_format(document), document)])


def _cleaned(text: str) -> str:
    """What copying from a terminal, a chat or a web page leaves in a transcript."""
    if "\x1b" in text or "```" in text:
        text = _COLOURS_AND_FENCES.sub("", text)
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\xa0", " "))


def _text_format(document: Document) -> Format:
    found = detect_format(document)
    if found is None:
        raise InputError("HTML, XML and RTF are not supported: save the transcript as plain text, WebVTT or docx")
    return found


def _read_json(file: Document, conversation_id: str, stated: Format | None, stream: Stream | None) -> Iterator[Batch]:
    try:
        values = parse_values(file.text)
    except InputError:  # in JSON Lines, that is the fault of some lines only
        data = file.text.encode()
        stream = detect_stream(data.split(b"\n", _ITEMS_TRIED)[:_ITEMS_TRIED]) or stream
        if stated or not stream:
            raise
        return _read_lines(file.path, data, conversation_id, stream)
    is_array = len(values) == 1 and isinstance(values[0], list)
    items = [item for item in (values[0] if is_array else values) if item is not None]
    parts = [] if stream else _whole_transcripts(file.path, items, stated)
    if not parts and not stated:
        # In an array, only our own events keep their bounds: other objects are rows, to be regrouped.
        sample = [msgspec.json.encode(item) for item in items[:_ITEMS_TRIED] if not (is_array and _is_row(item))]
        if stream := detect_stream(sample) or stream:
            return _read_lines(file.path, msgspec.json.Encoder().encode_lines(items), conversation_id, stream)
    return _batches(conversation_id, parts or [_listed(file.path, items, stated, is_array)])


def _is_row(item: Any) -> bool:
    return isinstance(item, dict) and "text" in item and not item.keys() & {"conversation_id", "type", "seq"}


def _whole_transcripts(path: Path, items: list[Any], stated: Format | None) -> Parts:
    """Each item with its format, if all are whole transcripts. A live message can resemble one."""
    parts = []
    for item in items:
        if not isinstance(item, dict) or find_message(item):
            return []
        document = Document(path, json=item)
        found = stated or detect_format(document)
        if found is None or not found.detect(document):
            return []
        parts.append((found, document))
    return parts


def _listed(path: Path, items: list[Any], stated: Format | None, is_array: bool) -> tuple[Format, Document]:
    """A bare list is taken for whichever list of a format its items fit."""
    if not items or not all(isinstance(item, dict) for item in items):
        raise InputError("no speech found: this JSON is in no known transcript format")
    if stated and len(items) == 1 and not is_array:
        return stated, Document(path, json=items[0])
    if len(items) == 1 and not is_array and "text" not in items[0]:  # the rows may be under a name of its own
        lists = [rows for rows in items[0].values() if isinstance(rows, list) and rows and isinstance(rows[0], dict)]
        return format_called("records"), Document(path, json={"segments": max(lists, key=len, default=items)})
    keys = ("segments", "results", *["chunks"] * isinstance(items[0].get("timestamp"), list))
    document = Document(path, json=dict.fromkeys(keys, items))
    return stated or detect_format(document) or format_called("records"), document


def _read_lines(path: Path, lines: bytes, conversation_id: str, stream: Stream) -> Iterator[Batch]:
    """Events or live messages that could not stream: they are in an array, say, or in UTF-16."""
    chunks = Source(path, io.BytesIO(lines), is_live=False).chunks()
    return read_stream(stream, describe(path), chunks, b"", lambda _: conversation_id)


def _batches(conversation_id: str, parts: Parts) -> Iterator[Batch]:
    name, source = parts[0][0].name, describe(parts[0][1].path)
    transcripts = _explained(name, lambda: [found for entry, document in parts for found in entry.read(document)])
    for number, transcript in enumerate(transcripts, 1):
        own_id = transcript.conversation_id or conversation_id + (f"-{number}" if len(transcripts) > 1 else "")
        if transcript.name:  # the file's hash keeps it apart from a namesake in another file
            own_id = f"{transcript.name}-{conversation_id.rpartition('-')[2]}"
        if transcript.bad_lines:
            rejected = [
                rejection(line.reason, f"{source}:{line.number}", line.text.encode()) for line in transcript.bad_lines
            ]
            yield Batch(source, rejected=rejected)
        try:
            events = _explained(name, partial(assemble, transcript, own_id))
            if not events:
                raise InputError("; ".join([f"no speech found in this {name} transcript", *transcript.warnings]))
            yield Batch(source, events)
        except InputError as error:
            if len(transcripts) == 1:
                raise
            shown_id = own_id[:100].encode(errors="replace").decode()
            yield Batch(source, rejected=[rejection(str(error), source, conversation_id=shown_id)])
    if not transcripts:
        raise InputError(f"no speech found in this {name} transcript")


def _explained(name: str, step: Callable[[], _T]) -> _T:
    """Readers trust the shape of their format, and this says so when a file breaks it."""
    try:
        return step()
    except KeyError as error:
        raise InputError(f"not a valid {name} transcript: the field {error} is missing") from None
    except (AttributeError, IndexError, TypeError) as error:
        raise InputError(f"not a valid {name} transcript: a field has the wrong type or shape ({error})") from None
    except (csv.Error, OverflowError, ValueError) as error:
        raise InputError(f"not a valid {name} transcript: {str(error)[:200]}") from None
