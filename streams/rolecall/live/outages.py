"""Tells Kafka or Redis being away, which passes, from a fault of our own, which does not."""

from collections.abc import Iterator
from contextlib import contextmanager

from aiokafka.errors import KafkaError
from redis.exceptions import RedisError

from rolecall.errors import RolecallError
from rolecall.live.settings import LiveSettings


class OutageError(RolecallError):
    """Kafka or Redis cannot be reached, or will not serve us for now."""


class FencedError(Exception):
    """Redis refused a write, and changed nothing, because what it holds is not what we last knew."""


@contextmanager
def reaching_kafka(settings: LiveSettings) -> Iterator[None]:
    try:
        yield
    except (KafkaError, OSError) as error:
        raise OutageError(f"Kafka at {settings.kafka} is not available: {_describe(error)}") from None


@contextmanager
def reaching_redis(settings: LiveSettings) -> Iterator[None]:
    try:
        yield
    except (RedisError, OSError) as error:
        raise OutageError(f"Redis at {settings.redis_address} is not available: {_describe(error)}") from None


def _describe(error: Exception) -> str:
    if "Unable to bootstrap" in str(error):
        return "no broker took the connection, so check the address and any TLS and SASL settings"
    return str(error) or ("no answer in time" if isinstance(error, TimeoutError) else type(error).__name__)
