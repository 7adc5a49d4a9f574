"""Has the workers erase conversations, and waits until they have."""

import asyncio
import time
from collections.abc import Sequence

from rolecall.engine.part_ids import channel_of, part_number
from rolecall.errors import RolecallError
from rolecall.live.client import LiveClient
from rolecall.live.records import Erase


async def known_to_workers(client: LiveClient, names: Sequence[str]) -> list[str]:
    """Those that the workers hold or have held. Kafka may still have the speech of one that has expired."""
    known = []
    for name, record in zip(names, await client.channels(names), strict=True):
        is_waiting = name == channel_of(name) and record.home is not None
        if record.is_erased or record.is_part_stored or is_waiting or part_number(name) <= record.parts:
            known.append(name)
    return known


async def erase_from_workers(client: LiveClient, names: Sequence[str], wait: float) -> None:
    """The requests go through the input topic, so that each takes effect after the events that came before it."""
    waiting = await _not_erased(client, names)
    await client.publish(Erase("erase", name) for name in waiting)
    deadline = time.monotonic() + wait
    while waiting := await _not_erased(client, waiting):
        if time.monotonic() > deadline:
            raise RolecallError(
                f"not yet erased: {', '.join(waiting)}. The request is in {client.settings.input_topic}, "
                "and a worker will carry it out on reaching it"
            )
        await asyncio.sleep(0.1)


async def _not_erased(client: LiveClient, names: Sequence[str]) -> list[str]:
    return [
        name
        for name, record in zip(names, await client.channels(names), strict=True)
        if not record.is_erased and (name == channel_of(name) or not record.is_part_erased or record.is_part_stored)
    ]
