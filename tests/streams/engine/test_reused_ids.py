"""Other speech under an id that has been used begins the next part, and a correction does not."""

import pytest
from msgspec.structs import replace

from rolecall import Close, Engine, Labels, Mention, Open, SpeakerUpdate, Utterance
from rolecall.engine import Sent
from rolecall.engine.part_ids import exact_id
from rolecall.events import RecogniserMessage
from tests.streams.engine.channels import day, parts_of
from tests.support import MEETING, SHOW, only, results_of


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("closes", [[Close("talk")], []], ids=["closed", "open"])
@pytest.mark.parametrize(("first", "second"), [(200, 120), (20, 120), (200, 3)])
def test_a_meeting_that_numbers_from_0_again_is_the_next_part(first, second, closes, timed):
    monday, tuesday = day(MEETING, first, timed=timed), day(SHOW, second, timed=timed)
    parts, results = parts_of([*monday, *closes, *tuesday, *closes])
    assert parts == [monday, tuesday]
    assert [(each.revision, each.utterances) for each in only(Labels, results)] == [(1, first), (1, second)]


@pytest.mark.parametrize("greetings", [("Good morning, all.",) * 3, [f"Good morning, it is {d}day." for d in "abc"]])
def test_a_standing_greeting_stays_with_each_day(greetings):
    days = [day(MEETING, 30, first) for first in (0, 50, 100)]
    days = [[Utterance("talk", text, 0, "A"), *said[1:]] for text, said in zip(greetings, days, strict=True)]
    assert parts_of(event for said in days for event in (*said, Close("talk")))[0] == days


def test_days_that_differ_by_a_word_in_every_line_are_both_kept():
    days = [
        [Utterance("talk", f"On {name} we come to item {n}.", n, "A") for n in range(20)] for name in ("Mon", "Tue")
    ]
    assert parts_of([*days[0], Close("talk"), *days[1]])[0] == days


@pytest.mark.parametrize("restored_after", [None, 3, 6])
def test_a_standing_script_after_a_new_greeting_overwrites_nothing(restored_after):
    script = ["This is being recorded.", "Please silence your phones.", "Be brief.", "The clerk will call the roll."]
    days = []
    for greeting, first in (("Good morning, it is Monday.", 0), ("Welcome back everyone.", 100)):
        texts = [greeting, *script, *(said.text for said in day(MEETING, 25, first))]
        days.append([Utterance("talk", text, seq, "A") for seq, text in enumerate(texts)])
    engine, log = Engine(keep_log=True), []
    for event in [*days[0], Close("talk"), *days[1][:restored_after]]:
        engine.feed(event)
        log += engine.changes()
    if restored_after:
        engine = Engine()
        engine.restore("talk", [entry for change in log for entry in change.entries], log[-1].sent)
        for event in days[1][restored_after:]:
            engine.feed(event)
    assert [[said.text for said in engine.transcript(name)] for name in engine] == [
        [said.text for said in each] for each in days
    ]


@pytest.mark.parametrize(
    ("count", "between"), [(1, [Open("talk", "Board")]), (1, [Close("talk")]), (2, [Open("talk", "Board")]), (2, [])]
)
def test_a_sound_check_is_kept_beside_the_meeting(count, between):
    check, meeting = day(SHOW, count), day(MEETING, 30)
    assert parts_of([*check, *between, *meeting])[0] == [check, meeting]


@pytest.mark.parametrize("count", [1, 2, 25])
@pytest.mark.parametrize("is_recognised", [False, True])
def test_a_recording_sent_into_live_speech_overwrites_none_and_is_not_overwritten(count, is_recognised):
    live = [f"Item {number} comes next." for number in range(50)]
    cues = [f"00:{number:02}:00.000 --> 00:{number:02}:02.000\n{text}" for number, text in enumerate(live)]
    events = (
        [RecogniserMessage("talk", cue) for cue in cues]
        if is_recognised
        else [Utterance("talk", each) for each in live]
    )
    sent = day(SHOW, count)
    parts, _ = parts_of([*events[:40], Open("talk"), *sent, Close("talk"), *events[40:]])
    assert [[said.text for said in part] for part in parts] == [live[:40], [*(said.text for said in sent), *live[40:]]]


def test_a_recognisers_numbers_step_over_utterances_that_come_between_its_messages():
    texts = [f"Item {number} comes next." for number in range(12)]
    events = [
        RecogniserMessage("talk", f"00:{number:02}:00.000 --> 00:{number:02}:02.000\n{text}")
        if number % 3
        else Utterance("talk", text)
        for number, text in enumerate(texts)
    ]
    [said], _ = parts_of(events)
    assert sorted(each.text for each in said) == sorted(texts)


def test_a_log_of_the_first_release_keeps_the_numbers_that_its_recogniser_gave():
    def cue(minute, text):
        return RecogniserMessage("talk", f"00:{minute:02}:00.000 --> 00:{minute:02}:02.000\n{text}")

    engine = Engine()
    log = [cue(0, "First."), Utterance("talk", "Typed.", 9), cue(1, "Secund."), Utterance("talk", "Second.", 1)]
    engine.restore("talk", log, Sent())
    for event in (cue(2, "Third."), Close("talk")):
        engine.feed(event)
    found = {said.seq: said.text for said in engine.transcript("talk")}
    assert found == {0: "First.", 1: "Second.", 9: "Typed.", 10: "Third."}


def test_a_correction_that_a_late_title_follows_stays_a_correction():
    said = day(MEETING, 30)
    fixed = replace(said[0], text="Welcome aboard, sailors.")
    assert parts_of([*said[:20], fixed, Open("talk", "Board"), *said[20:]])[0] == [[fixed, *said[1:]]]


def test_a_meeting_of_one_sentence_is_kept_beside_the_last():
    monday, tuesday = day(MEETING, 30), [Utterance("talk", "Cancelled, nobody came.", 0, "A")]
    assert parts_of([*monday, Close("talk"), *tuesday, Close("talk")])[0] == [monday, tuesday]


@pytest.mark.parametrize("correct", [str.upper, "{} Right.".format, lambda text: text.replace(" the ", " a ")])
def test_a_second_pass_over_everything_is_corrections(correct):
    draft = day(MEETING, 100)
    final = [replace(said, text=correct(said.text)) for said in draft]
    assert parts_of([*draft, Close("talk"), *final])[0] == [final]


def test_sending_either_day_again_changes_nothing():
    monday, tuesday = ([*said, Close("talk")] for said in (day(MEETING, 60), day(SHOW, 30)))
    assert results_of([*monday, *tuesday, *monday, *tuesday, *monday]) == results_of([*monday, *tuesday])


@pytest.mark.parametrize("titles", [("Monday", "Tuesday"), ("Standup", "Standup")])
def test_what_is_stated_before_the_next_day_goes_with_it_and_never_relabels_the_last(titles):
    days, names = [day(MEETING, 30), day(MEETING, 30, 100)], ["Ada Lovelace", "Grace Hopper"]
    speaker, events = days[0][0].speaker, []
    for title, name, said in zip(titles, names, days, strict=True):
        said[0] = replace(said[0], speaker=speaker)
        events += [Open("talk", title), SpeakerUpdate("talk", speaker, name=name), *said, Close("talk")]
    found = [(each.title, each.speakers[0].name) for each in only(Labels, results_of(events))]
    assert found == list(zip(titles, names, strict=True))


def named_days(names, named_after):
    """Meetings with no `open`, whose producer names both speakers after that many utterances."""
    for number, pair in enumerate(names):
        said = [replace(each, speaker="AB"[each.seq % 2]) for each in day(MEETING, 30, 40 * number)]
        stated = [SpeakerUpdate("talk", label, name=name) for label, name in zip("AB", pair, strict=True)]
        yield [*said[:named_after], *stated, *said[named_after:], Close("talk")]


def last_names(events):
    newest = {each.conversation_id: each for each in only(Labels, results_of(events))}
    return [tuple(one.name for one in sorted(each.speakers, key=lambda one: one.speaker)) for each in newest.values()]


@pytest.mark.parametrize("named_after", [0, 1, 2, 3])
def test_each_day_keeps_its_own_names_without_an_open(named_after):
    names = [("Ada Lovelace", "Alan Turing"), ("Grace Hopper", "Alan Turing"), ("Alan Turing", "Ada Lovelace")]
    assert last_names([event for events in named_days(names, named_after) for event in events]) == names


@pytest.mark.parametrize("named_after", [0, 1, 5])
def test_a_name_that_is_corrected_between_two_days_stays_with_the_first(named_after):
    names = [("Ada Lovelace", "Alan Turing"), ("Grace Hopper", "Alan Turing"), ("Joan Clarke", "Ada Lovelace")]
    monday, tuesday, wednesday = named_days(names, named_after)
    events = [*monday, *tuesday, SpeakerUpdate("talk", "B", name="Kurt Gödel")]
    assert last_names(events) == [names[0], ("Grace Hopper", "Kurt Gödel")]
    assert last_names([*events, *wednesday]) == [names[0], ("Grace Hopper", "Kurt Gödel"), names[2]]


def closed_on_monday():
    engine = Engine()
    for event in [Open("talk", "Monday"), *day(MEETING, 30), Close("talk")]:
        engine.feed(event)
    return engine


def test_a_changed_title_waits_for_a_close_unless_it_names_its_part_and_an_added_detail_does_not():
    engine = closed_on_monday()
    assert [each.programme for each in engine.feed(Open("talk", programme="Standup"))] == ["Standup"]
    assert [each.title for each in engine.feed(Open(exact_id("talk"), "Mon."))] == ["Mon."]
    assert engine.feed(Open("talk", "Planning")) == []
    assert [(each.title, each.revision, each.closed_by) for each in engine.close_all()] == [("Planning", 4, "close")]


@pytest.mark.parametrize("title", ["Monday", "Planning"])
@pytest.mark.parametrize("dates", [(None, None), ("2026-03-02", "2026-03-03")])
def test_corrections_that_the_next_days_open_contradicts_stay_with_their_day(title, dates):
    monday, speaker = day(MEETING, 30), day(MEETING, 1)[0].speaker
    events = [Open("talk", "Monday", date=dates[0]), *monday, Close("talk")]
    events += [Open("talk", title), SpeakerUpdate("talk", speaker, name="Ada Lovelace")]
    events += [Open("talk", "Tuesday", date=dates[1]), *day(MEETING, 30, 100), Close("talk")]
    found = only(Labels, results_of(events))
    assert [(each.title, "Ada Lovelace" in {one.name for one in each.speakers}) for each in found] == [
        ("Monday", False),
        (title, True),
        ("Tuesday", False),
    ]


def test_an_open_that_comes_long_before_its_speech_still_goes_with_it():
    engine = closed_on_monday()
    events = [Open("talk", "Tuesday"), Close(exact_id("talk"), "idle"), *day(SHOW, 30), Close("talk")]
    newest = {each.conversation_id: each.title for event in events for each in only(Labels, engine.feed(event))}
    assert newest == {"talk": "Monday", "talk~part2": "Tuesday"}


def test_a_correction_that_names_its_part_stays_there_when_the_next_day_begins():
    engine, speaker = closed_on_monday(), day(MEETING, 1)[0].speaker
    renamed = SpeakerUpdate(exact_id("talk"), speaker, name="Ada Lovelace")
    for event in [Open("talk", "Tuesday"), renamed, *day(MEETING, 30, 100), Close("talk")]:
        engine.feed(event)
    monday, tuesday = engine.labels("talk"), engine.labels("talk~part2")
    assert (monday.title, monday.speakers[0].name, tuesday.title) == ("Monday", "Ada Lovelace", "Tuesday")
    assert "Ada Lovelace" not in {each.name for each in tuesday.speakers}


def test_another_file_under_the_same_id_never_touches_the_labels_of_the_first():
    monday, tuesday, fixed = day(MEETING, 30), day(SHOW, 30), day(SHOW, 30)
    fixed[5] = replace(fixed[5], text=f"{fixed[5].text} Yes.")
    events = []
    for name, said in (("monday", monday), ("tuesday", tuesday), ("fixed", fixed)):
        stated = [Open("talk", source=name), Open("talk", name), SpeakerUpdate("talk", said[0].speaker, title=name)]
        events += [*stated, *said, Close("talk")]
    found = only(Labels, results_of(events))
    assert [(each.conversation_id, each.source, each.title, each.speakers[0].title) for each in found] == [
        (part, name, name, name)
        for part, name in (("talk", "monday"), ("talk~part2", "tuesday"), ("talk~part2", "fixed"))
    ]


def test_another_date_begins_a_part_at_once():
    said = [Utterance("talk", "Here.", speaker="A"), Close("talk")]
    results = results_of([Open("talk", date="2026-01-05"), *said, Open("talk", date="2026-01-06"), *said])
    assert [(each.date, each.revision) for each in results] == [("2026-01-05", 1), ("2026-01-06", 1)]


def test_speech_sent_into_a_live_conversation_overwrites_none_of_it():
    live, lost = day(MEETING, 100), day(SHOW, 10)
    assert parts_of([*live[:80], *lost, Close("talk"), *live[80:]])[0] == [live[:80], lost, live[80:]]


def test_a_mention_at_the_start_of_the_next_day_is_that_days_alone():
    tuesday = [Utterance("talk", "Zeppelins fill our agenda.", 0, "A"), *day(SHOW, 10)[1:]]
    results = results_of([*day(MEETING, 30), Close("talk"), *tuesday], watch=["zeppelins"])
    assert [(each.conversation_id, each.channel) for each in only(Mention, results)] == [("talk~part2", "talk")]
