"""What one commit stores for one partition. `scripts/commit.lua` carries it out."""

from typing import NamedTuple

from msgspec import Struct

from rolecall.results import Result, encode_result

JOURNAL = "journal"


class Message(Struct, array_like=True, gc=False):
    """A result or a journal entry, as it is sent. An empty `conversation_id` stands for none."""

    kind: str
    conversation_id: str
    value: str


class LogWrite(NamedTuple):
    """A frame to append to a log, if any. One that `is_new` replaces the log."""

    conversation_id: str
    frame: str
    is_closed: bool
    is_new: bool = False
    is_listed: bool = True


class PartitionWrite(Struct, omit_defaults=True):
    """Redis's Lua cannot unpack binary MessagePack and its numbers are floats, so bytes and timestamps go as text."""

    number: int
    token: str
    offset: int
    timestamp: str
    gap_until: str | None = None
    """Records were lost just here. Conversations first heard before this timestamp may have lost their start."""
    created: list[str] = []
    """Channels that must not have found another home meanwhile."""
    channels: list[tuple[str, int, str]] = []
    """Each with the number of its newest part, and its `ChannelState`."""
    changes: list[LogWrite] = []
    revisions: dict[str, int] = {}
    strays: dict[str, list[str]] = {}
    queued: dict[str, list[str]] = {}
    dequeued: list[tuple[str, int]] = []
    """A channel, and how many events to take off the front of its queue."""
    erased_parts: dict[str, tuple[str, str]] = {}
    """Each with the timestamp of the request to erase it, and the JSON of the `Ranges` of recordings that it held."""
    erased_channels: dict[str, tuple[str, str]] = {}
    """Each with that timestamp, and the last date that its talk can have."""
    resumed: dict[str, str] = {}
    """Erased channels that go on, each with the timestamp of its erasure."""
    outbox: list[Message] = []


def to_message(result: Result) -> Message:
    return Message(str(result.__struct_config__.tag), result.conversation_id or "", encode_result(result).decode())
