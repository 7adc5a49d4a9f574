"""What has come of each recording that `send` has sent. The engine alone knows repeats only in the last two parts."""

from msgspec import Struct

from rolecall.engine.channel import Channel

MOST_RECORDINGS = 5_000


class Received(Struct, array_like=True):
    """Of one recording, which ends in its only `close`. Its events go by their index in it."""

    count: int = 0
    """How many came, with none missing."""
    parts: list[tuple[int, int]] = []
    """The index at which each part begins, and that part's number, or 0 once it is erased."""
    erased: list[tuple[int, int]] = []
    """The ranges that went to parts which were then erased."""

    def is_held(self, expired: int) -> bool:
        return any(number > expired for _, number in self.parts)

    def pass_over_if_erased(self, index: int) -> bool:
        if is_erased := any(first <= index < stop for first, stop in self.erased):
            self.count += index == self.count
        return is_erased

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

    def note_lost(self, lost_part: int) -> None:
        if any(number == lost_part for _, number in self.parts):
            self.count, self.parts = 0, []

    def note_erased(self, erased_part: int) -> None:
        stops = [*(first for first, _ in self.parts[1:]), self.count]
        for place, (first, number) in enumerate(self.parts):
            if number == erased_part:
                self.erased.append((first, stops[place]))
                self.parts[place] = first, 0


def forget_some(received: dict[str, Received], expired: int) -> None:
    """Make room for one more recording. Those that have expired need no note, unless some of them was erased."""
    for digest in [digest for digest, each in received.items() if not (each.erased or each.is_held(expired))]:
        del received[digest]
    if len(received) >= MOST_RECORDINGS:
        del received[min(received, key=lambda digest: bool(received[digest].erased))]
