"""The Faust app. This is the only file that uses what is private in Faust, and a test fails if any of that moves.

Faust supplies the consumer group, its thread and the agent. Its own fetch loop costs about 50 µs a record and can
acknowledge records that were never processed, so it is switched off. `InputConsumer` fetches instead, from the
positions that Redis dictates, and hands the agent one Faust event for each fetch. The offsets in Kafka only show lag.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

import faust
import faust.app
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage

from rolecall.live import kafka
from rolecall.live.header_decoding import tolerate_invalid_header_names
from rolecall.live.outages import reaching_kafka
from rolecall.live.records import FetchedRange
from rolecall.live.settings import LiveSettings

FETCH_MILLISECONDS = 500
PROBE_SECONDS = 10
# A batch has a fixed cost. When records come this often, the broker gathers them for a moment, so that they share it.
BUSY_RECORDS_A_SECOND = 100
GATHER_MILLISECONDS = 18
GATHER_BYTES = 64 * 2**10

Fetch = dict[int, FetchedRange]
_T = TypeVar("_T")


class Ends(NamedTuple):
    """Where a partition ends for now. An open transaction keeps `readable` short of `written`."""

    readable: int
    written: int


@dataclass(slots=True)
class _PendingFetch:
    """A fetch on its way to the agent."""

    ranges: Fetch
    outcome: asyncio.Future[None]
    has_started: bool = False

    async def run(self, process: Callable[[Fetch], Awaitable[None]]) -> None:
        """On an error Faust would restart the agent and go on, so errors go back to whoever handed it over."""
        if not self.outcome.done():
            self.has_started = True
            try:
                await process(self.ranges)
            except Exception as error:
                self.outcome.set_exception(error)
            else:
                self.outcome.set_result(None)


class _Thread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        return transport.new_consumer()

    async def on_start(self) -> None:
        while True:
            try:
                return await super().on_start()
            except (KafkaError, OSError):
                await kafka.stop_consumer(self._ensure_consumer())
                await asyncio.sleep(1)


class _Consumer(driver.Consumer):
    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def _drain_messages(self, fetcher: Any) -> None:
        """`InputConsumer.fetch` takes its place."""

    async def perform_seek(self) -> None:
        """Kafka's committed offsets are never the place to start."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's checks for a stall rest on acknowledgements. The worker has a watchdog of its own."""


class _Transport(driver.Transport):
    Consumer = _Consumer
    new_consumer: Callable[[], AIOKafkaConsumer]


class _PassThroughSchema(faust.Schema):  # type: ignore[type-arg]
    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class _App(faust.App):
    class BootStrategy(faust.app.BootStrategy):
        enable_kafka_producer = False

    def _create_directories(self) -> None:
        """There are no tables, so the worker can run on a read-only disk."""


class InputConsumer:
    """The input topic as the consumer group shares it out. `process` is the body of the agent."""

    def __init__(
        self,
        settings: LiveSettings,
        session_seconds: float,
        process: Callable[[Fetch], Awaitable[None]],
        on_revoked: Callable[[], Awaitable[None]],
    ) -> None:
        self._settings, self._session_seconds = settings, session_seconds
        self._assignment: Any = None
        self._positions: dict[int, int] = {}
        self._rate, self._fetched_at = 0.0, time.monotonic()
        self._app = app = _App(
            settings.prefix,
            loop=asyncio.get_running_loop(),
            web_enabled=False,
            topic_allow_declare=False,
            topic_disable_leader=True,
            # Faust uses this only to decide when a rebalance is slow enough to log.
            broker_session_timeout=kafka.REQUEST_SECONDS * 4,
        )
        transport = app.transport = _Transport(app.conf.broker_consumer, app)
        transport.new_consumer = self._new_consumer

        @app.agent(app.topic(settings.input_topic, schema=_PassThroughSchema(), acks=False), name="analyse")
        async def analyse(fetches: Any) -> None:
            async for pending in fetches:
                await pending.run(process)

        @app.on_partitions_revoked.connect
        async def finish_batch(*_: Any, **__: Any) -> None:
            await on_revoked()

    @property
    def rebalances(self) -> int:
        return self._app.rebalancing_count

    @property
    def is_settled(self) -> bool:
        """Whether this worker is in the group, and no rebalance is under way."""
        return self.rebalances > 0 and not self._app.rebalancing and self._faust.flow_active

    def assignment(self) -> set[int]:
        return {partition.partition for partition in self._faust.assignment()}

    async def run(self) -> None:
        """Join the group and stay in it. This ends only by cancellation or a fault."""
        await self._app.start()
        await self._app.wait_until_stopped()
        raise RuntimeError("Faust has stopped") from self._app.crash_reason

    async def leave(self) -> None:
        """Leave the group, so that the others take over at once."""
        if self._has_consumer():
            await self._in_thread(kafka.stop_consumer(self._consumer))

    async def fetch(self, positions: Mapping[int, int]) -> Fetch:
        """Wait a little for records at these positions."""
        with reaching_kafka(self._settings):
            return await self._in_thread(self._fetch(positions))

    async def hand_over(self, ranges: Fetch) -> None:
        """Pass a fetch to the agent, and wait until it is done or a rebalance has dropped it."""
        rebalances, partition = self.rebalances, TP(self._settings.input_topic, next(iter(ranges)))
        pending: Any = _PendingFetch(ranges, asyncio.get_running_loop().create_future())
        message = ConsumerMessage(*partition, 0, 0.0, 0, [], None, pending, None, 0, 0, partition)
        message.generation_id = self._app.consumer_generation_id
        await self._faust.callback(message)
        while not pending.outcome.done():
            if rebalances != self.rebalances and not pending.has_started:
                pending.outcome.set_result(None)
            await asyncio.wait([pending.outcome], timeout=0.2)
        pending.outcome.result()

    async def ends(self, numbers: Iterable[int]) -> dict[int, Ends]:
        """Ask the brokers where these partitions end. This is also how we learn that Kafka is away."""
        if not self._has_consumer():
            await kafka.partition_counts(self._settings)
            return {}
        with reaching_kafka(self._settings):
            return await asyncio.wait_for(self._in_thread(self._ends(list(numbers))), PROBE_SECONDS)

    async def beginnings(self, numbers: Iterable[int]) -> dict[int, int]:
        """The oldest offset that each partition still holds."""
        asking = self._consumer.beginning_offsets([self._partition(number) for number in numbers])
        with reaching_kafka(self._settings):
            return {partition.partition: offset for partition, offset in (await self._in_thread(asking)).items()}

    async def show_progress(self, positions: Mapping[int, int]) -> None:
        """Commit offsets to Kafka, for the tools that measure lag. Nothing else reads them, so this may fail."""
        offsets = {self._partition(number): position for number, position in positions.items()}
        if offsets and self.is_settled:
            with suppress(KafkaError, TimeoutError):
                await asyncio.wait_for(self._in_thread(self._consumer.commit(offsets)), 2)

    def _new_consumer(self) -> AIOKafkaConsumer:
        session = int(self._session_seconds * 1000)
        return AIOKafkaConsumer(
            **kafka.connection_options(self._settings),
            group_id=self._settings.prefix,
            partition_assignment_strategy=[StickyPartitionAssignor],
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            fetch_max_wait_ms=FETCH_MILLISECONDS,
            # Small shares keep the partitions abreast, and little in memory. A larger record still comes whole.
            max_partition_fetch_bytes=256 * 2**10,
            fetch_max_bytes=4 * 2**20,
            session_timeout_ms=session,
            heartbeat_interval_ms=min(1000, session // 4),
            rebalance_timeout_ms=60_000,
            metadata_max_age_ms=30_000,
            # Waiting for Redis is no reason to leave the group, and the watchdog ends a worker that hangs.
            max_poll_interval_ms=2**31 - 1,
        )

    def _has_consumer(self) -> bool:
        consumer = self._faust._thread._consumer
        return consumer is not None and consumer._coordinator is not None

    @property
    def _faust(self) -> _Consumer:
        return cast(_Consumer, self._app.consumer)

    @property
    def _consumer(self) -> AIOKafkaConsumer:
        return self._faust._thread._consumer

    def _partition(self, number: int) -> TopicPartition:
        return TopicPartition(self._settings.input_topic, number)

    def _in_thread(self, work: Coroutine[Any, Any, _T]) -> Awaitable[_T]:
        loop = self._faust._thread.thread_loop
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))

    def _active_assignment(self) -> Any:
        subscription = self._consumer._subscription
        return None if subscription.reassignment_in_progress else subscription.subscription.assignment

    async def _fetch(self, wanted: Mapping[int, int]) -> Fetch:
        consumer, assignment = self._consumer, self._active_assignment()
        partitions = {number: self._partition(number) for number in wanted}
        if assignment is None or assignment.tps != set(partitions.values()):
            await asyncio.sleep(0.05)
            return {}
        # Unless this call ends well, under the same assignment, nobody knows where the consumer stands.
        known, self._positions = self._positions if assignment is self._assignment else {}, {}
        for number, position in wanted.items():
            if known.get(number) != position:
                consumer.seek(partitions[number], position)
        try:
            fetched = await consumer.getmany(timeout_ms=FETCH_MILLISECONDS)
        except UnicodeDecodeError:
            if tolerate_invalid_header_names():
                return {}
            raise
        self._pace(sum(map(len, fetched.values())))
        if assignment is not self._active_assignment():
            return {}
        ranges = {}
        for number, partition in partitions.items():
            state, start = assignment.state_value(partition), wanted[number]
            end = state.position if state.has_valid_position else start
            if partition in fetched or end != start:
                ranges[number] = FetchedRange(start, fetched.get(partition, []), end, end >= (state.lso or 0))
        self._assignment, self._positions = assignment, {**wanted, **{n: part.end for n, part in ranges.items()}}
        return ranges

    def _pace(self, records: int) -> None:
        """Set how the next request waits. Pausing here instead would leave a prefetched answer to grow stale."""
        now, fetcher = time.monotonic(), self._consumer._fetcher
        self._rate = self._rate * math.exp(self._fetched_at - now) + records if records else 0.0
        self._fetched_at, is_busy = now, self._rate > BUSY_RECORDS_A_SECOND
        fetcher._fetch_min_bytes = GATHER_BYTES if is_busy else 1
        fetcher._fetch_max_wait_ms = GATHER_MILLISECONDS if is_busy else FETCH_MILLISECONDS

    async def _ends(self, numbers: list[int]) -> dict[int, Ends]:
        consumer = self._consumer
        for task in (consumer._coordinator._coordination_task, consumer._fetcher._fetch_task):
            if task.done():
                raise RuntimeError("the Kafka consumer has died") from task.exception()
        # After some errors the consumer does not rejoin its group until it has been asked for them.
        consumer._coordinator.check_errors()
        readable = await consumer.end_offsets([self._partition(number) for number in numbers or [0]])
        assignment, ends = self._active_assignment(), {}
        for partition, end in readable.items():
            if assignment and partition in assignment.tps:
                written = assignment.state_value(partition).highwater
                if written is not None:
                    ends[partition.partition] = Ends(end, max(end, written))
        return ends
