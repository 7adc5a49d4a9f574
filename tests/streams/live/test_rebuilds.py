"""When Redis is rebuilt from what Kafka still has, every record goes to the part that it was in."""

import itertools
import re

import pytest
from msgspec.structs import replace

from rolecall.events import Close, Open, RoleVerdict, SpeakerUpdate, Verdict
from rolecall.live.final_events import marked
from rolecall.live.history import History
from rolecall.live.records import Erase
from tests.streams.live.bench import close_idle, everything_stored, expire, sweep
from tests.streams.live.harness import gaps, other_speech, speech, unnumbered


def tagged(utterances, first=0):
    """Each ends in a tag of its own, by which it is found wherever it is kept or sent."""
    return [replace(said, text=f"{said.text} zebra zq{first + said.seq}zq") for said in utterances]


def tags_in(text):
    return set(map(int, re.findall(r"zq(\d+)zq", text)))


def tags_by_part(outsider):
    logs = outsider.redis.keys(f"{outsider.settings.prefix}:log:*")
    return {log.rpartition(b":")[2].decode(): tags_in(repr(outsider.redis.lrange(log, 0, -1))) for log in logs}


def rebuild(bench, outsider, deleted=0):
    outsider.redis.flushall()
    bench.beginnings[0] = deleted
    bench.sent.clear()
    bench.read(processor := bench.processor())
    return processor


def meeting(day, is_dated=True):
    said = tagged(other_speech("a", 20, 100 * day + 7), 100 * day)
    return [Open("a", date=f"2026-03-0{day}" if is_dated else None), *said, Close("a")]


def wait_a_day(bench):
    bench.clock = itertools.count(next(bench.clock) + 86_400_000)


def week(style):
    events = []
    for day in range(4):
        said = tagged(other_speech("a", 12 + day, 100 * day + 7), 100 * day)
        stated = [Open("a", f"Day {day}", date=f"2026-03-0{day + 1}"), SpeakerUpdate("a", "S1", name="Ada Lovelace")]
        events += stated * ("open" in style) + (said if "seq" in style else unnumbered(said))
        events += [Close("a")] * ("close" in style)
    return [*events, Close("a")]


@pytest.mark.parametrize("style", ["seq", "seq close", "open seq", "open seq close", "open close"])
@pytest.mark.parametrize("deleted", [0, 1, 5, 13, 14, 16, 17, 21, 27, 30, 33])
def test_each_day_comes_back_as_itself_and_an_erased_one_not_at_all(bench, outsider, style, deleted):
    events = week(style)
    bench.read(bench.processor(), [*events, Erase("erase", "a~part3")])
    rebuild(bench, outsider, deleted)
    left, found = tags_in(repr(events[deleted:])), tags_by_part(outsider)
    sizes = {each["conversation_id"]: each["utterances"] for each in bench.labels_sent()}
    assert "a~part3" not in {*found, *sizes}
    assert not any(200 <= tag < 300 for tag in tags_in(everything_stored(outsider) + repr(bench.sent)))
    for day, name in ((0, "a"), (1, "a~part2"), (3, "a~part4")):
        own = {tag for tag in left if tag // 100 == day}
        assert own <= found.get(name, set())
        assert sizes.get(name, 0) == len(own)
    assert (bench.labels_sent()[-1]["conversation_id"], bench.labels_sent()[-1]["revision"]) == ("a~part4", 1)


@pytest.mark.parametrize("is_numbered", [True, False])
@pytest.mark.parametrize("deleted", [0, 40, 110, 130, 150])
def test_an_endless_channel_is_split_where_it_was(bench, outsider, deleted, is_numbered):
    bench.engine_settings = {"split_every": 600, "watch": ["zebra"]}
    said = tagged(speech("a", 600))
    bench.read(processor := bench.processor(), said if is_numbered else unnumbered(said))
    bench.read(processor, [Erase("erase", "a~part3")])
    sweep(bench, processor)
    kept, first_labels = tags_in(everything_stored(outsider)), bench.labels_sent()
    erased = set(range(600)) - kept
    assert len(erased) > 90

    processor = rebuild(bench, outsider, deleted)
    assert tags_in(repr(bench.sent)).isdisjoint(erased)
    assert tags_in(everything_stored(outsider)) == kept - set(range(deleted))
    for labels in bench.labels_sent():
        assert (labels in first_labels) != bool(gaps(labels))
    assert bench.labels_sent()[-1] == first_labels[-1]
    bench.sent.clear()
    bench.read(processor, list(speech("a", 800))[600:])
    assert bench.labels_sent(), "the channel is split again once the rebuild has caught up"


@pytest.mark.parametrize("erases", [False, True])
@pytest.mark.parametrize("cause", ["retention", "idleness"])
def test_a_part_that_the_clock_began_begins_there_again(bench, outsider, cause, erases):
    processor = bench.processor()
    for day, count in enumerate((30, 20, 10), 1):
        said = unnumbered(tagged(other_speech("a", count, 100 * day), 100 * day))
        if cause == "retention":
            bench.read(processor, [*said, Close("a")])
            expire(bench, outsider, processor)
        else:
            bench.read(processor, [Open("a", date=f"2026-03-0{day}"), *said])
            close_idle(bench, outsider, processor)
    bench.read(processor, [Erase("erase", "a~part2")] * erases)
    expected = [each for each in bench.labels_sent() if not (erases and each["conversation_id"] == "a~part2")]
    close_idle(bench, outsider, rebuild(bench, outsider))
    assert bench.labels_sent() == expected
    assert (200 in tags_in(everything_stored(outsider))) != erases


def test_a_recording_that_was_sent_again_after_retention_is_a_part_again(bench, outsider):
    recording = marked([Open("a"), *speech("a", 30), Close("a")])
    bench.read(processor := bench.processor(), recording)
    expire(bench, outsider, processor)
    bench.read(processor, recording)
    expected = bench.labels_sent()
    rebuild(bench, outsider)
    assert bench.labels_sent() == expected
    assert len(expected) == 2


def test_a_verdict_on_an_idle_show_is_taken_again(bench, outsider):
    bench.read(processor := bench.processor(), speech("a", 60))
    close_idle(bench, outsider, processor)
    speaker = bench.labels_sent()[0]["speakers"][1]["speaker"]
    bench.read(processor, [Verdict("a", 1, {speaker: RoleVerdict("host", 0.9)})])
    revised = bench.labels_sent()[1]
    rebuild(bench, outsider)
    assert bench.labels_sent() == [revised]


def test_a_bad_event_of_an_erased_part_is_not_copied_again(bench, outsider):
    bad = b'{"conversation_id": "a", "text": "A secret.", "seq": -1}'
    bench.read(bench.processor(), [*speech("a", 30), Close("a"), *other_speech("a", 9), bad, Erase("erase", "a~part2")])
    assert "secret" in repr(bench.sent)
    rebuild(bench, outsider)
    assert "secret" not in repr(bench.sent)


def test_a_channel_that_went_on_after_an_erasure_goes_on_without_its_open(bench, outsider):
    monday, tuesday = tagged(other_speech("a", 20)), list(speech("a", 90))
    bench.read(processor := bench.processor(), [Open("a", date="2026-03-02"), *monday, Erase("erase", "a")])
    bench.read(processor, [Open("a", date="2026-03-03"), *tuesday[:60]])
    bench.read(rebuild(bench, outsider, 40), [*tuesday[60:], Close("a"), *monday])
    [labels] = bench.labels_sent()
    assert (labels["conversation_id"], labels["utterances"], len(gaps(labels))) == ("a~part2", 73, 1)
    assert not tags_in(everything_stored(outsider) + repr(bench.sent))


def test_a_whole_meeting_long_after_a_rebuild_has_no_warning(bench, outsider):
    bench.read(bench.processor(), unnumbered([*speech("a", 30), Close("a")]))
    processor = rebuild(bench, outsider, 31)
    bench.clock = itertools.count(4 * 10**12)
    bench.read(processor, unnumbered([*other_speech("a", 20), Close("a")]))
    [labels] = bench.labels_sent()
    assert (labels["conversation_id"], gaps(labels)) == ("a~part2", [])


@pytest.mark.parametrize("deleted", [5, 22, 26])
def test_speech_that_followed_a_close_stays_in_its_erased_part(bench, outsider, deleted):
    said = tagged(speech("a", 40))
    bench.read(bench.processor(), [*said[:20], Close("a"), *said[20:], Erase("erase", "a~part1")])
    close_idle(bench, outsider, rebuild(bench, outsider, deleted))
    assert not tags_in(everything_stored(outsider) + repr(bench.sent))


def test_a_day_whose_open_is_gone_still_ends_at_the_next_date(bench, outsider):
    monday, tuesday = (unnumbered(tagged(other_speech("a", 20, first), first)) for first in (0, 100))
    bench.read(bench.processor(), [Open("a", date="2026-03-02"), *monday, Close("a")])
    processor = rebuild(bench, outsider, 5)
    bench.read(processor, [Open("a", date="2026-03-03"), *tuesday, Close("a")])
    assert tags_by_part(outsider) == {"a": set(range(4, 20)), "a~part2": set(range(100, 120))}


def test_a_recording_whose_first_copy_is_gone_displaces_no_later_day(bench, outsider):
    days = [marked([*tagged(other_speech("a", 20, first), first), Close("a")]) for first in (0, 100, 200)]
    bench.read(bench.processor(), [*days[0], *days[1], *days[0], *days[2], Erase("erase", "a~part3")])
    rebuild(bench, outsider, len(days[0]))
    assert tags_by_part(outsider) == {"a~part2": set(range(100, 120))}


def test_strays_with_one_timestamp_and_offset_are_told_apart(bench, outsider):
    bench.engine_settings, said = {"split_every": 600}, tagged(speech("a", 400))
    events = [*said, Close("a")]
    for first in range(0, len(events), 4):
        bench.clock = itertools.repeat(first)
        for partition, event in enumerate(events[first : first + 4]):
            bench.append([event], partition, key=None)
    bench.settle(bench.processor(range(4)))
    expected = bench.labels_sent()
    outsider.redis.flushall()
    bench.sent.clear()
    bench.settle(bench.processor(range(4)))
    assert len(expected) > 2
    assert bench.labels_sent() == expected


@pytest.mark.parametrize("erases", [True, False])
@pytest.mark.parametrize("first_at_home", [0, 5])
@pytest.mark.parametrize("has_backup", [False, True])
def test_a_later_day_at_home_does_not_overtake_a_day_of_strays(bench, outsider, erases, first_at_home, has_backup):
    bench.read(processor := bench.processor(range(4)), meeting(1))
    backup = {key: outsider.redis.dump(key) for key in outsider.redis.scan_iter()} if has_backup else {}
    wait_a_day(bench)
    bench.read(processor, meeting(2)[:first_at_home])
    bench.append(meeting(2)[first_at_home:], partition=1)
    bench.settle(processor)
    wait_a_day(bench)
    bench.read(processor, [*[Erase("erase", "a~part2")] * erases, *meeting(3)])
    before, labels = tags_by_part(outsider), bench.labels_sent()
    assert len(before) == 3 - erases
    outsider.redis.flushall()
    for key, value in backup.items():
        outsider.redis.restore(key, 0, value)
    bench.settle(bench.processor(range(4)))
    assert tags_by_part(outsider) == before
    assert all(each in labels for each in bench.labels_sent())


def test_an_erased_day_without_keys_stays_erased_when_the_home_has_only_the_request_left(bench, outsider):
    processor = bench.processor(range(4))
    for partition, day in enumerate((1, 2)):
        bench.append(meeting(day), partition, key=None)
        bench.settle(processor)
        wait_a_day(bench)
    bench.read(processor, [Erase("erase", "a~part2")])
    outsider.redis.flushall()
    bench.beginnings[0] = len(meeting(1))
    bench.sent.clear()
    bench.settle(bench.processor(range(4)))
    assert not tags_in(everything_stored(outsider) + repr(bench.sent))


@pytest.mark.parametrize("deleted", [None, 8, 22])
def test_send_does_not_bring_back_a_part_that_was_erased_after_it_expired_or_was_lost(bench, outsider, deleted):
    bench.read(processor := bench.processor(), [*marked(meeting(1)), *marked(meeting(2))])
    if deleted is None:
        expire(bench, outsider, processor)
    else:
        processor = rebuild(bench, outsider, deleted)
    bench.read(processor, [*marked(meeting(3)), Erase("erase", "a~part1")])
    bench.sent.clear()
    bench.read(processor, marked(meeting(1)))
    assert not tags_in(everything_stored(outsider) + repr(bench.sent)) & set(range(100, 200))


@pytest.mark.parametrize("deleted_recordings", [0, 1])
def test_a_recording_that_was_sent_again_after_retention_is_rebuilt_whole(bench, outsider, deleted_recordings):
    first, second = (marked(meeting(day, is_dated=False)) for day in (1, 2))
    bench.read(processor := bench.processor(), first)
    expire(bench, outsider, processor)
    for recording in (second, first):
        wait_a_day(bench)
        bench.read(processor, recording)
    labels = bench.labels_sent()
    rebuild(bench, outsider, deleted_recordings * len(first))
    assert bench.labels_sent() == labels[deleted_recordings:]


def test_what_is_left_of_a_repeated_recording_is_the_same_in_every_rebuild(bench, outsider):
    recording = marked(meeting(1, is_dated=False))
    bench.read(bench.processor(), recording * 2)
    rebuild(bench, outsider, len(recording) + 1)
    labels = bench.labels_sent()
    assert labels[-1]["utterances"] == 20
    rebuild(bench, outsider, len(recording) + 1)
    assert bench.labels_sent() == labels


@pytest.mark.parametrize("order", [1, -1])
def test_a_recordings_last_delivery_counts_in_whatever_order_redis_lists_them(order):
    fields = [("uploaded 1 digest", "1000 21:0 [22,[[0,1]]]"), ("uploaded 3 digest", "9000 65:0 [22,[[0,3]]]")]
    assert History("a", dict(fields[::order])).recordings["digest"].parts == [(0, 3)]
