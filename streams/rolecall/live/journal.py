"""The topic `PREFIX.journal`: the few facts that must outlive Redis, and that the input topic may no longer show.

It says where each conversation began, had strays and fell idle, which recordings `send` sent to it, which revisions of
its labels were sent, and what was erased. It holds no speech.
"""

import asyncio
import logging
from collections.abc import AsyncGenerator

import msgspec
from aiokafka import TopicPartition
from msgspec import Struct

from rolecall.live import kafka
from rolecall.live.records import Record
from rolecall.live.settings import LiveSettings
from rolecall.live.writes import JOURNAL, Message

logger = logging.getLogger(__name__)

ENTRIES_AT_ONCE = 2_000


class _Entry(Struct, tag_field="type", frozen=True):
    conversation_id: str
    timestamp: str
    """Of the input record that led to it."""


class Began(_Entry, tag="began", frozen=True):
    """At its first record, or if it was split from the part before, at the one that decided that."""

    offset: str
    """In every entry that has one, with the record's partition after a colon."""
    home: int
    cut: str = ""
    """The JSON of a `Cut`."""


class Idled(_Entry, tag="idled", frozen=True):
    """Was closed as idle, before any record at this position. The input does not show that."""

    offset: str
    revision: int


class Strayed(_Entry, tag="strayed", frozen=True):
    """Took a stray, so a rebuild must wait for the other partitions. Only the first in each hour is noted."""

    offset: str


class Uploaded(_Entry, tag="uploaded", frozen=True):
    """A recording from `send` ended in this conversation."""

    offset: str
    digest: str
    received: str
    """The JSON of a `Received`."""


class Labelled(_Entry, tag="labelled", frozen=True):
    revision: int
    result_id: str


class Erased(_Entry, tag="erased", frozen=True):
    is_whole_channel: bool
    last_date: str | None = None
    ranges: str = "{}"
    """The JSON of the `Ranges` of recordings that an erased part held."""


Entry = Began | Idled | Strayed | Uploaded | Labelled | Erased

_decode = msgspec.json.Decoder(Entry).decode


def journal_message(entry: Entry) -> Message:
    return Message(JOURNAL, entry.conversation_id, msgspec.json.encode(entry).decode())


async def read_journal(settings: LiveSettings, start: int) -> AsyncGenerator[tuple[list[Entry], int], None]:
    """Stretches from `start` to the present end, each with the offset that follows it."""
    partition = TopicPartition(settings.journal_topic, 0)
    async with kafka.reading(settings, [partition]) as consumer:
        end = (await consumer.end_offsets([partition]))[partition]
        if end < start:
            logger.warning("%s has been replaced; reading it afresh", partition.topic)
            yield [], (start := 0)
        if start < end:
            consumer.seek(partition, start)
        while start < end:
            async with asyncio.timeout(kafka.REQUEST_SECONDS):
                records: list[Record] = []
                while not records and await consumer.position(partition) < end:
                    fetched = await consumer.getmany(timeout_ms=500, max_records=ENTRIES_AT_ONCE)
                    records = fetched.get(partition, [])
                start = await consumer.position(partition)
            yield [entry for record in records if (entry := _read(record.value, record.offset))], start


def _read(value: bytes | None, offset: int) -> Entry | None:
    try:
        entry: Entry = _decode(value or b"")
    except (msgspec.DecodeError, UnicodeError) as error:
        logger.warning("offset %d of the journal is not an entry: %s", offset, error)
        return None
    return entry
