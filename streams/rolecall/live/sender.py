"""Delivers outboxes to the result topics."""

import asyncio
import logging
from collections.abc import Sequence

from aiokafka import AIOKafkaProducer
from aiokafka.errors import MessageSizeTooLargeError, RecordListTooLargeError

from rolecall.live import kafka, layout
from rolecall.live.outages import reaching_kafka
from rolecall.live.settings import LiveSettings
from rolecall.live.topics import ensure_topics
from rolecall.live.writes import JOURNAL, Message, to_message
from rolecall.results import rejection

logger = logging.getLogger(__name__)

_TOO_LARGE = (MessageSizeTooLargeError, RecordListTooLargeError)
# With this much of a result as its original, a notice fits any topic.
NOTICE_BYTES = 1_000


class Sender:
    def __init__(self, settings: LiveSettings) -> None:
        self._settings = settings
        self._topics = settings.output_topics | {JOURNAL: settings.journal_topic}
        self._producer: AIOKafkaProducer | None = None
        self._partitions: dict[str, int] = {}

    async def connect(self) -> AIOKafkaProducer:
        """Make sure of the topics and a producer."""
        if self._producer is None:
            self._partitions = await ensure_topics(self._settings)
            with reaching_kafka(self._settings):
                self._producer = await kafka.start_producer(self._settings)
        return self._producer

    async def send(self, messages: Sequence[Message]) -> None:
        """Return once Kafka has all of them. After an `OutageError` it may have some."""
        with reaching_kafka(self._settings):
            # The journal must know of labels before any reader does.
            for are_entries in (True, False):
                if group := [message for message in messages if (message.kind == JOURNAL) is are_entries]:
                    await self._send_or_split(group)

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await kafka.stop_producer(producer)

    async def _send_or_split(self, messages: Sequence[Message]) -> None:
        """Kafka refuses whole batches, so a message that it will never take is found by halving."""
        try:
            await self._deliver(messages)
        except _TOO_LARGE:
            if len(messages) == 1:
                await self._deliver([self._notice(messages[0])])
            else:
                await self._send_or_split(messages[: len(messages) // 2])
                await self._send_or_split(messages[len(messages) // 2 :])

    async def _deliver(self, messages: Sequence[Message]) -> None:
        producer, deliveries = await self.connect(), []
        try:
            async with asyncio.timeout(kafka.REQUEST_SECONDS):
                for message in messages:
                    topic, key = self._topics[message.kind], message.conversation_id.encode()
                    partition = 0 if message.kind == JOURNAL else kafka.java_partition(key, self._partitions[topic])
                    deliveries.append(
                        await kafka.send(producer, topic, partition, value=message.value.encode(), key=key or None)
                    )
                for delivery in deliveries:
                    await delivery
        except Exception:
            for delivery in deliveries:
                if not delivery.cancel() and not delivery.cancelled():
                    delivery.exception()
            # A failure leaves a gap in the producer's sequence numbers, so the next try needs a new one.
            await self.close()
            raise

    def _notice(self, message: Message) -> Message:
        topic, value = self._topics[message.kind], message.value.encode()
        reason = f"a {message.kind} result of {len(value):,} bytes is too large for the topic {topic}"
        if message.kind in ("snapshot", "labels"):
            reason += f"; it is the field latest of {layout.key(self._settings, 'conversation', 'ID')} in Redis"
        logger.error("conversation %r: %s", message.conversation_id, reason)
        return to_message(rejection(reason, topic, value[:NOTICE_BYTES], message.conversation_id or None))
