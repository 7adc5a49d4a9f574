"""The worker's side of Redis. Each method is one round trip and one script, so it happens whole or not at all."""

import itertools
import logging
import secrets
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from redis.exceptions import NoPermissionError, RedisError

from rolecall.errors import RolecallError
from rolecall.live import layout
from rolecall.live.outages import FencedError, reaching_redis
from rolecall.live.settings import LiveSettings

logger = logging.getLogger(__name__)

TOMBSTONE_DAYS = 90
MOST_SWEPT = 200

# Redis's Lua cannot unpack binary MessagePack, so no bytes go to it. Its numbers are floats, so timestamps go as text.
_pack = msgspec.msgpack.Encoder().encode


class Message(Struct, array_like=True, gc=False):
    """A result as it is sent. An empty `conversation_id` stands for none."""

    kind: str
    conversation_id: str
    value: str


_unpack_outbox = msgspec.msgpack.Decoder(list[Message]).decode


class Claim(NamedTuple):
    """A partition as its last owner left it. The fields are those of `Partition`."""

    previous_token: str
    offset: int
    timestamp: str
    passed: int
    outbox: list[Message]


class StoredConversation(NamedTuple):
    """What Redis has under a conversation's id: a home and its log, a tombstone, or nothing."""

    home: int | None = None
    gone: str | None = None
    frames: Sequence[bytes] = ()


class PartitionWrite(Struct):
    """One partition's part of a commit. A change is an id, the frame to append if any, and whether it is closed."""

    number: int
    token: str
    offset: int
    timestamp: str
    created: list[str] = []
    changes: list[tuple[str, str, bool]] = []
    erased: list[str] = []
    outbox: list[Message] = []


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


class Store:
    """The methods that write return the partitions' new token, which their next write must bring."""

    def __init__(self, settings: LiveSettings) -> None:
        self._settings = settings
        self._redis = layout.connect(settings)
        self._tokens = map(f"{secrets.token_hex(8)}-{{}}".format, itertools.count())
        register = self._redis.register_script
        self._claim, self._load = register(_lua("claim")), register(_lua("load"))
        self._commit, self._sweep = (register(_lua("shared") + _lua(name)) for name in ("commit", "sweep"))

    async def check(self) -> None:
        """Refuse a Redis that would lose conversations, or whose state is not ours to read."""
        settings = self._settings
        with reaching_redis(settings):
            try:
                info = await self._redis.info()
            except NoPermissionError:
                info = {}
            if info.get("cluster_enabled"):
                raise RolecallError(f"Redis at {settings.redis_address} is a cluster: give rolecall a single primary")
            meta: Any = await self._redis.hmget(layout.meta_key(settings), ["format", "input_topic"])
        layout.check_meta(settings, *meta)
        if info.get("maxmemory") and str(info.get("maxmemory_policy")).startswith("allkeys"):
            raise RolecallError(
                f"Redis at {settings.redis_address} would evict conversations when full "
                f"({info['maxmemory_policy']}): set maxmemory-policy to noeviction"
            )
        if info.get("aof_enabled") == 0:
            logger.warning("Redis has no append-only file, so after its restart state is rebuilt from what Kafka holds")

    async def claim(self, numbers: Sequence[int]) -> tuple[str, list[Claim]]:
        token = next(self._tokens)
        request = {"format": str(layout.FORMAT), "input_topic": self._settings.input_topic, "partitions": numbers}
        *meta, states = await self._run(self._claim, token, _pack(request))
        layout.check_meta(self._settings, *meta)
        return token, [
            Claim(_text(old), int(offset or 0), _text(timestamp), int(passed or 0), _unpack_outbox(box) if box else [])
            for old, offset, timestamp, passed, box in states
        ]

    async def load(self, wanted: Sequence[tuple[int, str]]) -> list[StoredConversation]:
        """Look up pairs of a partition and a conversation's id."""
        found = await self._run(self._load, _pack(wanted)) if wanted else []
        return [StoredConversation(home and int(home), gone and gone.decode(), frames) for home, gone, frames in found]

    async def commit(self, writes: Sequence[PartitionWrite]) -> str:
        token, _ = await self._write(self._commit, partitions=writes)
        return token

    async def sweep(
        self, requests: Sequence[SweepRequest], idle: float, retention: float
    ) -> tuple[str, list[SweepResult]]:
        """Only for partitions whose outbox has been delivered."""
        longest_gap = min(max(idle / 2, 5), 30)
        token, swept = await self._write(
            self._sweep, partitions=requests, idle=idle, retention=retention, longest_gap=longest_gap, most=MOST_SWEPT
        )
        return token, [SweepResult(_texts(idle), _texts(expired), count) for idle, expired, count in swept]

    async def close(self) -> None:
        await self._redis.aclose()

    async def _write(self, script: Any, **request: object) -> tuple[str, Any]:
        token = next(self._tokens)
        answer = await self._run(script, token, _pack(request | {"tombstone_seconds": TOMBSTONE_DAYS * 86_400}))
        if answer == b"fenced":
            raise FencedError("another worker has claimed a partition, or Redis has lost its last writes")
        if answer == b"taken":
            raise FencedError("a new conversation has meanwhile appeared on another partition")
        return token, answer

    async def _run(self, script: Any, *arguments: str | bytes) -> Any:
        with reaching_redis(self._settings):
            try:
                return await script(args=(self._settings.prefix, *arguments))
            except RedisError:
                # After a failover the old connection may lead to what is now a replica.
                await self._redis.connection_pool.disconnect(inuse_connections=False)
                raise


def _lua(name: str) -> str:
    return (files(__package__) / "scripts" / f"{name}.lua").read_text()


def _text(value: bytes | None) -> str:
    return (value or b"").decode()


def _texts(values: list[bytes]) -> list[str]:
    return [value.decode() for value in values]
