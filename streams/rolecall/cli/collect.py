"""`rolecall collect`: keeps the workers' closed conversations in an archive."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.live_options import with_live_settings
from rolecall.cli.options import ModelFolder, option
from rolecall.live.settings import LiveSettings
from rolecall.output import tell


@with_live_settings
def collect(
    settings: LiveSettings,
    archive_file: Annotated[Path, option("archive", "The SQLite file to keep them in.")],
    once: Annotated[bool, option("once", "Take what Redis holds now, and stop.")] = False,
    model: ModelFolder = None,
) -> None:
    """Keep the workers' closed conversations in an archive, since Redis forgets them."""
    import asyncio
    import contextlib
    import signal

    from rolecall.archive import Archive
    from rolecall.archive.collector import Collector
    from rolecall.engine import Engine

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    engine = Engine(model)
    with Archive(archive_file, create=True) as archive:
        collector = Collector(archive, settings, engine, tell)
        if once:
            asyncio.run(collector.run_once())
            raise typer.Exit(1 if collector.skipped else 0)
        with contextlib.suppress(KeyboardInterrupt):
            tell(f"collecting from {settings.prefix} into {archive_file}")
            asyncio.run(collector.run())
