"""`rolecall monitor`: serves the live page."""

from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli.live_options import with_live_settings
from rolecall.cli.options import (
    Detector,
    GenreOption,
    Granularity,
    InputFormat,
    Language,
    ModelFolder,
    OptionalFiles,
    option,
)
from rolecall.live.settings import LiveSettings
from rolecall.output import tell

if TYPE_CHECKING:
    from rolecall.web.feed import Feed


@with_live_settings
def monitor(
    settings: LiveSettings,
    files: OptionalFiles = None,
    host: Annotated[str, option("host", "The address to listen on. Any but loopback needs --token.")] = "127.0.0.1",
    port: Annotated[int, option("port", "The port to listen on, or 0 for any free one.", min=0, max=65535)] = 8700,
    token: Annotated[str | None, option("token", "The access token to demand. Prefer the variable.")] = None,
    allow_host: Annotated[
        list[str] | None, option("allow-host", "A DNS name by which the page is reached. May be repeated.")
    ] = None,
    speed: Annotated[float, option("speed", "Play files at this many times real time.")] = 1.0,
    input_format: InputFormat = None,
    model: ModelFolder = None,
    genre: GenreOption = None,
    language: Language = None,
    granularity: Granularity = 1.0,
    detector: Detector = None,
) -> None:
    """Serve a live page of the workers' conversations or, with no servers, of files as they play."""
    import asyncio
    from contextlib import AsyncExitStack

    from rolecall.cli.notices import announce_compiling
    from rolecall.engine import Engine
    from rolecall.engine.warming import warm_up
    from rolecall.web.file_feed import FileFeed
    from rolecall.web.guard import Guard
    from rolecall.web.server import listening

    if not speed > 0:
        raise typer.BadParameter("it must be above 0", param_hint="--speed")
    guard = Guard(host, token, allow_host or ())
    announce_compiling()
    engine = Engine(
        model,
        genre=genre,
        language=language,
        granularity=granularity,
        detector=detector,
    )

    async def serve() -> None:
        async with AsyncExitStack() as stack:
            feed: Feed
            if files:
                feed = FileFeed(engine, files, tell, speed, input_format)
            else:
                from rolecall.web.worker_feed import open_worker_feed

                feed = await stack.enter_async_context(open_worker_feed(engine, settings))
            warm_up(engine.model)
            address = await stack.enter_async_context(listening(feed, guard, host, port))
            await _run_until_stopped(feed, address)

    asyncio.run(serve())


async def _run_until_stopped(feed: "Feed", address: str) -> None:
    import asyncio
    import signal

    running = asyncio.create_task(feed.run())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: running.get_loop().call_soon_threadsafe(running.cancel))
    tell(f"the monitor is at {address}")
    try:
        await running
    except asyncio.CancelledError:
        if not running.cancelling():
            raise
