"""Where Kafka and Redis are, and what rolecall's topics are called."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from rolecall.errors import RolecallError

DEFAULT_PARTITIONS = 12
SASL_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
TOPIC_SUFFIXES = {
    "topic_shift": "topic-shifts",
    "snapshot": "snapshots",
    "labels": "labels",
    "mention": "mentions",
    "rejected": "rejected",
}
# How long an id is remembered after its conversation has gone, in Redis and in the journal.
MEMORY_DAYS = 365
SENTINEL_PORT = 26379

# Kafka's rule for topic names. It also keeps colons and wildcards out of Redis keys.
_is_name = re.compile(r"[A-Za-z0-9._-]{1,230}").fullmatch
_is_address = re.compile(r"([\w.-]+|\[[0-9A-Fa-f:]+\])(?::(\d{1,5}))?").fullmatch


@dataclass(frozen=True, kw_only=True)
class LiveSettings:
    """The connection settings that all live commands share. Its `repr` and its errors hold no secret."""

    kafka: str = "localhost:9092"
    redis: str = field(default="redis://localhost:6379", repr=False)
    prefix: str = "rolecall"
    input_topic: str = ""
    """Left empty, it becomes `PREFIX.utterances`."""
    partitions: int | None = None
    replication: int | None = None
    kafka_tls: bool | None = None
    """Left as None, TLS is on if there are credentials or certificates."""
    kafka_ca: Path | None = None
    kafka_cert: Path | None = None
    kafka_key: Path | None = None
    sasl_mechanism: str = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)
    redis_password: str | None = field(default=None, repr=False)
    redis_ca: Path | None = None
    sentinel_password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "input_topic", self.input_topic or f"{self.prefix}.utterances")
        object.__setattr__(self, "sasl_mechanism", self.sasl_mechanism.upper())
        for name in (self.prefix, self.input_topic):
            if not _is_name(name):
                raise RolecallError(f"{name!r} cannot name a Kafka topic: use up to 230 letters, digits, . _ and -")
        if self.input_topic in (*self.output_topics.values(), self.journal_topic):
            raise RolecallError(f"{self.input_topic} carries results, so it cannot be the input topic")
        self._check_kafka()
        self._check_redis()

    @property
    def brokers(self) -> list[str]:
        return [address.strip() for address in self.kafka.split(",")]

    @property
    def output_topics(self) -> dict[str, str]:
        """The topic for each `type` of result."""
        return {kind: f"{self.prefix}.{suffix}" for kind, suffix in TOPIC_SUFFIXES.items()}

    @property
    def journal_topic(self) -> str:
        return f"{self.prefix}.journal"

    @property
    def topics(self) -> list[str]:
        return [self.input_topic, self.journal_topic, *self.output_topics.values()]

    @property
    def uses_redis_tls(self) -> bool:
        return urlsplit(self.redis).scheme.startswith("rediss")

    @property
    def sentinels(self) -> list[tuple[str, int]]:
        """The hosts and ports of a `redis+sentinel://` URL."""
        if not urlsplit(self.redis).scheme.endswith("+sentinel"):
            return []
        addresses = [urlsplit(f"//{address}") for address in self.redis_address.split(",")]
        return [(address.hostname or "", address.port or SENTINEL_PORT) for address in addresses]

    @property
    def uses_kafka_tls(self) -> bool:
        implied = bool(self.sasl_username or self.kafka_ca or self.kafka_cert)
        return implied if self.kafka_tls is None else self.kafka_tls

    @property
    def redis_address(self) -> str:
        """Where Redis is, without the credentials."""
        url = urlsplit(self.redis)
        return url.netloc.rpartition("@")[2] or url.path

    def _check_kafka(self) -> None:
        if not all(match and int(match[2] or 0) < 2**16 for match in map(_is_address, self.brokers)):
            raise RolecallError("--kafka must be HOST:PORT, or several with commas between, with no scheme or password")
        if self.sasl_mechanism not in SASL_MECHANISMS:
            raise RolecallError(f"--sasl-mechanism must be one of {', '.join(SASL_MECHANISMS)}")
        if bool(self.sasl_username) != bool(self.sasl_password):
            raise RolecallError("--sasl-username and --sasl-password are needed together")
        if self.kafka_key and not self.kafka_cert:
            raise RolecallError("--kafka-key needs --kafka-cert")

    def _check_redis(self) -> None:
        try:
            url = urlsplit(self.redis)
            # An unescaped / ? or # in a password would push the rest of it into the parts that get logged.
            is_url = "@" not in url.path + url.query + url.fragment
            is_url &= (
                all(host for host, _ in self.sentinels) and bool(url.path.strip("/"))
                if self.sentinels
                else url.port != 0
            )
        except ValueError:
            is_url = False
        if not is_url or url.scheme not in ("redis", "rediss", "unix", "redis+sentinel", "rediss+sentinel"):
            raise RolecallError(
                "--redis must be a URL such as redis://HOST:6379/0, rediss://... for TLS, "
                "or redis+sentinel://HOST:26379,HOST:26379/NAME. "
                "A password with punctuation is best given as ROLECALL_REDIS_PASSWORD"
            )
        if self.redis_ca and not self.uses_redis_tls:
            raise RolecallError("--redis-ca is for TLS, so --redis must begin with rediss://")


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A worker's bounds: times in seconds, and its conversations' memory in bytes."""

    idle: float = 600
    retention: float = 7 * 86_400
    session: float = 8
    memory: int = 2_000_000_000
