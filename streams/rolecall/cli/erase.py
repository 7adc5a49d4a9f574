"""`rolecall erase`: removes conversations from Redis and from the workers."""

from typing import Annotated

import typer

from rolecall.cli.live_options import with_live_settings
from rolecall.cli.options import option
from rolecall.errors import RolecallError
from rolecall.live.settings import LiveSettings
from rolecall.output import tell


@with_live_settings
def erase(
    conversation_ids: Annotated[list[str], typer.Argument(help="The conversations' ids.", metavar="ID...")],
    settings: LiveSettings,
    wait: Annotated[float, option("wait", "How long to wait for a worker to do it.", min=0, metavar="SECONDS")] = 30,
) -> None:
    """Erase conversations for good. Later events under their ids are rejected."""
    import asyncio

    asyncio.run(_erase(list(dict.fromkeys(conversation_ids)), settings, wait))
    tell("erased from Redis. Events and results that are already in Kafka stay until their topics' retention ends")


async def _erase(names: list[str], settings: LiveSettings, wait: float) -> None:
    import asyncio
    import time

    import msgspec

    from rolecall.live.client import LiveClient
    from rolecall.live.records import Erase

    async with LiveClient(settings) as client:
        known = await client.homes(names) | await client.tombstones(names)
        if unknown := [name for name in names if name not in known]:
            listed = ", ".join(map(repr, unknown))
            raise RolecallError(f"nothing was erased, since {settings.prefix} has no conversation {listed}")
        waiting = list(await client.homes(names))
        await client.publish_encoded([(name, msgspec.json.encode(Erase("erase", name))) for name in waiting])
        deadline = time.monotonic() + wait
        while waiting := list(await client.homes(waiting)):
            if time.monotonic() > deadline:
                raise RolecallError(
                    f"not yet erased: {', '.join(waiting)}. The request is in {settings.input_topic}, "
                    "and a worker will carry it out on reaching it"
                )
            await asyncio.sleep(0.1)
