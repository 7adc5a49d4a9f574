"""Labels with no colon, and speech that only looks like them."""

import pytest

from tests.streams.readers import writers

TURNS = [("Ada Okafor", "Good morning."), ("Ben Lee", "Morning."), ("Ada Okafor", "So."), ("Ben Lee", "Fuel.")]


def subtitles(texts):
    return "".join(f"{n}\n{writers.clock(n)} --> {writers.clock(n + 1)}\n{text}\n\n" for n, text in enumerate(texts))


@pytest.mark.parametrize("layout", ["[{}] {}", "({})\n{}", "{} - {}", "{}\n{}\n", "{}\n(00:00:01) {}"])
def test_styles_in_text(reading, layout):
    assert reading("\n".join(layout.format(*turn) for turn in TURNS)).said == TURNS


@pytest.mark.parametrize("layout", ["[{}] {}", "({})\n{}\n-", "{}:{}", "[laughs] {}: {}"])
def test_styles_in_subtitles(reading, layout):
    assert reading(subtitles(layout.format(*turn) for turn in TURNS)).said == TURNS


@pytest.mark.parametrize(
    ("layout", "label"),
    [("SPEAKER_0{} Hi.", "SPEAKER_0{}"), ("(speaker {}) Hi.", "speaker {}"), ("SPEAKER: S{}\nHi.", "S{}")],
)
def test_numbered_speakers_need_not_recur(reading, layout, label):
    assert reading("\n".join(map(layout.format, (1, 2)))).said == [(label.format(n), "Hi.") for n in (1, 2)]


def test_a_hearing(reading):
    result = reading("Chairman LEE. Order, Ms.\nOkafor.\nMs. OKAFOR of Ohio. Yes.\nChairman LEE. So.\nMs. OKAFOR. No.")
    assert [speaker for speaker, _ in result.said] == ["Chairman LEE", "Ms. OKAFOR"] * 2


def test_webex_names_its_speakers_in_cue_identifiers(reading):
    cues = [f'{n} "{name}" (77)\n00:0{n}.000 --> 00:0{n}.900\n{text}\n' for n, (name, text) in enumerate(TURNS)]
    assert reading("\n".join(["WEBVTT\n", *cues])).said == TURNS


@pytest.mark.parametrize(
    "lines",
    [
        ["[Music] We sail.", "[Applause] At dawn.", "[Music] Or not.", "[Applause] Yes."],
        ["Thanks", "we sail at dawn", "Well", "or we do not", "Thanks", "that is all", "Well", "good"],
        ["THE FERRY", "IS LATE", "THE FERRY", "IS LATE", "AGAIN."],
        ["Ferries", "They are late.", "Fuel", "It is dear.", "Votes", "They are due."],
        ["Paris - a city.", "Rome - another.", "Oslo - a third."],
        [">> GOOD MORNING.", "IT IS LATE.", ">> Reporter: WHY?", ">>> NEXT STORY: FUEL.", "IT IS", "DEAR.", ">> YES."],
    ],
    ids=["sounds", "no punctuation", "capitals", "headings", "a list", "captions"],
)
@pytest.mark.parametrize("write", ["\n".join, subtitles], ids=["text", "subtitles"])
def test_no_speaker_is_invented(reading, lines, write):
    assert {speaker for speaker, _ in reading(write(lines)).said} == {None}
