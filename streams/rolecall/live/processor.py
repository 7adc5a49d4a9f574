"""Keeps a worker's partitions consistent with Redis and the result topics.

1. Claiming a partition shuts out its last owner, and gives the offset to read from and any outbox left unsent.
2. The channels that the records name are restored from Redis, if they are not in memory.
3. The engine takes the records.
4. One script stores the new log entries, the new offset and the results, as the outbox.
5. The outbox is sent. Until Kafka has it, the partition makes no other write.

A failure before 4 leaves no trace, and the records are read again. One after 4 leaves the outbox to be sent again.
"""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rolecall.engine import Engine
from rolecall.engine.part_ids import channel_of
from rolecall.live.background import Job
from rolecall.live.backlog import BATCH_RESTORES, BATCH_SECONDS, BATCH_SNAPSHOTS, Backlog, first_to_name, share
from rolecall.live.metrics import Metrics
from rolecall.live.micro_batch import MicroBatch
from rolecall.live.outages import OutageError
from rolecall.live.partition import Partition, fit_in_memory
from rolecall.live.records import FetchedRange, read_record
from rolecall.live.recovery import Recovery
from rolecall.live.sender import Sender
from rolecall.live.settings import Limits, LiveSettings
from rolecall.live.store import Committed, Store, SweepRequest

logger = logging.getLogger(__name__)


class PartitionProcessor:
    """Call one method at a time. After an `OutageError` or a `FencedError`, call `claim` and `deliver` again."""

    def __init__(
        self,
        settings: LiveSettings,
        limits: Limits,
        new_engine: Callable[[], Engine],
        metrics: Metrics,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        self.partitions: dict[int, Partition] = {}
        self.store = Store(settings)
        self._settings, self._limits, self._new_engine, self._metrics = settings, limits, new_engine, metrics
        self._sender = Sender(settings)
        self.recovery = Recovery(settings, self.store, self._sender, on_progress)
        self._jobs_started = 0

    async def connect(self) -> None:
        await self.store.check()
        await self._sender.connect()

    async def close(self) -> None:
        await self._sender.close()
        await self.store.close()

    def assign(self, numbers: set[int]) -> None:
        """Follow a rebalance. A partition that stays is claimed again, since another worker may have had it between."""
        kept, topic = self.partitions, self._settings.input_topic
        self.partitions = {
            number: kept.get(number) or Partition(topic, number, self._new_engine) for number in sorted(numbers)
        }
        for partition in kept.values():
            partition.is_claimed = False
        self._metrics.assigned(len(numbers))

    async def claim(self) -> bool:
        """Claim the partitions that need it, and tell whether any did."""
        unclaimed = [partition for partition in self.partitions.values() if not partition.is_claimed]
        if not unclaimed:
            return False
        journal_offset = await self.recovery.prepare_claim()
        numbers = [partition.number for partition in unclaimed]
        token, claims = await self.store.claim(numbers, self.recovery.partition_count, journal_offset)
        for partition, claim in zip(unclaimed, claims, strict=True):
            partition.take_over(token, claim)
        return True

    async def deliver(self) -> None:
        if messages := [message for partition in self.partitions.values() for message in partition.outbox]:
            try:
                await self._sender.send(messages)
            except OutageError:
                if not await self.recovery.restore_topics():
                    raise
                await self._sender.send(messages)
            for partition in self.partitions.values():
                partition.outbox = []
            self._metrics.sent(message.kind for message in messages)

    def jumps(self, fetch: Mapping[int, FetchedRange]) -> dict[int, range]:
        """The offsets that a fetch passed over, for `note_losses`."""
        return {each.number: jump for each, fetched in self._fitting(fetch) if (jump := each.jump(fetched))}

    async def note_losses(self, fetch: dict[int, FetchedRange], beginnings: Mapping[int, int]) -> None:
        """Where Kafka has replaced a log, or deleted what a fetch passed over, mark what may have lost events."""
        for partition, fetched in self._fitting(fetch):
            if partition.is_replaced(fetched):
                logger.error("%s has been replaced or cut back; reading it afresh", partition.name)
                partition.offset = partition.position = partition.passed = 0
                await self._mark_gap(partition, 0)
                del fetch[partition.number]
        for number, jump in self.jumps(fetch).items() if beginnings else ():
            partition, records = self.partitions[number], fetch[number].records
            if (lost := min(jump.stop, beginnings[number]) - jump.start) <= 0:
                continue
            resumed_at = records[0].timestamp if records else int(time.time() * 1000)
            await self._mark_gap(partition, resumed_at + int(max(self._limits.idle, Limits.idle) * 1000))
            if jump.start:
                logger.error("Kafka deleted %d offsets of %s before they were read", lost, partition.name)
                self._metrics.skipped.inc(lost)
            else:
                logger.warning("%s is new to Redis, and Kafka no longer has its first %d offsets", partition.name, lost)

    def backlogs(self, fetch: Mapping[int, FetchedRange]) -> list[Backlog]:
        unread = [(partition, fetched, partition.unread(fetched)) for partition, fetched in self._fitting(fetch)]
        return [Backlog(each, fetched, records, list(map(read_record, records))) for each, fetched, records in unread]

    async def process(self, backlogs: Sequence[Backlog]) -> list[Backlog]:
        """Analyse, store and send some of each backlog, and return those that are not finished."""
        sharing, keys_matter = len(backlogs), self.recovery.partition_count > 1
        batches, offers = zip(*(backlog.next_batch(sharing, keys_matter) for backlog in backlogs), strict=True)
        timestamps, count = [backlog.records[0].timestamp for backlog in backlogs if backlog.records], 0
        with _abandoning(batches):
            await self._restore(batches, backlogs)
            deadline = time.monotonic() + BATCH_SECONDS
            for backlog, batch, requests in zip(backlogs, batches, offers, strict=True):
                read = batch.read(backlog.records, requests, backlog.spent, deadline)
                del backlog.records[:read], backlog.requests[:read]
                batch.finish(share(BATCH_SNAPSHOTS, sharing) if backlog.wants_snapshots else 0)
                count += read
            committed = await self._commit(batches)
        self._metrics.events.inc(count)
        for backlog in backlogs:
            if not backlog.records:
                backlog.partition.position = backlog.fetched.end
        await self._follow_up(committed)
        # A producer may leave the timestamp out, which Kafka stores as -1.
        if timestamps := [timestamp for timestamp in timestamps if timestamp > 0]:
            self._metrics.latency.observe(max(0.0, time.time() - min(timestamps) / 1000))
        return [backlog for backlog in backlogs if backlog.records or backlog.wants_snapshots]

    @property
    def has_queues(self) -> bool:
        return any(len(partition.queued) > len(partition.jobs) for partition in self.partitions.values())

    def start_job(self, *, large: bool) -> Job | None:
        """Partitions take turns to be asked first."""
        partitions = self._writable()
        self._jobs_started += 1
        first = self._jobs_started % max(1, len(partitions))
        return Job.start(partitions[first:] + partitions[:first], self._new_engine, large=large)

    async def commit_job(self, job: Job) -> None:
        """Store and send what a job has done, unless it has been overtaken. The job must be finished afterwards."""
        partition, write = job.partition, job.applier.write
        if job.is_void or not partition.is_writable or self.partitions.get(partition.number) is not partition:
            return
        write.token, write.offset, write.timestamp = partition.token, partition.offset, partition.timestamp
        with _abandoning([MicroBatch(partition, set())]):
            committed = await self.store.commit([write])
        partition.token, partition.outbox = committed.token, write.outbox
        self._metrics.incomplete.inc(job.applier.incomplete_labels)
        job.finish(is_stored=True)
        for name in committed.emptied:
            partition.queued.pop(name, None)
        await self._follow_up(committed)

    async def sweep(self) -> bool:
        """Close idle conversations, delete expired ones, release strays and free memory. Tells if more may wait."""
        partitions = self._writable()
        if not partitions:
            return False
        requests = [SweepRequest(each.number, each.token, each.reached, each.seconds_behind()) for each in partitions]
        with _abandoning([MicroBatch(partition, set()) for partition in partitions]):
            token, found = await self.store.sweep(requests, self._limits)
        closing = {}
        for partition, swept in zip(partitions, found, strict=True):
            partition.token, partition.scattered = token, set(swept.scattered)
            partition.queued |= dict.fromkeys(set(swept.queued) - partition.queued.keys(), False)
            partition.note_expiry(swept.expired)
            partition.free_closed()
            if idle := swept.idle[: share(BATCH_RESTORES, len(partitions))]:
                closing[MicroBatch(partition, set(map(channel_of, idle)))] = idle
        self._metrics.open_conversations.set(sum(swept.open_count for swept in found))
        self._metrics.queued_conversations.set(sum(len({*swept.queued, *swept.scattered}) for swept in found))
        if closing:
            await self._close_idle(closing)
        self._metrics.memory_share.set(fit_in_memory(self.partitions.values(), self._limits.memory))
        return any(swept.idle or swept.expired or swept.has_more_strays for swept in found)

    async def clear_outboxes(self) -> None:
        """Spare the next owner sending again what has been delivered."""
        if partitions := self._writable():
            batches = [MicroBatch(partition, set()) for partition in partitions]
            with _abandoning(batches):
                await self._commit(batches)

    async def _mark_gap(self, partition: Partition, gap_until: int) -> None:
        batch = MicroBatch(partition, set())
        batch.write.gap_until = str(gap_until)
        with _abandoning([batch]):
            await self._commit([batch])
        partition.empty_cache()
        partition.gap_until = gap_until

    def _writable(self) -> list[Partition]:
        return [partition for partition in self.partitions.values() if partition.is_writable]

    def _fitting(self, fetch: Mapping[int, FetchedRange]) -> list[tuple[Partition, FetchedRange]]:
        """The ranges that begin just where their partition stands. Any other is dropped, and fetched again."""
        pairs = [(partition, fetch.get(partition.number)) for partition in self._writable()]
        return [(partition, fetched) for partition, fetched in pairs if fetched and fetched.start == partition.position]

    async def _restore(self, batches: Sequence[MicroBatch], backlogs: Sequence[Backlog]) -> None:
        """Bring back what the batches lack. A new channel in several backlogs belongs where it came first."""
        wanted = [(batch, name) for batch in batches for name in batch.missing]
        found = await self.store.load([(batch.partition.number, name) for batch, name in wanted])
        for (batch, name), stored in zip(wanted, found, strict=True):
            batch.admit(name, stored, first_to_name(name, backlogs) if stored.home is None else stored.home)

    async def _close_idle(self, idle: Mapping[MicroBatch, list[str]]) -> None:
        batches = list(idle)
        with _abandoning(batches):
            await self._restore(batches, ())
            deadline = time.monotonic() + BATCH_SECONDS
            for batch, conversation_ids in idle.items():
                batch.close_idle(conversation_ids, deadline)
                batch.finish()
            committed = await self._commit(batches)
        await self._follow_up(committed)

    async def _follow_up(self, committed: Committed) -> None:
        """Send the outboxes, and write again from memory any log that turned out to have gone from Redis."""
        await self.deliver()
        for conversation_id in dict.fromkeys(committed.evicted):
            logger.error("Redis had lost the log of conversation %r", conversation_id)
            for partition in self._writable():
                if conversation_id in partition.engine:
                    batch = MicroBatch(partition, {channel_of(conversation_id)})
                    with _abandoning([batch]):
                        batch.applier.rewrite(conversation_id)
                        await self._commit([batch])

    async def _commit(self, batches: Sequence[MicroBatch]) -> Committed:
        committed = await self.store.commit([batch.write for batch in batches])
        for batch in batches:
            batch.commit(committed.token)
        if incomplete := sum(batch.applier.incomplete_labels for batch in batches):
            self._metrics.incomplete.inc(incomplete)
        return committed


@contextmanager
def _abandoning(batches: Sequence[MicroBatch]) -> Iterator[None]:
    """Whatever interrupts these batches, the caches do not run ahead of Redis."""
    try:
        yield
    except BaseException:
        for batch in batches:
            batch.abandon()
        raise
