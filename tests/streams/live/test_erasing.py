"""What is erased stays erased, and all else goes on."""

import itertools
from datetime import UTC, datetime

import pytest

from rolecall.events import Close, Open, RecogniserMessage, SpeakerUpdate, Utterance
from rolecall.live.final_events import marked
from rolecall.live.outages import FencedError
from rolecall.live.records import Erase
from tests.streams.live.bench import age, close_idle, everything_stored, stored_keys, sweep
from tests.streams.live.harness import SECRETS, as_json, other_speech, speech
from tests.support import results_of


@pytest.mark.parametrize("has_expired", [False, True])
def test_a_rebuild_publishes_nothing_of_what_was_erased(bench, outsider, has_expired):
    bench.read(processor := bench.processor(), [*SECRETS, Close("a")])
    if has_expired:
        age(outsider, 8 * 86_400)
        sweep(bench, processor)
    late = [Utterance("a", "Another secret."), b'{"conversation_id": "a", "text": ["A broken secret."]}']
    bench.read(processor, [Erase("erase", "a"), *late])
    outsider.redis.flushall()
    bench.read(bench.processor())
    assert bench.metrics.registry.get_sample_value("rolecall_results_total", {"type": "labels"}) == 1
    assert stored_keys(outsider, "a") == [b"channel"]
    assert [each["original"] for each in outsider.wait_for("rejected", 2)] == ["", ""]
    assert "secret" not in everything_stored(outsider) + repr(outsider.results("rejected"))


def day(number, said):
    return [Open("a", date=f"2026-03-0{number}"), *said, Close("a")]


@pytest.mark.parametrize("key", [b"key", None])
def test_a_later_day_goes_on_after_an_erasure_and_nothing_erased_comes_back(bench, outsider, key):
    erased, tuesday, wednesday = day(1, SECRETS), day(2, speech("a", 9)), day(3, other_speech("a", 7))
    bench.read(processor := bench.processor(range(4)), erased)
    bench.read(processor, [Erase("erase", "a"), *erased, *SECRETS])
    bench.append(
        [*tuesday, *SECRETS, *erased, b'{"conversation_id": "a", "text": ["secret"]}'][: None if key else -1], key=key
    )
    bench.settle(processor)
    bench.read(processor, [*wednesday, SpeakerUpdate("a~part1", "Mallory", name="A secret")])
    for _ in range(2):
        bench.settle(processor)
        assert outsider.labels(3) == [("a", 1, 20), ("a~part2", 1, 9), ("a~part3", 1, 7)]
        assert "secret" not in everything_stored(outsider) + repr(outsider.results("rejected"))
        assert outsider.redis.exists(*(f"{outsider.settings.prefix}:log:a~part{number}" for number in (2, 3))) == 2
        outsider.redis.flushall()
        processor = bench.processor(range(4))


def test_erased_speech_does_not_come_back_after_a_later_day_that_closed_when_idle(bench, outsider):
    opening, *said, _ = day(2, speech("a", 9))
    bench.read(processor := bench.processor(), [*day(1, SECRETS), Erase("erase", "a"), opening, *said[:5]])
    close_idle(bench, outsider, processor)
    bench.read(processor, said[4:])
    close_idle(bench, outsider, processor)
    bench.read(processor, [*SECRETS, Close("a")])
    assert "secret" not in everything_stored(outsider)
    assert outsider.labels(2)[-2:] == [("a~part2", 1, 5), ("a~part2", 2, 9)]


def test_a_channel_that_went_on_can_be_erased_again(bench, outsider):
    days = [day(1, SECRETS), day(2, SECRETS), day(3, speech("a", 5))]
    bench.append([*days[0], Erase("erase", "a"), *days[1]])
    bench.read(processor := bench.processor())
    bench.read(processor, [Erase("erase", "a"), *days[1], *days[2]])
    for is_lost in (False, True):
        if is_lost:
            outsider.redis.flushall()
        outsider.redis.hdel(f"{outsider.settings.prefix}:meta", "journal_offset")
        bench.read(bench.processor())
        assert outsider.labels(2) == [("a~part2", 1, 20), ("a~part3", 1, 5)]
        assert "secret" not in everything_stored(outsider)
        assert outsider.redis.exists(f"{outsider.settings.prefix}:log:a~part3")


def test_a_channel_with_no_date_goes_on_only_after_the_day_of_its_erasure(bench, outsider):
    bench.clock = itertools.count(int(datetime(2026, 3, 1, 9, tzinfo=UTC).timestamp() * 1000))
    bench.read(bench.processor(), [*SECRETS, Erase("erase", "a"), *day(1, SECRETS), *day(2, speech("a", 5))])
    assert outsider.labels(1) == [("a~part2", 1, 5)]


def test_an_erasure_on_another_partition_reaches_the_home(bench, outsider):
    bench.read(home := bench.processor([0]), SECRETS)
    bench.read(bench.processor([1]), [Erase("erase", "a")], partition=1)
    with pytest.raises(FencedError):
        bench.read(home, [Close("a")])
    bench.run(home.claim())
    bench.run(home.deliver())
    bench.read(home)
    assert "erased" in outsider.wait_for("rejected")[0]["reason"]
    assert "secret" not in everything_stored(outsider)


def test_one_part_can_be_erased_and_the_others_stay_whole(bench, outsider):
    days = [*speech("a", 30), Close("a"), *SECRETS, Close("a"), *other_speech("a", 10)]
    bench.append([*days, Erase("erase", "a~part2"), *other_speech("a", 12)[10:], Close("a")])
    for _ in range(2):
        outsider.redis.flushall()
        sent = bench.metrics.registry.get_sample_value("rolecall_results_total", {"type": "labels"})
        bench.read(processor := bench.processor())
        sweep(bench, processor)
        assert "secret" not in everything_stored(outsider)
    assert bench.metrics.registry.get_sample_value("rolecall_results_total", {"type": "labels"}) - sent == 2
    bench.read(processor, [SpeakerUpdate("a~part1", days[0].speaker, name="Ada Lovelace")])
    assert outsider.labels(4) == [("a", 1, 30), ("a", 2, 30), ("a~part2", 1, 20), ("a~part3", 1, 12)]


@pytest.mark.parametrize("opens", [True, False])
@pytest.mark.parametrize("erased_after", range(1, 5))
def test_erasing_monday_just_as_wednesday_begins_changes_no_other_day(bench, outsider, erased_after, opens):
    events = []
    for title, skip in (("Monday", 0), ("Tuesday", 300), ("Wednesday", 100)):
        begins_at = len(events)
        stated = [Open("a", title), SpeakerUpdate("a", "S9", name="Ada Lovelace")]
        events += [*stated * opens, *other_speech("a", 20, skip), Close("a")]
    at = begins_at + erased_after
    bench.read(bench.processor(), [*events[:at], Erase("erase", "a~part1"), *events[at:]])
    assert bench.labels_sent() == as_json(results_of(events), "labels")


def test_erasing_a_part_leaves_none_of_it_in_the_parts_that_it_first_overwrote(bench, outsider):
    bench.engine_settings = {"split_every": 600}
    bench.read(bench.processor(), [*speech("a", 200), Close("a"), *SECRETS, Close("a"), Erase("erase", "a~part3")])
    assert [each["utterances"] for each in bench.labels_sent()][2:] == [20]
    assert "secret" not in everything_stored(outsider)


def test_erasing_yesterday_keeps_the_sentence_that_a_recogniser_has_half_finished(bench):
    def cue(second, text):
        return RecogniserMessage("a", f"00:00:{second:02}.000 --> 00:00:{second + 2:02}.000\n{text}")

    today = [Open("a", date="2026-03-02"), cue(0, "Good morning all."), cue(2, "The budget for the harbour")]
    bench.read(processor := bench.processor(), [*day(1, SECRETS), *today, Erase("erase", "a~part1")])
    bench.read(processor, [cue(4, "is now approved."), Close("a")])
    assert bench.labels_sent()[-1]["words"] == 11


@pytest.mark.parametrize("arrival", [(0, 1, 2, 3), (3, 2, 1, 0)])
def test_a_later_day_goes_on_whole_when_its_events_have_no_key(bench, outsider, arrival):
    bench.read(processor := bench.processor(range(4)), [*day(1, SECRETS), Erase("erase", "a")])
    for events in (SECRETS, day(2, speech("a", 200)), SECRETS):
        bench.clock = itertools.count(next(bench.clock) + 60_000)
        bench.append_in_batches([(partition, events[partition::4]) for partition in arrival])
    bench.settle(processor)
    assert [(each["conversation_id"], each["utterances"]) for each in bench.labels_sent()] == [("a~part2", 200)]
    assert len(outsider.wait_for("rejected", 40)) == 40
    assert "secret" not in everything_stored(outsider) + repr(bench.sent)


def test_an_erasure_on_another_partition_reaches_a_home_that_holds_strays(bench, outsider):
    bench.append(SECRETS[:10], key=None)
    bench.read(home := bench.processor([0, 1]))
    bench.read(other := bench.processor([2, 3]), [Erase("erase", "a")], partition=2)
    home.assign({0, 1})
    bench.run(home.claim())
    bench.run(home.deliver())
    bench.read(home, [*SECRETS[10:], Close("a")])
    assert "secret" not in everything_stored(outsider)
    bench.settle(home, other)
    assert len(outsider.wait_for("rejected", 11)) == 11
    assert "secret" not in everything_stored(outsider) + repr(bench.sent)


def test_results_that_were_stored_before_an_erasure_are_not_sent_after_it(bench, outsider):
    bench.read(bench.processor([0]), [*SECRETS, Close("a"), *speech("b", 2), Close("b")])
    bench.read(bench.processor([1]), [Erase("erase", "a")], partition=1)
    bench.sent.clear()
    bench.processor([0])
    assert [each["conversation_id"] for each in bench.labels_sent()] == ["b"]
    assert "Mallory" not in everything_stored(outsider) + repr(bench.sent)


@pytest.mark.parametrize("deleted", [0, 25, 55, 66])
def test_send_does_not_bring_back_an_erased_part_after_redis_is_lost(bench, outsider, deleted):
    recordings = marked([*speech("a", 30), Close("a"), *SECRETS, Close("a"), *other_speech("a", 12), Close("a")])
    bench.read(bench.processor(), [*recordings, Erase("erase", "a~part2")])
    outsider.redis.flushall()
    bench.beginnings[0] = deleted
    bench.sent.clear()
    bench.read(processor := bench.processor())
    bench.read(processor, recordings)
    assert "Mallory" not in everything_stored(outsider) + repr(bench.sent)
    assert {30, 12} <= {each["utterances"] for each in bench.labels_sent()}


def test_a_second_request_to_erase_takes_no_later_day_with_it_in_a_rebuild(bench, outsider):
    processor = bench.processor()
    for events in (day(1, SECRETS), [Erase("erase", "a")], [Erase("erase", "a")], day(2, speech("a", 9))):
        bench.read(processor, events)
    outsider.redis.flushall()
    bench.sent.clear()
    bench.read(processor := bench.processor())
    bench.read(processor, day(3, other_speech("a", 7)))
    found = [(each["conversation_id"], each["utterances"]) for each in bench.labels_sent()]
    assert found == [("a~part2", 9), ("a~part3", 7)]
