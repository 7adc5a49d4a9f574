"""A conversation that goes on in the next of some rotated logs keeps the source and date of its first."""

from rolecall.engine import Engine
from rolecall.events import Event, Open
from rolecall.readers import Batch


def drop_later_origins(batch: Batch, engine: Engine) -> None:
    """Of the `open` events that a reader has added for its file, keep those that begin something."""
    if batch.is_added:
        batch.events = [event for event in batch.events if not _continues(event, engine)]


def _continues(opening: Event, engine: Engine) -> bool:
    channel = engine.channel(opening.conversation_id)
    if not (channel and channel.current):
        return False
    state = channel.current.state()
    return not (state.closed_by and isinstance(opening, Open) and opening.date not in (None, state.statements.date))
