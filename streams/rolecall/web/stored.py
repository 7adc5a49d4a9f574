"""The monitor's own questions to Redis, which it asks every second and so must be cheap."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from rolecall.live import layout
from rolecall.live.client import LiveClient
from rolecall.results import Labels, Snapshot

_decode_latest = msgspec.json.Decoder(Snapshot | Labels).decode


class Activity(NamedTuple):
    closed: bool
    changed_at: float


class Survey(NamedTuple):
    """Times are by Redis's clock, which read `now`. `watched_at` is when a worker last looked after each partition."""

    now: float
    conversations: dict[str, Activity]
    watched_at: list[float]


class MonitorClient(LiveClient):
    async def survey(self, most_closed: int) -> Survey:
        """All open conversations and the last to close, least recent first, without their results."""
        (count,) = await self._meta("partitions")
        numbers = range(int(count or 0))
        indexes = [(kind, number) for number in numbers for kind in ("open", "closed")]
        first = {"open": 0, "closed": -most_closed}
        clock, *answers = await self._ask(
            [
                ("TIME",),
                *(
                    ("ZRANGE", layout.key(self.settings, *index), first[index[0]], -1, "WITHSCORES")
                    for index in indexes
                ),
                *(("HGET", layout.key(self.settings, "partition", number), "watched_at") for number in numbers),
            ],
            atomic=True,
        )
        found = sorted(
            (float(score), name.decode(), kind == "closed")
            for (kind, _), flat in zip(indexes, answers, strict=False)
            for name, score in zip(flat[::2], flat[1::2], strict=True)
        )
        too_old = set([name for _, name, closed in found if closed][:-most_closed])
        return Survey(
            clock[0] + clock[1] / 1e6,
            {name: Activity(closed, changed_at) for changed_at, name, closed in found if name not in too_old},
            [float(seen or 0) for seen in answers[len(indexes) :]],
        )

    async def latest(self, conversation_ids: Sequence[str]) -> list[Snapshot | Labels | None]:
        """The newest snapshot or labels of each, if any."""
        return [stored and _decode_latest(stored) for stored in await self._field("latest", conversation_ids)]
