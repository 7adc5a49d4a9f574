"""Connections to Kafka, and the topics that rolecall needs."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import TopicAlreadyExistsError, for_code
from aiokafka.partitioner import murmur2

from rolecall.errors import RolecallError
from rolecall.live.outages import reaching_kafka
from rolecall.live.settings import DEFAULT_PARTITIONS, LiveSettings

logger = logging.getLogger(__name__)

REQUEST_SECONDS = 15
CLOSE_SECONDS = 2
# A result with 2,000 speakers has about 2 MB, twice what Kafka takes by default.
MAX_MESSAGE_BYTES = 16 * 2**20
BATCH_BYTES = 256 * 2**10


@lru_cache(maxsize=2**16)
def java_partition(key: bytes, partitions: int) -> int:
    """The partition that Kafka's Java producer picks for a key."""
    return int(murmur2(key) & 0x7FFFFFFF) % partitions


def tls_context(settings: LiveSettings) -> ssl.SSLContext | None:
    if not settings.uses_kafka_tls:
        return None
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca)
        if settings.kafka_cert:
            context.load_cert_chain(settings.kafka_cert, settings.kafka_key, password="")
    except OSError as error:
        raise RolecallError(f"the certificates for Kafka cannot be loaded: {error}") from None
    return context


def connection_options(settings: LiveSettings) -> dict[str, Any]:
    """The arguments that all of aiokafka's clients take."""
    transport = "SSL" if settings.uses_kafka_tls else "PLAINTEXT"
    return {
        "bootstrap_servers": settings.brokers,
        "client_id": settings.prefix,
        "request_timeout_ms": REQUEST_SECONDS * 1000,
        "security_protocol": f"SASL_{transport}" if settings.sasl_username else transport,
        "ssl_context": tls_context(settings),
        "sasl_mechanism": settings.sasl_mechanism,
        "sasl_plain_username": settings.sasl_username,
        "sasl_plain_password": settings.sasl_password,
    }


async def start_producer(settings: LiveSettings) -> AIOKafkaProducer:
    # It warns of each retry, and a topic that is new or changing leader causes dozens.
    logging.getLogger("aiokafka.producer.sender").setLevel(logging.ERROR)
    producer = AIOKafkaProducer(
        **connection_options(settings),
        enable_idempotence=True,
        max_batch_size=BATCH_BYTES,
        max_request_size=MAX_MESSAGE_BYTES,
    )
    try:
        await producer.start()
    except BaseException:
        await stop_producer(producer)
        raise
    return producer


async def stop_producer(producer: AIOKafkaProducer) -> None:
    """Close a producer and drop whatever it still holds. An idempotent one would otherwise retry for ever."""
    if not await _try_to(producer.stop):
        await _try_to(producer._sender.close)
        await _try_to(producer.client.close)


async def stop_consumer(consumer: AIOKafkaConsumer) -> None:
    """aiokafka lets out the cancellation of any task of its own that has not started or is waiting to retry."""
    if not await _try_to(consumer.stop):
        if consumer._fetcher:
            await _try_to(consumer._fetcher.close)
        await _try_to(consumer._client.close)


async def _try_to(close: Callable[[], Awaitable[None]]) -> bool:
    """Any of aiokafka's ways to close can wait without end for a broker that does not answer."""
    (error,) = await asyncio.gather(asyncio.wait_for(close(), CLOSE_SECONDS), return_exceptions=True)
    return error is None


async def partition_counts(settings: LiveSettings) -> dict[str, int]:
    """How many partitions each topic has. Asking for all topics keeps a broker from creating any."""
    async with _admin(settings) as admin:
        return await _partition_counts(admin)


async def ensure_topics(settings: LiveSettings) -> dict[str, int]:
    """Create whichever of our topics are missing, check them, and return how many partitions each has."""
    names = [settings.input_topic, *settings.output_topics.values()]
    async with _admin(settings) as admin:
        counts = await _partition_counts(admin)
        if missing := [name for name in names if name not in counts]:
            await _create(admin, settings, missing)
        async with asyncio.timeout(REQUEST_SECONDS):
            while not counts.keys() >= set(names):
                await asyncio.sleep(0.05)
                counts = await _partition_counts(admin)
        await _refuse_compaction(admin, settings)
    if settings.partitions not in (None, counts[settings.input_topic]):
        logger.warning(
            "%s has %d partitions already, and keeps them", settings.input_topic, counts[settings.input_topic]
        )
    return {name: counts[name] for name in names}


@asynccontextmanager
async def _admin(settings: LiveSettings) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(**connection_options(settings))
    with reaching_kafka(settings):
        try:
            await admin.start()
            yield admin
        finally:
            await _try_to(admin.close)


async def _partition_counts(admin: AIOKafkaAdminClient) -> dict[str, int]:
    return {topic["topic"]: len(topic["partitions"]) for topic in await admin.describe_topics() if topic["partitions"]}


async def _refuse_compaction(admin: AIOKafkaAdminClient, settings: LiveSettings) -> None:
    """Compaction keeps one message for each conversation, which suits only snapshots and labels."""
    names = [settings.input_topic, settings.output_topics["topic_shift"], settings.output_topics["rejected"]]
    asked = [ConfigResource(ConfigResourceType.TOPIC, name, {"cleanup.policy": None}) for name in names]
    for response in await admin.describe_configs(asked):
        # Where we may not read a topic's settings, it has no entries.
        for *_, name, entries in response.resources:
            if any("compact" in policy for _, policy, *_ in entries):
                raise RolecallError(f"the topic {name} is compacted, and would lose data: set cleanup.policy=delete")


async def _create(admin: AIOKafkaAdminClient, settings: LiveSettings, names: list[str]) -> None:
    replication = settings.replication or min(3, len((await admin.describe_cluster())["brokers"]))
    configs = {"cleanup.policy": "delete", "max.message.bytes": str(MAX_MESSAGE_BYTES)}
    partitions = settings.partitions or DEFAULT_PARTITIONS
    response = await admin.create_topics([NewTopic(name, partitions, replication, None, configs) for name in names])
    for name, code, reason in response.topic_errors:
        if code in (0, TopicAlreadyExistsError.errno):
            continue
        error = for_code(code)
        if error.retriable:
            raise error(reason)
        raise RolecallError(f"Kafka will not create the topic {name}: {reason or error.__name__}")
