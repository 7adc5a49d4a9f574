"""Creates and checks the Kafka topics that rolecall needs."""

import asyncio
import itertools
import logging
from collections.abc import Iterator
from typing import NamedTuple

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import (
    InvalidConfigurationError,
    InvalidRequestError,
    KafkaError,
    PolicyViolationError,
    TopicAlreadyExistsError,
    for_code,
)

from rolecall.errors import RolecallError
from rolecall.live.kafka import MAX_MESSAGE_BYTES, REQUEST_SECONDS, administering, count_partitions
from rolecall.live.settings import DEFAULT_PARTITIONS, MEMORY_DAYS, LiveSettings

logger = logging.getLogger(__name__)

CONFIG_SECONDS = 5
TIMESTAMP_TYPE = "message.timestamp.type"
# DescribeConfigs's `config_source` for a value that was set on the topic itself.
SET_ON_TOPIC = 1
# Managed services cap a message's size, often at 8 MiB or 2 MiB. None leaves it to the broker.
MESSAGE_SIZES = (MAX_MESSAGE_BYTES, 8 * 2**20, 2 * 2**20, None)

_REFUSED_SETTINGS = {error.errno for error in (InvalidConfigurationError, InvalidRequestError, PolicyViolationError)}


class _Setting(NamedTuple):
    value: str
    is_own: bool


async def ensure_topics(settings: LiveSettings) -> dict[str, int]:
    """Create whichever of our topics are missing, check them, and return how many partitions each has."""
    names = settings.topics
    async with administering(settings) as admin:
        counts = await count_partitions(admin)
        if missing := [name for name in names if name not in counts]:
            await _create(admin, settings, missing)
        async with asyncio.timeout(REQUEST_SECONDS):
            while not counts.keys() >= set(names):
                await asyncio.sleep(0.05)
                counts = await count_partitions(admin)
        configs = await _describe(admin, names)
        _refuse_compaction(settings, configs)
        await _use_brokers_clock(admin, settings, configs.get(settings.input_topic, {}))
    if settings.partitions not in (None, counts[settings.input_topic]):
        logger.warning(
            "%s has %d partitions already, and keeps them", settings.input_topic, counts[settings.input_topic]
        )
    return {name: counts[name] for name in names}


async def _describe(admin: AIOKafkaAdminClient, names: list[str]) -> dict[str, dict[str, _Setting]]:
    """The settings of those topics that we may read them for. Some brokers refuse the request, or never answer it."""
    asked = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
    try:
        responses = await asyncio.wait_for(admin.describe_configs(asked), CONFIG_SECONDS)
    except (KafkaError, OSError):
        logger.warning("Kafka does not tell its topics' settings, so make sure that they are not compacted")
        return {}
    return {
        name: {
            key: _Setting(value, source == SET_ON_TOPIC if response.API_VERSION else not source)
            for key, value, _, source, *_ in entries
        }
        for response in responses
        for *_, name, entries in response.resources
    }


def _refuse_compaction(settings: LiveSettings, configs: dict[str, dict[str, _Setting]]) -> None:
    """Compaction keeps one message for each conversation, which suits only snapshots and labels."""
    may_be_compacted = (settings.output_topics["snapshot"], settings.output_topics["labels"])
    for name, config in configs.items():
        policy = config.get("cleanup.policy")
        if policy and "compact" in policy.value and name not in may_be_compacted:
            raise RolecallError(f"the topic {name} is compacted, and would lose data: set cleanup.policy=delete")


async def _use_brokers_clock(admin: AIOKafkaAdminClient, settings: LiveSettings, config: dict[str, _Setting]) -> None:
    """Retention goes by records' timestamps, so a producer whose clock is days slow would have them deleted unread.

    Only our own input topic is changed, and only if nobody has chosen this setting for it.
    """
    name, present = settings.input_topic, config.get(TIMESTAMP_TYPE)
    if present is None or present.value == "LogAppendTime":
        return
    if name == f"{settings.prefix}.utterances" and not present.is_own:
        # This request replaces all of a topic's own settings.
        kept = {key: setting.value for key, setting in config.items() if setting.is_own}
        change = ConfigResource(ConfigResourceType.TOPIC, name, kept | {TIMESTAMP_TYPE: "LogAppendTime"})
        try:
            (response,) = await asyncio.wait_for(admin.alter_configs([change]), CONFIG_SECONDS)
        except (KafkaError, OSError):
            pass
        else:
            if not any(code for code, *_ in response.resources):
                logger.info("%s now has %s=LogAppendTime", name, TIMESTAMP_TYPE)
                return
    logger.warning("%s deletes records by their producers' clocks: set %s=LogAppendTime", name, TIMESTAMP_TYPE)


async def _create(admin: AIOKafkaAdminClient, settings: LiveSettings, names: list[str]) -> None:
    """Where the broker refuses our settings for a topic, ask for less."""
    replication = settings.replication or min(3, len((await admin.describe_cluster())["brokers"]))
    waiting = {name: _configs_to_try(settings, name) for name in names}
    refusals: dict[str, str] = {}
    while waiting:
        topics = []
        for name, configs in waiting.items():
            if (config := next(configs, None)) is None:
                raise RolecallError(refusals[name])
            partitions = 1 if name == settings.journal_topic else settings.partitions or DEFAULT_PARTITIONS
            topics.append(NewTopic(name, partitions, replication, None, config))
        for name, code, reason in (await admin.create_topics(topics)).topic_errors:
            if code in (0, TopicAlreadyExistsError.errno):
                del waiting[name]
                continue
            error = for_code(code)
            if error.retriable:
                raise error(reason)
            refusals[name] = f"Kafka will not create the topic {name}: {reason or error.__name__}"
            if code not in _REFUSED_SETTINGS:
                raise RolecallError(refusals[name])


def _configs_to_try(settings: LiveSettings, name: str) -> Iterator[dict[str, str]]:
    wanted = {
        settings.input_topic: {TIMESTAMP_TYPE: "LogAppendTime"},
        settings.journal_topic: {"retention.ms": str(MEMORY_DAYS * 86_400_000)},
    }.get(name)
    for extra, size in itertools.product([wanted, {}] if wanted else [{}], MESSAGE_SIZES):
        yield {"cleanup.policy": "delete", **extra, **({"max.message.bytes": str(size)} if size else {})}
    yield {}
