"""An independent Kafka client for the live tests, and traffic whose results are known from a replay."""

import itertools
import json
import threading
import time
from collections import defaultdict
from pathlib import Path

import confluent_kafka
import redis
from confluent_kafka.admin import AdminClient, NewPartitions
from msgspec.structs import replace

from rolecall.events import Close, SpeakerUpdate, Utterance, encode_event
from rolecall.results import encode_result
from tests.services import PATIENCE, wait_until
from tests.support import MEETING, SHOW, results_of, utterances_of

SECRETS = [Utterance("a", f"The secret number {seq} is safe.", seq, "Mallory") for seq in range(20)]


def speech(conversation_id, count=None):
    """The examples' utterances, over and over, numbered from 0 and without times."""
    spoken = itertools.cycle([*utterances_of(SHOW), *utterances_of(MEETING)])
    for seq, utterance in enumerate(itertools.islice(spoken, count)):
        yield replace(utterance, conversation_id=conversation_id, seq=seq, start=None, end=None)


def other_speech(conversation_id, count, skip=300):
    """Like `speech`, but from further on in the examples."""
    later = itertools.islice(speech(conversation_id), skip, skip + count)
    return [replace(utterance, seq=seq) for seq, utterance in enumerate(later)]


def unnumbered(events):
    return [replace(each, seq=None) if isinstance(each, Utterance) else each for each in events]


def gaps(labels):
    return [warning for warning in labels["warnings"] if "missing" in warning]


def as_json(results, kind):
    return [fields for result in results if (fields := json.loads(encode_result(result)))["type"] == kind]


def assert_as_replayed(outsider, events, **settings):
    replayed = results_of(events, **settings)
    for kind in ("labels", "topic_shift", "mention"):
        if expected := sorted(as_json(replayed, kind), key=str):
            assert sorted(outsider.wait_for(kind, len(expected)), key=str) == expected
    assert outsider.results("rejected") == []


class Outsider:
    """Publishes and reads with librdkafka, whose partitioner disagrees with Java's."""

    def __init__(self, settings):
        self.settings = settings
        self.redis = redis.Redis.from_url(settings.redis)
        self.config = {"bootstrap.servers": settings.kafka, "log_level": 0, "reconnect.backoff.max.ms": 500}
        self.producer = self.new_producer()
        reading = {"group.id": "outsider", "enable.auto.commit": False, "fetch.wait.max.ms": 50}
        self._consumer = confluent_kafka.Consumer(self.config | reading)
        self._results = defaultdict(dict)
        self._failures = []

    def new_producer(self, **config):
        config = {name.replace("_", "."): value for name, value in config.items()}
        # With several in flight, a partition that is just being made can take the second batch first (KAFKA-15591).
        return confluent_kafka.Producer({**self.config, "enable.idempotence": True, "max.in.flight": 1, **config})

    def produce(self, event, key=None, producer=None, **details):
        if not isinstance(event, bytes | None):
            key, event = event.conversation_id, encode_event(event)
        producer = self.producer if producer is None else producer
        producer.produce(self.settings.input_topic, event, key, on_delivery=self._on_delivery, **details)
        producer.poll(0)

    def publish(self, events, **details):
        for event in events:
            self.produce(event, **details)
        self.flush(details.get("producer"))

    def flush(self, producer=None):
        assert (self.producer if producer is None else producer).flush(PATIENCE) == 0
        assert not self._failures

    def add_partitions(self, total):
        admin, topic = AdminClient(self.config), self.settings.input_topic
        admin.create_partitions([NewPartitions(topic, total)])[topic].result(PATIENCE)
        wait_until(lambda: len(admin.list_topics(topic, PATIENCE).topics[topic].partitions) == total)

    def delete_input(self, partition, before_offset):
        """As retention does."""
        admin, topic = AdminClient(self.config), self.settings.input_topic
        (deleting,) = admin.delete_records([confluent_kafka.TopicPartition(topic, partition, before_offset)]).values()
        deleting.result(PATIENCE)

    def results(self, kind):
        """The distinct results of a type so far. One that comes again must be the same to the byte."""
        if not self._consumer.assignment():
            places = itertools.product(self.settings.output_topics.values(), range(self.settings.partitions))
            self._consumer.assign([confluent_kafka.TopicPartition(*place, 0) for place in places])
        while messages := self._consumer.consume(1000, 0.02):
            for message in (each for each in messages if not each.error()):
                result = json.loads(message.value())
                assert message.topic() == self.settings.output_topics[result["type"]]
                assert (message.key() or b"").decode() == (result["conversation_id"] or "")
                assert self._results[result["type"]].setdefault(result["id"], message.value()) == message.value()
        return [json.loads(value) for value in self._results[kind].values()]

    def wait_for(self, kind, count=1):
        return wait_until(lambda: len(found := self.results(kind)) >= count and found, f"{count} of {kind}")

    def labels(self, count):
        """The conversation, revision and utterances of that many labels, each conversation's in order of arrival."""
        found = sorted(self.wait_for("labels", count), key=lambda each: each["conversation_id"])
        return [(each["conversation_id"], each["revision"], each["utterances"]) for each in found]

    def close(self):
        self._consumer.close()
        self.redis.close()

    def _on_delivery(self, error, _):
        if error:
            self._failures.append(error)


def _script(number):
    """A conversation that never ends. The odd ones have no `seq`, so that an event read twice is counted twice."""
    name, is_numbered = f"talk-{number}", number % 2 == 0
    for utterance in speech(name):
        yield utterance if is_numbered else replace(utterance, seq=None)
        if is_numbered and utterance.seq % 47 == 46:
            yield replace(utterance, seq=utterance.seq - 5, text="That was misheard.")
        if utterance.seq == 20:
            yield SpeakerUpdate(name, utterance.speaker, name="Ada Okafor")
        if (utterance.seq + 7 * number) % 60 == 59:
            yield Close(name)


class Traffic:
    """Events that flow for the length of a `with`. Leaving it checks the results against a replay of them."""

    CONVERSATIONS = 12
    LEAST_ROUNDS = 150
    WATCHED = Path(__file__).with_name("watched.txt")
    # Fine topics and short parts make for many results, any of which could go missing.
    FLAGS = ("--granularity", 4, "--split-every", 400, "--watch", WATCHED)

    def __init__(self, outsider):
        self._outsider = outsider
        self._events, self._done = [], threading.Event()
        self._thread = threading.Thread(target=self._flow)

    def __enter__(self):
        self._thread.start()
        self.wait_for_labels()
        return self

    def __exit__(self, error, *_):
        self._done.set()
        self._thread.join()
        if not error:
            self._outsider.flush()
            self._check()

    def wait_for_labels(self):
        """Wait until results flow: for labels beyond those that have come already."""
        self._outsider.wait_for("labels", len(self._outsider.results("labels")) + 3)

    def _flow(self):
        for count, events in enumerate(zip(*map(_script, range(self.CONVERSATIONS)), strict=False)):
            if self._done.is_set() and count >= self.LEAST_ROUNDS:
                break
            self._send(events)
            time.sleep(0 if self._done.is_set() else 0.04)
        self._send([Close(f"talk-{number}") for number in range(self.CONVERSATIONS)])

    def _send(self, events):
        self._events += events
        for event in events:
            self._outsider.produce(event)

    def _check(self):
        replayed = results_of(self._events, granularity=4, split_every=400, watch=self.WATCHED.read_text().splitlines())
        expected = {kind: as_json(replayed, kind) for kind in ("labels", "topic_shift", "mention")}
        assert all(expected.values()), "the traffic must give every kind of result, or none could be missed"
        assert any(labels["closed_by"] == "split" for labels in expected["labels"])
        for kind in expected:
            found = self._outsider.wait_for(kind, len(expected[kind]))
            for given, replayed in itertools.zip_longest(sorted(found, key=_place), sorted(expected[kind], key=_place)):
                assert given == replayed, f"the workers gave\n{given}\nand a replay\n{replayed}"
        assert self._outsider.results("rejected") == []


def _place(result):
    return result["conversation_id"], result.get("revision"), result.get("seq"), result["id"]
