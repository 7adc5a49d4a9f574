"""Speech that is worded like a note, a heading or a notice reaches an utterance, and those themselves do not."""

from textwrap import fill

import pytest

from tests.streams.readers.text.turns import written

TURNS = [
    ("Ada Okafor", "We sail at dawn."),
    ("Ben Marsh", "Why so early?"),
    ("Ada Okafor", "The tide is out by nine."),
    ("Ben Marsh", "Good."),
    ("Ada Okafor", "That is settled."),
    ("Ben Marsh", "So it is."),
]
NAME_ABOVE = ["{n}  {t}\n{w}\n\n", "{n}\n{w}\n\n"]
LAYOUTS = ["{n}: {w}\n", "{n}: {w}\n\n", *NAME_ABOVE, "{w}\n"]
TALK = "The ferry leaves the north quay whenever the pilot thinks that the fog has lifted enough to see the buoys. "


def words(result):
    return " ".join(text for _, text in result.said)


def with_turn(place, text):
    return [(name, text if index == place else usual) for index, (name, usual) in enumerate(TURNS)]


@pytest.mark.parametrize(
    "line",
    [
        "Topic: we should talk about the budget next",
        "Note: we have not paid the pilot yet",
        "Time: that is what the pilot lacks",
        "Date: we have not picked one.",
        "Decision: that is yours, and I will not make it.",
        "Apologies: I was on mute.",
        "Copyright 2019, it says here.",
        "All rights reserved, it says here.",
        "Meeting ended after 10 minutes because nobody came.",
        "And then I stopped transcription",
        "View recording is the button",
        "Watch the latest video and tell me.",
        "Any notes?",
        "Good summary.",
        "Item 4 needs a vote from you all",
        "I DO NOT AGREE WITH YOU",
        "WE MEET AT 9:00 ON SUNDAY.",
        "Monday 10:00 works for me.",
        "# of boats is what matters.",
        "| is the pipe sign.",
        "One more thing: We need fuel.",
        "(I never said that, and you know it.)",
        "We go (speaking of which, did you pay?) at dawn.",
        "It lies (out of sight) in the bay.",
        "Ask the Harbour Pilots Trade Union (HPTU) first.",
        "If a <b and c> d then stop.",
    ],
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_line_of_speech_is_kept_wherever_it_stands(reading, layout, line):
    for place in (0, 2, 5):
        turns = with_turn(place, TURNS[place][1] + ("\n\n" if layout == "{n}: {w}\n\n" else "\n") + line)
        assert words(reading(written(layout, turns=turns))).split() == " ".join(text for _, text in turns).split()


@pytest.mark.parametrize(
    "line",
    [
        *("Search", "Page 12", "END", "Next steps", "The meeting ended at 5.", "Ben Marsh left the meeting"),
        *("Resolved: That the ferry sails.", "Text: nothing more.", "5 min 30 sec"),
    ],
)
@pytest.mark.parametrize("layout", NAME_ABOVE)
def test_all_that_stands_under_a_name_is_speech(reading, layout, line):
    for place in (2, 5):
        assert reading(written(layout, turns=with_turn(place, line))).said == with_turn(place, line)


@pytest.mark.parametrize(
    "line", ["location: the north quay, the old", "Ben Marsh left the meeting", "search", "Topic: fuel and the"]
)
def test_a_line_in_the_midst_of_a_wrapped_sentence_is_speech(reading, line):
    result = reading(written("{n}: {w}\n\n", turns=with_turn(2, f"It all comes down to\n{line}\nin the end.")))
    assert result.said == with_turn(2, f"It all comes down to {line} in the end.")


@pytest.mark.parametrize(
    "line", ["Page 3 of 9", "Break: 5 minutes", "Action: Ben to ring.", "Cy Berg left the meeting"]
)
@pytest.mark.parametrize("layout", LAYOUTS[:4])
def test_a_note_between_turns_is_left_out(reading, layout, line):
    assert reading(written(layout, turns=with_turn(2, f"{TURNS[2][1]}\n{line}"))).said == TURNS


@pytest.mark.parametrize("heading", ["Topic: Winter fuel", "Topic: Why fuel is dear", "What We Learned"])
def test_a_heading_that_no_mark_sets_off_is_counted(reading, heading):
    result = reading(written("{n}: {w}\n\n", turns=with_turn(2, f"{TURNS[2][1]}\n\n{heading}")))
    assert (result.said, result.utterances[3].opens) == (TURNS, "topic")
    assert result.warnings.startswith(f"{len(heading.split())} words")


@pytest.mark.parametrize("line", ["Date: 3 May", "Note: fog", "Page 2"])
def test_a_field_below_speech_with_no_labels_takes_none_of_it_along(reading, line):
    said = [text for _, text in TURNS]
    assert words(reading("\n".join([*said[:3], line, *said[3:]]))) == " ".join(said)


@pytest.mark.parametrize("layout", ["{w}\n", "{t}\n{w}\n"])
def test_talk_goes_on_after_the_end_of_a_meeting_is_told(reading, layout):
    turns = with_turn(2, "The tide turned.\nThe meeting ended at 5.")
    assert words(reading(written(layout, turns=turns))) == " ".join(text for _, text in turns).replace("\n", " ")


def test_a_wrapped_line_above_the_first_label_is_no_field(reading):
    opening = "Good evening.\nThe hall is full.\nThe clerk will now read\nItem 1: The report of the\nharbour master."
    result = reading(opening + "\n\n" + written("{n}: {w}\n\n", turns=TURNS))
    assert words(result).startswith(opening.replace("\n", " "))


def test_a_long_title_may_have_a_second_line(reading):
    result = reading("The winter timetable for the ferries\nwith Ada Okafor\n\n" + written("{n}: {w}\n", turns=TURNS))
    assert (result.said, result.opens[0].title) == (TURNS, "The winter timetable for the ferries")


def test_unusual_names_may_head_long_turns_below_a_long_opening(reading):
    text = fill(TALK * 15, 45)
    result = reading(text + "".join(f"\n\n{name}: {text}" for name in ["Okafor", "Quillon"] * 2))
    assert {speaker for speaker, _ in result.said} == {None, "Okafor", "Quillon"}


def test_wrapped_speech_above_the_first_label_is_kept(reading):
    result = reading(fill(TALK, 40) + "\n\n" + written("{n}: {w}\n\n", turns=TURNS))
    assert result.said == [(None, TALK.strip()), *TURNS]


@pytest.mark.parametrize("line", ["Harbours: they need dredging.", "Wednesday, 10:00 to noon is free."])
def test_one_line_like_a_header_does_not_make_a_long_text_a_dialogue(reading, line):
    text = f"{fill(TALK * 12, 45)}\n\n{line}\n\n{fill(TALK * 12, 45)}\n"
    result = reading(text)
    assert (words(result).split(), {speaker for speaker, _ in result.said}) == (text.split(), {None})


def test_wrapped_lines_in_capitals_are_not_names(reading):
    lines = [
        f"{boat} BOATS LEAVE PORT AT\nDAWN ON MOST DAYS OF THE YEAR, WEATHER AND TIDE PERMITTING." for boat in "ABCD"
    ]
    text = "\n".join([*lines, *(line.replace("PORT AT", "PORT BY").replace("LEAVE", "QUIT") for line in lines)])
    assert words(reading(text)).split() == text.split()


def test_short_paragraphs_with_no_punctuation_are_not_names(reading):
    text = "Six\n\nit gets a six from me\n\nFour\n\nfour is too low\n\nSix\n\nmake it six\n\nFour\n\nno four it is\n"
    assert words(reading(text)).split() == text.split()


def test_a_sentence_in_capitals_before_a_colon_is_no_speaker(reading):
    result = reading("ADA: WE SAIL.\nBEN: WHY?\nBUT HERE'S THE THING: FOG.\nADA: SO.\nBEN: I SAID - WATCH OUT.\n")
    assert result.said[2:] == [("BEN", "BUT HERE'S THE THING: FOG."), ("ADA", "SO."), ("BEN", "I SAID - WATCH OUT.")]


def test_a_time_that_ends_a_wrapped_sentence_is_said(reading):
    result = reading(written("{n}: {w}\n\n", turns=with_turn(2, "We start at\n1:00 p.m.")))
    assert (result.said, set(result.times)) == (with_turn(2, "We start at 1:00 p.m."), {(None, None)})


def test_a_short_answer_may_recur_among_numbered_turns(reading):
    turns = [
        f"{number}. {name}: {text}\n" + "Yes.\n" * (number % 3 == 0) for number, (name, text) in enumerate(TURNS, 1)
    ]
    assert reading("".join(turns)).said.count(("Ada Okafor", "Yes.")) == 1
    assert reading("".join(turns)).said[-1] == ("Ben Marsh", "Yes.")


@pytest.mark.parametrize("first", [("Host", "Hello"), ("Cy Berg", "Morning all")])
def test_a_short_first_turn_below_the_fields_is_no_field(reading, first):
    assert reading("Date: 3 May 2025\n" + written("{n}: {w}\n", turns=[first, *TURNS])).said == [first, *TURNS]


def test_a_cue_may_begin_with_the_rest_of_a_sentence_and_a_colon(reading):
    texts = [
        "Ada: We sail.",
        "At dawn.",
        "Ben: Good.",
        "So it is.",
        "Ada: We paid the",
        "Youth Centre: nine pounds.",
        "Yes.",
    ]
    result = reading(
        "".join(f"00:00:0{n},000 --> 00:00:0{n + 1},000\n{text}\n\n" for n, text in enumerate([*texts, "No.", "Yes."]))
    )
    assert result.said[4] == ("Ada", "We paid the Youth Centre: nine pounds.")
