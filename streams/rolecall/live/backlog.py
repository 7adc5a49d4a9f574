"""What a fetch brought for one partition, and how it is cut into micro-batches."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from rolecall.engine.part_ids import channel_of
from rolecall.live.micro_batch import MicroBatch
from rolecall.live.partition import Partition
from rolecall.live.records import FetchedRange, Record, Request, Unreadable

# These bound a batch, and so its memory and the time for which results, Redis and a shutdown wait for it.
BATCH_RECORDS = 24_000
BATCH_RESTORES = 240
BATCH_SNAPSHOTS = 600
BATCH_SECONDS = 0.25


@dataclass
class Backlog:
    """What is left to do of a partition's fetched range, and the seconds that each channel has taken of it."""

    partition: Partition
    fetched: FetchedRange
    records: list[Record]
    requests: list[Request]
    spent: dict[str, float] = field(default_factory=dict)

    @property
    def wants_snapshots(self) -> bool:
        return not self.records and self.fetched.is_caught_up and bool(self.partition.awaiting_snapshot)

    @cached_property
    def first_seen(self) -> dict[str, int]:
        """The timestamp of each channel's first event."""
        pairs = zip(reversed(self.records), reversed(self.requests), strict=True)
        return {
            channel_of(each.conversation_id): record.timestamp for record, each in pairs if type(each) is not Unreadable
        }

    def next_batch(self, sharing: int, keys_matter: bool) -> tuple[MicroBatch, list[Request]]:
        """A batch for the first requests, within this partition's share of the bounds."""
        requests, most = self.requests[: share(BATCH_RECORDS, sharing)], share(BATCH_RESTORES, sharing)
        named = dict.fromkeys(map(channel_of, dict.fromkeys([request.conversation_id for request in requests])))
        named.pop("", None)
        missing = [name for name in named if not self.partition.is_known(name)]
        if len(missing) > most:
            named = dict.fromkeys(takewhile(missing[most].__ne__, named))
            requests = list(takewhile(lambda each: channel_of(each.conversation_id) != missing[most], requests))
        return MicroBatch(self.partition, set(named), keys_matter=keys_matter), requests


def first_to_name(channel: str, backlogs: Sequence[Backlog]) -> int | None:
    naming = [backlog for backlog in backlogs if channel in backlog.first_seen]
    return min(naming, key=lambda backlog: backlog.first_seen[channel]).partition.number if naming else None


def share(bound: int, sharing: int) -> int:
    return -(-bound // sharing)
