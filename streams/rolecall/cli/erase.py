"""`rolecall erase`: removes conversations from the workers, and from an archive."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.live_options import with_live_settings
from rolecall.cli.options import option
from rolecall.errors import RolecallError
from rolecall.live.settings import LiveSettings
from rolecall.output import tell

_IDS_HELP = "A channel's id erases all its parts. ID~part2 erases only the second, and ID~part1 only the first."


@with_live_settings
def erase(
    conversation_ids: Annotated[list[str], typer.Argument(help=_IDS_HELP, metavar="ID...")],
    settings: LiveSettings,
    archive: Annotated[Path | None, option("archive", "Erase them from this archive too.", metavar="FILE")] = None,
    wait: Annotated[float, option("wait", "How long to wait for a worker to do it.", min=0, metavar="SECONDS")] = 30,
) -> None:
    """Erase conversations for good. Later events under an erased channel's id are rejected."""
    import asyncio

    names = list(dict.fromkeys(conversation_ids))
    erased = _erase_from_archive(archive, names) if archive else set()
    erased |= asyncio.run(_erase_live(names, settings, wait, has_archive=archive is not None))
    if unknown := [name for name in names if name not in erased]:
        raise RolecallError(f"there is no conversation {_listed(unknown)}")


def _erase_from_archive(path: Path, names: list[str]) -> set[str]:
    from rolecall.archive import Archive

    with Archive(path) as archive:
        found = archive.erase(names)
    if found:
        tell(f"erased from {path}: {_listed([name for name in names if name in found])}")
    return found


async def _erase_live(names: list[str], settings: LiveSettings, wait: float, *, has_archive: bool) -> set[str]:
    from contextlib import AsyncExitStack

    from rolecall.live.client import LiveClient
    from rolecall.live.erasing import erase_from_workers, known_to_workers
    from rolecall.live.outages import OutageError

    async with AsyncExitStack() as stack:
        try:
            client = await stack.enter_async_context(LiveClient(settings, results=False))
        except OutageError:
            # Whoever has only an archive has named no servers, and runs none.
            if not has_archive or settings != LiveSettings():
                raise
            tell(f"no workers were asked, since no Redis answers at {settings.redis_address}")
            return set()
        known = await known_to_workers(client, names)
        if not has_archive and (unknown := [name for name in names if name not in known]):
            raise RolecallError(f"nothing was erased, since {settings.prefix} has no conversation {_listed(unknown)}")
        await erase_from_workers(client, known, wait)
    if known:
        tell("erased from Redis. Events and results that are already in Kafka stay until their topics' retention ends")
    return set(known)


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))
