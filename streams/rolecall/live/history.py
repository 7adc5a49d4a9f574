"""What the journal told of a channel that Redis had lost, and where that puts the records that Kafka still has."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from rolecall.engine.part_ids import part_id
from rolecall.engine.retracing import Beginning
from rolecall.live.records import Position
from rolecall.live.uploads import Received


class Cut(NamedTuple):
    """The record at which the engine began a part, and how."""

    position: Position
    beginning: Beginning


class Placing(NamedTuple):
    part: int
    has_lost_start: bool | None
    """None for a part that the journal does not know."""
    date: str | None = None


class History:
    """Reads the hash that `scripts/catch_up.lua` fills."""

    def __init__(self, channel: str, fields: Mapping[str, str]) -> None:
        self.published: dict[str, dict[int, str]] = defaultdict(dict)
        """For each part, the result id of each revision."""
        self.idle_closes: list[tuple[Position, int]] = []
        """In order, each with the part that it closed. It came before any record at its position."""
        self.recordings: dict[str, Received] = {}
        """The last delivery of each."""
        self.strayed_at: list[Position] = []
        self._deliveries: dict[str, list[tuple[Position, int]]] = defaultdict(list)
        """For each recording, where it ended and in which part, each time that it was taken."""
        self._began: dict[int, Position] = {}
        self._cuts: dict[int, Cut] = {}
        self._labelled_at: dict[int, list[int]] = defaultdict(list)
        for name, value in fields.items():
            (kind, part, *key), (timestamp, where, *detail) = name.split(), value.split()
            if kind == "labelled":
                self.published[part_id(channel, int(part))][int(key[0])] = where
                self._labelled_at[int(part)].append(int(timestamp))
            else:
                self._read(kind, int(part), Position(int(timestamp), *map(int, where.split(":"))), key + detail)
        self.idle_closes.sort()
        self.beginnings = {cut.position: (part, cut.beginning) for part, cut in self._cuts.items()}
        self._first_records = set(self._began.values())
        self.last_part = max([0, *self._began, *self._labelled_at])
        self.last_timestamp = max((each.timestamp for each in self.beginnings), default=0)

    def begins_at(self, position: Position) -> bool:
        return position in self._first_records

    def was_repeat(self, digest: str, position: Position) -> bool:
        """Whether all of a recording had come before this record, which no part then took again."""
        deliveries = self._deliveries.get(digest, ())
        was_taken = any(self._began.get(part, end) <= position <= end for end, part in deliveries)
        return not was_taken and any(end < position for end, _ in deliveries)

    def is_open_at(self, position: Position) -> bool:
        """Whether a part had begun before this record, and nothing but idleness had closed it."""
        part, idle = self._part_at(position), {each.timestamp for each, _ in self.idle_closes}
        closes = set(self._labelled_at.get(part, ())) - idle
        return part > 0 and all(position.timestamp <= close for close in closes)

    def place(self, position: Position, seq: int | None, is_opening: bool, erased_at: Mapping[int, int]) -> Placing:
        """The part of the first record that is left. It `is_opening` if it looks like the start of a conversation."""
        part = self._part_at(position)
        if not part:
            return Placing(1, not self._began and not is_opening)
        cut, next_cut = self._cuts.get(part), self._cuts.get(part + 1)
        if self._began[part] == position and not (cut and (cut.beginning.has_gap or cut.beginning.kind == "split")):
            return Placing(part, False)
        ends = [*self._labelled_at.get(part, ()), *([erased_at[part]] if part in erased_at else ())]
        if next_cut and 0 < next_cut.beginning.from_seq <= (seq or 0):
            part, cut = part + 1, next_cut
        elif not next_cut and ends and max(ends) < position.timestamp:
            return Placing(part + 1, False if is_opening else None)
        return Placing(part, True, cut.beginning.date if cut else None)

    def _read(self, kind: str, part: int, position: Position, details: list[str]) -> None:
        if kind == "began":
            self._began[part] = position
            if details:
                self._cuts[part] = msgspec.json.decode(details[0], type=Cut)
        elif kind == "idled":
            self.idle_closes.append((position, part))
        elif kind == "strayed":
            self.strayed_at.append(position)
        else:
            digest, received = details
            self._deliveries[digest].append((position, part))
            if (position, part) == max(self._deliveries[digest]):
                self.recordings[digest] = msgspec.json.decode(received, type=Received)

    def _part_at(self, position: Position) -> int:
        return max((part for part, began in self._began.items() if began <= position), default=0)
