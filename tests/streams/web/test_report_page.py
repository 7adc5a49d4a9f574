"""Reports in real browsers. A test that takes `tab` runs in Chromium and in Firefox."""

import re

import pytest
from msgspec.structs import replace

from rolecall import Advert, Engine
from rolecall.output.text import clock
from rolecall.web.report import ReportWriter
from tests.streams.web.harness import MARKUP, event, show, write_reports

CURRENT = ".line[aria-current] p"


@pytest.fixture
def open_report(tab, model, tmp_path):
    def visit(events, **settings):
        [labels] = write_reports(ReportWriter(tmp_path / "report.html"), model, events, **settings)
        tab.goto((tmp_path / "report.html").as_uri())
        return labels

    return visit


def timed_as(times):
    return [line | dict(zip(("start", "end"), times(line), strict=True)) for line in show("show")]


def test_a_report_shows_everything_from_one_file(tab, open_report):
    labels = open_report([event("open", "show", programme="Late Hour", date="2026-03-09"), *show("show")])
    assert len(tab.texts(".line")) == labels.utterances
    assert len(tab.texts(".lane")) == len(labels.speakers)
    assert tab.in_sight(".component")
    assert tab.texts("h1") == ["Late Hour, 9 Mar 2026"]
    assert tab.texts(".topic-title") == [topic.title for topic in labels.topics]
    host = next(speaker for speaker in labels.speakers if speaker.speaker == "SPEAKER_00")
    [row] = [text for text in tab.texts(".speakers tr") if "SPEAKER_00" in text]
    assert f"asked {host.questions} of" in row
    assert host.signature_phrases[0] in row
    assert not tab.texts("[data-edit], #back")
    assert tab.evaluate("performance.getEntriesByType('resource').length") == 0


@pytest.mark.parametrize("width", [380, 1400])
def test_a_click_on_a_topic_or_a_turn_leads_to_the_transcript(tab, open_report, width):
    tab.resize(width, 800)
    lines = show("show")
    labels = open_report(lines)

    for place, number in [(".segment", -1), (".topic-list button", 1)]:
        tab.click(place, number)
        assert tab.in_sight(CURRENT) == [lines[labels.topics[number].seq]["text"]]

    said = next(line for line in lines if "sand boils, which" in line["text"])
    across = ((said["start"] + said["end"]) / 2 - lines[0]["start"]) / (lines[-1]["end"] - lines[0]["start"])
    tab.click(".track[data-lane]", 1, across)
    assert tab.in_sight(CURRENT)[0] in {line["text"] for line in lines[said["seq"] - 1 : said["seq"] + 2]}
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(("place", "number"), [(".topic-list button", -1), (".track[data-lane]", 2), (".line p", 5)])
def test_the_address_opens_at_the_moment_that_was_clicked(tab, open_report, place, number):
    open_report(show("show"))
    tab.click(place, number)
    [moment], address = tab.in_sight(CURRENT), tab.evaluate("location.href")

    tab.goto("about:blank")
    tab.goto(address)

    assert tab.in_sight(CURRENT) == [moment]


def test_a_phone_has_a_way_back_from_the_transcript(tab, open_report):
    tab.resize(380, 700)
    open_report(show("show"))
    topic = tab.texts(".topic-list button")[-1]
    tab.click(".topic-list button", -1)
    assert not tab.in_sight(".topic-list button")
    assert tab.in_sight(".way-back")

    tab.click(".way-back")

    assert topic in tab.in_sight(".topic-list button:focus")


def test_a_jump_into_a_long_turn_shows_its_speaker_and_time(tab, open_report):
    lines = show("show", speaker="Ada")
    open_report([*lines, event("speaker", "show", speaker="Ada", name="Ada")])
    tab.goto(f"{tab.evaluate('location.href')}#seq=120")
    tab.wait_for(lambda: tab.in_sight(".line[aria-current] .who > *"), ["Ada", clock(lines[120]["start"])])


@pytest.mark.parametrize(
    ("times", "tick"),
    [
        pytest.param(lambda line: (line["start"], line["end"]), "5:00", id="timed"),
        pytest.param(lambda line: (line["start"] if line["seq"] % 37 == 3 else None, None), "5:00", id="some starts"),
        pytest.param(lambda line: (line["start"] / 2 if line["seq"] % 90 == 0 else None, None), "4:00", id="fast"),
        pytest.param(lambda line: (None, line["end"]), "5:00", id="only ends"),
        pytest.param(lambda line: (None, None), "#50", id="untimed"),
        pytest.param(lambda line: (0, 0), "#50", id="all zero"),
        pytest.param(lambda line: (line["start"] % 500, None), "#50", id="clock resets"),
        pytest.param(lambda line: (line["start"] + 1e7 * (line["seq"] == 240), None), "#50", id="a stray time"),
    ],
)
def test_topics_have_the_commands_times_and_the_axis_is_time_only_where_usable(tab, open_report, times, tick):
    lines = timed_as(times)
    labels = open_report(lines)

    def as_printed(topic):
        estimate = "~" if lines[topic.seq]["start"] is None else ""
        return f"#{topic.seq}" if topic.start is None else estimate + clock(topic.start)

    assert tab.texts(".topic-list time") == [as_printed(topic) for topic in labels.topics]
    assert tick in tab.texts(".ticks span")
    assert not re.search("NaN|undefined", tab.evaluate("document.querySelector('main').innerHTML"))
    lefts = tab.each(".segment", "(element) => element.offsetLeft")
    assert lefts == sorted(lefts)


def test_mandarin_without_speakers_or_times(tab, open_report):
    sentences = ["今天我们来谈一谈城市的交通问题。", "地铁越来越挤，公交车却没有人坐。", "我觉得票价还是太便宜了。"]
    open_report([{"conversation_id": "交通", "text": text} for text in sentences * 10])
    assert tab.texts("h1") == ["交通"]
    assert tab.texts(".transcript[lang=zh]")
    assert tab.texts(".lane") == ["No speaker label"]
    assert "speaker labels" in tab.texts(".warnings")[0]
    assert tab.texts(".speakers-card[hidden]")


def test_a_conversation_without_speech_says_so(tab, open_report):
    open_report([event("open", "silence")])
    assert tab.in_sight(".facts-line") == ["Nothing has been said."]


def test_every_jump_in_a_long_transcript_lands_in_sight(tab, open_report):
    topics = open_report([line | {"seq": None, "start": None, "end": None} for line in show("long") * 10]).topics
    for number in (-3, 2, len(topics) // 2, -1, 0):
        tab.click(".topic-list button", number)
        assert tab.in_sight(CURRENT)


def test_a_names_evidence_leads_to_the_utterance(tab, open_report):
    lines = show("show")
    evidence = next(each for each in open_report(lines).speakers if each.speaker == "SPEAKER_04").name_evidence
    tab.click(".naming button", tab.texts(".naming button").index(evidence.text))
    assert tab.in_sight(CURRENT) == [lines[evidence.seq]["text"]]


def test_a_mention_is_picked_out_and_leads_to_the_moment(tab, open_report):
    lines = show("show")
    lines[200] |= {"text": "😀 Not Zebrafish, but a ZEBRA crossing."}
    open_report(lines, watch=["zebra"])
    assert tab.texts("mark") == ["ZEBRA", "ZEBRA"]
    for place in (".mention", "[data-mentions]"):
        tab.click(".segment")
        tab.click(place)
        assert tab.in_sight(CURRENT) == [lines[200]["text"]]


def test_adverts_are_shaded_and_marked_in_the_transcript(tab, model, tmp_path):
    engine, writer, lines = Engine(model), ReportWriter(tmp_path / "report.html"), show("show")
    for line in lines:
        engine.feed(line)
    labels = replace(engine.close_all()[-1], adverts=[Advert(100, 119, lines[100]["start"], lines[119]["end"])])
    writer.write([], [(labels, writer.prepare(engine, labels))])
    writer.finish()
    tab.goto((tmp_path / "report.html").as_uri())

    assert tab.texts("[data-advert] p") == [line["text"] for line in lines[100:120]]
    assert tab.texts("[data-advert] .who")[0].endswith("Advert")
    [share] = tab.each(".advert-span", "(span) => span.offsetWidth / span.offsetParent.offsetWidth")
    length = (lines[119]["end"] - lines[100]["start"]) / (lines[-1]["end"] - lines[0]["start"])
    assert share == pytest.approx(length, abs=0.005)


def test_the_index_leads_to_every_runs_reports_and_markup_stays_text(tab, model, tmp_path):
    hostile = show(f"台 {MARKUP}", speaker=MARKUP, text=MARKUP)[:3]
    for run in (show("plain")[:30], hostile):
        write_reports(ReportWriter(tmp_path), model, run, watch=["bold"])
    tab.goto((tmp_path / "index.html").as_uri())
    assert tab.texts("a.row .name") == ["plain", f"台 {MARKUP}"]
    tab.click("a.row", -1)
    tab.wait_for(lambda: tab.texts(".line p"), [MARKUP] * 3)
    assert tab.evaluate("document.title") == f"台 {MARKUP} · rolecall"
    assert not tab.texts("img")


@pytest.mark.parametrize("way", ["link", "back"])
def test_the_index_keeps_its_place_search_and_focus(tab, model, tmp_path, way):
    names = [f"{'morning' if number % 3 else 'night'}-{number}" for number in range(45)]
    write_reports(ReportWriter(tmp_path), model, [line for name in names for line in show(name)[:2]])
    tab.resize(1000, 600)
    tab.goto((tmp_path / "index.html").as_uri())
    tab.type("/morning")
    tab.evaluate("scrollTo(0, 900)")
    rows = tab.in_sight("a.row .name")
    tab.click("a.row", tab.texts("a.row .name").index(rows[3]))
    tab.wait_for(lambda: tab.texts("h1"), [rows[3]])
    tab.click(".segment")

    tab.click("#back") if way == "link" else tab.evaluate("history.back()")

    tab.wait_for(lambda: tab.in_sight("a.row .name"), rows)
    assert tab.texts("a.row:focus .name") == [rows[3]]
    assert tab.each("input", "(box) => box.value") == ["morning"]
    assert len(tab.texts(".rows li:not([hidden])")) == 30


@pytest.mark.parametrize("width", [380, 1400])
def test_episodes_of_one_programme_can_be_told_apart(tab, model, tmp_path, width):
    stem = "The Very Late Word With Somebody O'Donnell And His Many Friends, for "
    events = []
    for day in ("2026-03-09", "2026-03-10"):
        name = (stem + day).replace("'", "").replace(" ", "_")
        events += [event("open", name, title=stem.replace("O'Donnell", "") + day, date=day), *show(name)[:2]]
    write_reports(ReportWriter(tmp_path), model, events)
    tab.resize(width, 800)
    tab.goto((tmp_path / "index.html").as_uri())
    tab.type("/O’Donnell")
    assert [text.partition(" · ")[0] for text in tab.in_sight(".about small")] == ["10 Mar 2026", "9 Mar 2026"]
    assert not any(tab.each(".about, .about small", "(element) => element.scrollWidth > element.clientWidth + 1"))


def test_print_has_every_quotation_whole(page, model, tmp_path):
    welcome = "Good evening to all of you, wherever you may be on this cold night, " * 3 + "I'm Miriam Oyelaran."
    lines = [line | {"text": welcome} if "I'm Miriam" in line["text"] else line for line in show("show")]
    write_reports(ReportWriter(tmp_path / "report.html"), model, lines)
    page.set_viewport_size({"width": 720, "height": 1000})
    page.emulate_media(media="print")
    page.goto((tmp_path / "report.html").as_uri())
    quotes = page.locator(".naming button")
    assert any("cold night" in text for text in quotes.all_text_contents())
    assert quotes.evaluate_all("(all) => all.every((each) => each.scrollWidth <= each.clientWidth + 1)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 720
