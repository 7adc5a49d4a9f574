"""Kafka's records, and what each one asks for."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rolecall.errors import EventError
from rolecall.events import ConversationId, Event, decode_event
from rolecall.limits import MAX_EVENT_BYTES, MAX_ID_LENGTH
from rolecall.readers.live import decode_message

CONNECTION_HEADER = "connection"
UPLOAD_HEADER = "rolecall-upload"
# Schema Registry's serialisers put a zero byte and the schema's id before the JSON.
REGISTRY_PREFIX_BYTES = 5


class Record(Protocol):
    """The part of aiokafka's record that is used."""

    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]]


class FetchedRange(NamedTuple):
    """What a fetch from `start` brought. `end` may lie past the last record, since transactions leave gaps."""

    start: int
    records: list[Record]
    end: int
    is_caught_up: bool


class Position(NamedTuple):
    timestamp: int
    offset: int
    partition: int = 0


class Upload(NamedTuple):
    """Marks an event from `send`: the digest of its whole recording, and its place in that."""

    digest: str
    index: int  # type: ignore[assignment]

    def header(self) -> tuple[str, bytes]:
        return UPLOAD_HEADER, f"{self.digest} {self.index}".encode()


class Erase(Struct, frozen=True):
    """Asks to remove a channel with all its parts, or the one part that it names."""

    type: Literal["erase"]
    conversation_id: ConversationId


class Unreadable(NamedTuple):
    """A record that holds no event. It may still name a conversation."""

    conversation_id: str
    reason: str


class _Named(Struct):
    conversation_id: ConversationId


Request = Event | Erase | Unreadable


class Item(NamedTuple):
    """A request, with where it came from and the bytes that it came as."""

    request: Request
    position: Position
    source: str
    value: bytes
    upload: Upload | None = None
    is_stray: bool = False


_decode_erase = msgspec.json.Decoder(Erase).decode
_decode_named = msgspec.json.Decoder(_Named).decode
_NOT_JSON = (msgspec.DecodeError, UnicodeError, RecursionError)


def read_record(record: Record) -> Request:
    try:
        return decode_event(record.value or b"")
    except Exception:
        return _read_other(record)


def read_upload(record: Record) -> Upload | None:
    for name, value in record.headers:
        if name == UPLOAD_HEADER:
            digest, _, index = (value or b"")[:64].partition(b" ")
            return Upload(digest.decode(), int(index)) if digest.isalnum() and index.isdigit() else None
    return None


def encode_item(item: Item) -> str:
    """For Redis. Those of one partition sort in their order of arrival."""
    order, request, name = f"{item.position.offset:020}", item.request, item.request.conversation_id
    assert not isinstance(request, Unreadable)
    fields = (order, name, item.source, item.position, item.upload, item.is_stray, isinstance(request, Erase))
    return msgspec.json.encode((*fields, request)).decode()


_decode_item = msgspec.json.Decoder(tuple[str, str, str, Position, Upload | None, bool, bool, msgspec.Raw]).decode
_decode_stored_event = msgspec.json.Decoder(Event).decode


def decode_item(data: bytes) -> Item:
    try:
        _, name, source, position, upload, is_stray, is_erase, value = _decode_item(data)
        request = _decode_erase(value) if is_erase else _decode_stored_event(value)
    except _NOT_JSON as error:
        return Item(Unreadable("", f"a queued event cannot be read: {error}"), Position(0, 0), "queue", data)
    return Item(replace(request, conversation_id=name), position, source, bytes(value), upload, is_stray)


def _read_other(record: Record) -> Request:
    value, key = _unframed(record.value), _text(_unframed(record.key, is_key=True))
    if not value:
        return Unreadable(_name(key, b""), "the message is empty")
    with suppress(*_NOT_JSON):
        return _decode_erase(value)
    try:
        return decode_message(key, value, _text(dict(record.headers).get(CONNECTION_HEADER)))
    except EventError as error:
        return Unreadable(_name(key, value), str(error))
    except Exception as error:
        return Unreadable(_name(key, value), f"the message could not be read: {error!r}")


def _unframed(data: bytes | None, *, is_key: bool = False) -> bytes | None:
    """A value that is an object, or a key that is a string, without Schema Registry's prefix."""
    if not data or data[0] or not data[REGISTRY_PREFIX_BYTES:].lstrip().startswith(b'"' if is_key else b"{"):
        return data
    if is_key:
        with suppress(*_NOT_JSON):
            return msgspec.json.decode(data[REGISTRY_PREFIX_BYTES:], type=str).encode()
    return data if is_key else data[REGISTRY_PREFIX_BYTES:]


def _name(key: str | None, value: bytes) -> str:
    with suppress(*_NOT_JSON):
        return _decode_named(value[: 2 * MAX_EVENT_BYTES]).conversation_id
    return key if key and len(key) <= MAX_ID_LENGTH else ""


def _text(data: bytes | None) -> str | None:
    # Escaping keeps keys that are not UTF-8 apart, as replacing would not.
    return data.decode(errors="backslashreplace") if data else None
