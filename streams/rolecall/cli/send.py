"""`rolecall send`: publishes archived transcripts to Kafka."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.live_options import with_live_settings
from rolecall.cli.options import Files, InputFormat, option
from rolecall.errors import RolecallError
from rolecall.live.settings import LiveSettings
from rolecall.output import tell


@with_live_settings
def send(
    files: Files,
    settings: LiveSettings,
    speed: Annotated[
        float | None,
        option("speed", "Play all conversations together at this many times real time. [default: at once]"),
    ] = None,
    input_format: InputFormat = None,
) -> None:
    """Publish transcripts to Kafka and close each. Sending a file again changes nothing."""
    import asyncio

    from rolecall.live.outages import OutageError
    from rolecall.replaying.jobs import list_inputs

    if speed is not None and not 0 < speed < float("inf"):
        raise typer.BadParameter("it must be a number above 0", param_hint="--speed")
    try:
        is_whole = asyncio.run(_send(list_inputs(files), settings, speed, input_format))
    except OutageError as outage:
        raise RolecallError(f"{str(outage).rstrip('.')}. It is safe to send everything again") from None
    if not is_whole:
        raise typer.Exit(1)


async def _send(files: list[Path], settings: LiveSettings, speed: float | None, input_format: str | None) -> bool:
    """Tells whether all of the input could be sent."""
    from rolecall.cli.notices import Complaints, announce_compiling
    from rolecall.live.client import LiveClient
    from rolecall.live.final_events import FinalEvents
    from rolecall.output.progress import ProgressBar
    from rolecall.pacing import paced
    from rolecall.replaying.jobs import plan_jobs

    announce_compiling()
    complain, jobs, sent = Complaints(), plan_jobs(files), 0
    names: list[str] = []
    final_events = FinalEvents(input_format, lambda rejected: complain(f"{rejected.source}: {rejected.reason}"))
    # At once, one job is in memory at a time. Paced, they all play together.
    rounds = [jobs] if speed else [[job] for job in jobs]
    async with LiveClient(settings) as client:
        with ProgressBar(len(rounds) if len(rounds) > 1 else None) as progress:
            for done, together in enumerate(rounds):
                final = {name: events for job in together for name, events in final_events.conversations(job).items()}
                for name, why in (await client.tombstones(list(final))).items():
                    complain(f"{name}: not sent, since a conversation with this id has been removed ({why})")
                    del final[name]
                events = [event for conversation in final.values() for event in conversation]
                if speed:
                    async for due in paced(events, speed):
                        await client.publish(due)
                        sent += len(due)
                        progress.show(done, f"{sent:,} of {len(events):,} events")
                else:
                    await client.publish(events)
                    sent += len(events)
                    progress.show(done + 1, f"{sent:,} events")
                names += final
    what = f"the conversation {names[0]}" if len(names) == 1 else f"{len(names):,} conversations"
    tell(f"sent {what} to {settings.input_topic}, in {sent:,} events")
    return not complain.made
