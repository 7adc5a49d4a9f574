"""The monitor's HTTP server: the page's files, and the API that docs/monitor-api.md describes."""

import html
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from rolecall.errors import EventError, RolecallError
from rolecall.events import SpeakerUpdate, decode_event
from rolecall.web.feed import Feed
from rolecall.web.guard import Guard
from rolecall.web.json_requests import json_body, json_response
from rolecall.web.server_events import OverviewChanges, ViewChanges, status, stream
from rolecall.web.standalone_page import BASE_POLICY, STATIC
from rolecall.web.view import View

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 64 * 1024
_SPEAKER_FIELDS = ("type", *SpeakerUpdate.__struct_fields__)
_FEED = web.AppKey("feed", Feed)
_GUARD = web.AppKey("guard", Guard)
# Stated here because Windows' registry may call scripts plain text, which browsers refuse to run.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        f"{BASE_POLICY}; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# It has no style sheet, since a refused Host would be refused that too.
_ERROR_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>rolecall</title>
<h1>rolecall</h1>
<p>{reason}.</p>
<p><a href="/">All conversations</a></p>
</html>
"""


def make_app(feed: Feed, guard: Guard) -> web.Application:
    app = web.Application(middlewares=[_guarded], client_max_size=MAX_BODY_BYTES)
    app[_FEED], app[_GUARD] = feed, guard
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/", _file(feed.page))
    app.router.add_routes(feed.routes)
    for path in STATIC.iterdir():
        if path.suffix in _MEDIA_TYPES:
            app.router.add_get(f"/static/{path.name}", _file(path.name))
    app.router.add_get("/health", _health)
    app.router.add_get("/api/conversations", _conversations)
    app.router.add_get("/api/conversations/events", _conversations_events, allow_head=False)
    app.router.add_get("/api/conversation", _conversation)
    app.router.add_get("/api/conversation/events", _conversation_events, allow_head=False)
    app.router.add_post("/api/speaker", _speaker)
    return app


@asynccontextmanager
async def listening(feed: Feed, guard: Guard, host: str, port: int) -> AsyncIterator[str]:
    """Serve the feed, and give the page's address. Port 0 picks a free one."""
    runner = web.AppRunner(make_app(feed, guard), access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise RolecallError(f"cannot listen on {host} port {port}: {cause}. Try another --port or --host") from None
        name = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "localhost"}.get(host, host)
        yield f"http://{f'[{name}]' if ':' in name else name}:{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()


@web.middleware
async def _guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
    guard = request.app[_GUARD]
    refusal = guard.check_host(request.headers)
    if not refusal and request.path.startswith("/api/"):
        refusal = guard.check_api(request.headers)
    if refusal:
        response = _error(request, refusal.reason, refusal.status)
        if refusal.status == web.HTTPUnauthorized.status_code:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response
    try:
        return await handler(request)
    except web.HTTPClientError as error:
        is_unrouted = request.match_info.http_exception is error and error.status == web.HTTPNotFound.status_code
        return _error(request, "the monitor has no such page" if is_unrouted else error.text or "", error.status)
    except EventError as error:
        return _error(request, str(error), 400)
    except RolecallError as error:
        return _error(request, str(error), 503)
    except ConnectionError:
        raise
    except Exception:
        logger.exception("the request for %s failed", request.path)
        return _error(request, "the monitor failed to answer, and its log has the cause", 500)


def _error(request: web.Request, reason: str, status: int) -> web.Response:
    """JSON for a program, and a page for somebody who has opened the address in a browser."""
    if "text/html" not in request.headers.get("Accept", ""):
        return json_response({"error": reason}, status)
    page = _ERROR_PAGE.format(reason=html.escape(reason[:1].upper() + reason[1:]))
    return web.Response(text=page, status=status, content_type="text/html")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _file(name: str) -> Handler:
    path = STATIC / name
    body = path.read_bytes()

    async def handler(_: web.Request) -> web.Response:
        return web.Response(body=body, content_type=_MEDIA_TYPES[path.suffix], charset="utf-8")

    return handler


async def _health(_: web.Request) -> web.Response:
    return web.Response(text="ok\n")


async def _conversations(request: web.Request) -> web.Response:
    feed = request.app[_FEED]
    return json_response(status(feed) | {"conversations": list(feed.summaries.values())})


async def _conversations_events(request: web.Request) -> web.StreamResponse:
    feed = request.app[_FEED]
    return await stream(request, feed, OverviewChanges(feed))


async def _conversation(request: web.Request) -> web.Response:
    return json_response(await _view(request, _id_asked(request)))


async def _conversation_events(request: web.Request) -> web.StreamResponse:
    feed = request.app[_FEED]
    return await stream(request, feed, ViewChanges(feed, _id_asked(request)))


async def _speaker(request: web.Request) -> web.Response:
    body = await json_body(request)
    update = decode_event(body)
    if not isinstance(update, SpeakerUpdate):
        raise EventError('only events with "type": "speaker" can be sent here')
    # Elsewhere unknown fields are ignored, but here a misspelt one would be an edit that is accepted and lost.
    if unknown := [name for name in msgspec.json.decode(body) if name not in _SPEAKER_FIELDS]:
        raise EventError(f"a speaker event has no field {unknown[0][:40]!r}: use name, role, title or same_as")
    view = await _view(request, update.conversation_id)
    labels = {speaker.speaker for speaker in view.speakers} | view.merges.keys()
    for label in (update.speaker, update.same_as):
        if label is not None and label not in labels:
            raise EventError(f"the conversation has no speaker {label!r}")
    await request.app[_FEED].send(update)
    return json_response(update, 202)


def _id_asked(request: web.Request) -> str:
    # An id is a query parameter because clients rewrite a path that has "." or ".." as a segment.
    if not request.query.get("id"):
        raise web.HTTPBadRequest(text="name the conversation with ?id=")
    return request.query["id"]


async def _view(request: web.Request, conversation_id: str) -> View:
    view = await request.app[_FEED].view(conversation_id)
    if view is None:
        raise web.HTTPNotFound(text="there is no such conversation")
    return view
