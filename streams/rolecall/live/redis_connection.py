"""Connections to Redis: to one address, or to whichever server Sentinel names as the primary."""

from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis
from redis.asyncio.connection import parse_url
from redis.asyncio.sentinel import Sentinel
from redis.exceptions import RedisError

from rolecall.errors import RolecallError
from rolecall.live.settings import LiveSettings

REDIS_SECONDS = 10
SENTINEL_SECONDS = 2


def connect(settings: LiveSettings) -> Redis:
    """A client, which connects when it is first used."""
    options: dict[str, Any] = {"socket_timeout": REDIS_SECONDS, "socket_connect_timeout": REDIS_SECONDS, "protocol": 2}
    if settings.uses_redis_tls:
        # Before version 6, redis-py took any certificate that a trusted authority had given to any host.
        options["ssl_check_hostname"] = True
    if settings.redis_ca:
        options["ssl_ca_certs"] = str(settings.redis_ca)
    try:
        if settings.sentinels:
            client = _through_sentinel(settings, options)
        else:
            client = Redis.from_url(settings.redis, password=settings.redis_password, **options)
        # This only checks the options.
        client.connection_pool.make_connection()  # type: ignore[no-untyped-call]
    except (TypeError, ValueError, RedisError):
        raise RolecallError("--redis has an option after its ? that is unknown or has a wrong value") from None
    return client


async def disconnect(client: Redis) -> None:
    await client.aclose()
    if manager := getattr(client.connection_pool, "sentinel_manager", None):
        for sentinel in manager.sentinels:
            await sentinel.aclose()


def _through_sentinel(settings: LiveSettings, options: dict[str, Any]) -> Redis:
    url = urlsplit(settings.redis)
    name, _, database = url.path.lstrip("/").partition("/")
    login = url.netloc.rpartition("@")[0]
    given = dict(parse_url(f"redis://{login}@/{database}?{url.query}"))
    options = {**options, "ssl": settings.uses_redis_tls, "password": settings.redis_password, **given}
    for_sentinels = {name: value for name, value in options.items() if name.startswith(("ssl", "protocol"))}
    for_sentinels |= {"socket_timeout": SENTINEL_SECONDS, "password": settings.sentinel_password}
    manager = Sentinel(settings.sentinels, sentinel_kwargs=for_sentinels)
    client: Redis = manager.master_for(name, **options)
    return client
