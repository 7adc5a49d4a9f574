"""The monitor in a real browser."""

import signal

import pytest
from msgspec import to_builtins
from msgspec.json import encode
from playwright.sync_api import expect

from rolecall.web.summary import Summary
from tests.adverts import COMMERCIAL, show_with
from tests.services import wait_until
from tests.streams.web.harness import MARKUP, edit, event, show, speaker_row


def test_a_conversation_appears_grows_and_closes(page, monitor, talk):
    lines = show(talk)
    page.goto(monitor.url)
    expect(page.locator("#connection")).to_have_text("Live")
    monitor.say(event("open", talk, title="Tonight"), *lines[:40])
    row = page.get_by_role("link", name=talk)
    expect(row).to_contain_text("levee")
    row.click()
    expect(page.locator(".line")).to_have_count(40)
    expect(page.locator(".leading")).to_contain_text("so far")

    monitor.say(*lines[40:], event("close", talk))

    expect(page.locator(".state")).to_have_text("Closed")
    expect(page.locator(".line p")).to_have_text([line["text"] for line in lines])
    expect(page.locator(".line").last).to_be_in_viewport()
    expect(page.locator(".lane")).to_have_count(8)
    titles = [topic["title"] for topic in monitor.view(talk)["topics"]]
    expect(page.locator(".topic-title")).to_have_text(titles)
    expect(page.locator(".topic-heading bdi")).to_have_text(titles)
    page.get_by_role("link", name="All conversations").click()
    expect(page.locator("section", has_text="Recently closed")).to_contain_text(talk)


def test_corrections_retractions_and_late_speech_land_in_place(page, monitor, talk):
    lines = show(talk)[:120]
    monitor.say(*lines[:3], *lines[4:])
    page.goto(monitor.url_of(talk))
    expect(page.locator(".line")).to_have_count(119)

    lines[1] |= {"text": "I am Miriam.", "speaker": "LATECOMER"}
    monitor.say(lines[1], lines[3], *(line | {"text": ""} for line in lines[95:]))

    expect(page.locator(".line p")).to_have_text([line["text"] for line in lines[:95]])
    expect(page.locator(".line").nth(1).locator(".who")).to_contain_text("LATECOMER")
    expect(page.get_by_role("slider", name="LATECOMER")).to_be_visible()


def test_markup_stays_text_everywhere(page, monitor, talk):
    name = f"../{talk}?#&%2F {MARKUP}"
    lines = show(name, speaker=MARKUP, text=MARKUP)[:5] + show(name, speaker="__proto__")[5:12]
    monitor.say(event("open", name, title=MARKUP, language=MARKUP, warnings=[MARKUP]), *lines)
    page.goto(monitor.url)
    expect(page.get_by_role("link", name=talk).locator(".name")).to_have_text(MARKUP)
    expect(page.locator("main img, main script")).to_have_count(0)
    page.get_by_role("link", name=talk).click()
    edit(page, "__proto__", name="<i>me</i>")

    expect(speaker_row(page, "<i>me</i>")).to_be_visible()
    for place in ("h1", ".warnings li", ".line p", ".who bdi"):
        expect(page.locator(place).first).to_have_text(MARKUP)
    expect(page.locator("main img, main script, main i")).to_have_count(0)
    expect(page).to_have_title(f"{MARKUP} · rolecall")


def test_search_finds_titles_people_and_topics(page, monitor, talk):
    monitor.say(event("open", talk, title="Café Society"), *show(talk, speaker="Zoë")[:40], *show(f"{talk}-b")[160:190])
    page.goto(monitor.url)
    rows = page.locator("a.row:visible")
    expect(rows.filter(has_text=talk)).to_have_count(2)
    keyword = monitor.rows()[f"{talk}-b"]["keywords"][0]
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    for words, found in [("CAFE", "Café Society"), ("zoe", "Café Society"), (f"{keyword} {talk}", f"{talk}-b")]:
        page.get_by_role("searchbox").fill(words)
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text(found)
    page.get_by_role("searchbox").fill("nothing like it")
    expect(page.get_by_text("No conversation matches.")).to_be_visible()


def test_the_keyboard_steps_through_turns_and_edits_while_updates_arrive(page, monitor, talk):
    lines = show(talk)
    monitor.say(*lines[:60])
    page.goto(monitor.url_of(talk))
    expect(page.locator(".line")).to_have_count(60)

    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError("Tab never got there")

    tab_to(page.get_by_role("slider").first)
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    current = page.locator(".line[aria-current]")
    expect(current).to_contain_text("Joining me now")
    expect(current).to_be_in_viewport()

    tab_to(speaker_row(page, "SPEAKER_00").get_by_role("button", name="Edit"))
    page.keyboard.press("Enter")
    page.keyboard.type("Mi")
    monitor.say(*lines[60:150])
    expect(page.locator(".line")).to_have_count(150)
    page.keyboard.type("mi")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Edit Mimi")).to_be_focused()
    expect(current).to_be_in_viewport()

    tab_to(page.get_by_role("button", name="Follow live"))
    page.keyboard.press("Enter")
    expect(page.locator(".line").last).to_be_in_viewport()


def test_a_lost_connection_is_told_and_mended(page, start_monitor, talk):
    lines = show(talk)
    first = start_monitor("-").wait_until_ready()
    first.say(*lines[:20])
    page.goto(first.url_of(talk))
    expect(page.locator(".line")).to_have_count(20)

    # A frozen server keeps the line open, so only its silence tells.
    first.process.send_signal(signal.SIGSTOP)
    expect(page.locator("#connection")).to_have_text("Stale")
    expect(page.locator("#stale")).to_contain_text("connection to the monitor is lost")
    first.stop()
    edit(page, "SPEAKER_00", name="Unsent")
    expect(page.locator("dialog")).to_contain_text("Not saved")
    expect(page.locator(".line")).to_have_count(20)

    start_monitor("-", port=first.port).wait_until_ready().say(*lines[5:30])
    expect(page.locator(".line p")).to_have_text([line["text"] for line in lines[5:30]])
    expect(page.locator("#connection")).to_have_text("Live")
    expect(page.locator("#stale")).to_be_hidden()


def test_a_token_is_asked_for_once_and_forgotten_on_signing_out(page, start_monitor, talk):
    monitor = start_monitor("-", "--token", "open-sesame").wait_until_ready()
    monitor.say(*show(talk)[:5])
    assert monitor.ask("/api/conversations")[0] == 401
    page.goto(monitor.url_of(talk))
    page.get_by_label("Access token").fill("guess")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token is not the monitor's.")).to_be_visible()
    page.get_by_label("Access token").fill("open-sesame")
    page.keyboard.press("Enter")
    edit(page, "SPEAKER_00", name="Mimi")
    expect(speaker_row(page, "Mimi")).to_be_visible()
    page.reload()
    expect(speaker_row(page, "Mimi")).to_be_visible()
    assert "open-sesame" not in monitor.log

    other = page.context.new_page()
    other.goto(monitor.url)
    expect(other.locator("a.row")).to_have_count(1)
    other.get_by_role("button", name="Sign out").click()
    for each in (page, other):
        expect(each.get_by_label("Access token")).to_be_visible()
    assert "open-sesame" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_no_old_row_shows_after_a_wrong_token(page, start_monitor, talk):
    first = start_monitor("-", "--token", "old").wait_until_ready()
    first.say(*show(talk)[:5])
    page.goto(first.url)
    page.get_by_label("Access token").fill("old")
    page.keyboard.press("Enter")
    expect(page.locator("a.row")).to_have_count(1)
    first.stop()
    start_monitor("-", "--token", "new", port=first.port).wait_until_ready()
    page.get_by_label("Access token").fill("guess")
    page.evaluate("""new MutationObserver(() => (window.shown ||= Boolean(document.querySelector("a.row"))))
      .observe(document.body, {childList: true, subtree: true})""")

    with page.expect_response("**/api/conversations/events"):
        page.keyboard.press("Enter")

    expect(page.get_by_text("That token is not the monitor's.")).to_be_visible()
    assert page.evaluate("window.shown") is False


def test_a_wrong_address_gets_a_page_and_not_json(page, monitor):
    assert page.goto(f"{monitor.url}nowhere").status == 404
    expect(page.get_by_text("The monitor has no such page.")).to_be_visible()
    page.get_by_role("link", name="All conversations").click()
    expect(page.locator("h1")).to_have_text("Conversations")


def test_the_address_opens_at_the_moment_that_was_clicked(page, monitor, talk):
    lines = show(talk)
    monitor.say(*lines)
    page.goto(monitor.url_of(talk))
    expect(page.locator(".line")).to_have_count(len(lines))
    page.locator(".topic-list button").nth(1).click()
    moment = page.locator(".line[aria-current] p").text_content()

    other = page.context.new_page()
    other.goto(page.url)

    expect(other.locator(".line[aria-current] p")).to_have_text(moment)
    expect(other.locator(".line[aria-current] .who")).to_be_in_viewport()
    expect(other.get_by_role("button", name="Follow live")).to_be_visible()


@pytest.mark.parametrize("way", ["link", "back"])
def test_the_overview_keeps_its_place_search_and_focus(page, monitor, talk, way):
    monitor.say(*(show(f"{talk}-{number}")[0] for number in range(30)), show(f"other-{way}")[0])
    page.goto(monitor.url)
    page.get_by_role("searchbox").fill(talk)
    rows = page.locator("a.row:visible")
    expect(rows).to_have_count(30)
    rows.nth(20).scroll_into_view_if_needed()
    rows.nth(20).hover()
    top = rows.nth(20).bounding_box()["y"]
    rows.nth(20).click()
    page.locator(".segment").click()

    page.get_by_role("link", name="All conversations").click() if way == "link" else page.go_back()

    expect(rows).to_have_count(30)
    expect(rows.nth(20)).to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value(talk)
    page.wait_for_function("(top) => Math.abs(document.activeElement.getBoundingClientRect().top - top) < 2", arg=top)


def test_search_finds_any_speaker_and_an_earlier_topic(page, monitor, talk):
    lines = show(talk)
    crowd = [{"conversation_id": talk, "speaker": f"Caller {letter}", "text": "Yes."} for letter in "ABCDEFG"]
    monitor.say(*lines, *crowd, {"conversation_id": talk, "speaker": "Quillon", "text": "No."})
    view = monitor.view(talk, lambda view: len(view["speakers"]) == 16)
    page.goto(monitor.url)
    for words in ("quillon", *view["topics"][1]["keywords"][:2]):
        page.get_by_role("searchbox").fill(f"{talk} {words}")
        expect(page.locator("a.row:visible")).to_have_count(1)


def test_the_last_to_close_is_on_top_before_and_after_a_reload(page, monitor, talk):
    names = [f"{talk}-{letter}" for letter in "cadbe"]
    monitor.say(*(show(name)[0] for name in sorted(names)))
    page.goto(f"{monitor.url}#q={talk}")
    closed = page.locator("section", has_text="Recently closed").locator(".name:visible")
    for number, name in enumerate(names, 1):
        monitor.say(event("close", name))
        expect(closed).to_have_text(names[:number][::-1])
    monitor.say(event("open", names[0], programme="Late news"))
    expect(page.locator("a.row:visible").last).to_contain_text("Late news")
    page.reload()
    expect(closed).to_have_text(names[::-1])


def test_a_reopened_conversation_shows_its_present_topic(page, monitor, talk):
    lines = show(talk)
    monitor.say(*lines[:-2], event("close", talk))
    page.goto(f"{monitor.url}#q={talk}")
    expect(page.locator("section", has_text="Recently closed")).to_contain_text(talk)
    monitor.say(lines[-2])
    present = monitor.view(talk, lambda view: not view["revision"])["topics"][-1]
    expect(page.locator(".keywords:visible > *")).to_have_text([present["title"], " · ".join(present["keywords"])])


def test_a_mention_stands_out_and_leads_to_the_moment(page, start_monitor, tmp_path, talk):
    (tmp_path / "terms.txt").write_text("sand boils\nquokka\n")
    monitor, lines = start_monitor("-", "--watch", tmp_path / "terms.txt").wait_until_ready(), show(talk)
    said = next(line for line in lines if "sand boils" in line["text"])
    page.goto(monitor.url)
    monitor.say(*lines[: said["seq"] + 1])
    expect(page.locator("a.row .term")).to_have_text("1 mention")
    monitor.say(*lines[said["seq"] + 1 : 200], lines[200] | {"text": f"A Quokka! {MARKUP}"})
    expect(page.locator(".mention").first.locator("q")).to_have_text(f"A Quokka! {MARKUP}")

    page.locator(".mention").last.click()

    expect(page.locator(".line[aria-current] p")).to_have_text(said["text"])
    expect(page.locator(".line[aria-current] mark")).to_be_in_viewport()
    monitor.say(lines[200])
    expect(page.locator(".mention", has_text="quokka")).to_have_count(0)


def test_the_overview_tells_how_long_a_conversation_has_been_quiet(page, monitor):
    rows = [Summary(conversation_id=f"talk {number}", heard_at=1000.0 - number) for number in range(1000)]
    events = {"status": {"now": 1000}, "conversations": {"whole": True, "conversations": rows, "removed": []}}
    body = b"".join(b"event: %b\ndata: %b\n\n" % (name.encode(), encode(data)) for name, data in events.items())
    page.route("**/api/conversations/events", lambda route: route.fulfill(body=body))
    page.goto(monitor.url)
    for number, age in [(0, "just now"), (32, "30 s ago"), (600, "quiet for 10 min")]:
        expect(page.locator(".age").nth(number)).to_have_text(age)


def test_a_channels_parts_lead_to_each_other_and_are_edited_apart(page, start_monitor, talk):
    monitor = start_monitor("-", "--split-every", 600).wait_until_ready()
    monitor.say(*show(talk))
    page.goto(monitor.url)
    expect(page.locator("section", has_text="Present topic").locator("a.row")).to_contain_text("Part ")
    page.locator(f"a.row[href='#id={talk}']").click()
    edit(page, "SPEAKER_00", name="Mimi")
    expect(speaker_row(page, "Mimi")).to_be_visible()

    page.get_by_role("link", name="Continues in the next part").click()

    expect(page.locator(".facts-line")).to_contain_text("Part 2")
    expect(speaker_row(page, "SPEAKER_00")).not_to_contain_text("Mimi")
    page.get_by_role("link", name="Previous part").click()
    expect(speaker_row(page, "Mimi")).to_be_visible()
    wait_until(lambda: sum(len(monitor.view(part)["utterances"]) for part in monitor.rows()) == len(show(talk)))


def test_an_advert_is_shaded_while_the_show_goes_on(page, monitor, talk):
    spoken = show_with(COMMERCIAL, "VOICE", 100)[:180]
    monitor.say(*(to_builtins(said) | {"conversation_id": talk} for said in spoken))
    page.goto(monitor.url_of(talk))
    expect(page.locator(".line")).to_have_count(180)
    expect(page.locator(".state")).to_have_text("Open")
    expect(page.locator(".advert-span")).to_be_visible()
    expect(page.locator("[data-advert]", has_text="Call now for a free quote.")).to_have_count(1)


def test_the_transcript_keeps_to_its_end_until_the_reader_scrolls_up(page, monitor, talk):
    lines = show(talk)
    monitor.say(*lines[:40])
    page.goto(monitor.url_of(talk))
    expect(page.locator(".line")).to_have_count(40)
    monitor.say(*lines[40:201])
    expect(page.locator(".line")).to_have_count(201)
    expect(page.locator(".line").last).to_be_in_viewport()

    page.locator(".transcript").hover()
    page.mouse.wheel(0, -900)

    expect(page.locator(".line").last).not_to_be_in_viewport()
    monitor.say(*lines[201:])
    expect(page.locator(".line")).to_have_count(len(lines))
    expect(page.locator(".line").nth(200)).not_to_be_in_viewport()
