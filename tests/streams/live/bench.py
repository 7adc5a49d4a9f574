"""Processors on real Redis and Kafka, with a made-up input topic in place of the consumer group."""

import functools
import itertools
import json
import time
from collections import defaultdict
from types import SimpleNamespace

from rolecall import Engine
from rolecall.events import encode_event
from rolecall.live.metrics import Metrics
from rolecall.live.processor import PartitionProcessor
from rolecall.live.records import FetchedRange
from rolecall.live.settings import Limits
from rolecall.live.store import DISORDER_MILLISECONDS


class Bench:
    def __init__(self, runner, settings, model, redis):
        self.run, self.settings, self._model, self._redis = runner.run, settings, model, redis
        self.engine_settings = {}
        self.clock = itertools.count(1)
        self.topic, self.processors = defaultdict(list), []
        self.beginnings = defaultdict(int)
        """The offsets before these have been deleted."""
        self.metrics = Metrics()
        self.sent = []
        """Every message that any processor has sent, repeats included."""

    def processor(self, partitions=(0, 1), **limits):
        new_engine = functools.partial(Engine, self._model, keep_log=True, keep_parts=True, **self.engine_settings)
        processor = PartitionProcessor(self.settings, Limits(**limits), new_engine, self.metrics)
        self.processors.append(processor)
        processor._sender.send = functools.partial(self._send, processor._sender.send)
        self.run(processor.connect())
        processor.assign(set(partitions))
        self.run(processor.claim())
        self.run(processor.deliver())
        return processor

    def append(self, events, partition=0, key=b"key"):
        """Each is an event, its bytes, or an event with its mark from `send`."""
        for each in events:
            event, headers = (each[0], [each[1].header()]) if isinstance(each, tuple) else (each, ())
            value, records = event if isinstance(event, bytes) else encode_event(event), self.topic[partition]
            fields = {"timestamp": next(self.clock), "key": key, "value": value, "headers": headers}
            records.append(SimpleNamespace(offset=len(records), **fields))

    def append_in_batches(self, batches):
        """As a producer without keys does: each partition's batch has one timestamp, and they come a moment apart."""
        for partition, events in batches:
            self.clock = itertools.repeat(next(self.clock) + 2)
            self.append(events, partition, key=None)
        self.clock = itertools.count(next(self.clock) + 1)

    def read(self, processor, events=(), partition=0, *, is_caught_up=True, drains=True):
        self.append(events, partition)
        fetch = {}
        for number, each in processor.partitions.items():
            records = self.topic[number][max(each.position, self.beginnings[number]) :]
            fetch[number] = FetchedRange(each.position, records, len(self.topic[number]), is_caught_up)
        self.run(processor.note_losses(fetch, self.beginnings))
        backlogs = processor.backlogs(fetch)
        while backlogs:
            backlogs = self.run(processor.process(backlogs))
        if drains:
            self.drain(processor)

    def drain(self, processor):
        while job := self.start_job(processor):
            self.commit(processor, job)

    def start_job(self, processor):
        """A job that has been run, if any was waiting."""
        if job := processor.start_job(large=False) or processor.start_job(large=True):
            self.run(job.load(processor.store))
            job.run()
        return job

    def commit(self, processor, job):
        try:
            self.run(processor.commit_job(job))
        finally:
            job.finish(is_stored=False)

    def settle(self, *processors):
        """Read and sweep until every stray has been released and analysed."""
        for processor in processors:
            self.read(processor)
        for processor in processors * 4:
            self.end_holds()
            while sweep(self, processor):
                self.drain(processor)
            self.drain(processor)

    def end_holds(self):
        """Make it so that the strays which are held have waited for any that they overtook."""
        for record in self._redis.keys(f"{self.settings.prefix}:channel:*"):
            if self._redis.hexists(record, "held_at"):
                self._redis.hincrbyfloat(record, "held_at", -DISORDER_MILLISECONDS / 1000)

    def metric(self, name):
        return self.metrics.registry.get_sample_value(name)

    def labels_sent(self):
        return [json.loads(message.value) for message in self.sent if message.kind == "labels"]

    async def _send(self, send, messages):
        await send(messages)
        self.sent += messages


def stored_keys(outsider, conversation_id):
    return sorted(key.split(b":")[1] for key in outsider.redis.keys(f"{outsider.settings.prefix}:*:{conversation_id}"))


def everything_stored(outsider):
    client = outsider.redis
    readers = {
        b"hash": client.hgetall,
        b"set": client.smembers,
        b"list": lambda key: client.lrange(key, 0, -1),
        b"zset": lambda key: client.zrange(key, 0, -1),
        b"none": str,
    }
    return repr([readers[client.type(key)](key) for key in client.keys(f"{outsider.settings.prefix}:*")])


def age(outsider, seconds):
    """Make it so that all that is stored happened this much earlier, with a worker watching ever since."""
    client, prefix = outsider.redis, outsider.settings.prefix
    for index in [*client.keys(f"{prefix}:open:*"), *client.keys(f"{prefix}:closed:*"), f"{prefix}:dormant"]:
        for member in client.zrange(index, 0, -1):
            client.zincrby(index, -seconds, member)
    for partition in client.keys(f"{prefix}:partition:*"):
        client.hincrbyfloat(partition, "watched_since", -seconds)


def close_idle(bench, outsider, processor):
    sweep(bench, processor)
    age(outsider, 601)
    sweep(bench, processor)


def expire(bench, outsider, processor):
    age(outsider, 8 * 86_400)
    sweep(bench, processor)


def sweep(bench, processor, unread=0):
    for partition in processor.partitions.values():
        partition.note_end(partition.position + unread, time.monotonic())
    return bench.run(processor.sweep())
