"""Events that come on several partitions are put together, in order, and count once."""

import itertools
import random

import pytest
from msgspec.structs import replace

from rolecall.events import Close, Open, SpeakerUpdate
from rolecall.live import store
from tests.streams.live.bench import expire, stored_keys, sweep
from tests.streams.live.harness import as_json, assert_as_replayed, other_speech, speech
from tests.support import results_of

ALL = range(4)


@pytest.mark.parametrize("numbered", [True, False])
def test_events_without_a_key_are_carried_home_in_order(bench, outsider, numbered):
    events = [*(said if numbered else replace(said, seq=None) for said in speech("a", 200)), Close("a")]
    chance, processors = random.Random(2), [bench.processor([0, 1]), bench.processor([2, 3])]
    for event in events:
        bench.append([event], chance.choice(ALL), key=None)
    bench.read(processors[0])
    for _ in range(3):
        bench.end_holds()
        sweep(bench, processors[0])
        bench.drain(processors[0])
    assert not outsider.redis.keys(f"{outsider.settings.prefix}:log:*"), "two partitions have not been read"
    bench.settle(bench.processor([0, 1]), processors[1])
    assert_as_replayed(outsider, events)
    assert stored_keys(outsider, "a") == [b"channel", b"conversation", b"log"]


@pytest.mark.parametrize("arrival", [(0, 1, 2, 3), (2, 0, 1, 3), (3, 2, 1, 0)])
@pytest.mark.parametrize("read_first", [{1, 2}, {2, 3}])
def test_strays_keep_their_order_when_batches_overtake_each_other(bench, outsider, arrival, read_first):
    bench.engine_settings = {"split_every": 600, "watch": ["thank you"]}
    events = [*speech("a", 300), Close("a")]
    bench.append_in_batches([(partition, events[partition::4]) for partition in arrival])
    early, late = bench.processor(read_first), bench.processor(set(ALL) - read_first)
    bench.read(early)
    sweep(bench, early)
    bench.settle(early, late)
    assert_as_replayed(outsider, events, **bench.engine_settings)


def test_strays_keep_their_order_however_many_wait_and_whatever_stands_between_them(bench, outsider, monkeypatch):
    monkeypatch.setattr(store, "MOST_STRAYS_SWEPT", 500)
    bench.engine_settings = {"split_every": 3600}
    said = [replace(each, seq=10 * each.seq) for each in speech("a", 3000)]
    named = SpeakerUpdate("a", said[0].speaker, name="Ada Lovelace")
    events = [Open("a", "News"), *said[:50], named, *said[50:], Close("a")]
    bench.append_in_batches([(partition, events[partition::4]) for partition in (2, 1, 3, 0)])
    bench.settle(bench.processor(ALL))
    assert_as_replayed(outsider, events, **bench.engine_settings)


@pytest.mark.parametrize("opens", [True, False])
def test_a_stray_close_stays_before_the_meeting_that_follows_at_once(bench, outsider, opens):
    events, chance = [], random.Random(3)
    for title, skip in (("Monday", 0), ("Tuesday", 100), ("Wednesday", 200)):
        events += [*[Open("a", title)] * opens, *other_speech("a", 40, skip), Close("a")]
    for event in events:
        bench.append([event], chance.choice(ALL), key=None)
    bench.settle(bench.processor(ALL))
    assert_as_replayed(outsider, events)


def test_strays_whose_timestamps_fall_are_not_held_for_ever(bench, outsider):
    bench.clock = itertools.count(10**9, -60_000)
    bench.append(events := [*speech("a", 9), Close("a")], key=None)
    bench.settle(bench.processor(ALL))
    assert_as_replayed(outsider, events)


def test_a_conversation_goes_on_when_its_key_moves_to_a_new_partition(bench, outsider):
    events = [*(replace(said, seq=None) for said in speech("a", 100)), Close("a")]
    bench.read(home := bench.processor([0, 1]), events[:40])
    bench.read(other := bench.processor([2, 3]), events[40:], partition=3)
    bench.settle(home, other)
    assert_as_replayed(outsider, events)


def test_speech_that_a_close_overtook_is_labelled_at_once(bench, outsider):
    said = list(speech("a", 30))
    bench.append(said[:20], partition=2)
    bench.read(home := bench.processor([0, 1]), [*said[20:], Close("a")])
    bench.settle(home, bench.processor([2, 3]))
    assert outsider.labels(2) == [("a", 1, 10), ("a", 2, 30)]


def test_the_old_parts_of_a_channel_expire_while_it_has_strays(bench, outsider):
    bench.engine_settings, said = {"split_every": 300}, list(speech("a", 300))
    bench.append(said[:-1], key=None)
    bench.settle(processor := bench.processor(ALL))
    bench.append(said[-1:], key=None)
    bench.read(processor)
    expire(bench, outsider, processor)
    assert len(outsider.redis.keys(f"{outsider.settings.prefix}:log:*")) == 2 < len(bench.labels_sent())


@pytest.mark.parametrize("arrival", [(0, 1, 2, 3), (2, 0, 1, 3), (3, 2, 1, 0), (1, 3, 0, 2)])
@pytest.mark.parametrize("closes", [True, False])
@pytest.mark.parametrize("are_apart", [True, False])
def test_each_day_begins_at_its_open_when_batches_overtake_each_other(bench, outsider, arrival, closes, are_apart):
    days = [
        [Open("a", title), *other_speech("a", 41, skip), *[Close("a")] * (closes or title == "Wednesday")]
        for title, skip in (("Monday", 0), ("Tuesday", 100), ("Wednesday", 200))
    ]
    events = list(itertools.chain(*days))
    for burst in days if are_apart else [events]:
        bench.clock = itertools.count(next(bench.clock) + 60_000)
        bench.append_in_batches([(partition, burst[partition::4]) for partition in arrival])
    bench.settle(bench.processor(ALL))
    assert bench.labels_sent() == as_json(results_of(events), "labels")


@pytest.mark.parametrize("seed", range(4))
def test_the_last_of_an_utterances_scattered_corrections_stands(bench, outsider, seed):
    events, chance, said = [], random.Random(seed), list(speech("a", 150))
    for count, newest in enumerate(said, 1):
        corrected = chance.choices(said[:count][-4:], k=chance.randrange(4))
        events += [newest, *(replace(each, text=each.text + " yes" * chance.randint(1, 3)) for each in corrected)]
    events.append(Close("a"))
    for event in events:
        bench.append([event], chance.choice(ALL), key=None)
    bench.settle(bench.processor(ALL))
    assert_as_replayed(outsider, events)


def test_speech_that_a_close_overtook_behind_a_correction_of_the_start_is_labelled_at_once(bench):
    said = list(speech("a", 30))
    correction = replace(said[0], text=f"{said[0].text} indeed")
    bench.append_in_batches([(0, [*said[:20], Close("a")]), (1, [correction, *said[20:]])])
    bench.settle(bench.processor(ALL))
    assert bench.labels_sent()[-1]["utterances"] == 30


def test_the_meeting_that_follows_a_stray_close_at_once_stays_open(bench):
    bench.append([*speech("a", 30), Close("a"), Open("a", "Next"), *other_speech("a", 10, 100)], key=None)
    bench.settle(bench.processor(ALL))
    assert {labels["conversation_id"] for labels in bench.labels_sent()} == {"a"}
