"""Analyses queued events in a thread, so that a long conversation never holds up the others.

A job takes some channels out of their partition's engine, works on them for a moment, and commits as a micro-batch
does. Meanwhile their new events join their queues. If anything happens to the partition, the job is simply void.
"""

import itertools
import time
from collections.abc import Callable, Iterable, Sequence

from rolecall.engine import Engine
from rolecall.engine.part_ids import channel_of, part_id, part_number
from rolecall.events import Close, Utterance, Verdict, encode_event
from rolecall.live.applier import Applier
from rolecall.live.channels import LARGE_CHARACTERS, CachedChannel, StoredChannel
from rolecall.live.erasures import ERASED
from rolecall.live.micro_batch import CHANNEL_SECONDS
from rolecall.live.partition import Partition
from rolecall.live.records import Erase, Item, decode_item
from rolecall.live.store import DISORDER_MILLISECONDS, Store

MOST_CHANNELS = 100
MOST_ITEMS = 2_000
JOB_SECONDS = 0.5


class Job:
    """`start` and `finish` touch the partition, and need the worker's lock. `load` and `run` do not."""

    def __init__(self, partition: Partition, names: Sequence[str], engine: Engine, *, is_large: bool) -> None:
        self.partition, self.names, self._is_large = partition, list(names), is_large
        self._channels: dict[str, CachedChannel] = {}
        self.applier = Applier(engine, self._channels, partition.new_write(), partition.gap_until)
        self._queues: dict[str, list[bytes]] = {}
        self._stored: dict[str, StoredChannel] = {}
        for name in names:
            partition.jobs[name] = self
            partition.queued[name] = partition.queued.pop(name)
            if name in partition.channels:
                self._channels[name] = partition.channels.pop(name)
                partition.engine.channels.move(name, engine.channels)

    @classmethod
    def start(cls, partitions: Iterable[Partition], new_engine: Callable[[], Engine], *, large: bool) -> "Job | None":
        """A job for one large channel, or for many small ones, if any is waiting."""
        for partition in partitions:
            waiting = (name for name in partition.queued if name not in partition.jobs)
            fitting = (name for name in waiting if _is_large(partition, name) == large)
            if names := list(itertools.islice(fitting, 1 if large else MOST_CHANNELS)):
                return cls(partition, names, new_engine(), is_large=large)
        return None

    @property
    def is_void(self) -> bool:
        return any(self.partition.jobs.get(name) is not self for name in self.names)

    async def load(self, store: Store) -> None:
        """Read the queues, and whatever they need that is not in memory."""
        self._queues = dict(zip(self.names, await store.queues(self.names, MOST_ITEMS), strict=True))
        self.applier.last_loss = await store.last_loss()
        named = {name: _parts_named(queue) for name, queue in self._queues.items()}
        lacking = [name for name in self.names if name not in self._channels or self._absent(name, named[name])]
        found = await store.load([(self.partition.number, name) for name in lacking], for_queue=True)
        for name, stored in zip(lacking, found, strict=True):
            if stored.logs is None and not self._is_large and name not in self._channels:
                del self._queues[name]
                self.partition.queued |= {name: True} if name in self.partition.queued else {}
                continue
            logs = stored.logs or {}
            wanted = {stored.parts - 1, stored.parts, *stored.state.other_parts, *named[name]} - logs.keys()
            for number in self._absent(name, wanted):
                logs[number] = await store.log(part_id(name, number))
            self._stored[name] = stored._replace(logs=logs)

    def run(self) -> None:
        deadline = time.monotonic() + JOB_SECONDS
        for name, queue in self._queues.items():
            self._restore(name)
            self._apply(name, queue)
            if time.monotonic() > deadline:
                break

    def finish(self, *, is_stored: bool) -> None:
        """Give the channels back, or if the write was not stored, let them be restored from Redis."""
        partition = self.partition
        for name in self.names:
            if partition.jobs.get(name) is self:
                del partition.jobs[name]
                if is_stored and name in self._channels and name not in self.applier.rewritten:
                    partition.channels[name] = self._channels[name]
                    self.applier.engine.channels.move(name, partition.engine.channels)
                    partition.free_old_parts(name)
                    partition.note_use({name})

    def _absent(self, name: str, numbers: Iterable[int]) -> list[int]:
        return [number for number in numbers if number > 0 and part_id(name, number) not in self.applier.engine]

    def _restore(self, name: str) -> None:
        stored = self._stored.get(name)
        if stored and "erased" in stored.record:
            self.applier.note_erased(name, int(stored.record["erased"]))
        elif stored:
            self.applier.admit(name, stored)

    def _apply(self, name: str, queue: Sequence[bytes]) -> None:
        applier, deadline = self.applier, time.monotonic() + CHANNEL_SECONDS
        channel = applier.engine.channel(name)
        was_closed = bool(channel and channel.current and channel.current.closed_by)
        done: list[Item] = []
        for item in map(decode_item, queue):
            done.append(item)
            if applier.refusals.get(name) == ERASED and applier.resume_if_new(name, self._stored[name], item):
                applier.admit(name, self._stored[name])
            if not applier.apply(item) or (type(item.request) is not Utterance and time.monotonic() > deadline):
                break
        applier.write.dequeued.append((name, len(done)))
        if name in applier.rewritten:
            return
        after_close = list(itertools.takewhile(lambda item: not isinstance(item.request, Close), reversed(done)))[::-1]
        if after_close and (was_closed or len(after_close) < len(done)):
            self._close_again(name, after_close)
        is_drained = len(done) == len(queue) < MOST_ITEMS
        if (
            is_drained
            and (channel := applier.engine.channel(name))
            and channel.current
            and not channel.current.closed_by
        ):
            channel.current.reporter.catch_up()
        applier.collect([name] if is_drained else [])

    def _close_again(self, name: str, items: list[Item]) -> None:
        """Strays that were published before the `close` that overtook them do not leave their conversation open."""
        closed_at = self._channels[name].state.closed_at if name in self._channels else None
        channel = self.applier.engine.channel(name)
        is_same_part = channel and channel.current and channel.current.reporter.revision
        if closed_at is None or not is_same_part:
            return
        if all(item.is_stray and item.position.timestamp <= closed_at + DISORDER_MILLISECONDS for item in items):
            close = Close(name)
            position = items[-1].position._replace(timestamp=closed_at)
            self.applier.apply(Item(close, position, items[-1].source, encode_event(close)))


def _is_large(partition: Partition, name: str) -> bool:
    cached = partition.channels.get(name)
    return cached.size > LARGE_CHARACTERS if cached else partition.queued[name]


def _parts_named(queue: Sequence[bytes]) -> set[int]:
    """The parts that queued events name. An erasure also needs its part's neighbours."""
    numbers = set()
    for data in queue:
        if b"~part" in data or b'"verdict"' in data:
            request = decode_item(data).request
            name, number = request.conversation_id, part_number(request.conversation_id)
            if name != channel_of(name) or isinstance(request, Verdict):
                numbers |= {*range(number - 2, number + 2)} if isinstance(request, Erase) else {number}
    return numbers
