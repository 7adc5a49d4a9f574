"""Reads rolecall's own events, one a line."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import msgspec

from rolecall.errors import EventError
from rolecall.events import Event, Utterance, decode_event
from rolecall.limits import MAX_EVENT_BYTES
from rolecall.readers.batch import Batch, LineBatch
from rolecall.readers.live.decoding import decode_unnamed_event
from rolecall.results import rejection

# The first needs a `type` on every line, and the second none.
_BULK_DECODERS: tuple[msgspec.json.Decoder[Any], ...] = (msgspec.json.Decoder(Event), msgspec.json.Decoder(Utterance))


def read_event_lines(source: str, chunks: Iterable[bytes], conversation_id: str | None = None) -> Iterator[Batch]:
    """A batch for each run of lines. `conversation_id` is for a file whose events name none."""
    decode = decode_event if conversation_id is None else partial(decode_unnamed_event, conversation_id)
    first_line = 1
    for chunk in chunks:
        lines = chunk.count(b"\n")
        batch = LineBatch(source, chunk=chunk, first_line=first_line, positions=range(lines))
        batch.events = _decode_in_bulk(chunk)
        if len(batch.events) != lines:
            _decode_singly(batch, decode)
        yield batch
        first_line += lines


def _decode_in_bulk(chunk: bytes) -> list[Event]:
    if len(chunk) <= MAX_EVENT_BYTES:
        for decoder in _BULK_DECODERS:
            try:
                return decoder.decode_lines(chunk)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue
    return []


def _decode_singly(batch: LineBatch, decode: Callable[[bytes], Event]) -> None:
    events, positions = [], []
    for position, line in enumerate(batch.chunk.split(b"\n")):
        if not line or line.isspace() or line.startswith(b"```"):  # a fence, from pasting out of a chat
            continue
        try:
            # Files joined with `cat` have a byte-order mark at each seam.
            events.append(decode(line.removeprefix(b"\xef\xbb\xbf")))
            positions.append(position)
        except EventError as error:
            reason = str(error)
            if len(line) > MAX_EVENT_BYTES:
                reason = f"the line is longer than the limit of {MAX_EVENT_BYTES:,} bytes"
            place = f"{batch.source}:{batch.first_line + position}"
            batch.rejected.append(rejection(reason, place, line.rstrip(b"\r")))
    batch.events, batch.positions = events, positions
