"""Whether the worker is getting on, waiting for a service, or stuck."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from rolecall.live.metrics import Metrics
from rolecall.live.outages import FencedError, OutageError

logger = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
REMINDER_SECONDS = 30
# Longer than the longest rebalance.
HANG_SECONDS = 180


class Status:
    def __init__(self, metrics: Metrics) -> None:
        self.outages: dict[str, str] = {}
        """What each activity that is waiting is waiting for."""
        self._metrics = metrics
        self._told_at: dict[str, float] = {}
        self._quiet_seconds = 0

    async def attempt(self, activity: str, work: Callable[[], Awaitable[object]]) -> bool:
        """Do the work, and tell whether it was done. If it could not be, say why and pause."""
        try:
            await work()
        except OutageError as outage:
            self._note_outage(activity, str(outage))
        except FencedError as refusal:
            self._metrics.fenced.inc()
            logger.warning("a write was refused, and its partitions will be claimed afresh: %s", refusal)
        else:
            if self.outages.pop(activity, None):
                self._note_recovery()
            return True
        # This also gives a stale owner the time to learn that it has lost its partitions.
        await asyncio.sleep(RETRY_SECONDS)
        return False

    def note_progress(self) -> None:
        self._quiet_seconds = 0

    def wait_for_hang(self) -> None:
        """Block this thread until the worker has long been neither getting on nor waiting for a service."""
        self.note_progress()
        # Counting ticks leaves out any time for which the whole process was frozen.
        while self._quiet_seconds < HANG_SECONDS:
            time.sleep(1)
            self._quiet_seconds += 1

    def _note_outage(self, activity: str, message: str) -> None:
        self.note_progress()
        self.outages[activity] = message
        self._metrics.waiting.set(1)
        service, now = message.partition(" ")[0], time.monotonic()
        if now - self._told_at.get(service, -REMINDER_SECONDS) >= REMINDER_SECONDS:
            self._told_at[service] = now
            logger.warning("%s; waiting", message.rstrip("."))

    def _note_recovery(self) -> None:
        if not self.outages:
            self._told_at.clear()
            self._metrics.waiting.set(0)
            logger.info("Kafka and Redis are available; carrying on")
