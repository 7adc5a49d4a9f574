"""Cuts a channel where it was cut before, when its events are read again and its start may have been lost."""

import math
from typing import Literal

from msgspec import Struct

from rolecall.engine.channel import Channel, end_corrections
from rolecall.engine.conversation import Conversation
from rolecall.engine.splitting import SplitPoint
from rolecall.events import Event, Open, Utterance


class Beginning(Struct, frozen=True, array_like=True):
    """How a part began. The numbers are the part's, just after the event at which it began."""

    kind: Literal["afresh", "next", "restart", "split"]
    """With no part before it; as the next meeting; the same, with overwrites that moved to it; or as the same talk."""
    from_seq: int
    last_seq: int
    has_gap: bool
    date: str | None = None


def beginning_of(part: Conversation, event: Event) -> Beginning:
    """For a part that this event has just begun."""
    kind: Literal["afresh", "next", "restart", "split"] = "afresh"
    if part.start.from_seq:
        kind = "split"
    elif part.start.inherited:
        kind = "restart" if part.speech.count > isinstance(event, Utterance) else "next"
    has_gap = part.reporter.lost_after_seq is not None
    return Beginning(kind, part.start.from_seq, part.speech.last_seq, has_gap, part.statements.date)


def retrace(channel: Channel, event: Event, number: int, beginning: Beginning | None) -> Conversation | None:
    """Accept an event again. `beginning` is how the part with this number began at it, if one did."""
    channel.holds_splits = True
    try:
        return _begin_again(channel, event, number, beginning) if beginning else channel.accept(event)
    finally:
        channel.holds_splits = False
        if channel.current:
            channel.current.reporter.split_point = None


def _begin_again(channel: Channel, event: Event, number: int, beginning: Beginning) -> Conversation | None:
    part, channel.number = channel.current, number - 1
    if part is None or beginning.kind == "afresh":
        channel.current = channel.previous = None
    elif beginning.kind == "split":
        taker = channel.accept(event)
        return _split_again(channel, part, beginning) if channel.number < number else taker
    elif type(event) is Open:
        end_corrections(part, event)
        channel.begin_day(part)
    else:
        channel.restart(part, _overwritten(channel) if beginning.kind == "restart" else None)
    return channel.accept(event)


def _split_again(channel: Channel, part: Conversation, beginning: Beginning) -> Conversation:
    """If the start has been lost, utterances without a `seq` have had lower numbers than they once had."""
    part.finish_sentences()
    has_own_numbers, point = part.speech.is_numbered and not part.recognised, part.reporter.split_point
    lacking = 0 if has_own_numbers else beginning.last_seq - part.speech.last_seq
    if not point or point.seq != beginning.from_seq or lacking:
        point = SplitPoint(beginning.from_seq - lacking)
    return channel.split(part, point, lacking)


def _overwritten(channel: Channel) -> Conversation | None:
    """The part that holds the first utterances of a new numbering."""
    parts = (channel.current, channel.previous)
    runs = {part: part.redelivery.overwrites for part in parts if part and part.redelivery}
    return min(runs, key=lambda part: run.first_seq if (run := runs[part]) else math.inf, default=None)
