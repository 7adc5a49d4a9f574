"""Keeps a worker's partitions consistent with Redis and the result topics.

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
from rolecall.live.micro_batch import MicroBatch
from rolecall.live.partition import Partition
from rolecall.live.records import FetchedRange, Record, Request, Unreadable, read_record
from rolecall.live.sender import Sender
from rolecall.live.settings import Limits, LiveSettings
from rolecall.live.store import Store, StoredConversation, SweepRequest

# These bound a batch, and so its memory and the time for which results, Redis and a shutdown wait for it.
BATCH_RECORDS = 24_000
BATCH_RESTORES = 240
BATCH_SNAPSHOTS = 600
BATCH_SECONDS = 0.25


@dataclass
class Backlog:
    """What is left to do of a partition's fetched range."""

    partition: Partition
    fetched: FetchedRange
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

    def next_batch(self, sharing: int) -> tuple[MicroBatch, list[Request]]:
        """A batch for the first requests, within this partition's share of the bounds."""
        requests, engine = self.requests[: _share(BATCH_RECORDS, sharing)], self.partition.engine
        named = dict.fromkeys([request.conversation_id for request in requests if type(request) is not Unreadable])
        missing, most = [name for name in named if name not in engine], _share(BATCH_RESTORES, sharing)
        if len(missing) <= most:
            return MicroBatch(self.partition, set(named)), requests
        admitted = set(takewhile(missing[most].__ne__, named))
        usable = takewhile(lambda request: request.conversation_id in admitted or type(request) is Unreadable, requests)
        return MicroBatch(self.partition, admitted), list(usable)


class PartitionProcessor:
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

    def backlogs(self, fetch: Mapping[int, FetchedRange]) -> list[Backlog]:
        """The ranges that begin just where their partition stands. Any other is dropped, and fetched again."""
        backlogs = []
        for partition in self._writable():
            fetched = fetch.get(partition.number)
            if fetched and fetched.start == partition.position:
                records = partition.unread(fetched)
                if records is not None:
                    backlogs.append(Backlog(partition, fetched, records, list(map(read_record, records))))
        return backlogs

    async def process(self, backlogs: Sequence[Backlog]) -> list[Backlog]:
        """Analyse, store and send some of each backlog, and return those that are not finished."""
        batches, offers = zip(*(backlog.next_batch(len(backlogs)) for backlog in backlogs), strict=True)
        timestamps, count = [backlog.records[0].timestamp for backlog in backlogs if backlog.records], 0
        with _abandoning(batches):
            await self._restore(batches, backlogs)
            deadline = time.monotonic() + BATCH_SECONDS
            for backlog, batch, requests in zip(backlogs, batches, offers, strict=True):
                read = batch.read(backlog.records, requests, deadline)
                del backlog.records[:read], backlog.requests[:read]
                batch.finish(_share(BATCH_SNAPSHOTS, len(backlogs)) if backlog.wants_snapshots else 0)
                count += read
            await self._commit(batches)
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
        """Close idle conversations, delete expired ones and free memory. Tells whether any were idle or expired."""
        partitions = self._writable()
        if not partitions:
            return False
        requests = [SweepRequest(each.number, each.token, each.reached, each.seconds_behind()) for each in partitions]
        with _abandoning([MicroBatch(partition, set()) for partition in partitions]):
            token, found = await self._store.sweep(requests, self._limits.idle, self._limits.retention)
        closing = {}
        for partition, swept in zip(partitions, found, strict=True):
            partition.token = token
            partition.forget(swept.expired)
            partition.free_closed()
            if idle := swept.idle[: _share(BATCH_RESTORES, len(partitions))]:
                closing[MicroBatch(partition, set(idle))] = idle
        self._metrics.open_conversations.set(sum(swept.open_count for swept in found))
        if closing:
            await self._close_idle(closing)
        self._fit_in_memory()
        return any(swept.idle or swept.expired for swept in found)

    async def clear_outboxes(self) -> None:
        """Spare the next owner sending again what has been delivered."""
        if partitions := self._writable():
            batches = [MicroBatch(partition, set()) for partition in partitions]
            with _abandoning(batches):
                await self._commit(batches)

    def _fit_in_memory(self) -> None:
        """Too many conversations make the worker slow, which shows as lag, where they would have had it killed."""
        used = sum(partition.memory() for partition in self.partitions.values())
        self._metrics.memory_share.set(used / self._limits.memory)
        if used > self._limits.memory:
            for partition in self.partitions.values():
                partition.shed(1 - self._limits.memory / used)

    def _writable(self) -> list[Partition]:
        return [partition for partition in self.partitions.values() if partition.is_claimed and not partition.outbox]

    async def _restore(self, batches: Sequence[MicroBatch], backlogs: Sequence[Backlog]) -> None:
        """Bring back what the batches lack. A new conversation in several backlogs belongs where it came first."""
        wanted = [(batch, name) for batch in batches for name in batch.missing]
        found = await self._store.load([(batch.partition.number, name) for batch, name in wanted])
        for (batch, name), stored in zip(wanted, found, strict=True):
            is_new = stored.home is None and not stored.gone
            home = _first_to_name(name, backlogs) if is_new else None
            batch.admit(name, stored if home in (None, batch.partition.number) else StoredConversation(home))

    async def _close_idle(self, idle: Mapping[MicroBatch, list[str]]) -> None:
        batches = list(idle)
        with _abandoning(batches):
            await self._restore(batches, ())
            deadline = time.monotonic() + BATCH_SECONDS
            for batch, conversation_ids in idle.items():
                batch.close_idle(conversation_ids, deadline)
            await self._commit(batches)
        await self.deliver()

    async def _commit(self, batches: Sequence[MicroBatch]) -> None:
        token = await self._store.commit([batch.write for batch in batches])
        for batch in batches:
            batch.commit(token)


def _first_to_name(conversation_id: str, backlogs: Sequence[Backlog]) -> int | None:
    naming = [backlog for backlog in backlogs if conversation_id in backlog.first_seen]
    return min(naming, key=lambda backlog: backlog.first_seen[conversation_id]).partition.number if naming else None


def _share(bound: int, sharing: int) -> int:
    return -(-bound // sharing)


@contextmanager
def _abandoning(batches: Sequence[MicroBatch]) -> Iterator[None]:
    """Whatever interrupts these batches, the caches do not run ahead of Redis."""
    try:
        yield
    except BaseException:
        for batch in batches:
            batch.abandon()
        raise
