"""Finds whether a channel's start is lost, and while Redis is rebuilt, keeps each record in the part that it was in."""

from bisect import bisect_right
from operator import itemgetter

from rolecall.engine.channel import Channel
from rolecall.engine.conversation import Conversation
from rolecall.engine.retracing import retrace
from rolecall.errors import EventError
from rolecall.events import Close, Event, Open, RecogniserMessage, Utterance
from rolecall.live.channels import CachedChannel
from rolecall.live.history import History
from rolecall.live.records import Position


def note_lost_start(
    channel: Channel, cached: CachedChannel, event: Event, position: Position, gap_until: int | None
) -> None:
    """Before the first speech of a new or closed channel, find whether something before it has been lost."""
    is_speech = isinstance(event, Utterance | RecogniserMessage)
    seq = event.seq if isinstance(event, Utterance) else None
    is_opening = isinstance(event, Open) or seq in (0, 1)
    history = cached.history if cached.awaits_placing else None
    if not (is_speech or is_opening or (history and history.begins_at(position))):
        if history and not isinstance(event, Close):
            raise EventError("the conversation is no longer held, so it cannot be changed")
        return
    is_after_gap = gap_until is not None and position.timestamp <= gap_until
    has_gap = (cached.has_lost_log or is_after_gap) and not is_opening
    date = None
    if history:
        part, has_lost_start, date = history.place(position, seq, is_opening, cached.erased_at)
        has_gap = is_after_gap if has_lost_start is None else has_lost_start
        channel.number = max(part - 1, cached.erased_parts)
    cached.awaits_placing = cached.awaits_speech = cached.has_lost_log = False
    if has_gap:
        channel.note_gap()
    if date:
        channel.accept(Open(channel.id, date=date))


def idle_closes_before(cached: CachedChannel, history: History, position: Position) -> list[tuple[Position, int]]:
    """Those that the rebuild has yet to repeat before this record, each with the part that it closed."""
    closes, done = history.idle_closes, cached.state.idled_at
    first = bisect_right(closes, done, key=itemgetter(0)) if done else 0
    return closes[first : bisect_right(closes, position, key=itemgetter(0))]


def follow_history(cached: CachedChannel, history: History, position: Position) -> None:
    """Before each record, until the rebuild has passed all that the journal tells of."""
    cached.is_muted = cached.precedes_erased_part(position)
    if cached.awaits_placing:
        cached.state.is_past_erasure = cached.erasure is not None and history.is_open_at(position)
    elif position.timestamp > history.last_timestamp and not cached.is_muted:
        is_idle_later = history.idle_closes and position < history.idle_closes[-1][0]
        cached.history = history if is_idle_later else None


def accept_as_before(channel: Channel, cached: CachedChannel, event: Event, position: Position) -> Conversation | None:
    """In a rebuild, this begins the part that the event began before, if any, and no other by `split_every`."""
    history = cached.history
    if history is None:
        return channel.accept(event)
    if channel.number >= history.last_part and not cached.is_muted:
        return channel.accept(event)
    number, beginning = history.beginnings.get(position, (0, None))
    return retrace(channel, event, number, beginning if number > channel.number else None)
