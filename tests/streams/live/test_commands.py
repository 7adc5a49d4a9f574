"""`send`, `erase`, and the client that they share with the monitor and `recluster`."""

import asyncio
import json
import signal
import subprocess
import sys

import pytest
from aiokafka import AIOKafkaConsumer

import rolecall
from rolecall.archive import Archive
from rolecall.engine import Sent
from rolecall.events import Close, Open, SpeakerUpdate, Utterance, encode_event
from rolecall.live import kafka
from rolecall.live.client import LiveClient
from rolecall.live.stored_state import StaleCursorError
from rolecall.results import Labels, Snapshot, encode_result
from tests.services import PATIENCE, environment, wait_until
from tests.streams.live.bench import everything_stored
from tests.streams.live.harness import as_json, other_speech, speech
from tests.support import MEETING, SHOW, only, run

MESSY = [
    Open("messy", title="Working title"),
    Utterance("messy", "Good evening, and welcom.", speaker="A"),
    Utterance("messy", "Thanks for having me.", speaker="B"),
    Utterance("messy", "Er.", speaker="C"),
    SpeakerUpdate("messy", "A", name="Ada Okafur"),
    Close("messy"),
    Utterance("messy", "Good evening, and welcome.", 0, "A"),
    Utterance("messy", "", 2),
    Utterance("messy", "What brings you here?", speaker="D"),
    SpeakerUpdate("messy", "D", role="host"),
    SpeakerUpdate("messy", "D", same_as="A"),
    SpeakerUpdate("messy", "A", name="Ada Okafor"),
    Open("messy", title="Evening Hour"),
]


def verdicts(all_labels):
    """The newest labels of each conversation, without what depends on how it came to close."""
    ignored = {"id": None, "closed_by": None, "revision": None}
    return {labels["conversation_id"]: labels | ignored for labels in all_labels}


def write(path, events):
    path.write_bytes(b"".join(encode_event(event) + b"\n" for event in events))
    return path


def test_send_gives_the_labels_of_a_replay_and_sending_again_changes_nothing(start_worker, outsider, tmp_path):
    files = [SHOW, MEETING, write(tmp_path / "messy.jsonl", MESSY)]
    worker, variables = start_worker(), environment(outsider.settings)
    assert "sent 3 conversations" in run("send", *files, env=variables).stderr
    replayed = [json.loads(encode_result(result)) for result in only(Labels, rolecall.replay(*files))]
    assert verdicts(outsider.wait_for("labels", 3)) == verdicts(replayed)

    def logs():
        return {
            key: outsider.redis.lrange(key, 0, -1) for key in outsider.redis.keys(f"{outsider.settings.prefix}:log:*")
        }

    before = logs()
    again = run("send", "--speed", 5000, *files, env=variables)
    count = int(again.stderr.split()[-2].replace(",", ""))
    wait_until(lambda: worker.metric("rolecall_events_total") == 2 * count)
    assert logs() == before
    assert len(outsider.results("labels")) == 3


def test_send_keys_as_java_does_unless_the_conversation_has_a_home(start_worker, outsider, tmp_path):
    names = [f"talk-{number}" for number in range(12)]
    java = outsider.new_producer(partitioner="murmur2_random")
    outsider.publish([event for name in names for event in speech(name, 1)], producer=java)
    with_homes = [f"other-{number}" for number in range(12)]
    outsider.publish([event for name in with_homes for event in speech(name, 1)])
    variables = environment(outsider.settings)

    run("send", write(tmp_path / "new.jsonl", [each for name in names for each in speech(name, 3)]), env=variables)
    worker = start_worker()
    wait_until(lambda: worker.metric("rolecall_events_total") == 24 + 12 * 5)
    run("send", write(tmp_path / "old.jsonl", [each for name in with_homes for each in speech(name, 3)]), env=variables)
    assert [labels["utterances"] for labels in outsider.wait_for("labels", 24)] == [3] * 24
    assert outsider.results("rejected") == []


def test_send_names_bad_input_and_sends_the_rest(live_settings, tmp_path):
    path = write(tmp_path / "talk.jsonl", speech("a", 2))
    path.write_bytes(path.read_bytes() + b"{broken\n")
    done = run("send", path, tmp_path / "missing.vtt", env=environment(live_settings))
    assert done.returncode == 1
    assert all(part in done.stderr for part in ("talk.jsonl:3", "missing.vtt", "sent the conversation a"))


def test_erase_removes_a_conversation_for_good(start_worker, outsider, tmp_path):
    variables, client = environment(outsider.settings), outsider.redis
    worker = start_worker()
    outsider.publish(
        [*(Utterance("a", "A secret.", speaker="Mallory") for _ in range(12)), *speech("b", 1)], partition=2
    )
    wait_until(lambda: worker.metric("rolecall_events_total") == 13)

    typo = run("erase", "b", "typo", env=variables)
    assert (typo.returncode, "no conversation 'typo'" in typo.stderr) == (1, True)
    assert run("erase", "a", "--wait", PATIENCE, env=variables).returncode == 0

    wait_until(lambda: not any(word in everything_stored(outsider) for word in ("secret", "Mallory")))
    assert client.exists(f"{outsider.settings.prefix}:log:b")
    resent = run("send", write(tmp_path / "a.jsonl", speech("a", 1)), env=variables)
    assert (resent.returncode, "has been erased" in resent.stderr) == (1, True)

    worker.stop()
    queued = run("erase", "b", "--wait", 0, env=variables)
    assert (queued.returncode, "not yet erased: b" in queued.stderr) == (1, True)


def test_erase_reaches_what_has_expired_and_an_archive(start_worker, outsider, tmp_path):
    variables, archive = environment(outsider.settings), tmp_path / "talks.db"
    paths = [write(tmp_path / f"{name}.jsonl", speech(name, 3)) for name in ("a", "only-archived")]
    assert run("replay", *paths, "--archive", archive).returncode == 0
    start_worker("--retention", 1)
    outsider.publish([*speech("a", 3), Close("a")])
    wait_until(lambda: outsider.redis.hget(f"{outsider.settings.prefix}:channel:a", "expired"))

    done = run("erase", "a", "only-archived", "--archive", archive, "--wait", PATIENCE, env=variables)
    assert (done.returncode, "erased from Redis" in done.stderr) == (0, True)
    assert set(outsider.redis.hkeys(f"{outsider.settings.prefix}:channel:a")) == {b"erased", b"erasure"}
    assert run("search", archive, "evening", "--format", "jsonl").stdout == ""
    assert run("erase", "typo", "--archive", archive, env=variables).returncode == 1


def test_send_applies_labels_and_a_roster_and_keeps_each_day_of_a_reused_id(start_worker, outsider, tmp_path):
    days = [[*speech("a", 20), Close("a")], other_speech("a", 10)]
    files = [write(tmp_path / "days.jsonl", [*days[0], *days[1]]), write(tmp_path / "b.jsonl", speech("b", 5))]
    (tmp_path / "labels.csv").write_text(f"conversation_id,speaker,name\nb,{days[0][0].speaker},Ada Lovelace\n")
    (tmp_path / "roster.txt").write_text("Grace Hopper\n")
    flags = ["--labels", tmp_path / "labels.csv", "--roster", tmp_path / "roster.txt"]
    start_worker()
    assert run("send", *files, *flags, env=environment(outsider.settings)).returncode == 0
    assert outsider.labels(3) == [("a", 1, 20), ("a~part2", 1, 10), ("b", 1, 5)]
    assert verdicts(outsider.results("labels"))["b"]["speakers"][0]["name"] == "Ada Lovelace"
    assert b"Grace Hopper" in outsider.redis.lindex(f"{outsider.settings.prefix}:log:b", 0)


def test_send_corrects_a_later_part_as_a_replay_does_even_when_sending_again(start_worker, outsider, tmp_path):
    path, sheet = write(tmp_path / "a.jsonl", speech("a", 241)), tmp_path / "labels.csv"
    variables = environment(outsider.settings) | {"ROLECALL_SPLIT_EVERY": "200"}
    start_worker("--split-every", 200)
    sheet.write_text("conversation,speaker,name\na~part2,SPEAKER_00,Lena Voss\n")
    assert "unused" not in run("send", path, "--labels", sheet, env=variables).stderr
    replayed = as_json(rolecall.replay(path, labels=sheet, split_every=200), "labels")
    sent = sorted(outsider.wait_for("labels", len(replayed)), key=lambda each: each["conversation_id"])
    assert [each["speakers"] for each in sent] == [each["speakers"] for each in replayed]
    assert ["Lena Voss" in str(each["speakers"]) for each in sent[:3]] == [False, True, True]

    sheet.write_text("conversation,speaker,name\na~part2,SPEAKER_00,Lena Vossen\n")
    run("send", path, "--labels", sheet, env=variables)
    [revised] = [each for each in outsider.wait_for("labels", len(sent) + 1) if each not in sent]
    assert (revised["conversation_id"], "Lena Vossen" in str(revised["speakers"])) == ("a~part2", True)


def test_erase_asks_which_parts_are_meant_and_a_later_day_goes_on_to_the_archive(start_worker, outsider, tmp_path):
    def send(day):
        events = [Open("a", date=f"2026-03-0{day}"), *other_speech("a", 10, 50 * day)]
        return run("send", write(tmp_path / "a.jsonl", events), env=variables).returncode

    def collected():
        run("collect", "--once", "--archive", tmp_path / "talks.db", env=variables)
        with Archive(tmp_path / "talks.db") as archive:
            return sorted(archive.conversations.ids())

    variables = environment(outsider.settings)
    start_worker()
    assert (send(1), send(2), len(outsider.labels(2)), collected()) == (0, 0, 2, ["a", "a~part2"])
    assert "'a' has 2 parts" in run("erase", "a", env=variables).stderr
    assert run("erase", "a", "--all-parts", "--wait", PATIENCE, env=variables).returncode == 0
    assert (send(3), outsider.labels(3)[-1], send(2)) == (0, ("a~part3", 1, 10), 1)
    assert collected() == ["a~part3"]


def test_erase_reaches_parts_that_redis_has_lost_wholly_or_partly(start_worker, outsider, tmp_path):
    def collected():
        run("collect", "--once", "--archive", archive, env=variables)
        with Archive(archive) as opened:
            return sorted(opened.conversations.ids())

    variables, archive, worker = environment(outsider.settings), tmp_path / "talks.db", start_worker()
    days = {name: [*speech(name, 30), Close(name), *other_speech(name, 30), Close(name)] for name in "ab"}
    outsider.publish([*days["a"], *days["b"]], partition=0)
    outsider.wait_for("labels", 4)
    assert collected() == ["a", "a~part2", "b", "b~part2"]
    worker.stop(signal.SIGTERM)
    outsider.redis.flushall()
    outsider.delete_input(0, len(days["a"]) + 45)
    start_worker()
    outsider.wait_for("labels", 5)
    assert len(collected()) == 5

    assert "'a' has 2 parts" in run("erase", "a", env=variables).stderr
    assert run("erase", "a~part2", "b~part2", "--wait", PATIENCE, env=variables).returncode == 0
    assert collected() == ["a", "b"]


def test_the_client_follows_results_logs_and_conversations(start_worker, live_settings, model):
    events = [*speech("a", 15), Close("a")]

    async def follow():
        async with LiveClient(live_settings) as client:
            results = client.results()
            await client.publish(events[:10])
            start_worker()
            snapshot = await anext(result async for result in results if isinstance(result, Snapshot))
            (summary,) = [each async for each in client.conversations()]
            assert (summary.conversation_id, summary.closed, summary.latest) == ("a", False, snapshot)
            first = await client.log("a")

            await client.publish(events[10:])
            labels = await anext(result async for result in results if isinstance(result, Labels))
            (summary,) = [each async for each in client.conversations()]
            assert (summary.closed, summary.latest) == (True, labels)
            rest = await client.log("a", after=first.cursor)
            assert first.entries + rest.entries == events
            assert await client.log("a", after=rest.cursor) == ([], rest.cursor, rest.sent)
            assert await client.log("unknown") == ([], None, Sent())
            with pytest.raises(StaleCursorError):
                await client.log("unknown", after=rest.cursor)
            await results.aclose()

    asyncio.run(follow())


def test_a_consumer_stops_cleanly_before_its_tasks_have_run(live_settings):
    async def start_and_stop():
        consumer = AIOKafkaConsumer(**kafka.connection_options(live_settings))
        await consumer.start()
        await kafka.stop_consumer(consumer)
        return asyncio.all_tasks() - {asyncio.current_task()}

    assert asyncio.run(start_and_stop()) == set()


def test_only_the_worker_loads_faust():
    modules = "rolecall.live.client, rolecall.live.records, rolecall.live.final_events, rolecall.cli.worker"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'faust' not in sys.modules"], check=True)
