"""Kafka's records, and what each one asks for."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import msgspec
from msgspec import Struct

from rolecall.errors import EventError
from rolecall.events import ConversationId, Event, decode_event
from rolecall.limits import MAX_LABEL_LENGTH
from rolecall.readers.live import decode_message

CONNECTION_HEADER = "connection"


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


class Erase(Struct, frozen=True):
    """Asks to remove a conversation. It goes through the input topic, so that a rebuild from Kafka repeats it."""

    type: Literal["erase"]
    conversation_id: ConversationId


class Unreadable(NamedTuple):
    """A record that holds no event. Its key may still name a conversation."""

    conversation_id: str
    reason: str


Request = Event | Erase | Unreadable

_decode_erase = msgspec.json.Decoder(Erase).decode


def read_record(record: Record) -> Request:
    try:
        return decode_event(record.value or b"")
    except Exception:
        return _read_other(record)


def _read_other(record: Record) -> Request:
    value, key = record.value, _text(record.key)
    named = key if key and len(key) <= MAX_LABEL_LENGTH else ""
    if not value:
        return Unreadable(named, "the message is empty")
    try:
        return _decode_erase(value)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        pass
    try:
        return decode_message(key, value, _text(dict(record.headers).get(CONNECTION_HEADER)))
    except EventError as error:
        return Unreadable(named, str(error))
    except Exception as error:
        return Unreadable(named, f"the message could not be read: {error!r}")


def _text(data: bytes | None) -> str | None:
    # Escaping keeps keys that are not UTF-8 apart, as replacing would not.
    return data.decode(errors="backslashreplace") if data else None
