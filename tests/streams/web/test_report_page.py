"""Reports in a real browser."""

import pytest
from playwright.sync_api import expect

from rolecall.web.report import ReportWriter
from tests.streams.web.harness import MARKUP, event, report_of, show, speaker_row


@pytest.fixture
def open_report(page, model, tmp_path):
    def visit(events):
        labels, html = report_of(model, events)
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "report.html").as_uri())
        return labels

    return visit


def test_a_report_shows_everything_from_one_file(page, open_report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    labels = open_report(show("show"))
    expect(page.locator(".line")).to_have_count(labels.utterances)
    expect(page.locator(".lane")).to_have_count(len(labels.speakers))
    expect(page.locator(".component").first).to_be_visible()
    host = next(speaker for speaker in labels.speakers if speaker.speaker == "SPEAKER_00")
    expect(speaker_row(page, "SPEAKER_00")).to_contain_text(f"asked {host.questions} of")
    expect(speaker_row(page, "SPEAKER_00")).to_contain_text(host.signature_phrases[0])
    expect(page.get_by_role("button", name="Edit")).to_have_count(0)
    assert requests == [page.url]


@pytest.mark.parametrize("width", [380, 1400])
def test_a_click_on_a_topic_or_a_turn_leads_to_the_transcript(page, open_report, width):
    page.set_viewport_size({"width": width, "height": 800})
    lines = show("show")
    labels = open_report(lines)
    current = page.locator(".line[aria-current] p")

    for place, number in [(".segment", -1), (".topic-list button", 1)]:
        page.locator(place).nth(number).click()
        expect(current).to_have_text(lines[labels.topics[number].seq]["text"])
        expect(current).to_be_in_viewport()

    said = next(line for line in lines if "sand boils, which" in line["text"])
    lane = page.locator(".track[data-lane]").nth(1)
    place = ((said["start"] + said["end"]) / 2 - lines[0]["start"]) / (lines[-1]["end"] - lines[0]["start"])
    lane.click(position={"x": place * lane.bounding_box()["width"], "y": 5})
    near = {line["text"] for line in lines[said["seq"] - 1 : said["seq"] + 2]}
    expect(current).to_be_in_viewport()
    assert current.text_content() in near
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    ("times", "tick"),
    [
        (lambda line: (line["start"], line["end"]), "5:00"),
        (lambda line: (line["start"] if line["seq"] % 7 == 3 else None, None), "5:00"),
        (lambda line: (None, line["end"]), "5:00"),
        (lambda line: (None, None), "#50"),
        (lambda line: (0, 0), "#50"),
        (lambda line: (line["start"] % 500, None), "#50"),
        (lambda line: (line["start"] + 1e7 * (line["seq"] == 240), None), "#50"),
    ],
    ids=["timed", "some starts", "only ends", "untimed", "all zero", "clock resets", "a stray time"],
)
def test_the_axis_is_time_only_where_time_is_usable(page, open_report, times, tick):
    open_report([line | dict(zip(("start", "end"), times(line), strict=True)) for line in show("show")])
    expect(page.locator(".ticks").get_by_text(tick, exact=True)).to_be_visible()
    assert "NaN" not in page.locator("main").inner_html()


def test_mandarin_without_speakers_or_times(page, open_report):
    sentences = ["今天我们来谈一谈城市的交通问题。", "地铁越来越挤，公交车却没有人坐。", "我觉得票价还是太便宜了。"]
    open_report([{"conversation_id": "交通", "text": text} for text in sentences * 10])
    expect(page.locator("h1")).to_have_text("交通")
    expect(page.locator(".transcript")).to_have_attribute("lang", "zh")
    expect(page.locator(".lane")).to_have_text("No speaker label")
    expect(page.locator(".warnings")).to_contain_text("no speaker labels")
    expect(page.locator(".speakers-card")).to_be_hidden()


def test_a_conversation_without_speech_says_so(page, open_report):
    open_report([event("open", "silence")])
    expect(page.get_by_text("Nothing has been said.")).to_be_visible()


def test_the_index_leads_to_each_report_and_markup_stays_text(page, model, tmp_path):
    writer = ReportWriter(tmp_path / "reports")
    writer.write([], [report_of(model, show("plain")[:30])])
    writer.write([], [report_of(model, show(f"台 {MARKUP}", speaker=MARKUP, text=MARKUP)[:3])])
    writer.finish()
    page.goto((tmp_path / "reports" / "index.html").as_uri())
    expect(page.locator("a.row .name")).to_have_text(["plain", f"台 {MARKUP}"])
    page.locator("a.row").last.click()
    expect(page.locator(".line p")).to_have_text([MARKUP] * 3)
    expect(page).to_have_title(f"台 {MARKUP} · rolecall")
    expect(page.locator("img")).to_have_count(0)


def test_every_jump_in_a_long_transcript_lands_in_sight(page, open_report):
    open_report([line | {"seq": None, "start": None, "end": None} for line in show("long") * 10])
    topics = page.locator(".topic-list button")
    for number in (-3, 5, topics.count() // 2, -1, 0):
        topics.nth(number).click()
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        expect(page.locator(".line[aria-current]")).to_be_in_viewport()


def test_a_names_evidence_leads_to_the_utterance(page, open_report):
    lines = show("show")
    evidence = next(each for each in open_report(lines).speakers if each.speaker == "SPEAKER_04").name_evidence
    speaker_row(page, "SPEAKER_04").get_by_role("button", name=evidence.text).click()
    expect(page.locator(".line[aria-current] p")).to_have_text(lines[evidence.seq]["text"])
