"""Keeping the workers' closed conversations in an archive.

Redis is the source, since it alone has a conversation's corrected speech together with its labels. Nothing is
remembered but the archive itself, so a collector that was away takes up whatever Redis still holds.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

from rolecall.archive import Archive
from rolecall.archive.records import Record, record_of
from rolecall.archive.writer import Outcome, summary
from rolecall.engine import Engine
from rolecall.engine.part_ids import channel_of, exact_id, part_number
from rolecall.errors import RolecallError
from rolecall.live.outages import OutageError
from rolecall.live.settings import LiveSettings
from rolecall.live.stored_state import StoredState
from rolecall.results import Labels

_CONVERSATIONS_A_TRANSACTION = 50
_IDS_A_QUESTION = 5_000
_LEAST_PAUSE = 1.0  # seconds
_PAUSE_FOR_EACH_SECOND_OF_LISTING = 20  # keeps the load on Redis small, however many conversations it holds


class Collector:
    def __init__(self, archive: Archive, settings: LiveSettings, engine: Engine, tell: Callable[[str], None]) -> None:
        self.skipped = 0
        self._archive, self._settings, self._engine, self._tell = archive, settings, engine, tell
        self._writer = archive.writer(engine)
        self._seen: dict[str, float] = {}
        """For each conversation in Redis, when the change that was last dealt with was made."""
        self._last_erasure: bytes | None = b"not yet known"
        self._pause = _LEAST_PAUSE

    async def run(self) -> None:
        """Collect until cancelled, and wait out any absence of Redis."""
        is_away = False
        while True:
            try:
                async with StoredState(self._settings) as state:
                    while True:
                        await self._collect(state)
                        is_away = False
                        await asyncio.sleep(self._pause)
            except OutageError as outage:
                if not is_away:
                    self._tell(f"{outage}; waiting")
                is_away = True
                await asyncio.sleep(_LEAST_PAUSE)

    async def run_once(self) -> None:
        async with StoredState(self._settings) as state:
            await self._collect(state)

    async def _collect(self, state: StoredState) -> None:
        erasure, started = await state.last_erasure(), time.monotonic()
        present = (await state.index()).conversations
        self._pause = max(_LEAST_PAUSE, (time.monotonic() - started) * _PAUSE_FOR_EACH_SECOND_OF_LISTING)
        if erasure != self._last_erasure:
            await self._follow_erasures(state, [key for key in self._archive.conversations.ids() if key not in present])
        self._last_erasure = erasure
        self._seen = seen = {key: self._seen.get(key, 0) for key in present}
        due = (key for key, activity in present.items() if activity.closed and seen[key] != activity.changed_at)
        outcomes: Counter[Outcome] = Counter()
        while keys := list(islice(due, _CONVERSATIONS_A_TRANSACTION)):
            newest = await state.latest(keys)
            news = [labels for labels in newest if isinstance(labels, Labels) and not self._writer.has(labels)]
            records = [await self._record(state, labels) for labels in news]
            outcomes.update(outcome for _, outcome in self._writer.add(filter(None, records)))
            seen.update((key, present[key].changed_at) for key in keys)
        del outcomes[Outcome.UNCHANGED]
        if outcomes:
            self._tell(summary(outcomes, self._archive.path))

    async def _record(self, state: StoredState, labels: Labels) -> Record | None:
        """None if the conversation has changed since these labels, for then it will come round again."""
        key = labels.conversation_id
        try:
            page = await state.log(key)
            if not page.entries:
                return None
            self._engine.restore(key, page.entries, page.sent)
            restored = self._engine.state(key)
            return (
                record_of(self._engine, labels) if restored.closed_by and restored.revision == labels.revision else None
            )
        except OutageError:
            raise
        except RolecallError as error:
            self.skipped += 1
            self._tell(f"{key} is not archived: {error}")
            return None
        finally:
            self._engine.forget_all()

    async def _follow_erasures(self, state: StoredState, absent: Sequence[str]) -> None:
        erased, last_dates = set(), {}
        for first in range(0, len(absent), _IDS_A_QUESTION):
            keys = absent[first : first + _IDS_A_QUESTION]
            for key, record in zip(keys, await state.channels(keys), strict=True):
                # A whole channel also takes with it any other speech that was kept under its id.
                if record.erasure and part_number(key) <= record.erasure.parts:
                    last_dates[channel_of(key)] = record.erasure.last_date
                elif record.is_erased:
                    erased.add(channel_of(key))
                elif record.is_part_erased:
                    erased.add(exact_id(key))
        if (erased or last_dates) and (found := self._archive.erase({*erased, *last_dates}, last_dates)):
            self._tell(f"conversations erased from {self._archive.path}, as they were from Redis: {len(found):,}")
