import csv
import io
import json
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from rolecall import Engine, Labels, Open, RolecallError, SpeakerUpdate, Topic, Utterance
from rolecall.output import Format
from rolecall.output.cells import csv_lines, unguarded
from rolecall.output.chapters import youtube_chapters
from rolecall.output.formatters import formatter_for
from rolecall.readers import read
from rolecall.results import Advert
from tests.support import SHOW, labels_of, only, utterances_of

pytestmark = pytest.mark.usefixtures("model")

MARKUP = [
    "<b>Tom</b> &amp; Jerry --> {\\an8} <script>x</script>",
    "# *Not* a [link](x) or `code`",
    "1. Two\n\nlines",
    "- ===",
    "> ![x](y) \\",
]


def written(name, events, **changes):
    engine, formatter = Engine(), formatter_for(Format(name), live=False)
    results = [result for event in events for result in engine.feed(event)] + engine.close_all()
    closed = [replace(labels, **changes) for labels in only(Labels, results)]
    prepared = [(labels, formatter.prepare and formatter.prepare(engine, labels)) for labels in closed]
    return (formatter.format(results, prepared) + formatter.finish()).decode()


def marked_up():
    spoken = [Utterance("t", text, seq, "A", seq, seq + 1) for seq, text in enumerate(MARKUP)]
    return [Open("t", title="A --> <i>B</i>\n\nC"), SpeakerUpdate("t", "A", name="Ada <O> *K*"), *spoken]


def test_webvtt_names_each_voice_and_keeps_text_as_text():
    header, note, *cues = written("vtt", marked_up()).split("\n\n")
    assert (header, "-->" in note, len(cues)) == ("WEBVTT", False, len(MARKUP))
    assert cues[0] == (
        "00:00:00.000 --> 00:00:01.000\n<v Ada &lt;O&gt; *K*>"
        "&lt;b&gt;Tom&lt;/b&gt; &amp;amp; Jerry --&gt; {&#92;an8} &lt;script&gt;x&lt;/script&gt;"
    )


def test_srt_numbers_its_cues_and_has_no_markup_that_a_player_would_obey():
    cues = [block.split("\n") for block in written("srt", marked_up()).strip().split("\n\n")]
    assert cues[2][:2] == ["3", "00:00:02,000 --> 00:00:03,000"]
    assert [re.findall(r"</?\w|\{\\|-->|&\w", line) for _, _, line in cues] == [[]] * len(MARKUP)
    assert cues[0][2].replace("\u2060", "") == f"Ada <O> *K*: {MARKUP[0]}"


def test_cues_are_in_order_and_have_a_length_whatever_times_the_source_has():
    times = [(-2, -1), (5, 5), (3, 4), (9, None), (None, None), (3599.9996, 3600.5)]
    events = [Utterance("t", "So it goes.", seq, "A", *pair) for seq, pair in enumerate(times)]
    cues = re.findall(r"(\S+) --> (\S+)", written("vtt", events))
    assert (len(cues), cues[-1][0]) == (len(times), "01:00:00.000")
    assert all(start < end for start, end in cues)
    assert sorted(cues) == cues


def test_estimated_times_fit_between_the_measured_ones():
    said = [("One two three four five six.", 10), ("One two three four five six.", None), ("Next.", 11)]
    events = [Utterance("t", text, seq, "A", start) for seq, (text, start) in enumerate(said)]
    assert re.findall(r"00:00:(\S+) --> 00:00:(\S+)", written("vtt", events))[:2] == [
        ("10.000", "10.500"),
        ("10.500", "11.000"),
    ]


@pytest.mark.parametrize("name", ["vtt", "srt", "youtube-chapters"])
def test_a_format_that_needs_times_says_so(name):
    with pytest.raises(RolecallError, match=r"need times.*--format markdown"):
        written(name, [Utterance("t", "Hello.")])


def test_markdown_shows_the_words_as_they_are_under_a_heading_for_each_topic():
    body = written("markdown", marked_up()).partition("\n---\n")[2]
    inline = [
        token for block in MarkdownIt("gfm-like", {"linkify": False}).parse(body) for token in block.children or ()
    ]
    assert {token.type for token in inline} == {"text", "softbreak", "strong_open", "strong_close"}
    shown = "".join(token.content or "\n" for token in inline)
    assert all(" ".join(text.split()) in shown for text in MARKUP)
    show = utterances_of(SHOW)
    assert written("markdown", show).count("\n## ") == len(labels_of(show).topics)
    assert "**A**: Hello." in written("markdown", [Utterance("t", "Hello.", speaker="A")])


def test_youtube_chapters_start_at_zero_and_last_ten_seconds():
    edges = [4, 8, 30.5, 39.9, 3700, 3800, 3805]
    topics = [Topic(n, *edges[n : n + 2], False, None, [], f"<{n}>") for n in range(len(edges) - 1)]
    labels = replace(labels_of(utterances_of(SHOW)), topics=topics)
    assert youtube_chapters(labels) == "0:00 ‹1›\n0:39 ‹3›\n1:01:40 ‹4›\n"
    with pytest.raises(RolecallError, match="at least three chapters"):
        youtube_chapters(replace(labels, topics=topics[:4]))


def test_the_three_tables_join_in_pandas_on_an_id_that_starts_with_a_dash():
    events = [Open("-x7_Q", programme="=Evening", date="2024-01-01"), *utterances_of(SHOW, "-x7_Q")]
    adverts = [Advert(3, 5, None, None)]
    names = ("utterances-csv", "csv", "topics-csv")
    said, speakers, topics = (pd.read_csv(io.StringIO(written(name, events, adverts=adverts))) for name in names)
    joined = said.merge(speakers, on=["conversation_id", "speaker"], suffixes=("", "_speaker")).merge(
        topics, left_on=["conversation_id", "topic_seq"], right_on=["conversation_id", "seq"], suffixes=("", "_topic")
    )
    assert list(joined.text) == [said.text for said in events[1:]]
    assert (set(joined.conversation_id), set(joined.programme)) == ({"-x7_Q"}, {"'=Evening"})
    assert list(joined.topic) == list(joined.title_topic)
    assert list(joined.role) == list(joined.role_speaker)
    assert list(joined[joined.advert].seq) == [3, 4, 5]


@given(st.text("=+-@';\t\n\" a1(|"), st.booleans())
def test_no_cell_can_call_anything_and_each_reads_back_exactly(text, is_id):
    [[cell, _]] = csv.reader(io.StringIO(csv_lines([[text, 1]], [0] * is_id).decode(), newline=""))
    assert unguarded(cell) == text
    for part in re.split("[;\t\n]", cell):
        assert not part.lstrip(' "').startswith(tuple("=+-@")) or (is_id and re.fullmatch(r"-[-\w]+", cell))


def test_chapters_take_the_titles_of_topics():
    topics = [Topic(0, 0, 60, False, None, ["levee"], "The flood"), Topic(9, 60, 90, False, None, ["prices", "rates"])]
    chapters = json.loads(written("json-chapters", utterances_of(SHOW), topics=topics))["chapters"]
    assert [chapter["title"] for chapter in chapters] == ["The flood", "Prices, rates"]


AWKWARD = [
    *MARKUP,
    "I would say --",
    "and so on [inaudible] (laughs) ♪",
    "- Now then. Two sentences. >> Reporter: three.",
    "(12:30): see C:\\new & {\\i1}",
    "Ada: yes",
    "Ada: yes",
    "42",
    "房价：很高。",
]


def voices_and_words(events):
    names = {speaker.speaker: speaker.name or speaker.speaker for speaker in labels_of(events).speakers}
    return [(names.get(said.speaker), " ".join(said.text.split())) for said in only(Utterance, events)]


@pytest.mark.parametrize("name", ["vtt", "srt", "markdown", "utterances-csv"])
@pytest.mark.parametrize("texts", [AWKWARD, ["Note: one.", "Ada Okafor: two."]])
@pytest.mark.parametrize("voices", [[None], ["COU"], ["Ada Okafor", None, "SPEAKER_01", "me013", "王小明", "Room: 2"]])
def test_what_is_written_reads_back_the_same(tmp_path, name, texts, voices):
    events = [
        Utterance("t", text, seq, voices[seq % len(voices)], seq * 2, seq * 2 + 3) for seq, text in enumerate(texts)
    ]
    (tmp_path / "t").write_bytes(written(name, events).encode())
    back = [event for batch in read(tmp_path / "t") for event in batch.events]
    assert voices_and_words(back) == voices_and_words(events)
    if name != "markdown":
        assert [(said.start, said.end) for said in only(Utterance, back)] == [(said.start, said.end) for said in events]
