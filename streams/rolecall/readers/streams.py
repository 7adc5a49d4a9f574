"""Recognises the inputs that are read line by line as they arrive: our own events, and live messages."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from pathlib import Path

import msgspec

from rolecall.events import EVENT_TYPES
from rolecall.readers.batch import Batch
from rolecall.readers.document import Document
from rolecall.readers.event_lines import read_event_lines
from rolecall.readers.formats import detect_format
from rolecall.readers.live.decoding import is_event
from rolecall.readers.live.detection import find_message


class Stream(Enum):
    EVENTS = auto()
    UNNAMED_EVENTS = auto()
    """Events with no `conversation_id`."""
    MESSAGES = auto()
    CUES = auto()


STREAM_NAMES = {"events": Stream.EVENTS, "jsonl": Stream.EVENTS, "live": Stream.MESSAGES}
"""As `--input-format` takes them."""


def read_stream(
    stream: Stream, source: str, chunks: Iterable[bytes], opening: bytes, name: Callable[[bytes], str]
) -> Iterator[Batch]:
    """`name` makes a conversation's id, where the stream gives none, from its `opening` line or first message."""
    if stream is Stream.EVENTS:
        return read_event_lines(source, chunks)
    if stream is Stream.UNNAMED_EVENTS:
        return read_event_lines(source, chunks, name(opening))
    from rolecall.readers.live.capture import cue_blocks, message_lines, read_capture

    are_cues = stream is Stream.CUES
    return read_capture(source, (cue_blocks if are_cues else message_lines)(chunks), name, are_cues=are_cues)


def detect_stream(lines: list[bytes], *, is_live: bool = False) -> Stream | None:
    """What kind of stream begins with these lines, some of which may be bad."""
    found = None
    for line in lines:
        stream = _stream_of(line.strip(), is_live)
        if stream in (Stream.EVENTS, Stream.MESSAGES):
            return stream
        found = found or stream
    return found


def _stream_of(line: bytes, is_live: bool) -> Stream | None:
    if line.startswith(b"data:"):
        line = line[5:]
    elif not line.startswith(b"{"):
        return None
    try:
        fields = msgspec.json.decode(line, type=dict)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    if "conversation_id" in fields and ("text" in fields or fields.get("type") in ("open", "speaker", "close")):
        return Stream.EVENTS
    if find_message(fields):
        return Stream.MESSAGES
    if detect_format(Document(Path(), json=fields)):  # a whole transcript
        return None
    if "conversation_id" in fields:
        return Stream.EVENTS
    # Lines with other fields, or with times as clocks, are somebody else's records, which a file has time to map.
    is_plain = {"text"} < fields.keys() <= {"text", "speaker", "start", "end"} and ":" not in str(fields.get("start"))
    is_ours = is_event(fields) and (is_live or is_plain or fields.get("type") in EVENT_TYPES or "seq" in fields)
    return Stream.UNNAMED_EVENTS if is_ours else None
