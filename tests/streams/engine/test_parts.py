"""Channels that never end are split into parts, which can be named."""

import gc
import itertools
import json
import tracemalloc

import pytest
from msgspec.structs import replace

from rolecall import Engine, Labels, Open, SpeakerUpdate, TopicShift, Utterance
from rolecall.engine import conversation, speech
from rolecall.engine.part_ids import channel_of, exact_id, part_id, part_number
from rolecall.events import RecogniserMessage
from tests.streams.engine.channels import day, on_air, parts_of, summary
from tests.support import MEETING, SHOW, labels_of, only, results_of


@pytest.mark.parametrize("name", ["a", "a~part", "a~part0", "~part2", "a\nb", "a~part2x"])
def test_a_parts_id_tells_its_channel_and_number(name):
    assert part_id(name, 1) == name
    for number in (1, 2, 30):
        assert (channel_of(exact := exact_id(part_id(name, number))), part_number(exact)) == (name, number)


@pytest.mark.parametrize(
    ("module", "limit", "most"),
    [
        (speech, "MAX_UTTERANCES", 3),
        (speech, "MAX_SPEAKERS", 3),
        (speech, "MAX_CHARACTERS", 3),
        (conversation, "MAX_LOG_ENTRIES", 3),
    ],
)
@pytest.mark.parametrize("numbered", [True, False])
def test_a_conversation_goes_on_as_its_next_part_at_each_limit(monkeypatch, module, limit, most, numbered):
    monkeypatch.setattr(module, limit, most)
    said = [Utterance("talk", "a", seq, f"S{seq}") for seq in range(5)]
    parts, results = parts_of(said if numbered else [replace(each, seq=None) for each in said])
    assert parts == [said[:3], said[3:]]
    assert summary(results) == [("talk", 1, "split", 3), ("talk~part2", 1, "end_of_input", 2)]
    assert {result.channel for result in results} == {"talk"}


def test_split_every_cuts_at_shifts_near_the_time_and_loses_nothing():
    said = list(on_air(4000))
    parts, results = parts_of(
        [Open("talk", "News"), SpeakerUpdate("talk", "S1", role="guest"), *said], split_every=1800
    )
    assert [each for part in parts for each in part] == said
    lengths = [part[-1].end - part[0].start for part in parts[:-1]]
    assert len(lengths) >= 6
    assert all(0.74 * 1800 < length < 1.4 * 1800 for length in lengths)
    labels, shifts = only(Labels, results), only(TopicShift, results)
    assert [each.utterances for each in labels] == [len(part) for part in parts]
    assert {(each.title, each.closed_by) for each in labels[:-1]} == {("News", "split")}
    assert sum(part[0].seq in {shift.seq for shift in shifts} for part in parts) > len(parts) / 2
    for shift in shifts:
        part = parts[part_number(shift.conversation_id) - 1]
        assert part[0].seq <= shift.seq <= part[-1].seq


def test_a_part_has_the_labels_of_its_speech_alone():
    parts, results = parts_of(on_air(1000), split_every=900)
    for part, labels in zip(parts, only(Labels, results), strict=True):
        alone = labels_of(part)
        assert (labels.speakers, labels.topics) == (alone.speakers, alone.topics)


def test_speech_with_no_times_and_no_shifts_is_still_split():
    parts, _ = parts_of([Utterance("talk", "Fourteen bytes", speaker="A")] * 1000, split_every=100)
    assert all(75 <= len(part) <= 140 for part in parts[:-1])
    assert sum(map(len, parts)) == 1000


def test_a_date_is_inherited_for_a_day():
    said = [Utterance("talk", "On air.", seq, "A", 600.0 * seq, 600.0 * seq + 599) for seq in range(400)]
    dates = [
        each.date for each in only(Labels, results_of([Open("talk", date="2026-01-05"), *said], split_every=36_000))
    ]
    assert (dates[:2], dates[-1]) == (["2026-01-05"] * 2, None)


def test_repeats_and_corrections_reach_the_part_before():
    said = list(on_air(500))
    (first, second), _ = parts_of(said, split_every=1500)
    fixed = replace(first[-1], text=first[-1].text + " Indeed.")
    parts, results = parts_of([*said, *said, fixed], split_every=1500)
    assert parts == [[*first[:-1], fixed], second]
    assert ("talk", 2, "split", len(first)) in summary(results)


def test_an_event_can_name_one_part():
    engine = Engine(split_every=1500)
    for said in on_air(500):
        engine.feed(said)
    speaker = engine.transcript("talk")[0].speaker
    [labels] = engine.feed(SpeakerUpdate(exact_id("talk"), speaker, name="Ada Lovelace"))
    assert (labels.conversation_id, labels.speakers[0].name) == ("talk", "Ada Lovelace")
    assert engine.accept(SpeakerUpdate("talk", speaker, name="Grace")) == "talk~part2"


def test_parts_that_were_exported_can_be_replayed_in_any_order():
    names = ["talk~part10", "talk", "talk~part2"]
    results = results_of(replace(said, conversation_id=name) for name in names for said in day(SHOW, 5))
    assert [(each.conversation_id, each.utterances) for each in only(Labels, results)] == [(name, 5) for name in names]


def test_captions_go_on_across_a_split_with_nothing_lost_or_repeated():
    def stamp(seconds):
        return f"00:{seconds // 60:02}:{seconds % 60:02}.000"

    cues = [f"{stamp(3 * n)} --> {stamp(3 * n + 3)}\n<v Ada>This is sentence {n}." for n in range(300)]
    parts, _ = parts_of([RecogniserMessage("talk", cue) for cue in cues for _ in range(2)], split_every=200)
    assert len(parts) >= 3
    assert [said.text for part in parts for said in part] == [f"This is sentence {n}." for n in range(300)]


def test_a_recognisers_speakers_and_times_go_on_across_splits_and_reconnects():
    def turn(order, connection):
        text = f"This is turn {order} of call {connection}."
        words = [
            {"text": w, "start": 3000 * order + 400 * n, "end": 3000 * order + 400 * n + 400}
            for n, w in enumerate(text.split())
        ]
        fields = {
            "type": "Turn",
            "turn_order": order,
            "end_of_turn": True,
            "speaker_label": "AB"[order % 2],
            "words": words,
        }
        return RecogniserMessage("talk", json.dumps(fields), str(connection))

    messages = [turn(order, connection) for connection in range(4) for order in range(70)]
    [whole], parts = parts_of(messages)[0], parts_of(messages, split_every=100)[0]
    assert len(parts) > 4
    assert [replace(said, seq=0) for part in parts for said in part] == [replace(said, seq=0) for said in whole]


def test_memory_stays_flat_however_many_parts_pass(model):
    engine, said, used = Engine(model, split_every=300), on_air(10_000), []
    tracemalloc.start()
    for _ in range(5):
        for count, utterance in enumerate(itertools.islice(said, 2000)):
            engine.accept(utterance)
            if count % 100 == 0:
                engine.results()
        gc.collect()
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert len(list(engine)) <= 5
    assert used[-1] - used[1] < 200_000


def test_the_parts_of_the_longest_id_can_be_named_but_no_id_may_be_longer():
    name, engine = "x" * 512, Engine()
    for said in [*day(MEETING, 30), *day(SHOW, 30)]:
        engine.feed(replace(said, conversation_id=name))
    [labels] = only(Labels, engine.feed(json.dumps({"type": "close", "conversation_id": f"{name}~part2"})))
    assert labels.conversation_id == f"{name}~part2"
    for too_long in (f"{name}x", f"{name}x~part2"):
        assert "at most 512" in engine.feed({"conversation_id": too_long, "text": "Hello."})[0].reason


def test_a_first_part_can_be_named_before_it_has_speech():
    said = day(SHOW, 5)
    labels = labels_of([SpeakerUpdate(exact_id("talk"), said[0].speaker, name="Ada Lovelace"), *said])
    assert (labels.conversation_id, labels.speakers[0].name) == ("talk", "Ada Lovelace")
