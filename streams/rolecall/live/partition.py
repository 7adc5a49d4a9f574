"""One partition: where its reading stands, and its channels, cached in an engine."""

import time
from collections.abc import Callable, Collection, Iterable

from rolecall.engine import Engine
from rolecall.engine.part_ids import channel_of, part_number
from rolecall.live.channels import CachedChannel
from rolecall.live.records import FetchedRange, Record
from rolecall.live.store import Claim
from rolecall.live.writes import Message, PartitionWrite

# What a conversation takes in memory, as measured: a fixed part, and a part for each character of its stored log.
CONVERSATION_BYTES = 50_000
BYTES_A_LOG_CHARACTER = 1.2


class Partition:
    """Between micro-batches, the engine holds nothing that Redis does not.

    `offset` is where the stored state ends, and `timestamp` is that of the record before it. `position` is where to
    fetch from, and `passed` how far offsets are known to hold no record. `outbox` is stored but not yet sent.
    """

    def __init__(self, topic: str, number: int, new_engine: Callable[[], Engine]) -> None:
        self.number = number
        self.name = f"{topic}[{number}]"
        self.is_claimed = False
        self.token = ""
        self.offset = self.position = self.passed = 0
        self.timestamp = ""
        self.gap_until: int | None = None
        self.outbox: list[Message] = []
        self.awaiting_snapshot: set[str] = set()
        self._new_engine = new_engine
        self._recent: set[str] = set()
        self._end_to_reach: tuple[int, float] | None = None
        self._read_until: float | None = None
        self.empty_cache()

    def empty_cache(self) -> None:
        self.engine = self._new_engine()
        self.channels: dict[str, CachedChannel] = {}
        """Those that the engine holds, the longest unused first."""
        self.scattered: set[str] = set()
        """Channels with strays that wait to be put in order. Their own events must wait with them."""
        self.queued: dict[str, bool] = {}
        """Channels with a queue, the longest waiting first, and whether each is known to be large."""
        self.jobs: dict[str, object] = {}
        """The background job that has each channel. A job that is no longer here is void."""

    @property
    def progress(self) -> int:
        return max(self.position, self.offset)

    @property
    def reached(self) -> int:
        """Each offset before this has been read, or found to hold nothing."""
        return max(self.progress, self.passed)

    @property
    def is_writable(self) -> bool:
        return self.is_claimed and not self.outbox

    def new_write(self) -> PartitionWrite:
        return PartitionWrite(self.number, self.token, self.offset, self.timestamp)

    def take_over(self, token: str, claim: Claim) -> None:
        if claim.previous_token != self.token:
            self.empty_cache()
            self.passed = claim.passed
        self.is_claimed, self.token, self.outbox = True, token, claim.outbox
        self.offset, self.timestamp, self.gap_until = claim.offset, claim.timestamp, claim.gap_until
        # Fetching the last record again shows whether this is still the log that the offset counts in.
        self.position = max(0, claim.offset - 1)
        self._end_to_reach = self._read_until = None

    def note_end(self, end: int, asked_at: float) -> None:
        """Learn where the partition ended at some time. Once we pass that end, all that came before then is read."""
        if self._end_to_reach and self.position >= self._end_to_reach[0]:
            self._read_until, self._end_to_reach = self._end_to_reach[1], None
        if self.position >= end:
            self._read_until = asked_at
        else:
            self._end_to_reach = self._end_to_reach or (end, asked_at)

    def seconds_behind(self) -> float | None:
        """How long ago the oldest unread record can have been published, if that is known."""
        return None if self._read_until is None else time.monotonic() - self._read_until

    def jump(self, fetched: FetchedRange) -> range:
        """The offsets that a fetch passed over. They held transactions' markers, or retention has deleted them."""
        return range(self.reached, fetched.records[0].offset if fetched.records else fetched.end)

    def is_replaced(self, fetched: FetchedRange) -> bool:
        """Whether the records are from another log than the offset counts in."""
        first = fetched.records[0] if fetched.records else None
        if first is None or first.offset >= self.offset:
            return False
        return (first.offset, str(first.timestamp)) != (self.offset - 1, self.timestamp)

    def unread(self, fetched: FetchedRange) -> list[Record]:
        if jump := self.jump(fetched):
            self.passed = jump.stop
        records = fetched.records
        return records[1:] if records and records[0].offset < self.offset else records

    def is_known(self, name: str) -> bool:
        """Whether it is known what to do with this channel's events."""
        return name in self.channels or name in self.jobs

    def note_use(self, names: set[str]) -> None:
        self._recent |= names
        self.awaiting_snapshot |= names
        channels = self.channels
        for name in names:
            if name in channels:
                channels[name] = channels.pop(name)

    def memory(self) -> float:
        """About how many bytes the conversations take."""
        return sum(_memory(cached) for cached in self.channels.values())

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.engine.channels.remove(name)
            self.channels.pop(name, None)

    def note_expiry(self, conversation_ids: Iterable[str]) -> None:
        for conversation_id in conversation_ids:
            name = channel_of(conversation_id)
            cached, channel = self.channels.get(name), self.engine.channel(name)
            if cached and channel and part_number(conversation_id) < channel.number:
                channel.release(conversation_id)
                cached.sizes.pop(conversation_id, None)
                cached.expired = max(cached.expired, part_number(conversation_id))
            else:
                self.forget([name])

    def free_old_parts(self, name: str) -> None:
        """Keep only the two parts that the channel's own events can reach."""
        cached, channel = self.channels.get(name), self.engine.channel(name)
        if cached and channel:
            for conversation_id in [each for each in channel.parts if part_number(each) < channel.number - 1]:
                channel.release(conversation_id)
                cached.sizes.pop(conversation_id, None)

    def free_closed(self) -> None:
        """Forget the closed channels that have had no record since the last call."""
        quiet = [self.engine.channel(name) for name in self.channels.keys() - self._recent - self.queued.keys()]
        self._free({each.id for each in quiet if each and (each.current is None or each.current.closed_by)})
        self._recent = set()

    def shed(self, share: float) -> None:
        """Free this share of the memory, from the channels that have been quiet for longest."""
        excess, quietest = self.memory() * share, set()
        for name, cached in self.channels.items():
            if excess <= 0:
                break
            quietest.add(name)
            excess -= _memory(cached)
        self._free(quietest)

    def _free(self, names: set[str]) -> None:
        self.forget(names)
        self.awaiting_snapshot -= names


def fit_in_memory(partitions: Collection[Partition], most_bytes: int) -> float:
    """Free the quietest channels if need be, which shows as lag and not as a kill. Returns the share in use before."""
    used = sum(partition.memory() for partition in partitions)
    if used > most_bytes:
        for partition in partitions:
            partition.shed(1 - most_bytes / used)
    return used / most_bytes


def _memory(cached: CachedChannel) -> float:
    return CONVERSATION_BYTES + cached.size * BYTES_A_LOG_CHARACTER
