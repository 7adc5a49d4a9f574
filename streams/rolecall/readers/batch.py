"""What a reader hands over."""

from collections.abc import Sequence

from msgspec import Struct, field

from rolecall.events import Event, encode_event
from rolecall.results import Rejected, rejection


class Batch(Struct):
    """Some events of one input, in order, and what could not be read on the way to them."""

    source: str
    events: list[Event] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    is_added: bool = False
    """These events are not in the file, whose own events pass unchanged."""

    def reject(self, index: int, reason: str) -> Rejected:
        """Say where `events[index]` came from, and why it was refused."""
        event = self.events[index]
        return rejection(reason, self.source, encode_event(event), event.conversation_id)


class LineBatch(Batch, kw_only=True):
    """Events that were each a line of `chunk`, which is split only if one of them is refused."""

    chunk: bytes
    first_line: int
    positions: Sequence[int]
    lines: list[bytes] | None = None

    def reject(self, index: int, reason: str) -> Rejected:
        self.lines = self.lines or self.chunk.split(b"\n")
        position = self.positions[index]
        place = f"{self.source}:{self.first_line + position}"
        return rejection(reason, place, self.lines[position].rstrip(b"\r"), self.events[index].conversation_id)
