"""Keeps a worker's partitions in step with Redis and the result topics.

1. Claiming a partition shuts out its last owner, and gives the offset to read from and any outbox left unsent.
2. The conversations that the records name are restored from Redis, if they are not in memory.
3. The engine takes the records.
4. One script stores the new log entries, the new offset and the results, as the outbox.
5. The outbox is sent. Until Kafka has it, the partition makes no other write.

A failure before 4 leaves no trace, and the records are read again. One after 4 leaves the outbox to be sent again.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from rolecall.engine import Engine
from rolecall.live.metrics import Metrics
from rolecall.live.partition import Partition
from rolecall.live.records import Record, Request, Slice, Unreadable, read_record
from rolecall.live.sender import Sender
from rolecall.live.settings import Limits, LiveSettings
from rolecall.live.step import Step
from rolecall.live.store import Store, Stored, Watch

# These bound a step, and so its memory and the time for which results, Redis and a shutdown wait for it.
STEP_RECORDS = 24_000
STEP_RESTORES = 240
STEP_SNAPSHOTS = 600
STEP_SECONDS = 0.25


@dataclass
class Backlog:
    """What is left to do of a partition's slice."""

    partition: Partition
    fetched: Slice
    records: list[Record]
    requests: list[Request]

    @property
    def wants_snapshots(self) -> bool:
        return not self.records and self.fetched.is_caught_up and bool(self.partition.awaiting_snapshot)

    @cached_property
    def first_seen(self) -> dict[str, int]:
        """The timestamp of each conversation's first event."""
        pairs = zip(reversed(self.records), reversed(self.requests), strict=True)
        return {each.conversation_id: record.timestamp for record, each in pairs if type(each) is not Unreadable}

    def next_step(self, sharing: int) -> tuple[Step, list[Request]]:
        """A step for the first requests, within this partition's share of the bounds."""
        requests, engine = self.requests[: _share(STEP_RECORDS, sharing)], self.partition.engine
        named = dict.fromkeys([request.conversation_id for request in requests if type(request) is not Unreadable])
        missing, most = [name for name in named if name not in engine], _share(STEP_RESTORES, sharing)
        if len(missing) <= most:
            return Step(self.partition, set(named)), requests
        admitted = set(takewhile(missing[most].__ne__, named))
        usable = takewhile(lambda request: request.conversation_id in admitted or type(request) is Unreadable, requests)
        return Step(self.partition, admitted), list(usable)


class Keeper:
    """Call one method at a time. After an `OutageError` or a `FencedError`, call `claim` and `deliver` again."""

    def __init__(
        self, settings: LiveSettings, limits: Limits, new_engine: Callable[[], Engine], metrics: Metrics
    ) -> None:
        self.partitions: dict[int, Partition] = {}
        self._topic, self._limits, self._new_engine, self._metrics = settings.input_topic, limits, new_engine, metrics
        self._store, self._sender = Store(settings), Sender(settings)

    async def connect(self) -> None:
        await self._store.check()
        await self._sender.connect()

    async def close(self) -> None:
        await self._sender.close()
        await self._store.close()

    def assign(self, numbers: set[int]) -> None:
        """Follow a rebalance. A partition that stays is claimed again, since another worker may have had it between."""
        kept = self.partitions
        self.partitions = {
            number: kept.get(number) or Partition(self._topic, number, self._new_engine) for number in sorted(numbers)
        }
        for partition in self.partitions.values():
            partition.is_claimed = False
        self._metrics.assigned(len(numbers))

    async def claim(self) -> bool:
        """Claim the partitions that need it, and tell whether any did."""
        unclaimed = [partition for partition in self.partitions.values() if not partition.is_claimed]
        if unclaimed:
            token, claims = await self._store.claim([partition.number for partition in unclaimed])
            for partition, claim in zip(unclaimed, claims, strict=True):
                partition.take_over(token, claim)
        return bool(unclaimed)

    async def deliver(self) -> None:
        if messages := [message for partition in self.partitions.values() for message in partition.outbox]:
            await self._sender.send(messages)
            for partition in self.partitions.values():
                partition.outbox = []
            self._metrics.sent(message.kind for message in messages)

    def backlogs(self, batch: Mapping[int, Slice]) -> list[Backlog]:
        """The slices that begin just where their partition stands. Any other is dropped, and fetched again."""
        backlogs = []
        for partition in self._writable():
            fetched = batch.get(partition.number)
            if fetched and fetched.start == partition.position:
                records = partition.unread(fetched)
                if records is not None:
                    backlogs.append(Backlog(partition, fetched, records, list(map(read_record, records))))
        return backlogs

    async def step(self, backlogs: Sequence[Backlog]) -> list[Backlog]:
        """Analyse, store and send some of each backlog, and return those that are not finished."""
        steps, offers = zip(*(backlog.next_step(len(backlogs)) for backlog in backlogs), strict=True)
        timestamps, count = [backlog.records[0].timestamp for backlog in backlogs if backlog.records], 0
        with _abandoning(steps):
            await self._restore(steps, backlogs)
            deadline = time.monotonic() + STEP_SECONDS
            for backlog, step, requests in zip(backlogs, steps, offers, strict=True):
                read = step.read(backlog.records, requests, deadline)
                del backlog.records[:read], backlog.requests[:read]
                step.finish(_share(STEP_SNAPSHOTS, len(backlogs)) if backlog.wants_snapshots else 0)
                count += read
            await self._commit(steps)
        self._metrics.events.inc(count)
        for backlog in backlogs:
            if not backlog.records:
                backlog.partition.position = backlog.fetched.end
        await self.deliver()
        # A producer may leave the timestamp out, which Kafka stores as -1.
        if timestamps := [timestamp for timestamp in timestamps if timestamp > 0]:
            self._metrics.latency.observe(max(0.0, time.time() - min(timestamps) / 1000))
        return [backlog for backlog in backlogs if backlog.records or backlog.wants_snapshots]

    async def sweep(self) -> bool:
        """Close idle conversations, bury expired ones and free memory. Tells whether any were idle or expired."""
        partitions = self._writable()
        if not partitions:
            return False
        watches = [Watch(each.number, each.token, each.reached, each.seconds_behind()) for each in partitions]
        with _abandoning([Step(partition, set()) for partition in partitions]):
            token, found = await self._store.sweep(watches, self._limits.idle, self._limits.retention)
        closing = {}
        for partition, swept in zip(partitions, found, strict=True):
            partition.token = token
            partition.forget(swept.expired)
            partition.free_closed()
            if idle := swept.idle[: _share(STEP_RESTORES, len(partitions))]:
                closing[Step(partition, set(idle))] = idle
        self._metrics.open_conversations.set(sum(swept.open_count for swept in found))
        if closing:
            await self._close_idle(closing)
        self._fit_in_memory()
        return any(swept.idle or swept.expired for swept in found)

    async def clear_outboxes(self) -> None:
        """Spare the next owner sending again what has been delivered."""
        if partitions := self._writable():
            steps = [Step(partition, set()) for partition in partitions]
            with _abandoning(steps):
                await self._commit(steps)

    def _fit_in_memory(self) -> None:
        """Too many conversations make the worker slow, which shows as lag, where they would have had it killed."""
        used = sum(partition.memory() for partition in self.partitions.values())
        self._metrics.memory_share.set(used / self._limits.memory)
        if used > self._limits.memory:
            for partition in self.partitions.values():
                partition.shed(1 - self._limits.memory / used)

    def _writable(self) -> list[Partition]:
        return [partition for partition in self.partitions.values() if partition.is_claimed and not partition.outbox]

    async def _restore(self, steps: Sequence[Step], backlogs: Sequence[Backlog]) -> None:
        """Bring back what the steps lack. A new conversation that several backlogs name belongs where it came first."""
        wanted = [(step, name) for step in steps for name in step.missing]
        found = await self._store.load([(step.partition.number, name) for step, name in wanted])
        for (step, name), stored in zip(wanted, found, strict=True):
            is_new = stored.home is None and not stored.gone
            home = _first_to_name(name, backlogs) if is_new else None
            step.admit(name, stored if home in (None, step.partition.number) else Stored(home))

    async def _close_idle(self, idle: Mapping[Step, list[str]]) -> None:
        steps = list(idle)
        with _abandoning(steps):
            await self._restore(steps, ())
            deadline = time.monotonic() + STEP_SECONDS
            for step, conversation_ids in idle.items():
                step.close_idle(conversation_ids, deadline)
            await self._commit(steps)
        await self.deliver()

    async def _commit(self, steps: Sequence[Step]) -> None:
        token = await self._store.commit([step.write for step in steps])
        for step in steps:
            step.commit(token)


def _first_to_name(conversation_id: str, backlogs: Sequence[Backlog]) -> int | None:
    naming = [backlog for backlog in backlogs if conversation_id in backlog.first_seen]
    return min(naming, key=lambda backlog: backlog.first_seen[conversation_id]).partition.number if naming else None


def _share(bound: int, sharing: int) -> int:
    return -(-bound // sharing)


@contextmanager
def _abandoning(steps: Sequence[Step]) -> Iterator[None]:
    """Whatever interrupts these steps, the caches do not run ahead of Redis."""
    try:
        yield
    except BaseException:
        for step in steps:
            step.abandon()
        raise
