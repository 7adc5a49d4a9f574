"""The events that rolecall reads, and their JSON form."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from rolecall.errors import EventError
from rolecall.limits import MAX_EVENT_BYTES, MAX_LABEL_LENGTH, MAX_ROSTER, MAX_SECONDS, MAX_SEQ, MAX_SPEAKERS

Genre = Literal["broadcast", "meeting"]
Role = Literal["host", "guest", "soundbite", "leader", "participant"]
ClosedBy = Literal["close", "idle", "end_of_input"]

ConversationId = Annotated[str, Meta(min_length=1, max_length=MAX_LABEL_LENGTH)]
Label = Annotated[str, Meta(max_length=MAX_LABEL_LENGTH)]
Seconds = Annotated[float, Meta(ge=-MAX_SECONDS, le=MAX_SECONDS)]
Seq = Annotated[int, Meta(ge=0, le=MAX_SEQ)]


class _Event(Struct, tag_field="type", frozen=True, omit_defaults=True, gc=False):
    conversation_id: ConversationId


class Open(_Event, tag="open", frozen=True):
    """Says what is known of a conversation. It is optional, as is each of its fields."""

    title: Label | None = None
    genre: Genre | None = None
    language: Label | None = None
    roster: Annotated[tuple[Label, ...], Meta(max_length=MAX_ROSTER)] = ()
    warnings: tuple[str, ...] = ()
    """What the source could not show or a reader had to skip. They are passed on in `labels`."""


class Utterance(_Event, tag="utterance", frozen=True):
    """About a sentence of speech. The same `seq` again corrects it, and with empty text retracts it."""

    text: str
    seq: Seq | None = None
    speaker: Label | None = None
    start: Seconds | None = None
    end: Seconds | None = None


class SpeakerUpdate(_Event, tag="speaker", frozen=True):
    """States a speaker's name, role or title, or merges the label into another. What is stated always wins.

    An empty `name`, `role` or `title` withdraws it, and `same_as` with the speaker's own label undoes a merge.
    """

    speaker: Label
    name: Label | None = None
    role: Role | Literal[""] | None = None
    title: Label | None = None
    same_as: Label | None = None


class Close(_Event, tag="close", frozen=True):
    """Ends a conversation, which brings its `labels`."""

    closed_by: ClosedBy = "close"


class RoleVerdict(Struct, frozen=True, gc=False):
    """One speaker's role, as found by clustering."""

    role: Literal["host", "guest", "soundbite"]
    confidence: Annotated[float, Meta(ge=0, le=1)]


class Verdict(_Event, tag="verdict", frozen=True):
    """The roles that `recluster` found. They count only while the conversation is closed at `revision`."""

    revision: int
    roles: Annotated[dict[Label, RoleVerdict], Meta(max_length=MAX_SPEAKERS)]


class RecogniserMessage(_Event, tag="recogniser", frozen=True):
    """A live recogniser's message or a caption cue, as it came. Its words become utterances inside the engine."""

    message: str
    connection: Label | None = None


Event = Open | Utterance | SpeakerUpdate | Close | Verdict | RecogniserMessage

EVENT_TYPES = ("open", "utterance", "speaker", "close", "verdict", "recogniser")

_decode_utterance = msgspec.json.Decoder(Utterance).decode
encode_event = msgspec.json.Encoder().encode


def decode_event(data: bytes | str) -> Event:
    """Read one event from JSON, or raise `EventError`."""
    if len(data) > MAX_EVENT_BYTES:
        raise EventError(f"the event has {len(data):,} bytes, and the limit is {MAX_EVENT_BYTES:,}")
    try:
        try:
            return _decode_utterance(data)
        except msgspec.ValidationError:
            fields = msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise EventError(f"not valid JSON: {error}") from None
    if not isinstance(fields, dict):
        raise EventError("an event must be a JSON object")
    return event_from_fields(fields)


def event_from_fields(fields: Mapping[str, Any]) -> Event:
    """Make an event from its fields, or raise `EventError`. Labels may be integers, and numbers may be strings."""
    given = {"type": "utterance"} | {key: value for key, value in fields.items() if value is not None}
    if given["type"] not in EVENT_TYPES:
        raise EventError(f"unknown event type {str(given['type'])[:40]!r}: use open, utterance, speaker or close")
    for key in ("conversation_id", "speaker", "same_as"):
        if type(given.get(key)) is int:
            given[key] = str(given[key])
    try:
        event: Event = msgspec.convert(given, Event, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise EventError(f"not a valid {given['type']} event: {error}") from None
    return event
