"""The connection flags of the commands that talk to Kafka and Redis."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from rolecall.cli.options import option
from rolecall.live.settings import DEFAULT_PARTITIONS, SASL_MECHANISMS, LiveSettings

_FILE = {"exists": True, "dir_okay": False}
_TLS = typer.Option(
    "--kafka-tls/--no-kafka-tls",
    envvar="ROLECALL_KAFKA_TLS",
    help="Reach Kafka over TLS. It is on by default when credentials or certificates are given.",
)
_FLAGS: dict[str, Any] = {
    "kafka": Annotated[str, option("kafka", "Kafka's HOST:PORT, or several with commas between.")],
    "redis": Annotated[str, option("redis", "Redis's URL. Use rediss:// for TLS, and redis+sentinel:// for Sentinel.")],
    "prefix": Annotated[str, option("prefix", "Names the consumer group, the topics and the Redis keys.")],
    "input_topic": Annotated[
        str, option("input-topic", "The topic of events, if not PREFIX.utterances.", show_default=False)
    ],
    "partitions": Annotated[
        int | None, option("partitions", f"Partitions of a new topic: {DEFAULT_PARTITIONS} by default.", min=1)
    ],
    "replication": Annotated[
        int | None, option("replication", "Replicas of a new topic: by default 3, or one a broker if fewer.", min=1)
    ],
    "kafka_tls": Annotated[bool | None, _TLS],
    "kafka_ca": Annotated[Path | None, option("kafka-ca", "A PEM file of authorities to trust for Kafka.", **_FILE)],
    "kafka_cert": Annotated[Path | None, option("kafka-cert", "A PEM client certificate for Kafka.", **_FILE)],
    "kafka_key": Annotated[Path | None, option("kafka-key", "That certificate's key, if in its own file.", **_FILE)],
    "sasl_mechanism": Annotated[str, option("sasl-mechanism", f"One of {', '.join(SASL_MECHANISMS)}.")],
    "sasl_username": Annotated[str | None, option("sasl-username", "The user to log in to Kafka as.")],
    "sasl_password": Annotated[str | None, option("sasl-password", "Its password. Prefer the variable.")],
    "redis_password": Annotated[str | None, option("redis-password", "Redis's password. Prefer the variable.")],
    "sentinel_password": Annotated[str | None, option("sentinel-password", "The Sentinels' own password.")],
    "redis_ca": Annotated[Path | None, option("redis-ca", "A PEM file of authorities to trust for Redis.", **_FILE)],
}


def with_live_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the connection flags in place of its parameter `settings`, which receives them."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        settings = LiveSettings(**{name: arguments.pop(name) for name in _FLAGS})
        command(settings=settings, **arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = [
        each.replace(kind=keyword) for name, each in inspect.signature(command).parameters.items() if name != "settings"
    ]
    added = [
        inspect.Parameter(name, keyword, default=getattr(LiveSettings, name), annotation=annotation)
        for name, annotation in _FLAGS.items()
    ]
    run.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in own + added}
    return run
