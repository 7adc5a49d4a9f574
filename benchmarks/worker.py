"""The worker on real Kafka and Redis: CPU, latency, recovery and memory. Name some of those to run only them.

Quix Streams is measured too if it is installed here, or in the Python that QUIX_PYTHON names.
"""

import asyncio
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import confluent_kafka
import msgspec
import numpy as np
import redis
from msgspec.structs import replace

from benchmarks.talk import interleaved
from deploy.local_stack import Stack, free_port
from rolecall.events import Close, Event, Utterance, encode_event
from rolecall.live.settings import DEFAULT_PARTITIONS, LiveSettings
from rolecall.live.topics import ensure_topics

RATE = 2_000
LATENCY_RUNS = 5
PATIENCE = 600
FRAMEWORKS = Path(__file__).with_name("frameworks.py")


class Arrival(msgspec.Struct):
    conversation_id: str
    seq: int
    detected_at_seq: int | None = None


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.25)


@cache
def talk() -> list[Utterance]:
    return list(interleaved(500, 500, 0))


def at_random(conversations: int) -> Iterator[Utterance]:
    """Conversations speaking in no order, as live ones do. In turns, their snapshots would all fall due at once."""
    chance, spoken = random.Random(0), [0] * conversations
    while True:
        number = chance.randrange(conversations)
        yield replace(talk()[spoken[number] * 500 + number % 500], conversation_id=f"live-{number}")
        spoken[number] += 1


class Worker:
    def __init__(self, settings: LiveSettings, *flags: str) -> None:
        self._port = free_port()
        where = ["--kafka", settings.kafka, "--redis", settings.redis, "--prefix", settings.prefix]
        command = [sys.executable, "-m", "rolecall", "worker", *where, "--web-port", str(self._port), *flags]
        plain = {name: value for name, value in os.environ.items() if not name.startswith("ROLECALL_")}
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, env=plain)
        wait_until(lambda: self.metric("rolecall_partitions"))

    def metric(self, name: str) -> float:
        assert self.process.poll() is None, "the worker has ended"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            lines = opener.open(f"http://127.0.0.1:{self._port}/metrics").read().decode().splitlines()
        except OSError:
            return 0
        return sum(float(line.split()[-1]) for line in lines if line.startswith((f"{name} ", f"{name}{{")))

    def wait_for(self, events: int) -> None:
        wait_until(lambda: self.metric("rolecall_events_total") >= events and not self.metric("rolecall_lag"))


class Trial(ExitStack):
    """Fresh topics and an empty Redis. Whatever is started in it ends with it."""

    def __init__(self, stack: Stack, name: str) -> None:
        super().__init__()
        self.settings = LiveSettings(kafka=stack.kafka.address, redis=stack.redis.url, prefix=name)
        asyncio.run(ensure_topics(self.settings))
        self.redis = redis.Redis.from_url(stack.redis.url)
        self.redis.flushall()
        self._kafka = {"bootstrap.servers": stack.kafka.address, "log_level": 0}
        self._producer = confluent_kafka.Producer({**self._kafka, "partitioner": "murmur2_random", "linger.ms": 1})
        self.published_at: dict[tuple[str, int | None], float] = {}

    def worker(self, *flags: str) -> Worker:
        worker = Worker(self.settings, *flags)
        self.callback(worker.process.kill)
        return worker

    def framework(self, name: str, events: int, python: str = sys.executable) -> Callable[[], float]:
        """Start one, and return what waits for its CPU microseconds an event."""
        command = [python, str(FRAMEWORKS), name, self.settings.kafka, self.settings.input_topic, str(events)]
        scratch = {**os.environ, "TMPDIR": self.enter_context(tempfile.TemporaryDirectory())}
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=scratch)
        self.callback(process.kill)
        process.stdout.readline()
        return lambda: float(process.communicate(timeout=PATIENCE)[0]) / events * 1e6

    def publish(self, events: Iterable[Event]) -> int:
        for count, event in enumerate(events, 1):
            self._producer.produce(self.settings.input_topic, encode_event(event), event.conversation_id)
            if count % 50_000 == 0:
                self._producer.flush()
        self._producer.flush()
        return count

    def publish_paced(self, events: Iterator[Utterance], seconds: float) -> None:
        began = time.monotonic()
        for count, event in zip(range(int(seconds * RATE)), events, strict=False):
            if (early := began + count / RATE - time.monotonic()) > 0:
                time.sleep(early)
            self.published_at[event.conversation_id, event.seq] = time.monotonic()
            self._producer.produce(self.settings.input_topic, encode_event(event), event.conversation_id)
        self._producer.flush()

    @contextmanager
    def listening(self) -> Iterator[list[tuple[int, float, float]]]:
        """Collects each shift's and snapshot's partition, when its last utterance was published, and when it came."""
        consumer = confluent_kafka.Consumer({**self._kafka, "group.id": "listener", "enable.auto.commit": False})
        topics = [self.settings.output_topics[kind] for kind in ("topic_shift", "snapshot")]
        places = [confluent_kafka.TopicPartition(topic, n) for topic in topics for n in range(DEFAULT_PARTITIONS)]
        for place in places:
            place.offset = consumer.get_watermark_offsets(place, PATIENCE)[1]
        consumer.assign(places)
        consumer.poll(1)
        arrivals, done = [], threading.Event()

        def listen() -> None:
            while (message := consumer.poll(0.5)) is not None or not done.is_set():
                if message is not None:
                    arrival = msgspec.json.decode(message.value(), type=Arrival)
                    if sent := self.published_at.get((arrival.conversation_id, arrival.detected_at_seq or arrival.seq)):
                        arrivals.append((message.partition(), sent, time.monotonic()))

        thread = threading.Thread(target=listen)
        thread.start()
        try:
            yield arrivals
        finally:
            done.set()
            thread.join()
            consumer.close()

    @contextmanager
    def costing(self, worker: Worker, what: str) -> Iterator[None]:
        def spent() -> np.ndarray:
            info = self.redis.info()
            own = [worker.metric(name) for name in ("process_cpu_seconds_total", "rolecall_events_total")]
            return np.array([*own, info["used_cpu_user"] + info["used_cpu_sys"], info["total_net_input_bytes"]])

        before = spent()
        yield
        cpu, events, redis_cpu, written = spent() - before
        show(f"rolecall worker, {what}", f"{cpu / events * 1e6:.1f} µs an event")
        show("  and Redis", f"{redis_cpu / events * 1e6:.1f} µs and {written / events:.0f} bytes sent an event")


def show(what: str, figure: str) -> None:
    print(f"{what:<58}{figure}", flush=True)


def cpu(stack: Stack) -> None:
    """A backlog of 500 conversations of 500 utterances, each closed."""
    with Trial(stack, "cpu") as trial:
        worker = trial.worker("--session-timeout", "60")
        with trial.costing(worker, "backlog"):
            worker.process.send_signal(signal.SIGSTOP)
            events = trial.publish([*talk(), *(Close(utterance.conversation_id) for utterance in talk()[:500])])
            worker.process.send_signal(signal.SIGCONT)
            worker.wait_for(events)
            wait_until(lambda: worker.metric('rolecall_results_total{type="labels"}') == 500)
        worker.process.kill()
        show("Faust agent that does nothing, backlog", f"{trial.framework('faust', 100_000)():.1f} µs an event")
        show("Faust table counter, backlog", f"{trial.framework('faust-table', 30_000)():.1f} µs an event")
        if quix := os.environ.get("QUIX_PYTHON") or (find_spec("quixstreams") and sys.executable):
            show("Quix Streams counter, backlog", f"{trial.framework('quix', 250_000, quix)():.1f} µs an event")


def latency(stack: Stack) -> None:
    """1,000 conversations, about 200 utterances in, at 2,000 events a second."""
    with Trial(stack, "latency") as trial:
        worker, events = trial.worker(), at_random(1_000)
        worker.wait_for(trial.publish(next(events) for _ in range(200_000)))
        trial.publish_paced(events, 8)
        for _ in range(LATENCY_RUNS):
            trial.published_at.clear()
            with trial.listening() as arrivals, trial.costing(worker, f"at {RATE:,} events a second"):
                trial.publish_paced(events, 8)
            p50, p99 = np.percentile([(came - sent) * 1000 for _, sent, came in arrivals], [50, 99])
            show(f"  from publish to result, over {len(arrivals):,} results", f"p50 {p50:.0f} ms, p99 {p99:.0f} ms")
    with Trial(stack, "latency-faust") as trial:
        cost = trial.framework("faust", 10 * RATE)
        trial.publish_paced(at_random(1_000), 10)
        show(f"Faust agent that does nothing, at {RATE:,} events a second", f"{cost():.1f} µs an event")


def recovery(stack: Stack) -> None:
    """The same load on two workers, one of which is killed."""
    with Trial(stack, "recovery") as trial:
        workers, events = [trial.worker(), trial.worker()], at_random(1_000)
        wait_until(lambda: all(each.metric("rolecall_partitions") == DEFAULT_PARTITIONS / 2 for each in workers))
        count = trial.publish(next(events) for _ in range(200_000))
        wait_until(lambda: sum(worker.metric("rolecall_events_total") for worker in workers) >= count)
        with trial.listening() as arrivals:
            workers[0].process.kill()
            killed_at = time.monotonic()
            trial.publish_paced(events, 18)
    first = {partition: came for partition, _, came in reversed(arrivals)}
    figure = f"{max(first.values()) - killed_at:.1f} s" if len(first) == DEFAULT_PARTITIONS else "over 18 s"
    show("from kill -9 until every partition gives results", figure)


def memory(stack: Stack) -> None:
    """5,000 open conversations of 500 utterances."""
    with Trial(stack, "memory") as trial:
        worker, before = trial.worker(), trial.redis.info()["used_memory"]
        copies = (replace(each, conversation_id=f"{each.conversation_id}-{n}") for each in talk() for n in range(10))
        events = trial.publish(copies)
        worker.wait_for(events)
        wait_until(lambda: worker.metric("rolecall_open_conversations") == 5_000)
        status = dict(line.split(":") for line in Path(f"/proc/{worker.process.pid}/status").read_text().splitlines())
        now, peak = (int(status[name].split()[0]) * 1024 / 1e6 for name in ("VmRSS", "VmHWM"))
        show("5,000 open conversations of 500 utterances", f"{now:.0f} MB resident, {peak:.0f} MB at the peak")
        show("  and Redis", f"{(trial.redis.info()['used_memory'] - before) / events:.0f} bytes kept an event")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (cpu, latency, recovery, memory)}
    with Stack() as services:
        for measure_name in sys.argv[1:] or measures:
            measures[measure_name](services)
