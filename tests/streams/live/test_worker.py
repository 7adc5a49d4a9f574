"""One worker, as its operators and its producers see it."""

import asyncio
import base64
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace

import confluent_kafka
import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from confluent_kafka.admin import AdminClient, NewTopic
from msgspec import structs

from deploy.local_stack import free_port
from rolecall.events import Close, Utterance, encode_event
from rolecall.results import encode_result
from tests.services import PATIENCE, ROLECALL, environment, wait_until
from tests.streams.live.harness import as_json, speech
from tests.support import ROOT, labels_of, results_of, run


def expected_labels(events, **settings):
    return json.loads(encode_result(labels_of(events, **settings)))


def test_it_creates_its_topics_and_reports_on_itself(start_worker, live_settings, request):
    worker = start_worker("--genre", "meeting", "--granularity", 2).wait_until_ready()
    admin = AdminClient({"bootstrap.servers": live_settings.kafka})
    topics = admin.list_topics(timeout=PATIENCE).topics
    for suffix in ("utterances", "topic-shifts", "snapshots", "labels", "mentions", "rejected"):
        assert len(topics[f"{live_settings.prefix}.{suffix}"].partitions) == 4

    outsider = request.getfixturevalue("outsider")
    events = [*speech("a", 100), Close("a")]
    outsider.publish([*events, *speech("b", 25)])
    assert outsider.wait_for("labels") == [expected_labels(events, genre="meeting", granularity=2)]
    wait_until(lambda: any(each["conversation_id"] == "b" for each in outsider.results("snapshot")))
    wait_until(lambda: worker.metric("rolecall_events_total") == 126)
    wait_until(lambda: "\nrolecall_lag{" in worker.get("/metrics")[1])
    wait_until(lambda: worker.metric("rolecall_open_conversations") == 1 and worker.metric("rolecall_lag") == 0)
    assert worker.metric("rolecall_latency_seconds_count") > 0

    exported = worker.get("/metrics")[1]
    for name in re.findall(r"rolecall_\w+", (ROOT / "deploy" / "alerts.yml").read_text()):
        assert f"\n{name}" in exported
    with pytest.raises(ConnectionRefusedError), socket.create_connection(("127.0.0.2", worker.port)):
        pass

    assert worker.stop(signal.SIGTERM) == 0
    assert [json.loads(line)["message"] for line in worker.log.splitlines()][-1] == "stopped"
    group = confluent_kafka.ConsumerGroupTopicPartitions(live_settings.prefix)
    (offsets,) = admin.list_consumer_group_offsets([group]).values()
    assert sum(partition.offset for partition in offsets.result(PATIENCE).topic_partitions) == 126
    (description,) = admin.describe_consumer_groups([live_settings.prefix]).values()
    assert description.result(PATIENCE).members == []


def test_bad_messages_are_rejected_with_their_bytes_and_block_nothing(start_worker, outsider):
    start_worker()
    bad = [b"\xff\x00", b"{", b"[]", b'{"conversation_id": "a", "text": 7}', b"[" * 100_000, b"x" * 999_000, None]
    events = [*speech("a", 30), Close("a")]
    outsider.publish(events[:10], partition=0)
    outsider.publish(bad, key="a", partition=0)
    outsider.publish(events[10:], partition=0)

    assert outsider.wait_for("labels") == [expected_labels(events)]
    rejected = outsider.wait_for("rejected", len(bad))
    for offset, (value, result) in enumerate(zip(bad, rejected, strict=True), 10):
        original = result["original"].encode()
        original = base64.b64decode(original) if result["original_encoding"] == "base64" else original
        assert original == (value or b"")[:500_000]
        assert result["source"] == f"{outsider.settings.input_topic}[0]@{offset}"
        assert result["reason"]


def test_it_reads_what_producers_really_send(start_worker, outsider):
    start_worker()
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        producer = outsider.new_producer(compression_type=codec, linger_ms=50)
        outsider.publish([*speech(codec, 20), Close(codec)], producer=producer)
    outsider.publish([b'{"text": "Named by its key.", "speaker": 1}', b'{"type": "close"}'], key="keyed")
    cue = b"00:00:01.000 --> 00:00:03.000\n<v Ada>A caption, as it came."
    outsider.publish([cue, b'{"type": "close"}'], key="captions", headers={"connection": "1"})

    schema = b"\0\0\0\0\x07"
    outsider.publish(
        [schema + b'{"text": "From Schema Registry."}', schema + b'{"type": "close"}'], key=schema + b'"framed"'
    )

    counts = {labels["conversation_id"]: labels["utterances"] for labels in outsider.wait_for("labels", 7)}
    assert counts == {"gzip": 20, "snappy": 20, "lz4": 20, "zstd": 20, "keyed": 1, "captions": 1, "framed": 1}


def test_two_workers_put_together_what_a_producer_without_keys_scatters(start_worker, outsider, tmp_path):
    (tmp_path / "terms.txt").write_text("thank you\n")
    workers = [start_worker("--watch", tmp_path / "terms.txt", "--split-every", 600) for _ in range(2)]
    wait_until(lambda: all(worker.metric("rolecall_partitions") == 2 for worker in workers))
    events = [*speech("a", 300), Close("a")]
    for count, event in enumerate(events):
        outsider.produce(encode_event(event), partition=count % 4)
    outsider.flush()
    replayed = results_of(events, split_every=600, watch=["thank you"])
    for kind in ("labels", "mention"):
        expected = as_json(replayed, kind)
        assert len(expected) > 1
        assert sorted(outsider.wait_for(kind, len(expected)), key=str) == sorted(expected, key=str)


def test_aborted_transactions_are_not_read_and_an_open_one_holds_off_idle_closes(start_worker, outsider):
    worker = start_worker("--idle-timeout", 1)
    producer = outsider.new_producer(transactional_id=outsider.settings.prefix, transaction_timeout_ms=600_000)
    producer.init_transactions(PATIENCE)
    said = [Utterance("a", "Sent in a transaction.", speaker="S1")]
    for count, end in ((3, producer.commit_transaction), (50, producer.abort_transaction), (4, None)):
        producer.begin_transaction()
        outsider.publish(said * count, producer=producer, partition=0)
        if end:
            end(PATIENCE)
    worker.wait_until_ready()

    # These show that the idle time has passed for "a" too.
    for count, name in enumerate(("b", "c"), 1):
        outsider.publish(speech(name, 1), partition=1)
        wait_until(
            lambda count=count: sum(each["conversation_id"] != "a" for each in outsider.results("labels")) == count
        )
    producer.commit_transaction(PATIENCE)
    (labels,) = wait_until(lambda: [each for each in outsider.results("labels") if each["conversation_id"] == "a"])
    assert (labels["utterances"], labels["closed_by"], labels["revision"]) == (7, "idle", 1)


def test_a_conversation_is_not_closed_because_the_worker_was_down(start_worker, outsider):
    events = [*speech("a", 3000), Close("a")]
    first = start_worker()
    outsider.publish(events[:10])
    wait_until(lambda: first.metric("rolecall_events_total") == 10)
    first.stop(signal.SIGTERM)
    outsider.publish(events[10:])
    time.sleep(1)
    start_worker("--idle-timeout", 1)
    assert outsider.wait_for("labels") == [expected_labels(events)]


@pytest.mark.parametrize("service", ["Kafka", "Redis"])
def test_it_waits_for_a_service_that_is_not_there_and_still_stops_when_told(start_worker, live_settings, service):
    nowhere = f"127.0.0.1:{free_port()}"
    change = {"kafka": nowhere} if service == "Kafka" else {"redis": f"redis://{nowhere}"}
    worker = start_worker(settings=replace(live_settings, **change))
    wait_until(lambda: f"{service} at {nowhere} is not available" in worker.log)
    assert worker.get("/ready")[0] == 503
    assert worker.stop(signal.SIGTERM) == 0


def test_it_stops_when_told_though_redis_never_answers(stack, start_worker, outsider):
    worker = start_worker().wait_until_ready()
    stack.redis.process.send_signal(signal.SIGSTOP)
    try:
        assert worker.stop(signal.SIGTERM) == 0
        assert "not available" not in worker.log, "it must not have waited for Redis to time out"
    finally:
        stack.redis.process.send_signal(signal.SIGCONT)


def patched(patch):
    return [sys.executable, "-c", f"{patch}\nfrom rolecall.cli import main; main()"]


@pytest.mark.soak
def test_a_worker_runs_where_its_home_and_its_code_are_read_only(start_worker, outsider, tmp_path):
    """It compiles every kernel, which is why this is among the long runs."""
    own_mounts, home = ["unshare", "--map-root-user", "--mount"], tmp_path / "home"
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"], check=False).returncode:
        pytest.skip("a process cannot have mounts of its own here")
    home.mkdir()
    script = """set -e; for folder in "$1" "$2"; do mount --bind -o ro "$folder" "$folder"; done; cd "$1"; shift 2
        exec env -u NUMBA_CACHE_DIR -u XDG_CACHE_HOME HOME="$PWD" "$@" """
    worker = start_worker(program=[*own_mounts, "sh", "-c", script, "sh", home, ROOT, *ROLECALL]).wait_until_ready()
    outsider.publish(events := [*speech("a", 30), Close("a")])
    assert outsider.wait_for("labels") == [expected_labels(events)]
    assert ("Traceback" in worker.log, list(home.iterdir())) == (False, [])


def test_an_empty_file_in_the_kernel_cache_and_a_full_disk_cost_a_compile(start_worker, outsider):
    patch = """
import pathlib
read, emptied = pathlib.Path.read_bytes, []
def read_bytes(path):
    if path.suffix == ".nbc" and path.name.startswith("keywords") and not emptied:
        return emptied.append(path) or b""
    return read(path)
def write_bytes(path, data):
    raise OSError(28, "No space left on device")
pathlib.Path.read_bytes, pathlib.Path.write_bytes = read_bytes, write_bytes
"""
    worker = start_worker(program=patched(patch)).wait_until_ready()
    assert "compiling" in worker.log
    outsider.publish(events := [*speech("a", 30), Close("a")])
    assert outsider.wait_for("labels") == [expected_labels(events)]
    assert "Traceback" not in worker.log


def test_a_worker_that_cannot_label_exits_before_it_is_ready(start_worker, model):
    worker = start_worker(program=patched("from rolecall.engine.analysis import Analysis; Analysis.labels = None"))
    assert worker.process.wait(PATIENCE) in (1, 70)
    assert "partitions assigned" not in worker.log


def test_a_worker_with_no_partition_stands_by(start_worker, live_settings):
    workers = [start_worker(settings=replace(live_settings, partitions=1)) for _ in range(2)]
    wait_until(lambda: any('"partitions": []' in worker.log for worker in workers))
    wait_until(lambda: all(worker.get("/ready")[0] == 200 for worker in workers))


def test_a_compacted_input_topic_is_refused(live_settings):
    admin, topic = AdminClient({"bootstrap.servers": live_settings.kafka}), live_settings.input_topic
    admin.create_topics([NewTopic(topic, 4, config={"cleanup.policy": "compact"})])[topic].result(PATIENCE)
    done = run("worker", env=environment(live_settings))
    assert (done.returncode, f"{topic} is compacted" in done.stderr) == (1, True)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGSTOP], ids=["stopped", "behind"])
def test_events_that_kafka_deleted_unread_are_reported(start_worker, outsider, how):
    worker = start_worker("--session-timeout", 60)
    outsider.publish(speech("a", 5), partition=0)
    wait_until(lambda: worker.metric("rolecall_events_total") == 5)
    worker.process.send_signal(how)
    os.waitid(os.P_PID, worker.process.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
    # A fetch that is still waiting would get the events.
    time.sleep(2)
    outsider.publish([*speech("b", 7), Close("a")], partition=0)
    outsider.delete_input(0, 12)
    if how == signal.SIGSTOP:
        worker.process.send_signal(signal.SIGCONT)
    else:
        worker = start_worker()
    assert outsider.wait_for("labels")[0]["utterances"] == 5
    assert wait_until(lambda: worker.metric("rolecall_skipped_offsets_total")) == 7


def test_a_transaction_marker_that_kafka_deleted_is_no_loss(start_worker, outsider):
    first, producer = start_worker(), outsider.new_producer(transactional_id=outsider.settings.prefix)
    producer.init_transactions(PATIENCE)
    producer.begin_transaction()
    outsider.publish(speech("a", 5), producer=producer, partition=0)
    producer.commit_transaction(PATIENCE)
    wait_until(lambda: outsider.redis.hget(f"{outsider.settings.prefix}:partition:0", "passed") == b"6")
    first.stop(signal.SIGTERM)
    outsider.delete_input(0, 6)
    second = start_worker("--idle-timeout", 2)
    outsider.publish(speech("a", 6), partition=0)
    wait_until(lambda: any(labels["utterances"] == 6 for labels in outsider.results("labels")))
    assert second.metric("rolecall_skipped_offsets_total") == 0


def test_a_full_redis_is_waited_for_until_retention_makes_room(start_worker, outsider):
    first = start_worker()
    outsider.publish([*(Utterance("old", "Talk. " * 100_000) for _ in range(10)), Close("old")])
    outsider.wait_for("labels")
    outsider.redis.config_set("maxmemory", outsider.redis.info()["used_memory"] - 3_000_000)
    try:
        outsider.publish([*speech("new", 5), Close("new")])
        wait_until(lambda: "maxmemory" in first.log, "the worker to find Redis full")
        first.stop(signal.SIGTERM)
        start_worker("--retention", 1)
        assert {each["conversation_id"]: each["utterances"] for each in outsider.wait_for("labels", 2)}["new"] == 5
    finally:
        outsider.redis.config_set("maxmemory", 0)


@pytest.mark.parametrize("codec", [0, 1], ids=["plain", "gzip"])
def test_a_header_name_that_is_not_utf8_blocks_nothing(start_worker, outsider, codec):
    class Latin1(str):
        def encode(self, *_):
            return super().encode("latin-1")

    async def publish(events):
        async with AIOKafkaProducer(bootstrap_servers=outsider.settings.kafka) as producer:
            batch = producer.create_batch()
            batch._builder = _DefaultRecordBatchBuilderPy(2, codec, 0, -1, -1, -1, 100_000)
            for event in events:
                batch.append(timestamp=-1, key=b"a", value=encode_event(event), headers=[(Latin1("né"), b"1")])
            await (await producer.send_batch(batch, outsider.settings.input_topic, partition=0))

    events = [*(structs.replace(each, seq=None) for each in speech("a", 30)), Close("a")]
    outsider.publish(events[:10], partition=0)
    asyncio.run(publish(events[10:20]))
    outsider.publish(events[20:], partition=0)
    start_worker()
    assert outsider.wait_for("labels") == [expected_labels(events)]


def test_a_recreated_input_topic_is_read_from_its_start(start_worker, outsider):
    worker, admin, topic = start_worker(), AdminClient(outsider.config), outsider.settings.input_topic
    outsider.publish(speech("old", 50), partition=0)
    wait_until(lambda: worker.metric("rolecall_events_total") == 50)
    admin.delete_topics([topic])[topic].result(PATIENCE)
    admin.create_topics([NewTopic(topic, 4)])[topic].result(PATIENCE)
    outsider.publish([*speech("new", 5), Close("new")], partition=0, producer=outsider.new_producer())
    assert outsider.wait_for("labels")[0]["utterances"] == 5


def test_a_topic_made_again_with_fewer_partitions_strands_nothing(start_worker, outsider):
    worker, admin, topic = start_worker(), AdminClient(outsider.config), outsider.settings.input_topic
    said = list(speech("a", 30))
    outsider.publish([*said[:20], *speech("b", 2)], partition=3)
    wait_until(lambda: worker.metric("rolecall_events_total") == 22)
    worker.stop(signal.SIGTERM)
    admin.delete_topics([topic])[topic].result(PATIENCE)
    admin.create_topics([NewTopic(topic, 2)])[topic].result(PATIENCE)
    variables = environment(outsider.settings)
    assert "not yet erased" in run("erase", "b", "--wait", 0, env=variables).stderr
    outsider.publish([*said[20:], Close("a")], partition=0, producer=outsider.new_producer())
    start_worker()
    assert outsider.labels(1) == [("a", 1, 30)]
    assert not outsider.redis.exists(f"{outsider.settings.prefix}:log:b")


def test_a_deleted_topic_is_named_and_made_again(start_worker, outsider):
    worker, admin, topic = (
        start_worker().wait_until_ready(),
        AdminClient(outsider.config),
        outsider.settings.input_topic,
    )
    admin.delete_topics([topic])[topic].result(PATIENCE)
    wait_until(lambda: f"the topic {topic} has been deleted" in worker.log)
    wait_until(lambda: topic in admin.list_topics(timeout=PATIENCE).topics)
    outsider.publish([*speech("a", 5), Close("a")], producer=outsider.new_producer())
    assert outsider.labels(1) == [("a", 1, 5)]
    assert "Kafka at" not in worker.log


def test_settings_that_cannot_work_are_refused(live_settings):
    done = run("worker", "--replication", 3, env=environment(live_settings))
    assert done.returncode == 1
    assert f"Kafka will not create the topic {live_settings.input_topic}" in done.stderr
