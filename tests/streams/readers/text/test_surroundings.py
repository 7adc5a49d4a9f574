"""What stands round the speech in a text file is kept as its details, or left out."""

import pytest

from tests.streams.readers.text.turns import TURNS, written
from tests.streams.readers.writers.text import docx_of


def test_a_note_takers_bookmarks_are_not_speech(reading):
    result = reading("""\
        Harbour board - May 3, 2025
        VIEW RECORDING - 2 mins (No highlights): https://example.org/1

        ---

        0:00 - Ada Li (Harbour Trust)
          We sail.
          ACTION ITEM: Book a pilot; ring the quay - WATCH: https://example.org/1?t=3  At dawn.

        0:09 - Ben Marsh
          SCREEN SHARING: Ben started screen sharing - WATCH
          Good.

        0:12 - Ada Li (Harbour Trust)
          So.
        """)
    assert [text for _, text in result.said] == ["We sail.", "At dawn.", "Good.", "So."]
    assert [name for name, _, _ in result.people.values()] == ["Ada Li", "Ben Marsh"]
    assert (result.opens[0].date, result.warnings) == ("2025-05-03", "")


def test_front_matter(reading):
    matter = 'title: "Ferries: a \\"talk\\""\nshow: Quayside\ndate: 2025-05-03T10:00\n'
    matter += "guests:\n  - Ben Marsh\nhost: [Ada Okafor]"
    result = reading(f"---\n{matter}\ntags: [a, b]\n---\nCy Berg:\n\nHello.\n\n" + written("{n} {T}:\n\n{w}\n\n"))
    [opened] = result.opens
    assert (opened.title, opened.programme, opened.date) == ('Ferries: a "talk"', "Quayside", "2025-05-03")
    assert (opened.roster, result.said) == (("Ben Marsh", "Ada Okafor"), [("Cy Berg", "Hello."), *TURNS])


BROADCAST = "JAKE SMITH, HOST: Good evening.\n\nADA OKAFOR, PILOT: It`s foggy.\n\nSMITH: Good night."
NOTICE = "Copyright 2025 Quay Media, LLC. All of this is protected\nby law. You may not copy it."


@pytest.mark.parametrize(
    ("page", "title", "roster"),
    [
        (
            "Watch Videos\nSchedule\nSign in\n\nShow: QUAYSIDE\nDate: May 3, 2025\nGuest: Ada Okafor, Ben\nMarsh\n"
            "\n{}\n\n"
            "THIS IS A RUSH TRANSCRIPT. THIS COPY MAY NOT BE IN ITS FINAL FORM AND MAY\nBE UPDATED.\nEND\n\n{}",
            None,
            ("Ada Okafor", "Ben Marsh"),
        ),
        (
            "Home\nReturn to Transcripts main page\nQUAYSIDE\nFog Halts Ferries. Aired 8-9p ET\n"
            "Aired May 3, 2025 - 20:00 ET\n"
            "THIS IS A RUSH TRANSCRIPT. THIS COPY MAY NOT BE IN ITS FINAL FORM AND MAY BE UPDATED.\n[20:00:00]\n{} {}",
            "Fog Halts Ferries",
            (),
        ),
        (
            'Menu\nFog halts the night ferries\nThis is a rush transcript from "QUAYSIDE," May 3, 2025.'
            " It may change.\n{}\n"
            "Content and Programming {}\nPrivacy\nContact us",
            "Fog halts the night ferries",
            (),
        ),
    ],
    ids=["fields", "headline", "notice"],
)
def test_a_publishers_header_and_footer(reading, page, title, roster):
    result = reading(page.format(BROADCAST, NOTICE))
    [opened] = result.opens
    assert [text for _, text in result.said] == ["Good evening.", "It's foggy.", "Good night."]
    assert (opened.title, opened.programme, opened.date, opened.roster) == (title, "QUAYSIDE", "2025-05-03", roster)


def test_otters_summary_gives_the_roster(reading):
    header = "Board\n\nSat, May 3, 2025 2:00PM • 45:10\n\nSUMMARY KEYWORDS\nferry, fog\n\n"
    header += "SPEAKERS\nAda Okafor, Ben Marsh\n\n"
    result = reading(header + written("{n}  {t}\n{w}\n\n"))
    assert (result.said, result.opens[0].roster, result.opens[0].date) == (
        TURNS,
        ("Ada Okafor", "Ben Marsh"),
        "2025-05-03",
    )


@pytest.mark.parametrize("appendix", ["## Action items\n- Book a pilot.", "| Who | What |\n|---|---|\n| Ada | Ring. |"])
def test_notes_after_the_last_turn_are_left_out(reading, appendix):
    result = reading(written("**{n}:** {w}\n\n") + appendix)
    assert (result.said, "left out" in result.warnings) == (TURNS, True)


@pytest.mark.parametrize("layout", ["{n}   {t}\n{w}\n\n", "0:0:1.0 --> 0:0:2.0\n{n}\n{w}\n\n"])
def test_a_table_after_a_teams_transcript_is_left_out(reading, layout):
    result = reading(docx_of(written(layout), table=[["Owner", "Task"], ["Ada", "Ring the quay. " * 40]]))
    assert (result.said, "table" in result.warnings) == (TURNS, True)


def test_a_notice_under_the_guests_is_not_one_of_them(reading):
    result = reading("Guests: Ben Marsh\n\nTHIS IS A RUSH TRANSCRIPT.\n\n" + written("{n}: {w}\n"))
    assert result.opens[0].roster == ("Ben Marsh",)


@pytest.mark.parametrize("title", ["Episode 12: Tides", "High Water: A History"])
def test_a_page_with_colons_in_its_title_and_speech_and_a_footer_below_a_rule(reading, title):
    turns = written("**{n}:** {w}\n\n") + "**Key point:** tides matter.\n\n"
    result = reading(f"# {title}\n\n**Host:** Ada Okafor\n\n---\n\n{turns}---\n\n*Edited for clarity.*\n")
    assert result.said == [*TURNS, ("Ben Marsh", "Key point: tides matter.")]
    assert (result.opens[0].title, result.opens[0].roster) == (title, ("Ada Okafor",))
    assert "Edited for clarity" in result.warnings


def test_a_rule_under_each_name_does_not_open_a_footer(reading):
    assert reading(written("{n}\n-----\n{w}\n\n")).said == TURNS
