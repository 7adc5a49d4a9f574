"""Connections to Kafka."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import UnknownTopicOrPartitionError
from aiokafka.partitioner import murmur2

from rolecall.errors import RolecallError
from rolecall.live.outages import reaching_kafka
from rolecall.live.settings import LiveSettings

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


async def send(producer: AIOKafkaProducer, topic: str, partition: int, **message: Any) -> "asyncio.Future[Any]":
    """Queue a message, and return its delivery. aiokafka only asserts that the partition is still there."""
    try:
        delivery: asyncio.Future[Any] = await producer.send(topic, partition=partition, **message)
    except AssertionError:
        raise UnknownTopicOrPartitionError(f"{topic} no longer has a partition {partition}") from None
    return delivery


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
    async with administering(settings) as admin:
        return await count_partitions(admin)


async def count_partitions(admin: AIOKafkaAdminClient) -> dict[str, int]:
    """How many partitions each topic has. Asking for all topics keeps a broker from creating any."""
    return {topic["topic"]: len(topic["partitions"]) for topic in await admin.describe_topics() if topic["partitions"]}


@asynccontextmanager
async def administering(settings: LiveSettings) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(**connection_options(settings))
    with reaching_kafka(settings):
        try:
            await admin.start()
            yield admin
        finally:
            await _try_to(admin.close)


@asynccontextmanager
async def reading(settings: LiveSettings, partitions: list[TopicPartition]) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer of these partitions, in no group."""
    consumer = AIOKafkaConsumer(**connection_options(settings), auto_offset_reset="earliest")
    with reaching_kafka(settings):
        try:
            await consumer.start()
            if partitions:
                consumer.assign(partitions)
            yield consumer
        finally:
            await stop_consumer(consumer)
