"""What the server needs of a source of conversations."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Protocol, TypeVar

from aiohttp import web
from msgspec import structs

from rolecall.engine.part_ids import exact_id
from rolecall.events import SpeakerUpdate
from rolecall.web.summary import Summary
from rolecall.web.view import View

MOST_CLOSED = 1_000
_SECONDS_BETWEEN_PAUSES = 0.02

_T = TypeVar("_T")


class Feed(Protocol):
    page: str = "index.html"
    """The static file that shows it."""
    routes: Sequence[web.RouteDef] = ()
    """What it adds to the API."""
    summaries: dict[str, Summary]
    """The overview. A row that changes is replaced."""

    @property
    def problem(self) -> str | None:
        """Why what is shown may be stale, in words for the user."""

    async def run(self) -> None:
        """Keep up to date until cancelled."""

    async def view(self, conversation_id: str) -> View | None:
        """The conversation, as the same object while it is unchanged, or None if there is no such."""

    async def send(self, update: SpeakerUpdate) -> None:
        """Make a user's statement, or raise `RolecallError`."""


def for_this_part(update: SpeakerUpdate) -> SpeakerUpdate:
    """Under its own id, an edit of a channel's first part would reach the newest part."""
    return structs.replace(update, conversation_id=exact_id(update.conversation_id))


async def with_pauses(items: Iterable[_T]) -> AsyncIterator[_T]:
    """Pause a long loop now and then, so that requests are answered meanwhile."""
    until = time.monotonic() + _SECONDS_BETWEEN_PAUSES
    for item in items:
        yield item
        if time.monotonic() > until:
            # One request takes several turns of the event loop, and a sleep of 0 would give it only one.
            await asyncio.sleep(0.001)
            until = time.monotonic() + _SECONDS_BETWEEN_PAUSES
