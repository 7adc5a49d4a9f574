"""What the journal told of a channel that Redis had lost, and where that puts the records that Kafka still has."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from rolecall.engine.part_ids import part_id
from rolecall.engine.retracing import Beginning
from rolecall.live.records import Position


class Cut(NamedTuple):
    """The record at which the engine began a part, and how."""

    position: Position
    beginning: Beginning


_decode_cut = msgspec.json.Decoder(Cut).decode


class Placing(NamedTuple):
    part: int
    has_lost_start: bool | None
    """None for a part that the journal does not know."""


class History:
    """Reads the hash that `scripts/catch_up.lua` fills."""

    def __init__(self, channel: str, fields: Mapping[str, str]) -> None:
        self.published: dict[str, dict[int, str]] = defaultdict(dict)
        """For each part, the result id of each revision."""
        self.wakings: set[Position] = set()
        """The records that came next after an idle close."""
        self._began: dict[int, Position] = {}
        self._cuts: dict[int, Cut] = {}
        self._labelled_at: dict[int, list[int]] = defaultdict(list)
        for name, value in fields.items():
            (kind, part, *revision), (timestamp, detail, *cut) = name.split(), value.split()
            if kind == "labelled":
                self.published[part_id(channel, int(part))][int(revision[0])] = detail
                self._labelled_at[int(part)].append(int(timestamp))
            elif kind == "woke":
                self.wakings.add(Position(int(timestamp), int(detail)))
            else:
                self._began[int(part)] = Position(int(timestamp), int(detail))
                self._cuts |= {int(part): _decode_cut(each) for each in cut}
        self.beginnings = {cut.position: (part, cut.beginning) for part, cut in self._cuts.items()}
        self.last_part = max([0, *self._began, *self._labelled_at])
        self.last_timestamp = max((each.timestamp for each in (*self.beginnings, *self.wakings)), default=0)

    def begins_at(self, position: Position) -> bool:
        return position in self._began.values()

    def is_open_at(self, position: Position) -> bool:
        """Whether a part had begun or woken before this record, and had not closed since."""
        part = self._part_at(position)
        if not part:
            return False
        since = max(each for each in (self._began[part], *self.wakings) if each <= position).timestamp
        return not any(since <= close < position.timestamp for close in self._labelled_at.get(part, ()))

    def place(self, position: Position, seq: int | None, is_opening: bool, erased_at: Mapping[int, int]) -> Placing:
        """The part of the first record that is left. It `is_opening` if it looks like the start of a conversation."""
        part = self._part_at(position)
        if not part:
            return Placing(1, not self._began and not is_opening)
        cut, next_cut = self._cuts.get(part), self._cuts.get(part + 1)
        if self._began[part] == position:
            return Placing(part, cut is not None and (cut.beginning.has_gap or cut.beginning.kind == "split"))
        if next_cut:
            return Placing(part + (0 < next_cut.beginning.from_seq <= (seq or 0)), True)
        closes = [*self._labelled_at.get(part, ()), *([erased_at[part]] if part in erased_at else ())]
        if is_opening and any(close <= position.timestamp for close in closes):
            return Placing(part + 1, False)
        if erased_at.get(part, position.timestamp) < position.timestamp or not self.is_open_at(position):
            return Placing(part + 1, None)
        return Placing(part, True)

    def _part_at(self, position: Position) -> int:
        return max((part for part, began in self._began.items() if began <= position), default=0)
