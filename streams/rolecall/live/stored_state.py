"""Reads the workers' state in Redis, for the commands other than the worker. It never writes."""

from collections.abc import AsyncIterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import msgspec

from rolecall.engine.log import LogEntry, Sent
from rolecall.engine.part_ids import canonical_id, channel_of, part_number
from rolecall.errors import RolecallError
from rolecall.live import layout
from rolecall.live.erasures import Erasure
from rolecall.live.outages import reaching_redis
from rolecall.live.redis_connection import connect, disconnect
from rolecall.live.settings import LiveSettings
from rolecall.results import Labels, Snapshot

PAGE = 500

_decode_latest = msgspec.json.Decoder(Snapshot | Labels).decode


class Activity(NamedTuple):
    closed: bool
    changed_at: float


class ConversationIndex(NamedTuple):
    """Times are by Redis's clock, which read `now`. `watched_at` is when a worker last looked after each partition."""

    now: float
    conversations: dict[str, Activity]
    watched_at: list[float]


class Summary(NamedTuple):
    """A stored conversation. `latest` is the newer of the two kinds."""

    conversation_id: str
    closed: bool
    latest: Snapshot | Labels | None


class ChannelRecord(NamedTuple):
    """A channel, and the one of its parts that was asked about."""

    home: int | None
    parts: int
    erasure: Erasure | None
    is_erased: bool
    """Whether nothing has come since that."""
    is_part_erased: bool
    is_part_stored: bool


class Cursor(NamedTuple):
    """How far a log has been read."""

    frames: int
    last_frame: bytes


class LogPage(NamedTuple):
    """`entries` and `sent` are for `Engine.restore` or `Engine.extend`."""

    entries: list[LogEntry]
    cursor: Cursor | None
    """None if nothing is stored for the conversation."""
    sent: Sent


class StaleCursorError(RolecallError):
    """The log that was being read has been erased or rebuilt. Forget the conversation, and read it from the start."""


class StoredState:
    """Use it with `async with`. Entering, and every method, raises `OutageError` if Redis is away."""

    def __init__(self, settings: LiveSettings) -> None:
        self.settings = settings
        self._redis = connect(settings)

    async def __aenter__(self) -> Self:
        try:
            await self._start()
        except BaseException:
            await disconnect(self._redis)
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await disconnect(self._redis)

    async def index(self, most_closed: int | None = None) -> ConversationIndex:
        """All open conversations and the last to close, least recent first. It is cheap, since it reads no results."""
        (count,) = await self._meta("partitions")
        numbers, key = range(int(count or 0)), partial(layout.key, self.settings)
        first = {"open": 0, "closed": -(most_closed or 0)}
        indexes = [(kind, number) for number in numbers for kind in first]
        clock, *answers = await self._ask(
            [
                ("TIME",),
                *(("ZRANGE", key(kind, number), first[kind], -1, "WITHSCORES") for kind, number in indexes),
                *(("HGET", key("partition", number), "watched_at") for number in numbers),
            ],
            atomic=True,
        )
        found = sorted(
            (float(score), name.decode(), kind == "closed")
            for (kind, _), flat in zip(indexes, answers, strict=False)
            for name, score in zip(flat[::2], flat[1::2], strict=True)
        )
        too_old = set([name for _, name, closed in found if closed][: first["closed"]])
        return ConversationIndex(
            clock[0] + clock[1] / 1e6,
            {name: Activity(closed, changed_at) for changed_at, name, closed in found if name not in too_old},
            [float(seen or 0) for seen in answers[len(indexes) :]],
        )

    async def last_erasure(self) -> bytes | None:
        """A mark that changes whenever something is erased."""
        mark: bytes | None = (await self._meta("last_erasure"))[0]
        return mark

    async def latest(self, conversation_ids: Sequence[str]) -> list[Snapshot | Labels | None]:
        """The newest snapshot or labels of each, if any."""
        keys = (layout.key(self.settings, "conversation", name) for name in conversation_ids)
        found = await self._ask([("HGET", key, "latest") for key in keys])
        return [stored and _decode_latest(stored) for stored in found]

    async def conversations(self) -> AsyncIterator[Summary]:
        """Every conversation in Redis, open or closed."""
        activities = (await self.index()).conversations
        names = list(activities)
        for start in range(0, len(names), PAGE):
            page = names[start : start + PAGE]
            for name, latest in zip(page, await self.latest(page), strict=True):
                yield Summary(name, activities[name].closed, latest)

    async def log(self, conversation_id: str, after: Cursor | None = None) -> LogPage:
        """The entries of a conversation's log: all, or those past a cursor, which may raise `StaleCursorError`."""
        first = after.frames - 1 if after else 0
        (frames,) = await self._ask([("LRANGE", layout.key(self.settings, "log", conversation_id), first, -1)])
        if after and frames[:1] != [after.last_frame]:
            raise StaleCursorError(f"the log of {conversation_id!r} has been erased or rebuilt")
        entries, _ = layout.decode_frames(conversation_id, frames[1:] if after else frames)
        sent = layout.decode_frames(conversation_id, frames[-1:])[1]
        return LogPage(entries, Cursor(first + len(frames), frames[-1]) if frames else None, sent)

    async def channels(self, conversation_ids: Sequence[str]) -> list[ChannelRecord]:
        """What Redis knows of each one's channel."""
        key, commands = partial(layout.key, self.settings), list[tuple[str | int, ...]]()
        for each in conversation_ids:
            fields = ("home", "parts", "erased", "erasure", "journal_parts", f"erased:{part_number(each)}")
            commands.append(("HMGET", key("channel", channel_of(each)), *fields))
            commands.append(("HMGET", key("conversation", canonical_id(each)), "home", "gone"))
        answers = await self._ask(commands)
        return list(map(_channel_record, conversation_ids, answers[::2], answers[1::2]))

    async def _start(self) -> None:
        layout.check_meta(self.settings, *await self._meta("format", "input_topic"))

    async def _meta(self, *fields: str) -> list[Any]:
        return list((await self._ask([("HMGET", layout.meta_key(self.settings), *fields)]))[0])

    async def _ask(self, commands: list[tuple[str | int, ...]], *, atomic: bool = False) -> list[Any]:
        with reaching_redis(self.settings):
            async with self._redis.pipeline(transaction=atomic) as pipeline:
                for command in commands:
                    pipeline.execute_command(*command)
                return list(await pipeline.execute())


def _channel_record(conversation_id: str, of_channel: list[Any], of_part: list[Any]) -> ChannelRecord:
    """Format 1 has only the part's fields."""
    (home, parts, erased, stored_erasure, journal_parts, erased_part), (own_home, gone) = of_channel, of_part
    erasure = Erasure.parse(stored_erasure.decode()) if stored_erasure else None
    return ChannelRecord(
        int(home or own_home) if home or own_home else None,
        max(int(parts or 0), int(journal_parts or 0)) or int(bool(own_home or gone)),
        erasure,
        bool(erased) or gone == b"erased",
        bool(erased_part) or bool(erasure and part_number(conversation_id) <= erasure.parts),
        bool(own_home),
    )
