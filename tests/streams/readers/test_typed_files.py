"""Files as people type, paste and edit them give the same speech as clean ones."""

import io

import docx
import pytest
from docx.oxml import OxmlElement

from tests.streams.readers.writers.text import docx_of

SAID = [("Ada", "We sail to the first harbour."), ("Ben", "Why?"), ("Ada", "The tide."), ("Ben", "Good.")]
CLEAN = "".join(f"{name}: {text}\n" for name, text in SAID)


def cues(layout, turns=SAID):
    return "".join(
        layout.format(n=n, start=f"00:00:0{n},000", end=f"00:00:0{n + 1},000", name=name, text=text)
        for n, (name, text) in enumerate(turns, 1)
    )


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        *(("\n", line_break) for line_break in "\u2028\u2029"),
        ("\nBen: Why", "\vBen: Why"),
        ("Ben: Why", "\u200eBen: Why"),
        ("Ben: Why", "\u202aBen\u202c: Why"),
        ("harbour", "har\xadbour"),
        ("first", "ﬁrst"),
        *(("Ben: Why", f"{bullet} Ben: Why") for bullet in "◦▪–—"),
    ],
)
def test_what_a_word_processor_leaves_in_text(reading, clean, typed):
    assert reading(CLEAN.replace(clean, typed) + CLEAN * 3).said == SAID * 4


@pytest.mark.parametrize(
    ("header", "date"),
    [
        ("From: Cy Berg <cy@example.org>\nSent: Monday, May 5, 2025 9:14 AM\nTo: Ada\nSubject: Winter\n", None),
        ("Thema: Winter\nDatum: 23.5.2025\n", "2025-05-23"),
    ],
)
def test_the_fields_of_a_mail_or_in_another_language_are_no_speakers(reading, header, date):
    result = reading(f"{header}\n{CLEAN}")
    assert (result.said, result.opens[0].title, result.opens[0].date) == (SAID, "Winter", date)


def test_initials_stand_for_the_name_that_introduced_them(reading):
    result = reading("Ada Okafor (AO): We sail.\nBen Marsh (BM): Why?\nAO: The tide.\nBM: Good.\nCy Berg (UK): So.\n")
    assert [speaker for speaker, _ in result.said] == ["Ada Okafor", "Ben Marsh"] * 2 + ["Cy Berg (UK)"]


@pytest.mark.parametrize(
    ("times", "starts"),
    [
        ("0.05 0.19 1.02 1.30", [5, 19, 62, 90]),
        ("10h05 10h06 10h09 10h10", [0, 60, 240, 300]),
        ("0.50 4.25 12.75 15.00", [0.5, 4.25, 12.75, 15]),
    ],
)
def test_times_typed_without_a_colon(reading, times, starts):
    result = reading("".join(f"{time} {line}\n" for time, line in zip(times.split(), CLEAN.splitlines(), strict=True)))
    assert (result.said, [start for start, _ in result.times]) == (SAID, starts)


@pytest.mark.parametrize("divider", ["---", "## Summary"])
def test_the_last_speaker_may_go_on_below_a_rule_or_a_heading(reading, divider):
    result = reading(f"{CLEAN}\n{divider}\n\nI think it went well.\n\nAll rights reserved.\n")
    assert result.said == [*SAID, ("Ben", "I think it went well.")]


@pytest.mark.parametrize(
    "layout",
    [
        *(f"{{n}}\n{{start}} {arrow} {{end}}\n{{name}}: {{text}}\n\n" for arrow in ("->", "–>", "—>", "-- >", "→")),
        "{n}\n{start} --> {end} {name}: {text}\n\n",
        "{n}\n{start} --> {end} X1:40 X2:600\n{name}: {text}\n\n",
    ],
)
def test_cues_typed_by_hand(reading, layout):
    result = reading(cues(layout))
    assert (result.said, result.times) == (SAID, [(1, 2), (2, 3), (3, 4), (4, 5)])


@pytest.mark.parametrize(
    "text", ["\nSTYLE IS ALL.", "5 --> 10 boats.", "If a <b then c> d.", "We sail [unclear at dawn."]
)
def test_a_cue_keeps_words_that_resemble_markup(reading, text):
    result = reading(cues("{n}\n{start} --> {end}\n{text}\n\n", [("", "So."), ("", text), ("", "Good.")]))
    assert [said for _, said in result.said] == ["So.", text.strip(), "Good."]


def test_an_unquoted_number_in_a_table_keeps_its_comma(reading):
    assert reading("speaker,text\nAda,Well, 1,000 boats.\nBen,Why?\n").said[0] == ("Ada", "Well, 1,000 boats.")


def test_a_table_that_counts_words_is_no_transcript(reading):
    assert "'words' holds only numbers" in reading("speaker,words\nAda,120\nBen,45\n").reasons


def test_an_editor_may_leave_spaces_in_rolecalls_markdown(reading):
    result = reading(
        "--- \ngenerator: rolecall\t\n--- \n \n**Ada** (0:04): so [laughs] we \n \n**Ben** (0:09): Good. \n"
    )
    assert result.said == [("Ada", "so [laughs] we"), ("Ben", "Good.")]


def test_words_typed_in_a_table_with_changes_tracked(reading):
    document, output = docx.Document(io.BytesIO(docx_of("Board", table=[["Speaker", "Text"], *SAID]))), io.BytesIO()
    run, insertion = document.tables[0].cell(2, 1).paragraphs[0].runs[0].element, OxmlElement("w:ins")
    run.addprevious(insertion)
    insertion.append(run)
    document.save(output)
    assert reading(output.getvalue()).said == SAID
