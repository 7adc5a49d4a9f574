"""What the journal told of a channel that Redis had lost, and where that puts the records that Kafka still has."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from rolecall.engine.part_ids import part_id
from rolecall.live.records import Position


class Placing(NamedTuple):
    part: int
    has_lost_start: bool


class History:
    """Reads the hash that `scripts/catch_up.lua` fills."""

    def __init__(self, channel: str, fields: Mapping[str, str]) -> None:
        self.published: dict[str, dict[int, str]] = defaultdict(dict)
        """For each part, the result id of each revision."""
        self._began: dict[int, Position] = {}
        self._labelled_at: dict[int, list[int]] = defaultdict(list)
        for name, value in fields.items():
            (kind, part, *revision), (timestamp, detail) = name.split(), value.split()
            if kind == "began":
                self._began[int(part)] = Position(int(timestamp), int(detail))
            else:
                self.published[part_id(channel, int(part))][int(revision[0])] = detail
                self._labelled_at[int(part)].append(int(timestamp))
        self.last_part = max([0, *self._began, *self._labelled_at])

    def begins_at(self, position: Position) -> bool:
        return position in self._began.values()

    def place(self, position: Position, is_opening: bool, erased_at: Mapping[int, int]) -> Placing:
        """The part of the first record that is left. It `is_opening` if it looks like the start of a conversation."""
        earlier = [part for part, began in self._began.items() if began <= position]
        if not earlier:
            return Placing(1, not self._began and not is_opening)
        part = max(earlier)
        if self._began[part] == position:
            return Placing(part, part > 1 and not is_opening)
        closes = [*self._labelled_at.get(part, ()), *([erased_at[part]] if part in erased_at else ())]
        if is_opening and (part < self.last_part or any(close <= position.timestamp for close in closes)):
            return Placing(part + 1, False)
        if part == self.last_part and closes and max(closes) < position.timestamp:
            return Placing(part + 1, True)
        return Placing(part, True)
