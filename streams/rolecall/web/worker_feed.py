"""The monitor's feed over running workers. It writes nothing but users' `speaker` events, which go through Kafka."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from msgspec import structs

from rolecall.engine import Engine
from rolecall.events import SpeakerUpdate
from rolecall.live import kafka
from rolecall.live.client import PAGE, Activity, ConversationIndex, LiveClient
from rolecall.live.outages import OutageError
from rolecall.live.settings import LiveSettings
from rolecall.results import TopicShift
from rolecall.web.feed import MOST_CLOSED
from rolecall.web.stored_logs import StoredLogs
from rolecall.web.summary import Summary, summarise
from rolecall.web.view import View

logger = logging.getLogger(__name__)

POLL_SECONDS = 1.0
KAFKA_CHECK_SECONDS = 10.0
UNWATCHED_SECONDS = 10.0
# Reading a log again only once it has had time to grow by a good part keeps the cost in step with the speech.
REST_SECONDS_AN_ENTRY = 0.5


@asynccontextmanager
async def open_worker_feed(engine: Engine, settings: LiveSettings) -> AsyncIterator["WorkerFeed"]:
    # In an outage it complains ten times a second, and our own message says as much.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    async with LiveClient(settings) as client:
        workers = WorkerFeed(engine, client)
        await workers.read_index()
        yield workers


@dataclass(slots=True)
class _Row:
    activity: Activity
    has_result: bool = False
    shift_keywords: list[str] | None = None
    log_read_at: Activity | None = None
    rest_until: float = 0.0

    def needs_log(self) -> bool:
        """Whether only the log can tell the present topic: no shift has been heard since the monitor started."""
        is_unnamed = not self.activity.closed and self.shift_keywords is None
        return is_unnamed and self.log_read_at != self.activity and time.monotonic() > self.rest_until


class WorkerFeed:
    def __init__(self, engine: Engine, client: LiveClient) -> None:
        self.summaries: dict[str, Summary] = {}
        self._client = client
        self._logs = StoredLogs(engine, client)
        self._rows: dict[str, _Row] = {}
        self._outages: dict[object, str] = {}
        self._unwatched: str | None = None

    @property
    def problem(self) -> str | None:
        return next(iter(self._outages.values()), self._unwatched)

    async def run(self) -> None:
        await asyncio.gather(
            self._repeat(self.read_index, POLL_SECONDS),
            self._repeat(self._read_logs, POLL_SECONDS),
            self._repeat(lambda: kafka.partition_counts(self._client.settings), KAFKA_CHECK_SECONDS),
            self._follow_shifts(),
        )

    async def view(self, conversation_id: str) -> View | None:
        return await self._logs.view(conversation_id)

    async def send(self, update: SpeakerUpdate) -> None:
        await self._client.publish([update])

    async def read_index(self) -> None:
        """Bring the overview up to date with the results in Redis."""
        index = await self._client.index(MOST_CLOSED)
        self._unwatched, skew = _describe_unwatched(index), time.time() - index.now
        for key in self._rows.keys() - index.conversations.keys():
            del self._rows[key], self.summaries[key]
        known = {key: row.activity for key, row in self._rows.items()}
        changed = [key for key, activity in index.conversations.items() if activity != known.get(key)]
        for first in range(0, len(changed), PAGE):
            keys = changed[first : first + PAGE]
            for key, latest in zip(keys, await self._client.latest(keys), strict=True):
                activity = index.conversations[key]
                row = self._rows.setdefault(key, _Row(activity))
                row.activity, row.has_result = activity, latest is not None
                before = self.summaries.get(key) or Summary(conversation_id=key)
                summary = summarise(latest, row.shift_keywords or before.keywords) if latest else before
                heard_at = round(activity.changed_at + skew, 1)
                self.summaries[key] = structs.replace(summary, closed=activity.closed, heard_at=heard_at)

    async def _repeat(self, job: Callable[[], Awaitable[object]], seconds: float) -> None:
        """Run a job for ever, at most half of the time. While it meets an outage, that is the feed's problem."""
        while True:
            began = time.monotonic()
            try:
                await job()
            except OutageError as outage:
                if not self._outages:
                    logger.warning("%s; waiting", outage)
                self._outages[job] = str(outage)
                await asyncio.sleep(POLL_SECONDS)
            else:
                self._outages.pop(job, None)
                await asyncio.sleep(max(seconds, time.monotonic() - began))

    async def _follow_shifts(self) -> None:
        async for result in self._client.results():
            if isinstance(result, TopicShift):
                self._note_shift(result.conversation_id, result.keywords)

    def _note_shift(self, key: str, keywords: list[str]) -> None:
        if row := self._rows.get(key):
            row.shift_keywords = keywords
            if not row.activity.closed:
                self.summaries[key] = structs.replace(self.summaries[key], keywords=keywords)

    async def _read_logs(self) -> None:
        await self._logs.forget_unviewed()
        for key, row in list(self._rows.items()):
            activity = row.activity
            found = await self._logs.summary(key) if row.needs_log() else None
            if found and self._rows.get(key) is row and row.needs_log():
                (from_log, entries), shown = found, self.summaries[key]
                row.log_read_at, row.rest_until = activity, time.monotonic() + entries * REST_SECONDS_AN_ENTRY
                self.summaries[key] = structs.replace(
                    shown if row.has_result else from_log, keywords=from_log.keywords, heard_at=shown.heard_at
                )


def _describe_unwatched(index: ConversationIndex) -> str | None:
    unwatched = sum(index.now - seen > UNWATCHED_SECONDS for seen in index.watched_at)
    if unwatched == len(index.watched_at):
        return "No worker is running, so new speech and changes wait in Kafka."
    return f"No worker is reading {unwatched} of the {len(index.watched_at)} partitions." if unwatched else None
