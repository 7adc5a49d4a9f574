"""The worker's side of Redis. Each method that writes is one script, so it happens whole or not at all."""

import itertools
import logging
import secrets
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from redis.exceptions import RedisError, ResponseError

from rolecall.errors import RolecallError
from rolecall.live import layout
from rolecall.live.channels import LARGE_CHARACTERS, StoredChannel
from rolecall.live.journal import Entry
from rolecall.live.outages import FencedError, OutageError, reaching_redis
from rolecall.live.redis_connection import connect, disconnect
from rolecall.live.settings import MEMORY_DAYS, Limits, LiveSettings
from rolecall.live.writes import Message, PartitionWrite

logger = logging.getLogger(__name__)

MOST_SWEPT = 200
MOST_STRAYS_SWEPT = 10_000
# By how much events on one partition may overtake those that were sent before them to another.
DISORDER_MILLISECONDS = 1_000
FRAMES_A_PAGE = 256
FRAMES_A_READ = 5_000

_pack = msgspec.msgpack.Encoder().encode
_unpack_outbox = msgspec.msgpack.Decoder(list[Message]).decode
_REFUSALS = {
    b"fenced": "another worker has claimed a partition, or Redis has lost its last writes",
    b"taken": "a new conversation has meanwhile appeared on another partition",
}


class Claim(NamedTuple):
    """A partition as its last owner left it. The fields are those of `Partition`."""

    previous_token: str
    offset: int
    timestamp: str
    passed: int
    gap_until: int | None
    outbox: list[Message]


class Committed(NamedTuple):
    """With the channels whose queues are now empty, and the conversations whose logs turned out to be missing."""

    token: str
    emptied: list[str]
    evicted: list[str]


class SweepRequest(Struct):
    """A partition to sweep. All that was published more than `behind` seconds ago has been read, if that is known."""

    number: int
    token: str
    passed: int
    behind: float | None


class SweepResult(NamedTuple):
    idle: list[str]
    expired: list[str]
    open_count: int
    queued: list[str]
    scattered: list[str]
    has_more_strays: bool


class Store:
    """The methods that write under a claim return the partitions' new token, which their next write must bring."""

    def __init__(self, settings: LiveSettings) -> None:
        self._settings = settings
        self.redis = connect(settings)
        self.may_have_evicted = False
        self._tokens = map(f"{secrets.token_hex(8)}-{{}}".format, itertools.count())
        self._scripts = {name: self._script(name) for name in ("claim", "load", "catch_up", "migrate")}
        self._scripts |= {"commit": self._script("fence", "commit"), "sweep": self._script("fence", "strays", "sweep")}

    async def check(self) -> None:
        """Refuse a Redis that would lose conversations, or whose state is not ours to read."""
        settings, info = self._settings, await self._info()
        if info.get("cluster_enabled"):
            raise RolecallError(f"Redis at {settings.redis_address} is a cluster: give rolecall a single primary")
        layout.check_meta(settings, *await self.meta("format", "input_topic"))
        if _evicts_any_key(info):
            raise RolecallError(self._eviction_advice())
        if not info:
            logger.warning("Redis does not allow INFO, so make sure that its maxmemory-policy is not an allkeys one")
        if info.get("aof_enabled") == 0:
            logger.warning("Redis has no append-only file, so after its restart state is rebuilt from what Kafka holds")

    async def wait_out_eviction(self) -> None:
        """Nothing is written while Redis may evict it."""
        if _evicts_any_key(await self._info()):
            self.may_have_evicted = True
            raise OutageError(self._eviction_advice())

    async def meta(self, *fields: str) -> list[bytes | None]:
        with reaching_redis(self._settings):
            values: Any = await self.redis.hmget(layout.meta_key(self._settings), list(fields))
        return list(values)

    async def last_loss(self) -> range:
        """The timestamps around the events that some partition has last lost."""
        first, last = await self.meta("lost_from", "lost_until")
        return range(int(first), int(last) + 1) if first and last else range(0)

    async def catch_up(self, start: int, entries: Sequence[Entry], stop: int) -> int:
        """Apply a stretch of the journal, unless another worker has. Returns how far Redis has then read it."""
        return int(await self.run("catch_up", start=start, entries=entries, stop=stop))

    async def claim(self, numbers: Sequence[int], count: int, journal_offset: int) -> tuple[str, list[Claim]]:
        """The input topic has `count` partitions, and Redis must still know the journal up to this offset."""
        token, settings = next(self._tokens), self._settings
        details = {"format": str(layout.FORMAT), "input_topic": settings.input_topic, "journal_offset": journal_offset}
        answer = await self.run("claim", token=token, partitions=numbers, count=count, **details)
        if answer == b"no offset":
            raise RolecallError(
                f"Redis at {settings.redis_address} has lost a partition's offset but not its conversations, which "
                f"would count their speech twice: delete the keys {settings.prefix}:*, and they are rebuilt from Kafka"
            )
        stored_format, topic, states = answer
        layout.check_meta(settings, stored_format, topic)
        if not states:
            raise FencedError("the state is again in an earlier format")
        return token, [
            Claim(_text(old), int(offset or 0), _text(time), int(passed or 0), gap and int(gap), _outbox(outbox))
            for old, offset, time, passed, gap, outbox in states
        ]

    async def load(self, wanted: Sequence[tuple[int, str]], *, for_queue: bool = False) -> list[StoredChannel]:
        """Look up pairs of a partition and a channel. One that has a queue gets its logs only `for_queue`."""
        limits = {"page": FRAMES_A_PAGE, "most_bytes": LARGE_CHARACTERS}
        found = await self.run("load", channels=wanted, for_queue=for_queue, **limits) if wanted else []
        return [
            StoredChannel(_fields(record), _fields(history), bool(queued), bool(scattered), _logs(logs))
            for record, history, queued, scattered, logs in found
        ]

    async def log(self, conversation_id: str) -> list[bytes]:
        """A log of any length, read in pieces so that Redis serves others in between."""
        key, frames = layout.key(self._settings, "log", conversation_id), list[Any]()
        with reaching_redis(self._settings):
            while page := await self.redis.lrange(key, len(frames), len(frames) + FRAMES_A_READ - 1):
                frames += page
        return frames

    async def queues(self, channels: Sequence[str], most: int) -> list[list[bytes]]:
        with reaching_redis(self._settings):
            async with self.redis.pipeline(transaction=False) as pipeline:
                for channel in channels:
                    pipeline.lrange(layout.key(self._settings, "queue", channel), 0, most - 1)
                return list(await pipeline.execute())

    async def commit(self, writes: Sequence[PartitionWrite]) -> Committed:
        token = next(self._tokens)
        emptied, evicted = await self.run("commit", token=token, partitions=writes)
        return Committed(token, _texts(emptied), _texts(evicted))

    async def sweep(self, requests: Sequence[SweepRequest], limits: Limits) -> tuple[str, list[SweepResult]]:
        """Only for partitions whose outbox has been delivered."""
        token = next(self._tokens)
        times = {"idle": limits.idle, "retention": limits.retention, "longest_gap": min(max(limits.idle / 2, 5), 30)}
        times |= {"dormant_seconds": MEMORY_DAYS * 86_400, "disorder": DISORDER_MILLISECONDS}
        bounds = {"most": MOST_SWEPT, "most_strays": MOST_STRAYS_SWEPT}
        swept = await self.run("sweep", token=token, partitions=requests, **bounds, **times)
        if swept == b"evicting":
            self.may_have_evicted = True
            raise OutageError(self._eviction_advice())
        return token, [
            SweepResult(_texts(idle), _texts(expired), count, _texts(queued), _texts(scattered), bool(has_more))
            for idle, expired, count, queued, scattered, has_more in swept
        ]

    async def close(self) -> None:
        await disconnect(self.redis)

    async def run(self, script: str, **request: object) -> Any:
        with reaching_redis(self._settings):
            try:
                answer = await self._scripts[script](args=(self._settings.prefix, _pack(request)))
            except RedisError:
                # After a failover the old connection may lead to what is now a replica.
                await self.redis.connection_pool.disconnect(inuse_connections=False)
                raise
        if isinstance(answer, bytes) and answer in _REFUSALS:
            raise FencedError(_REFUSALS[answer])
        return answer

    async def _info(self) -> dict[str, Any]:
        with reaching_redis(self._settings):
            try:
                return dict(await self.redis.info())
            except ResponseError:
                return {}

    def _eviction_advice(self) -> str:
        return (
            f"Redis at {self._settings.redis_address} would evict conversations when full: "
            "set maxmemory-policy to noeviction, or to a volatile policy"
        )

    def _script(self, *names: str) -> Any:
        folder = files(__package__) / "scripts"
        return self.redis.register_script("".join((folder / f"{name}.lua").read_text() for name in ("shared", *names)))


def _evicts_any_key(info: dict[str, Any]) -> bool:
    return str(info.get("maxmemory_policy")).startswith("allkeys")


def _outbox(packed: bytes | None) -> list[Message]:
    return _unpack_outbox(packed) if packed else []


def _logs(pairs: list[Any] | None) -> dict[int, Sequence[bytes]] | None:
    return None if pairs is None else dict(pairs)


def _fields(flat: list[bytes]) -> dict[str, str]:
    return dict(zip(_texts(flat[::2]), _texts(flat[1::2]), strict=True))


def _text(value: bytes | None) -> str:
    return (value or b"").decode()


def _texts(values: list[bytes]) -> list[str]:
    return [value.decode() for value in values]
