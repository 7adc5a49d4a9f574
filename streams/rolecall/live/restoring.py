"""Brings a channel back from what Redis has of it, and finds whether any of it has been lost."""

import logging

from rolecall.engine.channel import Channel
from rolecall.engine.part_ids import part_id
from rolecall.live.channels import CachedChannel, StoredChannel
from rolecall.live.history import History
from rolecall.live.layout import decode_frames
from rolecall.live.uploads import ranges_in

logger = logging.getLogger(__name__)

FRAMES_AT_ONCE = 2_000


def restore_channel(channel: Channel, stored: StoredChannel) -> CachedChannel:
    """Fill a channel that is empty."""
    history = History(channel.id, stored.history) if stored.history else None
    cached = CachedChannel.of(stored, history)
    cached.awaits_placing = history is not None and not stored.parts
    channel.published = history.published if history else None
    channel.advance(stored.parts or (history.last_part if history else cached.erased_parts))
    restore_parts(channel, cached, stored)
    is_due = stored.parts > cached.expired and stored.parts not in cached.erased_at
    cached.has_lost_log = channel.current is None and (is_due or "gap" in stored.record)
    cached.awaits_speech = channel.current is None or channel.current.closed_by is not None
    if cached.has_lost_log:
        logger.error("Redis has lost conversation %r, which goes on without what was said before", channel.id)
        for digest in ranges_in(channel.number, cached.state.recordings):
            del cached.state.recordings[digest]
    elif "gap" in stored.record:
        channel.note_gap()
    return cached


def restore_parts(channel: Channel, cached: CachedChannel, stored: StoredChannel) -> None:
    for number, frames in (stored.logs or {}).items():
        if frames and part_id(channel.id, number) not in channel.parts:
            part = channel.new_part(part_id(channel.id, number))
            # Decoding holds up other threads, so it is done a little at a time.
            for first in range(0, len(frames), FRAMES_AT_ONCE):
                part.extend(*decode_frames(part.id, frames[first : first + FRAMES_AT_ONCE]))
            channel.hold(part, 0)
            cached.sizes[part.id] = sum(map(len, frames))
