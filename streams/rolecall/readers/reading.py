"""Decides whether an input streams line by line or is a document to be read whole, and reports what goes wrong."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from rolecall.errors import InputError
from rolecall.events import EVENT_TYPES
from rolecall.readers.batch import Batch
from rolecall.readers.event_lines import read_event_lines
from rolecall.readers.live.decoding import is_event
from rolecall.readers.live.signs import find_message
from rolecall.readers.source import CHUNK_BYTES, Source, describe, open_source
from rolecall.results import rejection

_LINES_TRIED = 20
_is_srt_opening = re.compile(rb"(?:\d+\s+)?\d[\d:.,]+ *-->").match


def read(path: Path, input_format: str | None = None) -> Iterator[Batch]:
    """The events of a file, or of standard input for `-`. Bad input comes as `rejected`, never as an exception."""
    head = b""
    try:
        with open_source(path) as source:
            name = input_format and _format_called(input_format)
            layout = _layout(source, name)
            head = source.head
            yield from _read(source, layout, name)
        return
    except InputError as error:
        reason = str(error)
    except (EOFError, zlib.error) as error:
        reason = f"the gzip file is damaged or cut short: {error}"
    except OSError as error:
        reason = f"cannot be read: {error.strerror or error}"
    yield Batch(describe(path), rejected=[rejection(reason, describe(path), head)])


def _format_called(name: str) -> str:
    from rolecall.readers.formats import ALIASES, NAMES

    name = ALIASES.get(name.lower(), name.lower())
    if name not in NAMES:
        raise InputError(f"unknown input format {name!r}: use one of {', '.join(NAMES)}")
    return name


def _read(source: Source, layout: str, input_format: str | None) -> Iterator[Batch]:
    if layout == "events":
        return read_event_lines(source.name, source.chunks())
    if layout == "unnamed events":
        opening = source.head.lstrip().partition(b"\n")[0]
        return read_event_lines(source.name, source.chunks(), source.conversation_id(opening))
    if layout == "document":
        from rolecall.readers.documents import read_document

        return read_document(source.path, source.whole(), input_format)
    from rolecall.readers.live.capture import cue_blocks, message_lines, read_capture

    split = cue_blocks if layout == "cues" else message_lines
    return read_capture(source.name, split(source.chunks()), source.conversation_id, are_cues=layout == "cues")


def _layout(source: Source, input_format: str | None) -> str:
    """Read no more than it takes to tell, since the rest of a live stream is yet to be spoken."""
    while source.extend_head():
        head = source.head.removeprefix(b"\xef\xbb\xbf").lstrip()
        if source.is_live and input_format in (None, "vtt", "srt", "live") and _opens_with_cue(head):
            return "cues"
        if input_format not in (None, "events", "live"):
            return "document"
        lines = head.split(b"\n", _LINES_TRIED)[:-1]
        if lines and lines[0].rstrip() in (b"[", b"{"):
            return "document"
        if (layout := stream_layout(lines, is_live=source.is_live)) and not _awaits_speech(layout, lines):
            return layout
        if len(lines) == _LINES_TRIED or len(source.head) >= CHUNK_BYTES:
            return "document"
    if not source.head.strip():
        raise InputError("the input is empty")
    return "document"


def _awaits_speech(layout: str, lines: list[bytes]) -> bool:
    """After an `open` or a `speaker` that names no conversation, a recogniser's messages may yet follow."""
    return layout == "unnamed events" and len(lines) < _LINES_TRIED and not any(b'"text"' in line for line in lines)


def _opens_with_cue(head: bytes) -> bool:
    return b"\0" not in head and (head.startswith(b"WEBVTT") or bool(_is_srt_opening(head)))


def stream_layout(lines: list[bytes], *, is_live: bool = False) -> str | None:
    """What kind of stream begins with these lines, some of which may be bad."""
    found = None
    for line in lines:
        layout = _line_layout(line.strip(), is_live)
        if layout in ("events", "messages"):
            return layout
        found = found or layout
    return found


def _line_layout(line: bytes, is_live: bool) -> str | None:
    if line.startswith(b"data:"):
        line = line[5:]
    elif not line.startswith(b"{"):
        return None
    try:
        fields = msgspec.json.decode(line, type=dict)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    if "conversation_id" in fields and ("text" in fields or fields.get("type") in ("open", "speaker", "close")):
        return "events"
    from rolecall.readers.formats import find_json_format

    if find_message(fields):
        return "messages"
    if find_json_format(fields):
        return None
    if "conversation_id" in fields:
        return "events"
    # Lines with other fields, or with times as clocks, are somebody else's records, which a file has time to map.
    is_plain = {"text"} < fields.keys() <= {"text", "speaker", "start", "end"} and ":" not in str(fields.get("start"))
    is_ours = is_event(fields) and (is_live or is_plain or fields.get("type") in EVENT_TYPES or "seq" in fields)
    return "unnamed events" if is_ours else None
