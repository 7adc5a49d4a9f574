"""What follows when Redis or Kafka loses something."""

from contextlib import suppress

import pytest
from msgspec.structs import replace

from rolecall.errors import RolecallError
from rolecall.events import Close
from rolecall.live.outages import FencedError, OutageError
from rolecall.live.records import Erase
from tests.streams.live.bench import age, close_idle, everything_stored, sweep
from tests.streams.live.harness import SECRETS, gaps, other_speech, speech


def reclaim(bench, processor):
    processor.assign(set(processor.partitions))
    bench.run(processor.claim())
    bench.run(processor.deliver())


@pytest.fixture
def policy(outsider):
    yield lambda name: outsider.redis.config_set("maxmemory-policy", name)
    outsider.redis.config_set("maxmemory-policy", "noeviction", "maxmemory", 0)


def test_a_revision_never_goes_backwards_after_redis_is_lost(bench, outsider):
    processor, said = bench.processor(), list(speech("a", 40))
    for first in (0, 10, 20):
        bench.read(processor, said[first : first + 10])
        close_idle(bench, outsider, processor)
    outsider.redis.flushall()
    bench.read(processor := bench.processor())
    close_idle(bench, outsider, processor)
    bench.read(processor, [*said[30:], Close("a")])
    assert outsider.labels(4) == [("a", revision, 10 * revision) for revision in (1, 2, 3, 4)]


def test_a_rebuild_does_not_send_older_revisions_again(bench, outsider):
    events = [event for said in speech("a", 3) for event in (said, Close("a"))]
    bench.read(bench.processor(), events)
    outsider.redis.flushall()
    bench.read(bench.processor())
    assert bench.metrics.registry.get_sample_value("rolecall_results_total", {"type": "labels"}) == 3 + 1


@pytest.mark.parametrize("numbered", [True, False])
def test_labels_say_so_when_redis_is_lost_and_kafka_has_dropped_the_start(bench, outsider, numbered):
    bench.read(
        bench.processor(), [*(each if numbered else replace(each, seq=None) for each in speech("a", 90)), Close("a")]
    )
    outsider.redis.flushall()
    bench.beginnings[0] = 85
    bench.read(bench.processor())
    assert outsider.labels(2) == [("a", 1, 90), ("a", 2, 5)]
    assert [len(gaps(each)) for each in outsider.results("labels")] == [0, 1]
    assert bench.metric("rolecall_incomplete_labels_total") == 1


def test_a_close_that_is_all_that_is_left_replaces_no_labels(bench, outsider):
    bench.read(bench.processor(), [*speech("a", 9), Close("a")])
    outsider.redis.flushall()
    bench.beginnings[0] = 9
    bench.read(bench.processor(), [*speech("b", 1), Close("b")])
    assert outsider.labels(2) == [("a", 1, 9), ("b", 1, 1)]


@pytest.mark.parametrize("closes", [1, 0])
def test_the_day_that_kafka_still_has_is_rebuilt_as_the_part_that_it_was(bench, outsider, closes):
    monday, tuesday = [*speech("a", 30), *[Close("a")] * closes], [*other_speech("a", 20), Close("a")]
    bench.read(bench.processor(), [*monday, *tuesday])
    outsider.redis.flushall()
    bench.beginnings[0] = len(monday)
    bench.read(bench.processor(), [*other_speech("a", 10, 100), Close("a")])
    assert outsider.labels(3) == [("a", 1, 30), ("a~part2", 1, 20), ("a~part3", 1, 10)]


@pytest.mark.parametrize("closes", [1, 0])
def test_labels_say_so_when_the_start_of_the_next_day_was_deleted_unread(bench, outsider, closes):
    monday = [*speech("a", 60), *[Close("a")] * closes]
    bench.read(processor := bench.processor(), monday)
    bench.append([*other_speech("a", 50), Close("a")])
    bench.beginnings[0] = len(monday) + 20
    bench.read(processor)
    assert outsider.labels(2) == [("a", 1, 60), ("a~part2", 1, 30)]
    assert gaps(bench.labels_sent()[-1]) == ["Speech is missing: events were lost, and about 20 utterances are absent."]


def test_events_that_kafka_deleted_unread_show_until_they_are_sent_again(bench, outsider):
    said = list(speech("a", 30))
    bench.read(processor := bench.processor(), [*said[:10], *speech("whole", 1)])
    bench.append([*said[10:], Close("a"), *list(speech("whole", 2))[1:], Close("whole")])
    bench.beginnings[0] = 18
    bench.read(processor)
    bench.read(processor, [*said, Close("a")])
    assert outsider.labels(3) == [("a", 1, 23), ("a", 2, 30), ("whole", 1, 2)]
    assert [gap for each in outsider.results("labels") for gap in gaps(each)] == [
        "Speech is missing: events were lost, and about 7 utterances are absent."
    ]


@pytest.mark.parametrize("was_open", [False, True])
def test_labels_say_so_when_only_strays_were_lost(bench, outsider, was_open):
    said, home, other = list(speech("a", 30)), bench.processor([0, 1]), bench.processor([2, 3])
    bench.append(said[:10], key=None)
    bench.read(home, speech("keyed", 2))
    if was_open:
        bench.settle(home, other)
    bench.append(said[10:17], partition=2, key=None)
    bench.append([*said[17:], Close("a")], key=None)
    bench.beginnings[2] = 7
    bench.read(other)
    reclaim(bench, home)
    bench.read(home, [Close("keyed")])
    bench.settle(home, other)
    assert {each["conversation_id"]: gaps(each) for each in outsider.wait_for("labels", 2)} == {
        "a": ["Speech is missing: events were lost, and about 7 utterances are absent."],
        "keyed": [],
    }


def test_labels_say_so_when_the_strays_that_were_lost_were_the_last(bench, outsider):
    said, processor = list(speech("a", 30)), bench.processor(range(4))
    bench.append(said[:10], key=None)
    bench.settle(processor)
    bench.append([*said[10:], Close("a")], partition=2, key=None)
    bench.beginnings[2] = 21
    with suppress(FencedError):
        bench.read(processor)
    reclaim(bench, processor)
    bench.read(processor)
    close_idle(bench, outsider, processor)
    assert gaps(outsider.wait_for("labels")[0]) == [
        "Speech may be missing: events were lost before they could be analysed."
    ]


def test_labels_say_so_when_all_that_went_to_an_added_partition_was_lost(bench, outsider):
    said = list(speech("a", 30))
    bench.read(processor := bench.processor(range(4)), said[:10])
    outsider.add_partitions(6)
    bench.append([*said[10:], Close("a")], partition=5)
    bench.beginnings[5] = 21
    with suppress(FencedError):
        bench.read(processor := bench.processor(range(6)))
    reclaim(bench, processor)
    bench.read(processor)
    close_idle(bench, outsider, processor)
    assert gaps(outsider.wait_for("labels")[0]) == [
        "Speech may be missing: events were lost before they could be analysed."
    ]


def test_a_volatile_policy_has_nothing_to_evict(bench, outsider, policy):
    policy("volatile-lru")
    bench.read(processor := bench.processor(), [*SECRETS, Erase("erase", "a"), *speech("b", 3), Close("b")])
    age(outsider, 8 * 86_400)
    sweep(bench, processor)
    before = everything_stored(outsider)
    outsider.redis.config_set("maxmemory", 1)
    outsider.redis.config_set("maxmemory", 0)
    assert everything_stored(outsider) == before
    assert {outsider.redis.ttl(key) for key in outsider.redis.keys(f"{outsider.settings.prefix}:*")} == {-1}


def test_a_policy_that_evicts_any_key_is_refused_at_the_start_and_waited_out_later(bench, policy):
    processor = bench.processor()
    policy("allkeys-lru")
    with pytest.raises(RolecallError, match="noeviction"):
        bench.processor()
    for work in (processor.sweep, processor.claim):
        with pytest.raises(OutageError, match="noeviction"):
            bench.run(work())
    policy("noeviction")
    assert bench.run(processor.claim())


@pytest.mark.parametrize("kinds", [["log"], ["channel"], ["conversation"], ["log", "channel", "conversation"]])
@pytest.mark.parametrize("is_cached", [False, True])
def test_no_evicted_key_causes_a_silent_loss(bench, outsider, kinds, is_cached):
    said = [replace(each, seq=None) for each in speech("a", 30)]
    bench.read(processor := bench.processor(), said[:20])
    outsider.redis.delete(*(f"{outsider.settings.prefix}:{kind}:a" for kind in kinds))
    bench.read(processor if is_cached else bench.processor(), said[20:25])
    bench.read(bench.processor(), [*said[25:], Close("a")])
    [labels] = outsider.wait_for("labels")
    is_whole = is_cached or "log" not in kinds
    assert (labels["utterances"], bool(gaps(labels))) == ((30, False) if is_whole else (10, True))


def test_an_evicted_offset_is_refused_rather_than_counted_twice(bench, outsider):
    bench.read(bench.processor(), speech("a", 3))
    outsider.redis.delete(f"{outsider.settings.prefix}:partition:0")
    with pytest.raises(RolecallError, match="lost a partition's offset"):
        bench.processor()
