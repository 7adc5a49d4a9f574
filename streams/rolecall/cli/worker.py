"""`rolecall worker`: analyses the events of a Kafka topic."""

import functools
import os
import signal
from typing import Annotated

from rolecall.cli.live_options import with_live_settings
from rolecall.cli.options import (
    Detector,
    GenreOption,
    Granularity,
    Language,
    LeastLength,
    Margin,
    ModelFolder,
    Smoothing,
    SplitEvery,
    WatchFile,
    option,
)
from rolecall.live.settings import Limits, LiveSettings


@with_live_settings
def worker(
    settings: LiveSettings,
    web_port: Annotated[
        int | None, option("web-port", "Serve /health, /ready and /metrics on this port.", min=1, max=65_535)
    ] = None,
    web_host: Annotated[str, option("web-host", "The address to serve them on.")] = "127.0.0.1",
    idle_timeout: Annotated[
        float, option("idle-timeout", "Close a conversation after this much silence.", min=1, metavar="SECONDS")
    ] = Limits.idle,
    retention: Annotated[
        float, option("retention", "Keep a closed conversation in Redis for this long.", min=1, metavar="SECONDS")
    ] = Limits.retention,
    session_timeout: Annotated[
        float,
        option("session-timeout", "A silent worker loses its partitions after this.", min=1, max=60, metavar="SECONDS"),
    ] = Limits.session,
    memory: Annotated[
        int, option("memory", "Keep about this much of the conversations in memory, at most.", min=1, metavar="MB")
    ] = Limits.memory // 10**6,
    split_every: SplitEvery = None,
    watch: WatchFile = None,
    genre: GenreOption = None,
    language: Language = None,
    granularity: Granularity = 1.0,
    detector: Detector = None,
    margin: Margin = None,
    least_length: LeastLength = None,
    smoothing: Smoothing = None,
    model: ModelFolder = None,
) -> None:
    """Analyse the events of a Kafka topic. Run several workers to share its partitions."""
    # Until the worker has joined its group there is nothing to finish, and loading can take seconds.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))

    from rolecall.engine import Engine
    from rolecall.live.process import Process
    from rolecall.watch_file import read_watch_file

    first = Engine(
        model,
        detector=detector,
        margin=margin,
        least_length=least_length,
        smoothing=smoothing,
        watch=read_watch_file(watch),
    )
    new_engine = functools.partial(
        Engine,
        first.model,
        watch=first.watch_list or (),
        split_every=split_every,
        keep_parts=True,
        genre=genre,
        language=language,
        granularity=granularity,
        keep_log=True,
    )
    limits = Limits(idle=idle_timeout, retention=retention, session=session_timeout, memory=memory * 10**6)
    process = Process(settings, limits, new_engine)
    if web_port:
        process.start_health_server(web_host, web_port)
    process.run()
