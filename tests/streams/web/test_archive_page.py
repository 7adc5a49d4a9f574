"""`monitor --archive` in a real browser."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.streams.web.harness import MARKUP, MonitorProcess, edit, event, separate, show, speaker_row
from tests.support import parse, run

DAYS = [f"2026-{month:02}-{day:02}" for month in (1, 2) for day in range(1, 28)]
HOSTILE = f"odd {MARKUP}"


def talk(key, host, *texts, **details):
    said = [{"conversation_id": key, "speaker": "AB"[at % 2], "text": text} for at, text in enumerate(texts)]
    return [event("open", key, **details), event("speaker", key, speaker="A", name=host, role="host"), *said]


def write(path, events):
    path.write_text("".join(json.dumps(each) + "\n" for each in events))
    return path


@pytest.fixture(scope="module")
def filled(model, tmp_path_factory):
    """A brief programme that mentions quokkas on each tenth day, one whole show, and two odd ones."""
    folder = tmp_path_factory.mktemp("archive")
    events = [event("open", "long", programme="Evening Hour", date="2026-02-28"), *show("long")]
    for number, day in enumerate(DAYS):
        texts = ["Good morning.", "Hello.", *["A quokka was seen."] * (number % 10 == 0) * (1 + number // 10)]
        events += talk(f"brief-{day}", "Ada Okafor", *texts, programme="Brief", date=day)
    events += talk("zh", "Ada Okafor-Li", "今天我们来谈一谈城市的交通问题。", "地铁越来越挤。")
    events += talk(HOSTILE, MARKUP, MARKUP, title=MARKUP, programme=MARKUP, date="2025-12-31")
    assert run("replay", write(folder / "shows.jsonl", events), "--archive", folder / "shows.db").returncode == 0
    return folder


@pytest.fixture(scope="module")
def reading(filled):
    """A monitor for the tests that change nothing."""
    running = MonitorProcess(filled / "log", "--archive", filled / "shows.db")
    try:
        yield running.wait_until_ready()
    finally:
        running.stop()
    assert "Traceback" not in running.log


@pytest.fixture
def own_archive(filled, tmp_path):
    return shutil.copy(filled / "shows.db", tmp_path / "own.db")


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")


def test_shows_are_listed_by_programme_and_date_and_the_list_keeps_its_place(page, reading):
    page.goto(reading.url)
    names = page.locator("a.row .name")
    expect(names.first).to_have_text("Evening Hour, 28 Feb 2026")
    page.get_by_role("link", name="Brief 54").click()
    expect(page.locator("section h2")).to_have_text(["February 2026", "January 2026"])
    page.get_by_role("link", name="Next").click()
    expect(names).to_have_text([f"Brief, {day} Jan 2026" for day in (4, 3, 2, 1)])
    page.get_by_label("To", exact=True).fill("2026-01-25")
    expect(names).to_have_count(25)

    names.nth(22).click()
    expect(page.locator("h1")).to_have_text("Brief, 3 Jan 2026")
    page.get_by_role("link", name="Back to the list").click()

    expect(page.locator("a.row").nth(22)).to_be_focused()
    expect(names.nth(22)).to_be_in_viewport()
    expect(page.get_by_label("To", exact=True)).to_have_value("2026-01-25")
    page.get_by_role("searchbox").fill("okafor 2026-01-17")
    expect(names).to_have_text(["Brief, 17 Jan 2026"])


@pytest.mark.parametrize(
    ("words", "marked", "width"),
    [('"SAND BOILS"', "sand boils", 380), ("semifin*", "semifinal", 1400), ("地铁", "地铁", 1400)],
)
def test_a_search_lands_on_the_moment(page, reading, words, marked, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{reading.url}#page=search")
    search(page, words)
    hit = page.locator(".hits a.row").last
    expect(hit.locator("mark")).to_have_text(marked)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    said = hit.locator("q").text_content()

    hit.click()

    expect(page.locator(".line[aria-current] p")).to_have_text(said)
    expect(page.locator(".line[aria-current] .who")).to_be_in_viewport()
    page.go_back()
    expect(hit).to_be_focused()


def test_the_plot_counts_a_term_over_time_and_a_bar_narrows_the_search(page, reading):
    page.goto(f"{reading.url}#page=search&q=quokka")
    expect(page.locator(".heading p")).to_have_text("21 utterances in 6 of 57 shows")
    bars = page.locator(".bars a[href]")
    heights = bars.locator("span").evaluate_all("(bars) => bars.map((bar) => parseFloat(bar.style.height))")
    assert heights == pytest.approx([100 * times / 6 for times in range(1, 7)], abs=0.01)
    expect(page.locator(".said-most a")).to_have_text(["Ada Okafor12"])

    page.get_by_role("link", name="21 Jan 2026: 3 utterances in 1 of 1 show").click()

    expect(page.locator(".hits a.row")).to_have_count(3)
    page.locator(".said-most a").click()
    expect(page.locator(".hits .name")).to_have_text(["Ada Okafor"] * 2)
    page.get_by_role("link", name="Per 1,000 utterances").click()
    expect(page.locator(".levels span").first).to_have_text("600")


@pytest.mark.parametrize(
    ("last", "period", "bars"), [("2026-06-01", "week", 23), ("2028-02-29", "month", 26), ("2040-01-01", "year", 15)]
)
def test_a_longer_archive_is_plotted_in_longer_periods(page, reading, last, period, bars):
    counts = {"utterances": 1, "conversations": 1, "all_utterances": 9, "all_conversations": 1}
    dates = [{"date": date, **counts} for date in ("2026-01-01", "2026-01-02", last, None)]
    page.route("**/api/archive/counts?*", lambda route: route.fulfill(json={"dates": dates, "people": []}))
    page.goto(f"{reading.url}#page=search&q=quokka")
    expect(page.locator(".trend h2")).to_have_text(f"Over time, by {period}")
    expect(page.locator(".bars > *")).to_have_count(bars)
    expect(page.locator(".bars > :first-child")).to_have_attribute("title", re.compile("2 utterances in 2 of 2 shows"))
    expect(page.locator(".trend > small")).to_contain_text("1 utterance in shows that have no date")


def test_the_moments_do_not_wait_for_the_counts(page, reading):
    held = []
    page.route("**/api/archive/counts?*", lambda route: held.append(route))
    with page.expect_request("**/api/archive/counts?*"):
        page.goto(f"{reading.url}#page=search&q=quokka")
    expect(page.locator(".hits a.row")).to_have_count(21)
    held[0].continue_()
    expect(page.locator(".bars a[href]")).to_have_count(6)


def test_markup_stays_text_and_no_query_is_an_error(page, reading):
    for address, place in [("", "a.row .name"), ("#page=people", "a.row .name"), ("#page=search", ".hits q")]:
        page.goto(reading.url + address)
        expect(page.locator("h1")).to_have_text(address.partition("=")[2].title() or "Shows")
        search(page, "onerror")
        expect(page.locator(place)).to_have_text([MARKUP])
        expect(page.locator("main img, main script")).to_have_count(0)
    search(page, "'); DROP TABLE speech; -- NEAR( \"")
    expect(page.get_by_text("Nobody said that.")).to_be_visible()


def test_people_can_be_joined_and_parted(page, start_monitor, own_archive):
    page.goto(f"{start_monitor('--archive', own_archive).wait_until_ready().url}#page=people")
    page.locator("a.row").first.click()
    facts = page.locator(".heading p")
    expect(facts).to_contain_text("54 shows")
    page.get_by_role("button", name="Same person as").click()
    page.get_by_label("Ada Okafor-Li").check()
    page.get_by_role("button", name="Join them").click()
    expect(facts).to_contain_text("55 shows")
    expect(facts).to_contain_text("Also found as Ada Okafor-Li")

    page.get_by_role("button", name="Not them").first.click()
    page.get_by_role("button", name="Part them").click()

    expect(facts).to_contain_text("54 shows")
    expect(page.locator("a.row .name").first).to_have_text("Brief, 26 Feb 2026")
    search(page, "地铁 ")
    expect(page.get_by_text("They did not say that.")).to_be_visible()
    search(page, "交通")
    expect(page.locator(".hits .name")).to_have_text(["Ada Okafor-Li"])


def test_corrections_are_kept_and_can_be_written_out_as_labels(page, start_monitor, filled, own_archive, tmp_path):
    first = start_monitor("--archive", own_archive).wait_until_ready()
    page.goto(first.url_of("long"))
    edit(page, "SPEAKER_01", name="Grace Tembo", role="guest")
    edit(page, "SPEAKER_03", same_as="SPEAKER_01")
    edit(page, "SPEAKER_06", same_as="SPEAKER_01")
    expect(speaker_row(page, "SPEAKER_01 + SPEAKER_03 + SPEAKER_06")).to_be_visible()
    first.stop()
    assert run("replay", filled / "shows.jsonl", "--archive", own_archive).returncode == 0

    page.goto(start_monitor("--archive", own_archive, "--token", "sesame").wait_until_ready().url_of("long"))
    page.get_by_label("Access token").fill("sesame")
    page.keyboard.press("Enter")
    separate(page, "SPEAKER_06")
    expect(speaker_row(page, "Grace Tembo")).not_to_contain_text("SPEAKER_06")
    page.get_by_role("link", name="Grace Tembo").click()
    expect(page.locator(".appearances .name")).to_have_text(["Evening Hour, 28 Feb 2026"])
    page.get_by_role("link", name="Shows").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download corrections").click()
    download.value.save_as(tmp_path / "labels.csv")

    done = run(
        "replay", write(tmp_path / "a.jsonl", show("long")), "--labels", tmp_path / "labels.csv", "--format=jsonl"
    )
    speakers = {speaker.speaker: speaker for speaker in parse(done.stdout)[-1].speakers}
    assert (speakers["SPEAKER_01"].name, speakers["SPEAKER_01"].role_stated) == ("Grace Tembo", True)
    assert speakers.keys() & {"SPEAKER_03", "SPEAKER_06"} == {"SPEAKER_06"}


@pytest.mark.parametrize(
    ("path", "body", "status", "reason"),
    [
        ("search?q=a&since=yesterday", None, 400, "not a date"),
        ("search?q=" + "a" * 2000, None, 400, "at most"),
        ("people?offset=-1", None, 400, "offset"),
        ("person?person=nobody", None, 404, "no such person"),
        ("join", {"kept": "a", "other": "b"}, 409, "no person"),
        ("join", {"kept": "a", "othre": "b"}, 400, "kept, other"),
        ("part", {"person": "a"}, 400, "person, conversation_id, speaker"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_refused_with_its_reason(reading, path, body, status, reason):
    code, answer = reading.ask(f"/api/archive/{path}", body)
    assert code == status
    assert reason in answer["error"]


def test_other_sites_cannot_read_the_archive(reading):
    for path in ("conversations", "people", "search?q=quokka", "counts?q=quokka", "corrections.csv"):
        assert reading.ask(f"/api/archive/{path}", headers={"Origin": "http://elsewhere.example"})[0] == 403
