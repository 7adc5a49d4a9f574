"""Plays recorded conversations as if they were being spoken, all starting at once."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from operator import itemgetter

from rolecall.engine.splitting import BYTES_SPOKEN_A_SECOND
from rolecall.events import Event, Utterance

LONGEST_SILENCE = 60.0
MOST_AT_ONCE = 5_000


class _Clock:
    """Counts one conversation's seconds from its first utterance, whatever its own times are counted from."""

    def __init__(self) -> None:
        self.elapsed = 0.0
        self._position: float | None = None

    def hear(self, utterance: Utterance) -> None:
        start, end = utterance.start, utterance.end
        estimate = len(utterance.text.encode()) / BYTES_SPOKEN_A_SECOND
        if start is None and end is not None:
            start = end - estimate if self._position is None else max(end - estimate, self._position)
        if start is None:
            self.elapsed += estimate
            if self._position is not None:
                self._position += estimate
            return
        end = start + estimate if end is None else end
        position = start if self._position is None else max(self._position, start - LONGEST_SILENCE)
        self.elapsed += max(0.0, end - position)
        self._position = max(position, end)


def schedule(events: Iterable[Event]) -> list[tuple[float, Event]]:
    """Each event with the second at which it is due, earliest first. A conversation's events keep their order.

    An utterance is due when it ends, and any other event straight after the one before. Missing times are estimated
    from the words, and a silence lasts a minute at most.
    """
    clocks: dict[str, _Clock] = {}
    timed = []
    for event in events:
        clock = clocks.get(event.conversation_id) or clocks.setdefault(event.conversation_id, _Clock())
        if type(event) is Utterance:
            clock.hear(event)
        timed.append((clock.elapsed, event))
    return sorted(timed, key=itemgetter(0))


async def paced(events: Iterable[Event], speed: float) -> AsyncIterator[list[Event]]:
    """The events in batches, each batch when it is due at `speed` times real time. A slow reader gets larger ones."""
    timed = schedule(events)
    began, first = time.monotonic(), 0
    while first < len(timed):
        await asyncio.sleep(max(0.0, began + timed[first][0] / speed - time.monotonic()))
        now, last = (time.monotonic() - began) * speed, first + 1
        while last < min(len(timed), first + MOST_AT_ONCE) and timed[last][0] <= now:
            last += 1
        yield [event for _, event in timed[first:last]]
        first = last
