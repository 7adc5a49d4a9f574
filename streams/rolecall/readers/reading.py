"""Decides whether an input streams line by line or is a document to be read whole, and reports what goes wrong."""

import re
import zlib
from collections.abc import Container, Iterator
from pathlib import Path

from rolecall.errors import InputError
from rolecall.readers.batch import Batch
from rolecall.readers.origins import with_origin
from rolecall.readers.source import CHUNK_BYTES, Source, describe, open_source
from rolecall.readers.streams import STREAM_NAMES, Stream, detect_stream, read_stream
from rolecall.results import rejection

_LINES_TRIED = 20
_is_srt_opening = re.compile(rb"(?:\d+\s+)?\d[\d:.,]+ *-->").match


def read(path: Path, input_format: str | None = None, folders: Container[Path] | None = None) -> Iterator[Batch]:
    """The events of a file, or of standard input for `-`. Bad input comes as `rejected`, never as an exception.

    With the `folders` that the user gave, if any, each conversation is also told what the file's path says of it.
    """
    head = b""
    try:
        with open_source(path) as source:
            try:
                batches = _read(source, input_format and input_format.lower())
                yield from batches if folders is None or str(path) == "-" else with_origin(batches, path, folders)
            finally:
                head = source.head
        return
    except InputError as error:
        reason = str(error)
    except (EOFError, zlib.error) as error:
        reason = f"the gzip file is damaged or cut short: {error}"
    except OSError as error:
        reason = f"cannot be read: {error.strerror or error}"
    except (MemoryError, RecursionError):
        reason = "the file is too large or too deeply nested to be read in the memory that there is"
    yield Batch(describe(path), rejected=[rejection(reason, describe(path), head)])


def _read(source: Source, input_format: str | None) -> Iterator[Batch]:
    if stream := _detect(source, input_format):
        opening = source.head.lstrip().partition(b"\n")[0]
        return read_stream(stream, source.name, source.chunks(), opening, source.conversation_id)
    from rolecall.readers.documents import read_document

    return read_document(source.path, source.whole(), input_format)


def _detect(source: Source, input_format: str | None) -> Stream | None:
    """Read no more than it takes to tell, since the rest of a live stream is yet to be spoken."""
    while source.extend_head():
        head = source.head.removeprefix(b"\xef\xbb\xbf").lstrip()
        if source.is_live and input_format in (None, "vtt", "webvtt", "srt", "live") and _opens_with_cue(head):
            return Stream.CUES
        if input_format and input_format not in STREAM_NAMES:
            return None
        lines = head.split(b"\n", _LINES_TRIED)[:-1]
        if lines and lines[0].rstrip() in (b"[", b"{"):
            return None
        if (stream := detect_stream(lines, is_live=source.is_live)) and not _awaits_speech(stream, lines):
            return stream
        if len(lines) == _LINES_TRIED or len(source.head) >= CHUNK_BYTES:
            return None
    if not source.head.strip():
        raise InputError("the input is empty")
    return None


def _awaits_speech(stream: Stream, lines: list[bytes]) -> bool:
    """After an `open` or a `speaker` that names no conversation, a recogniser's messages may yet follow."""
    is_early = stream is Stream.UNNAMED_EVENTS and len(lines) < _LINES_TRIED
    return is_early and not any(b'"text"' in line for line in lines)


def _opens_with_cue(head: bytes) -> bool:
    return b"\0" not in head and (head.startswith(b"WEBVTT") or bool(_is_srt_opening(head)))
