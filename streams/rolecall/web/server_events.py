"""Server-sent events. Each reader is sent the difference from what it last got, so a slow one builds no backlog."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec
from aiohttp import web

from rolecall.errors import RolecallError
from rolecall.web.feed import Feed
from rolecall.web.summary import Summary
from rolecall.web.view import View

LOOK_SECONDS = 0.25
STATUS_SECONDS = 2.0

Message = tuple[str, object]


class OverviewChanges:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._sent: dict[str, Summary] | None = None

    async def __call__(self) -> Message | None:
        before, self._sent = self._sent, self._feed.summaries.copy()
        if before is None:
            return "conversations", {"whole": True, "conversations": list(self._sent.values()), "removed": []}
        changed = [row for key, row in self._sent.items() if before.get(key) is not row]
        removed = [key for key in before if key not in self._sent]
        if changed or removed:
            return "conversations", {"whole": False, "conversations": changed, "removed": removed}
        return None


class ViewChanges:
    def __init__(self, feed: Feed, conversation_id: str) -> None:
        self._feed, self._id = feed, conversation_id
        self._sent: View | None = None
        self._has_sent = False

    async def __call__(self) -> Message | None:
        view = await self._feed.view(self._id)
        if self._has_sent and view is self._sent:
            return None
        before, self._sent, self._has_sent = self._sent, view, True
        if view is None:
            return "missing", {"conversation_id": self._id}
        return "conversation", view.after(before) if before else view


def status(feed: Feed) -> dict[str, object]:
    return {"now": round(time.time(), 1), "problem": feed.problem}


async def stream(
    request: web.Request, feed: Feed, changes: Callable[[], Awaitable[Message | None]]
) -> web.StreamResponse:
    """Send the changes, and a `status` at a steady beat by which the reader knows that the line is alive."""
    # The second header tells nginx not to hold events back.
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})

    async def send(name: str, data: object) -> None:
        await response.write(b"event: %b\ndata: %b\n\n" % (name.encode(), msgspec.json.encode(data)))

    async def beat() -> None:
        with suppress(ConnectionError):
            while True:
                await asyncio.sleep(STATUS_SECONDS)
                await send("status", status(feed))

    heart = asyncio.create_task(beat())
    try:
        with suppress(ConnectionError):
            await response.prepare(request)
            await send("status", status(feed))
            while not heart.done():
                # An outage shows in the status, and the reader keeps what it has.
                with suppress(RolecallError):
                    if message := await changes():
                        await send(*message)
                await asyncio.sleep(LOOK_SECONDS)
    finally:
        heart.cancel()
    return response
