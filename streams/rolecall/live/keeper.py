"""Keeps a worker's partitions in step with Redis and the result topics.

1. Claiming a partition shuts out its last owner, and gives the offset to read from and any outbox left unsent.
2. The conversations that the records name are restored from Redis, if they are not in memory.
3. The engine takes the records.
4. One script stores the new log entries, the new offset and the results, as the outbox.
5. The outbox is sent. Until Kafka has it, the partition makes no other write.

A failure before 4 leaves no trace, and the records are read again. One after 4 leaves the outbox to be sent again.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from rolecall.engine import Engine
from rolecall.live.metrics import Metrics
from rolecall.live.partition import Partition, Step
from rolecall.live.records import Record, Request, Slice, Unreadable, read_record
from rolecall.live.sender import Sender
from rolecall.live.settings import LiveSettings, Timing
from rolecall.live.store import Store, Stored, Watch

# These bound a write's size, and the time for which it keeps Redis and a shutdown waiting.
STEP_RECORDS = 12_000
STEP_SECONDS = 0.25


@dataclass(slots=True)
class Backlog:
    """A partition's fetched records, of which the first `done` are stored."""

    partition: Partition
    fetched: Slice
    records: list[Record]
    done: int = 0


@dataclass(slots=True)
class _Share:
    """The records of a backlog that one step is offered."""

    backlog: Backlog
    records: list[Record]
    requests: list[Request]
    step: Step

    def first_seen(self, conversation_id: str) -> int:
        pairs = zip(self.records, self.requests, strict=True)
        return next(record.timestamp for record, request in pairs if request.conversation_id == conversation_id)


class Keeper:
    """Call one method at a time. After an `OutageError` or a `FencedError`, call `claim` and `deliver` again."""

    def __init__(
        self, settings: LiveSettings, timing: Timing, new_engine: Callable[[], Engine], metrics: Metrics
    ) -> None:
        self.partitions: dict[int, Partition] = {}
        self._topic, self._timing, self._new_engine, self._metrics = settings.input_topic, timing, new_engine, metrics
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

    async def claim(self) -> list[Partition]:
        """Claim the partitions that need it, and return them."""
        unclaimed = [partition for partition in self.partitions.values() if not partition.is_claimed]
        if unclaimed:
            token, claims = await self._store.claim([partition.number for partition in unclaimed])
            for partition, claim in zip(unclaimed, claims, strict=True):
                partition.take_over(token, claim)
        return unclaimed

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
                records = partition.unread(fetched.records)
                if records is not None:
                    backlogs.append(Backlog(partition, fetched, records))
        return backlogs

    async def step(self, backlogs: Sequence[Backlog]) -> list[Backlog]:
        """Analyse, store and send some of each backlog, and return those that are not finished."""
        shares = [self._share(backlog, max(500, STEP_RECORDS // len(backlogs))) for backlog in backlogs]
        steps, count = [share.step for share in shares], 0
        with _abandoning(steps):
            await self._restore(shares)
            deadline = time.monotonic() + STEP_SECONDS
            for share in shares:
                backlog, read = share.backlog, share.step.read(share.records, share.requests, deadline)
                backlog.done, count = backlog.done + read, count + read
                share.step.finish(with_snapshots=backlog.fetched.is_caught_up and backlog.done == len(backlog.records))
            await self._commit(steps)
        self._metrics.events.inc(count)
        for backlog in backlogs:
            if backlog.done == len(backlog.records):
                backlog.partition.position = backlog.fetched.end
        await self.deliver()
        if timestamps := [share.records[0].timestamp for share in shares if share.records]:
            self._metrics.latency.observe(max(0.0, time.time() - min(timestamps) / 1000))
        return [backlog for backlog in backlogs if backlog.done < len(backlog.records)]

    async def sweep(self) -> bool:
        """Close idle conversations, free closed ones and bury expired ones. Tells whether any were idle or expired."""
        partitions = self._writable()
        if not partitions:
            return False
        watches = [Watch(each.number, each.token, each.seconds_behind()) for each in partitions]
        with _abandoning([Step(partition, set()) for partition in partitions]):
            token, found = await self._store.sweep(watches, self._timing.idle, self._timing.retention)
        closing = []
        for partition, swept in zip(partitions, found, strict=True):
            partition.token = token
            partition.forget(swept.expired)
            partition.free_closed()
            if swept.idle:
                closing.append((Step(partition, set(swept.idle)), swept.idle))
        self._metrics.open_conversations.set(sum(swept.open_count for swept in found))
        if closing:
            await self._close_idle(closing)
        return any(swept.idle or swept.expired for swept in found)

    async def clear_outboxes(self) -> None:
        """Spare the next owner sending again what has been delivered."""
        if partitions := self._writable():
            steps = [Step(partition, set()) for partition in partitions]
            with _abandoning(steps):
                await self._commit(steps)

    def _writable(self) -> list[Partition]:
        return [partition for partition in self.partitions.values() if partition.is_claimed and not partition.outbox]

    def _share(self, backlog: Backlog, most: int) -> _Share:
        records = backlog.records[backlog.done : backlog.done + most]
        requests = list(map(read_record, records))
        conversation_ids = {request.conversation_id for request in requests if type(request) is not Unreadable}
        return _Share(backlog, records, requests, Step(backlog.partition, conversation_ids))

    async def _restore(self, shares: Sequence[_Share]) -> None:
        wanted = [(share, name) for share in shares for name in share.step.missing]
        found = await self._store.load([(share.step.partition.number, name) for share, name in wanted])
        new = defaultdict(list)
        for (share, name), stored in zip(wanted, found, strict=True):
            if stored.home is None and not stored.gone:
                new[name].append(share)
            else:
                share.step.admit(name, stored)
        for name, rivals in new.items():
            first = rivals[0] if len(rivals) == 1 else min(rivals, key=lambda share: share.first_seen(name))
            for share in rivals:
                share.step.admit(name, Stored(None if share is first else first.step.partition.number))

    async def _close_idle(self, closing: Sequence[tuple[Step, list[str]]]) -> None:
        steps = [step for step, _ in closing]
        with _abandoning(steps):
            wanted = [(step, name) for step in steps for name in step.missing]
            found = await self._store.load([(step.partition.number, name) for step, name in wanted])
            for (step, name), stored in zip(wanted, found, strict=True):
                step.admit(name, stored)
            deadline = time.monotonic() + STEP_SECONDS
            for step, idle in closing:
                step.close_idle(idle, deadline)
            await self._commit(steps)
        await self.deliver()

    async def _commit(self, steps: Sequence[Step]) -> None:
        token = await self._store.commit([step.write for step in steps])
        for step in steps:
            step.commit(token)


@contextmanager
def _abandoning(steps: Sequence[Step]) -> Iterator[None]:
    """Whatever interrupts these steps, the caches do not run ahead of Redis."""
    try:
        yield
    except BaseException:
        for step in steps:
            step.abandon()
        raise
