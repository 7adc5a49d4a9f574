"""What has come of each recording that `send` has sent. The engine alone knows repeats only in the last two parts."""

from collections.abc import Mapping

from msgspec import Struct

from rolecall.engine.channel import Channel

MOST_RECORDINGS = 5_000

Ranges = dict[str, tuple[int, int]]
"""For some recordings' digests, the first index and the stop of their events that went to one part."""


class Received(Struct, array_like=True):
    """Of one recording, which ends in its only `close`. Its events go by their index in it."""

    count: int = 0
    """How many came, with none missing."""
    parts: list[tuple[int, int]] = []
    """The index at which each part begins, and that part's number."""

    def pass_over(self, index: int) -> None:
        self.count += index == self.count

    def note(self, index: int, channel: Channel) -> None:
        """Learn of an event that the channel has taken. One that comes again begins a new delivery."""
        if index > self.count or channel.current is None:
            return
        if index < self.count:
            self.parts = [each for each in self.parts if each[0] < index]
        self.count = index + 1
        if not self.parts or self.parts[-1][1] != channel.number:
            # A part takes over the events that came just before it began.
            first = max(0, self.count - channel.current.speech.count) if channel.current.start.from_seq else 0
            self.parts = [*(each for each in self.parts if each[0] < first), (first, channel.number)]


def ranges_in(part: int, recordings: Mapping[str, Received]) -> Ranges:
    ranges = {}
    for digest, received in recordings.items():
        stops = [*(first for first, _ in received.parts[1:]), received.count]
        for (first, number), stop in zip(received.parts, stops, strict=False):
            if number == part:
                ranges[digest] = first, stop
    return ranges
