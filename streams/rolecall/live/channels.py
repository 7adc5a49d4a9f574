"""What the worker knows of a channel, besides what its engine holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from msgspec import Struct

from rolecall.engine.channel import Channel
from rolecall.engine.part_ids import part_number
from rolecall.engine.redelivery import NEIGHBOURS
from rolecall.events import Close, Event, Open, Utterance
from rolecall.live.erasures import Erasure
from rolecall.live.history import History
from rolecall.live.records import Position, Request, Upload
from rolecall.live.uploads import MOST_RECORDINGS, Ranges, Received, ranges_in

# A channel whose logs are longer takes over a tenth of a second to restore and analyse.
LARGE_CHARACTERS = 1_000_000
_HOUR_MILLISECONDS = 3_600_000


class ChannelState(Struct, omit_defaults=True):
    """The field `state` of a channel's record."""

    other_parts: list[int] = []
    """Parts past the newest, which events have named."""
    closed_at: int | None = None
    """The timestamp of its last `close`."""
    redelivery_from: Position | None = None
    """The first of the records that might move to the next meeting's part, when there last were any."""
    strays_until: Position | None = None
    """A position just after the last stray that it has taken."""
    idled_at: Position | None = None
    """Of its last idle close."""
    recordings: dict[str, Received] = {}
    """Those that `send` has sent, by digest, the newest last. Expired ones stay, since they may yet be erased."""
    last_date: str | None = None
    """The latest that any `open` has stated."""
    is_past_erasure: bool = False
    """Whether what comes now belongs to an `open` with a later date than what was erased."""

    def note(self, event: Event, position: Position, channel: Channel) -> bool:
        """Learn of an event that the channel is about to take, and tell whether this must be stored again."""
        before = self.closed_at, self.last_date
        if isinstance(event, Close) and channel.current:
            self.closed_at = position.timestamp
        if isinstance(event, Open) and event.date:
            self.last_date = max(event.date, self.last_date or "")
        if not channel.has_redelivery:
            self.redelivery_from = position
        return before != (self.closed_at, self.last_date)

    def note_stray(self, position: Position) -> bool:
        """Tell whether it is the first in its hour."""
        before, after = self.strays_until, Position(position.timestamp + 1, 0)
        self.strays_until = max(after, before or after)
        return before is None or before.timestamp // _HOUR_MILLISECONDS < after.timestamp // _HOUR_MILLISECONDS


class StoredChannel(NamedTuple):
    """What Redis has of a channel. `logs` go by part, and are None if they were too long to read at once."""

    record: Mapping[str, str]
    history: Mapping[str, str]
    is_queued: bool
    is_scattered: bool
    logs: dict[int, Sequence[bytes]] | None

    @property
    def home(self) -> int | None:
        return int(self.record["home"]) if "home" in self.record else None

    @property
    def parts(self) -> int:
        return int(self.record.get("parts", 0))

    @property
    def erasure(self) -> Erasure | None:
        """A channel that was erased before format 3 has none, and so never goes on."""
        return Erasure.parse(self.record["erasure"]) if "erasure" in self.record else None

    @property
    def state(self) -> ChannelState:
        return msgspec.json.decode(self.record.get("state", "{}"), type=ChannelState)

    def awaits_strays(self, name: str) -> bool:
        """Whether the journal tells of strays that Redis has lost, which may still be unread on other partitions."""
        strayed_at = max(History(name, self.history).strayed_at, default=None) if self.history else None
        return strayed_at is not None and strayed_at >= (self.state.strays_until or strayed_at)


@dataclass(slots=True)
class CachedChannel:
    state: ChannelState
    has_home: bool
    expired: int
    """The highest part that has passed its retention."""
    erased_at: dict[int, int]
    """The parts that were erased, with when."""
    erased_ranges: dict[int, Ranges]
    """For each of those, what it held of recordings from `send`."""
    journalled: dict[str, Received]
    """The recordings that Redis had lost. A rebuild may not have read them again."""
    history: History | None
    """Set while a rebuild reads the records that it tells of."""
    erasure: Erasure | None
    """Of the whole channel, before it went on."""
    sizes: dict[str, int] = field(default_factory=dict)
    """The characters in each log that is held."""
    awaits_speech: bool = True
    awaits_placing: bool = False
    """Whether `history` has yet to show in which part the channel resumes."""
    is_muted: bool = False
    """Whether only labels are sent, since other results may quote speech that then moved to an erased part."""
    has_lost_log: bool = False

    @classmethod
    def of(cls, stored: StoredChannel, history: History | None) -> "CachedChannel":
        record = stored.record
        erased = {part: int(value) for part, value in _by_part(record, "erased:")}
        ranges = {part: msgspec.json.decode(value, type=Ranges) for part, value in _by_part(record, "erased_ranges:")}
        expired, journalled = int(record.get("expired", 0)), history.recordings if history else {}
        return cls(stored.state, stored.home is not None, expired, erased, ranges, journalled, history, stored.erasure)

    @property
    def is_shut(self) -> bool:
        """Whether speech under the channel's id may be what was erased."""
        return self.erasure is not None and not self.state.is_past_erasure

    @property
    def erased_parts(self) -> int:
        return self.erasure.parts if self.erasure else 0

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    def passes_erasure(self, request: Request, channel: Channel) -> bool:
        """What comes between an `open` with a later date and its `close` is new. All else may be a redelivery."""
        if request.conversation_id != channel.id:
            return part_number(request.conversation_id) > self.erased_parts
        if isinstance(request, Open) and (request.date or not channel.current or channel.current.closed_by):
            self.state.is_past_erasure = self.erasure is not None and self.erasure.is_followed_by(request)
        elif begins_again(request, channel):
            self.state.is_past_erasure = False
        passes = self.state.is_past_erasure
        if isinstance(request, Close):
            self.state.is_past_erasure = False
        return passes

    def precedes_erased_part(self, position: Position) -> bool:
        """Whether a rebuild is reading what came before a part was erased. All its results have been sent before."""
        return self.history is not None and position.timestamp <= max(self.erased_at.values(), default=-1)

    def is_repeat(self, upload: Upload, position: Position, parts: int) -> bool:
        """Whether `send` has sent this event before. An earlier version of the only part may be sent again."""
        recordings, history = self.state.recordings, self.history
        if any(self._was_erased(upload, part) for part, at in self.erased_at.items() if at < position.timestamp):
            recordings.setdefault(upload.digest, Received()).pass_over(upload.index)
            return True
        # In a rebuild nothing has expired, yet a recording that was sent again after retention must begin its part.
        if history and (position in history.beginnings or history.begins_at(position)):
            return False
        received = recordings.get(upload.digest)
        if received and self._is_held(received):
            return upload.index < received.count and (parts > 1 or upload.digest == next(reversed(recordings)))
        # Its first copy has gone from Kafka, but as a part of its own it would displace those that came later.
        is_retracing = history is not None and (position.timestamp <= history.last_timestamp or self.is_muted)
        return is_retracing and history is not None and history.was_repeat(upload.digest, position)

    def note_upload(self, upload: Upload, channel: Channel) -> Received:
        """Tell what is known of the recording. If Kafka has deleted its start, only the journal knows."""
        recordings = self.state.recordings
        if upload.digest not in recordings and len(recordings) >= MOST_RECORDINGS:
            del recordings[next(iter(recordings))]
        received = recordings[upload.digest] = recordings.pop(upload.digest, Received())
        received.note(upload.index, channel)
        return received if received.parts else self.journalled.get(upload.digest, received)

    def ranges_in(self, part: int) -> Ranges:
        return ranges_in(part, self.state.recordings) | ranges_in(part, self.journalled)

    def _is_held(self, received: Received) -> bool:
        return any(part > self.expired and part not in self.erased_at for _, part in received.parts)

    def _was_erased(self, upload: Upload, part: int) -> bool:
        first, stop = self.erased_ranges.get(part, {}).get(upload.digest, (0, 0))
        return first <= upload.index < stop


def _by_part(record: Mapping[str, str], prefix: str) -> list[tuple[int, str]]:
    return [(int(name.removeprefix(prefix)), value) for name, value in record.items() if name.startswith(prefix)]


def begins_again(request: Request, channel: Channel) -> bool:
    """Whether this is other speech under the first numbers of a part that has closed, as when it fell idle."""
    part = channel.current
    if not (part and part.closed_by and isinstance(request, Utterance) and request.seq is not None):
        return False
    is_early = request.seq <= min(part.speech.first_seq + NEIGHBOURS, part.speech.last_seq)
    return is_early and not part.speech.has(request)
