"""Parts, reused ids and long conversations, as a worker handles them."""

import itertools
import random

import pytest
from msgspec.structs import replace

from rolecall.engine.part_ids import exact_id
from rolecall.events import Close, Open, SpeakerUpdate, Utterance
from rolecall.live import micro_batch
from rolecall.live.final_events import marked
from rolecall.live.records import Erase
from tests.streams.live.bench import age, close_idle, everything_stored, expire, stored_keys, sweep
from tests.streams.live.harness import assert_as_replayed, other_speech, speech


@pytest.fixture
def large(monkeypatch):
    """Makes a conversation of 100 utterances count as large."""
    for module in ("micro_batch", "background", "store"):
        monkeypatch.setattr(f"rolecall.live.{module}.LARGE_CHARACTERS", 5_000)


@pytest.mark.parametrize("is_large", [False, True])
def test_a_worker_splits_as_a_replay_does_through_restarts(bench, outsider, request, is_large):
    if is_large:
        request.getfixturevalue("large")
    bench.engine_settings = {"split_every": 600, "watch": ["budget", "thank you"], "granularity": 2}
    events = [Open("a", "News"), *speech("a", 700), Close("a"), *other_speech("a", 200), Close("a")]
    chance, remaining = random.Random(1), iter(events)
    processor = bench.processor()
    while some := list(itertools.islice(remaining, chance.choice([1, 2, 40, 90]))):
        bench.read(processor, some)
        if chance.random() < 0.3:
            processor = bench.processor()
    assert_as_replayed(outsider, events, **bench.engine_settings)
    assert len(outsider.results("labels")) >= 5
    assert outsider.results("mention")
    assert len(list(processor.partitions[0].engine)) <= 2


def test_a_channel_leaves_nothing_behind_as_its_parts_expire(bench, outsider):
    bench.engine_settings = {"split_every": 100}
    processor, said, sizes = bench.processor(retention=500, idle=10_000), speech("a"), []
    for _ in range(8):
        bench.read(processor, itertools.islice(said, 100))
        age(outsider, 501)
        sweep(bench, processor)
        sizes.append(
            (len(outsider.redis.keys(f"{outsider.settings.prefix}:*")), len(list(processor.partitions[0].engine)))
        )
    assert len(set(sizes)) == 1


def test_an_old_part_can_still_be_corrected(bench, outsider):
    days = [[*other_speech("a", 20, skip), Close("a")] for skip in (0, 100, 200, 300)]
    processor = bench.processor()
    bench.read(processor, itertools.chain(*days))
    bench.read(processor, [SpeakerUpdate(exact_id("a"), days[0][0].speaker, name="Ada Lovelace")])
    assert outsider.labels(5) == [("a", 1, 20), ("a", 2, 20), *((f"a~part{n}", 1, 20) for n in (2, 3, 4))]


def test_a_recording_of_many_parts_can_be_sent_again_before_and_after_retention(bench, outsider):
    bench.engine_settings = {"split_every": 300}
    events = [Open("a"), *speech("a", 400), Close("a")]
    bench.read(bench.processor(), marked(events)[:250])
    for _ in range(2):
        bench.read(processor := bench.processor(), marked(events))
    assert_as_replayed(outsider, events, split_every=300)
    count = len(outsider.results("labels"))
    assert count > 3

    age(outsider, 8 * 86_400)
    sweep(bench, processor)
    bench.read(processor, marked(events))
    assert sum(utterances for _, _, utterances in outsider.labels(2 * count)) == 800


def test_many_days_can_be_sent_again_together_or_alone(bench):
    days = [[Open("a"), *other_speech("a", 9, 9 * number), Close("a")] for number in range(36)]
    alone = [pair for events in days for pair in marked(events)]
    bench.read(bench.processor(), [*alone, *marked([event for events in days for event in events]), *alone])
    assert len(bench.labels_sent()) == len(days)


@pytest.mark.parametrize("erased", [1, 2, 3])
@pytest.mark.parametrize("is_split", [False, True])
def test_sending_again_after_retention_brings_back_all_but_an_erased_part(bench, outsider, erased, is_split):
    bench.engine_settings = {"split_every": 600 if is_split else None}
    days = [[*other_speech("a", 30, skip), Close("a")] for skip in (0, 100, 200)]
    recording = marked([*speech("a", 300), Close("a")] if is_split else list(itertools.chain(*days)))
    bench.read(processor := bench.processor(), [*recording, Erase("erase", f"a~part{erased}")])
    sizes = [each["utterances"] for each in bench.labels_sent()]
    assert len(sizes) == 3
    for _ in range(2):
        expire(bench, outsider, processor)
        bench.sent.clear()
        bench.read(processor, recording)
        close_idle(bench, outsider, processor)
        assert sum(each["utterances"] for each in bench.labels_sent()) == sum(sizes) - sizes[erased - 1]


def test_sending_again_makes_good_a_log_that_was_evicted(bench, outsider):
    recording = marked([*speech("a", 30), Close("a")])
    bench.read(bench.processor(), recording[:20])
    outsider.redis.delete(f"{outsider.settings.prefix}:log:a")
    bench.read(bench.processor(), [*recording[20:], *recording])
    assert outsider.labels(2) == [("a~part2", 1, 10), ("a~part2", 2, 30)]


def test_sending_what_was_lost_overwrites_nothing(bench, outsider):
    live = [replace(said, seq=None) for said in speech("a", 50)]
    bench.read(bench.processor(), [*live, Close("a"), *marked([Open("a"), *other_speech("a", 10), Close("a")])])
    assert outsider.labels(2) == [("a", 1, 50), ("a~part2", 1, 10)]


@pytest.mark.usefixtures("large")
def test_a_large_conversation_waits_in_its_queue_while_others_go_on(bench, outsider):
    said = list(speech("a", 200))
    pairs = [event for each in said[50:60] for event in (replace(each, text=f"{each.text} Yes."), Close("a"))]
    bench.read(processor := bench.processor(), said)
    bench.read(processor, [*pairs, *speech("b", 3), Close("b")], drains=False)
    assert outsider.labels(1) == [("b", 1, 3)]

    overtaken = bench.start_job(processor)
    bench.settle(bench.processor())
    processor.assign({0, 1})
    bench.run(processor.claim())
    bench.commit(processor, overtaken)
    assert_as_replayed(outsider, [*said, *pairs, *speech("b", 3), Close("b")])
    assert stored_keys(outsider, "a") == [b"channel", b"conversation", b"log"]


def test_a_small_conversation_that_takes_long_goes_on_in_the_background(bench, outsider, monkeypatch):
    monkeypatch.setattr(micro_batch, "CHANNEL_SECONDS", 0)
    events = [event for said in speech("a", 4) for event in (said, Close("a"))]
    bench.read(processor := bench.processor(), events, drains=False)
    assert outsider.redis.llen(f"{outsider.settings.prefix}:queue:a") == 6
    bench.drain(processor)
    assert_as_replayed(outsider, events)


@pytest.mark.usefixtures("large")
def test_a_large_conversation_closes_when_idle(bench, outsider):
    name = "x" * 512
    bench.read(bench.processor(), speech(name, 200))
    sweep(bench, processor := bench.processor())
    age(outsider, 601)
    bench.settle(processor)
    assert [each["closed_by"] for each in outsider.wait_for("labels")] == ["idle"]
    bench.read(bench.processor(), [SpeakerUpdate(exact_id(name), "S1", name="Ada Lovelace")])
    assert outsider.labels(2) == [(name, 1, 200), (name, 2, 200)]


@pytest.mark.usefixtures("large")
def test_erasing_does_not_wait_for_the_queue_or_a_running_job(bench, outsider):
    bench.read(processor := bench.processor(), [Utterance("a", "A secret.", speaker="Mallory")] * 500)
    bench.read(processor, [Close("a")], drains=False)
    job = bench.start_job(processor)
    bench.read(processor, [Erase("erase", "a"), *speech("b", 1), Close("b")], drains=False)
    bench.commit(processor, job)
    assert outsider.labels(1) == [("b", 1, 1)]
    assert "secret" not in everything_stored(outsider)


def test_labels_that_an_open_withheld_outlast_a_restart_and_come_when_idle(bench, outsider):
    bench.read(bench.processor(), [Open("a", "Monday"), *speech("a", 9), Close("a"), Open("a", "Planning")])
    sweep(bench, processor := bench.processor())
    assert [each["title"] for each in outsider.wait_for("labels")] == ["Monday"]
    age(outsider, 601)
    sweep(bench, processor)
    assert [each["title"] for each in outsider.wait_for("labels", 2)] == ["Monday", "Planning"]
