"""Tells what a file's JSON holds: whole transcripts, the rows of one, or a stream that was saved in another way."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from rolecall.errors import InputError
from rolecall.readers.document import Document, Format
from rolecall.readers.formats import detect_format, format_called
from rolecall.readers.json_text import parse_values
from rolecall.readers.live.detection import find_message
from rolecall.readers.streams import Stream, detect_stream

_ITEMS_TRIED = 100

Parts = list[tuple[Format, Document]]


class JsonLines(NamedTuple):
    """Events or live messages that could not stream: they were in an array, say, or in UTF-16."""

    stream: Stream
    data: bytes


def sort_json(file: Document, stated: Format | None, stream: Stream | None) -> Parts | JsonLines:
    try:
        values = parse_values(file.text)
    except InputError:  # in JSON Lines, that is the fault of some lines only
        data = file.text.encode()
        stream = detect_stream(data.split(b"\n", _ITEMS_TRIED)[:_ITEMS_TRIED]) or stream
        if stated or not stream:
            raise
        return JsonLines(stream, data)
    is_array = len(values) == 1 and isinstance(values[0], list)
    items = [item for item in (values[0] if is_array else values) if item is not None]
    parts = [] if stream else _whole_transcripts(file.path, items, stated)
    if not parts and not stated:
        # In an array, only our own events keep their bounds: other objects are rows, to be regrouped.
        sample = [msgspec.json.encode(item) for item in items[:_ITEMS_TRIED] if not (is_array and _is_row(item))]
        if stream := detect_stream(sample) or stream:
            return JsonLines(stream, msgspec.json.Encoder().encode_lines(items))
    return parts or [_listed(file.path, items, stated, is_array)]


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
        raise InputError("no speech found: this JSON is in no known transcript format, and is not a list of objects")
    records = format_called("records")
    if len(items) == 1 and not is_array:
        return stated or records, Document(path, json=items[0])
    keys = ("segments", "results", *["chunks"] * isinstance(items[0].get("timestamp"), list))
    document = Document(path, json=dict.fromkeys(keys, items))
    found = stated or detect_format(document) or records
    return found, Document(path, json={"segments": items}) if found is records else document
