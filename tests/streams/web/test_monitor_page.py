"""The monitor in a real browser."""

import signal

from msgspec.json import encode
from playwright.sync_api import expect

from rolecall.web.summary import Summary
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
    expect(page.locator(".segment")).to_have_count(len(monitor.view(talk)["topics"]))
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


def test_a_name_a_role_and_a_merge_stick(page, monitor, talk):
    lines = show(talk)
    monitor.say(*lines[:100])
    page.goto(monitor.url_of(talk))
    edit(page, "SPEAKER_01", name="The Governor", role="guest")
    edit(page, "SPEAKER_03", same_as="SPEAKER_01")
    expect(page.locator(".lane")).to_have_count(4)

    monitor.say(*lines[100:], event("close", talk))
    page.reload()

    expect(page.locator(".state")).to_have_text("Closed")
    row = speaker_row(page, "The Governor")
    expect(row).to_contain_text("SPEAKER_01 + SPEAKER_03")
    expect(row.locator("td").first).to_have_text("Gueststated")
    expect(page.locator(".line.guest .who", has_text="The Governor")).to_have_count(2)

    row.get_by_role("button", name="Edit").click()
    page.get_by_label("Separate SPEAKER_03 again").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".who", has_text="The Governor")).to_have_count(1)


def test_a_stated_role_can_be_withdrawn(page, monitor, talk):
    monitor.say(*show(talk), event("close", talk))
    page.goto(monitor.url_of(talk))
    role = speaker_row(page, "SPEAKER_01").locator("td").first
    edit(page, "SPEAKER_01", role="host")
    expect(role).to_have_text("Hoststated")

    edit(page, "SPEAKER_01", role="")

    expect(role).to_contain_text("Soundbite")
    expect(role).not_to_contain_text("stated")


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


def test_a_token_is_asked_for_once(page, start_monitor, talk):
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


def test_the_overview_tells_how_long_a_conversation_has_been_quiet(page, monitor):
    rows = [Summary(conversation_id=f"talk {number}", heard_at=1000.0 - number) for number in range(1000)]
    events = {"status": {"now": 1000}, "conversations": {"whole": True, "conversations": rows, "removed": []}}
    body = b"".join(b"event: %b\ndata: %b\n\n" % (name.encode(), encode(data)) for name, data in events.items())
    page.route("**/api/conversations/events", lambda route: route.fulfill(body=body))
    page.goto(monitor.url)
    for number, age in [(0, "just now"), (32, "30 s ago"), (600, "quiet for 10 min")]:
        expect(page.locator(".age").nth(number)).to_have_text(age)
