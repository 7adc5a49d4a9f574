"""The monitor's feed over an archive, which it reads and keeps corrections in."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import structs

from rolecall.archive import Archive, ArchiveError, StoredConversation
from rolecall.engine import Engine
from rolecall.engine.log import Sent
from rolecall.events import Close, SpeakerUpdate
from rolecall.web.archive_api import archive_routes
from rolecall.web.feed import Feed
from rolecall.web.summary import Summary, summarise
from rolecall.web.view import View, build_view

POLL_SECONDS = 1.0
MOST_LISTED = 100
MOST_VIEWS_KEPT = 8

_T = TypeVar("_T")


class _Connection:
    """An archive with a thread of its own, so that the server goes on answering while SQLite works or waits."""

    def __init__(self, archive: Archive, thread: ThreadPoolExecutor) -> None:
        self._archive, self._thread = archive, thread

    async def __call__(self, job: Callable[[Archive], _T]) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job, self._archive)


class _KeptView(NamedTuple):
    change_mark: int
    stored: StoredConversation
    view: View


@asynccontextmanager
async def open_archive_feed(engine: Engine, path: Path) -> AsyncIterator["ArchiveFeed"]:
    with ExitStack() as stack:
        ask, count, change = (
            _Connection(stack.enter_context(Archive(path)), stack.enter_context(ThreadPoolExecutor(1)))
            for _ in range(3)
        )
        feed = ArchiveFeed(engine, ask, count, change)
        await feed.list_newest()
        yield feed


class ArchiveFeed(Feed):
    """Quick questions go to `ask`, so that slow counts do not hold them up. All use of the engine goes to `change`."""

    page = "archive.html"
    problem: str | None = None

    def __init__(self, engine: Engine, ask: _Connection, count: _Connection, change: _Connection) -> None:
        self.summaries: dict[str, Summary] = {}
        self.routes = archive_routes(ask, count, change)
        self._engine, self._ask, self._change = engine, ask, change
        self._listed_at: int | None = None
        self._views: dict[str, _KeptView] = {}

    async def run(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            try:
                await self.list_newest()
                self.problem = None
            except ArchiveError:
                self.problem = "The archive cannot be read."

    async def list_newest(self) -> None:
        mark = await self._ask(Archive.change_mark)
        if mark != self._listed_at:
            newest = await self._ask(lambda archive: archive.conversations.newest(limit=MOST_LISTED))
            self.summaries, self._listed_at = {each.conversation_id: summarise(each) for each in newest}, mark

    async def view(self, conversation_id: str) -> View | None:
        mark, kept = await self._ask(Archive.change_mark), self._views.get(conversation_id)
        if kept and kept.change_mark == mark:
            return kept.view
        stored = await self._ask(lambda archive: archive.conversations.get(conversation_id))
        self._views.pop(conversation_id, None)
        if stored is None:
            return None
        view = kept.view if kept and kept.stored == stored else await self._change(lambda _: self._build(stored))
        self._views[conversation_id] = _KeptView(mark, stored, view)
        if len(self._views) > MOST_VIEWS_KEPT:
            del self._views[next(iter(self._views))]
        return view

    async def send(self, update: SpeakerUpdate) -> None:
        await self._change(lambda archive: archive.writer(self._engine).correct(update))

    def _build(self, stored: StoredConversation) -> View:
        """The labels are as stored. The engine adds the times that it estimates, the mixture and any mentions."""
        engine, key = self._engine, stored.labels.conversation_id
        try:
            engine.restore(key, [*stored.statements, *stored.corrections, *stored.utterances, Close(key)], Sent())
            return structs.replace(build_view(engine, stored.labels, engine.mentions(key)), people=stored.people)
        finally:
            engine.forget_all()
