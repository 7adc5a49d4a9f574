import pytest

from tests.streams.readers.writers.text import docx_of

SAID = [("Ada Okafor", "We sail at 10:30."), ("Ben Marsh", "Why so late?"), ("Ada Okafor", "Fog.")]


@pytest.mark.parametrize(
    "layout",
    [
        "{name}  {time}\n{text}\n\n",
        "{name} {time}\n{text}\n",
        "{name}   {time} {text}\n",
        "{name} ({time}):\n{text}\n\n",
        "{name} [{time}]: {text}\n",
        "{name}: ({time})\n{text}\n",
        "[{name}] 00:{time}\n{text}\n\n",
        "[{time}] {name}: {text}\n",
        "00:{time} {name}: {text}\n",
        "00:{time} {name}\n{text}\n",
        "{time}\n{name}\n{text}\n\n",
        "{name}\n{time}\n{text}\n\n",
        "{time}\n{name}: {text}\n",
        "**{name}** ({time}): {text}\n\n",
        "**{name}:** \\[{time}\\] {text}\n\n",
    ],
)
def test_layouts_of_name_and_time(reading, layout):
    turns = [layout.format(name=name, time=f"01:{n}5", text=text) for n, (name, text) in enumerate(SAID)]
    result = reading("Harbour board\n\n" + "".join(turns))
    assert (result.said, result.times) == (SAID, [(65, None), (75, None), (85, None)])
    assert (result.opens[0].title, result.warnings) == ("Harbour board", "")


@pytest.mark.parametrize(
    "layout", ["{}: {}\n", "{}:\n{}\n\n", "{}:\t{}\n", "- {}: {}\n", "[{}]: {}\n", "{} : {}\n", "{}:{}\n"]
)
def test_layouts_of_a_name_alone(reading, layout):
    assert reading("".join(layout.format(*turn) for turn in SAID)).said == SAID


def test_otter(reading):
    result = reading("""\
        Speaker 1  0:04
        Good morning.

        Note: this matters.

        Unknown Speaker  1:00:09
        See you at 10:30

        Transcribed by https://otter.ai
        """)
    assert result.said == [
        ("Speaker 1", "Good morning."),
        ("Speaker 1", "Note: this matters."),
        (None, "See you at 10:30"),
    ]
    assert result.people == {}


def test_a_time_with_no_name_is_nobody_in_otter_but_a_new_paragraph_in_rev(reading):
    text = "Ada Li  0:03\nOne.\n\n{}\nTwo.\n"
    assert [reading(text.format(time)).said[1][0] for time in ("0:09", "(00:09)")] == [None, "Ada Li"]


def test_captions_saved_as_text_have_no_speakers(reading):
    assert reading("HI. ONE THING: WE SAIL\n>> WHY\n").said == [
        (None, "HI."),
        (None, "ONE THING: WE SAIL"),
        (None, "WHY"),
    ]


def test_meet_notes_and_footer_are_not_speech(reading):
    result = reading("""\
        # Date: 3 May
        Attendees
        Ada Okafor, Ben Marsh
        Summary
        The board met.
        Ferry Times: They were discussed.
        Weekly call - Transcript
        00:00:00
        Ada Okafor: We sail at 10:30.
        Ben Marsh: Why so late?
        ### 00:01:02
        Ada Okafor: Fog.
        Transcription ended after 00:01:09

        This editable transcript was computer generated and might contain errors.
        """)
    assert (result.said, result.times) == (SAID, [(0, None), (None, None), (62, None)])
    assert "left out" in result.warnings


NETWORK = """\
[21:00:05] JAKE SMITH, HOST: Ferries are late across the U.S.
DR. MAY O'NEIL, DIRECTOR, PORT 7 (PACIFIC) (voice-over): It is the fog.
(COMMERCIAL BREAK)
SMITH (on camera): She told us: "Wait." (LAUGHTER)
[21:05:00]
O'NEIL: I did.
UNIDENTIFIED FEMALE: Awful.
SEN. TOM McKAY (R-AK): Quite.
McKAY: Truly.
"""


@pytest.mark.parametrize("text", [NETWORK, NETWORK.replace("\n", " ")], ids=["lines", "scraped"])
def test_network_style(reading, text):
    result = reading(text)
    assert result.said == [
        ("JAKE SMITH", "Ferries are late across the U.S."),
        ("DR. MAY O'NEIL", "It is the fog."),
        ("JAKE SMITH", 'She told us: "Wait."'),
        ("DR. MAY O'NEIL", "I did."),
        ("UNIDENTIFIED FEMALE", "Awful."),
        ("SEN. TOM McKAY", "Quite."),
        ("SEN. TOM McKAY", "Truly."),
    ]
    assert result.people["JAKE SMITH"] == ("Jake Smith", "HOST", "host")
    assert result.people["DR. MAY O'NEIL"][1:] == ("DIRECTOR, PORT 7", None)
    assert result.people["UNIDENTIFIED FEMALE"] == (None, "UNIDENTIFIED FEMALE", None)
    assert set(result.times) == {(None, None)}


def test_a_scraped_label_may_follow_speech_that_breaks_off(reading):
    result = reading("ANN LEE, MAYOR: We sail. BO WU, PILOT: But we LEE: No. OK WU: Fine.")
    assert result.said[1:] == [("BO WU", "But we"), ("ANN LEE", "No."), ("ANN LEE", "OK"), ("BO WU", "Fine.")]


def test_a_wrapped_line_may_begin_like_a_label(reading):
    result = reading("Ada: So.\n\nBen: Yes.\n\n" * 3 + "Ada: I put it to\nOhio: why not?\n")
    assert result.said[-1] == ("Ada", "I put it to Ohio: why not?")


def test_people_who_share_a_surname_stay_apart(reading):
    labels = ["ANN LEE, MAYOR", "BO LEE, PILOT", "A. LEE", "B. LEE", "LEE", "Speaker 1", "Guest 1"]
    result = reading("".join(f"{label}: Yes.\n" for label in labels))
    assert [speaker for speaker, _ in result.said] == ["ANN LEE", "BO LEE", "ANN LEE", "BO LEE", "BO LEE", *labels[5:]]


def test_first_turns_are_not_taken_for_a_heading(reading):
    result = reading("Cy: Hi.\nDi: hello all\nAda: Welcome.\nBen: Thanks.\nAda: So.\n")
    assert [speaker for speaker, _ in result.said] == ["Cy", "Di", "Ada", "Ben", "Ada"]


def test_fields_and_words_before_a_colon_are_not_speakers(reading):
    result = reading("""\
        Date: 3 May 2025
        Project: Night ferry

        **Ada:** Listen (and I mean it) to [this](https://example.org).

        Remember: tides turn.

        **Break:** [21:30]

        **Ben:** Fine.

        **Ada:** Good.
        """)
    assert result.said == [
        ("Ada", "Listen (and I mean it) to this."),
        ("Ada", "Remember: tides turn."),
        ("Ben", "Fine."),
        ("Ada", "Good."),
    ]


def test_text_with_no_labels_is_nobodys(reading):
    result = reading("Good evening. Ferries\nare late.\n\nWarning: fog.\n\nGood night.\n\nTip: walk.\n\nBye.")
    assert result.said == [
        (None, text)
        for text in ("Good evening.", "Ferries are late.", "Warning: fog.", "Good night.", "Tip: walk.", "Bye.")
    ]


def test_the_clock_passes_midnight(reading):
    assert reading("[23:59:50] Ada: Late.\n[00:00:10] Ben: Early.\n").times == [(0, None), (20, None)]


def test_teams_older_docx(reading):
    result = reading(docx_of("0:0:2.90 --> 0:0:4.250\nOkafor, Ada\nWe sail.\n\n0:0:4.0 --> 0:0:5.0\n\nHm."))
    assert (result.said, result.times) == ([("Okafor, Ada", "We sail."), (None, "Hm.")], [(2.09, 4.25), (4, 5)])


def test_teams_newer_docx(reading):
    heading = "Board-Meeting Recording\n\n3 May 2025, 14:00\n\n45m 3s\n\nOkafor, Ada started transcription"
    turns = "Okafor, Ada   0:03\nWe sail.\nAt dawn.\n\nBen Marsh   1:02:03\nGood.\n\nOkafor, Ada stopped transcription"
    result = reading(docx_of(f"{heading}\n\n{turns}"))
    assert result.said == [("Okafor, Ada", "We sail."), ("Okafor, Ada", "At dawn."), ("Ben Marsh", "Good.")]
    assert result.times[2] == (3723, None)


def test_a_first_name_is_not_anothers_surname(reading):
    names = ["Mary James", "James", "Mary James", "James"]
    assert [speaker for speaker, _ in reading("".join(f"{name}: Yes.\n" for name in names)).said] == names


def test_a_networks_page_furniture_is_neither_speech_nor_a_speaker(reading):
    result = reading("""
        Return to Transcripts main page
        Aired March 12, 2024 - 20:00   ET
        Taped March 11 - 19:00   ET
        [20:00:05]
        JAKE SMITH, ANCHOR: Hello.
        ADA OKAFOR, AUTHOR, "BOATS: A HISTORY": (Through interpreter) Thanks.
        SMITH: Why?
    """)
    assert result.said == [("JAKE SMITH", "Hello."), ("ADA OKAFOR", "Thanks."), ("JAKE SMITH", "Why?")]
    assert result.people["ADA OKAFOR"][1] == 'AUTHOR, "BOATS: A HISTORY"'
