"""A worker's Prometheus metrics. They change once a batch, never once an event."""

from collections import Counter as Tally
from collections.abc import Iterable, Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics

from rolecall.live.settings import TOPIC_SUFFIXES

LATENCY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.events = Counter("rolecall_events", "Records read and stored.", registry=registry)
        self.fenced = Counter("rolecall_fenced", "Writes that Redis refused as stale.", registry=registry)
        self.skipped = Counter("rolecall_skipped_offsets", "Offsets that Kafka deleted unread.", registry=registry)
        self.waiting = Gauge("rolecall_waiting", "1 while Kafka or Redis is away.", registry=registry)
        self.open_conversations = Gauge("rolecall_open_conversations", "Open conversations.", registry=registry)
        self.incomplete = Counter("rolecall_incomplete_labels", "Labels that lack speech.", registry=registry)
        self.queued_conversations = Gauge(
            "rolecall_queued_conversations", "Conversations with events that wait in Redis.", registry=registry
        )
        self.memory_share = Gauge("rolecall_memory_share", "The share of --memory in use.", registry=registry)
        self.latency = Histogram(
            "rolecall_latency_seconds",
            "From the timestamp of a batch's oldest record until its results are in Kafka.",
            buckets=LATENCY_BUCKETS,
            registry=registry,
        )
        self._partitions = Gauge("rolecall_partitions", "Partitions assigned.", registry=registry)
        self._lag = Gauge("rolecall_lag", "Offsets not yet read.", ["partition"], registry=registry)
        self._lagging: set[int] = set()
        results = Counter("rolecall_results", "Results sent, rejections included.", ["type"], registry=registry)
        self._results = {kind: results.labels(kind) for kind in TOPIC_SUFFIXES}

    def assigned(self, partitions: int) -> None:
        self._partitions.set(partitions)
        self.open_conversations.set(0)

    def sent(self, kinds: Iterable[str]) -> None:
        for kind, count in Tally(kinds).items():
            if kind in self._results:
                self._results[kind].inc(count)

    def lagging(self, lags: Mapping[int, int]) -> None:
        # Not cleared first, since a scrape from the other thread could then find no lag at all.
        for partition in self._lagging - lags.keys():
            self._lag.remove(partition)
        self._lagging = set(lags)
        for partition, lag in lags.items():
            self._lag.labels(partition).set(lag)
