"""The monitor over real Kafka, Redis and a worker, in a real browser."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from rolecall.events import event_from_fields
from rolecall.live.client import LiveClient
from tests.services import environment, wait_until
from tests.streams.web.harness import edit, event, show, speaker_row
from tests.support import run

OUT_OF_DATE = "This page may be out of date."
pytestmark = pytest.mark.timeout(600)


@pytest.fixture
def publish(live_settings):
    async def send(events):
        async with LiveClient(live_settings) as client:
            await client.publish(map(event_from_fields, events))

    # Playwright has this thread's event loop.
    with ThreadPoolExecutor() as thread:
        yield lambda *events: thread.submit(asyncio.run, send(events)).result()


def test_the_page_follows_workers_through_restarts(page, stack, live_settings, publish, start_worker, start_monitor):
    variables, lines = environment(live_settings), show("live")
    worker = start_worker().wait_until_ready()
    publish(event("open", "live", title="Tonight"), *lines[:50], *show("brief")[:3])
    monitor = start_monitor(env=variables).wait_until_ready()
    page.goto(monitor.url)
    expect(page.get_by_role("link", name="brief")).to_contain_text("1 speaker")
    expect(page.get_by_role("link", name="Tonight")).to_contain_text("levee")
    page.get_by_role("link", name="Tonight").click()
    expect(page.locator(".line")).to_have_count(50)

    worker.stop(signal.SIGTERM)
    expect(page.locator("#stale")).to_contain_text("No worker is running")
    edit(page, "SPEAKER_01", name="The Governor")
    expect(page.locator("dialog")).to_have_count(0)
    publish(*lines[50:], event("close", "live"))
    start_worker().wait_until_ready()

    expect(page.locator(".state")).to_have_text("Closed")
    expect(page.locator(".line p")).to_have_text([line["text"] for line in lines])
    expect(speaker_row(page, "SPEAKER_01")).to_contain_text("The Governor")
    expect(page.locator("#connection")).to_have_text("Live")

    stack.redis.stop(signal.SIGTERM)
    expect(page.locator("#stale")).to_have_text(
        f"{OUT_OF_DATE} Redis at {live_settings.redis_address} is not available."
    )
    expect(page.locator(".line")).to_have_count(len(lines))
    stack.redis.start()
    expect(page.locator("#connection")).to_have_text("Live")

    assert run("erase", "live", env=variables).returncode == 0
    expect(page.get_by_text("There is no such conversation")).to_be_visible()
    page.get_by_role("link", name="All conversations").click()
    expect(page.locator("a.row .name")).to_have_text(["brief"])


def test_the_overview_follows_what_no_result_tells(page, live_settings, publish, start_worker, start_monitor, tmp_path):
    (tmp_path / "terms.txt").write_text("quokka\n")
    lines = show("quiet")
    start_worker().wait_until_ready()
    publish(*lines[:-3], {"conversation_id": "over", "text": "A quokka."}, event("close", "over"))
    monitor = start_monitor("--watch", tmp_path / "terms.txt", env=environment(live_settings)).wait_until_ready()
    page.goto(monitor.url)
    row = page.locator("a.row[href$=quiet]")
    expect(row).to_contain_text("8 speakers")
    expect(page.locator(".mention")).to_contain_text("over")

    publish(event("speaker", "quiet", speaker="SPEAKER_00", name="Mimi"))
    expect(row).to_contain_text("Mimi")
    publish(event("open", "quiet", title="Titled late"))
    expect(row).to_contain_text("Titled late")
    for words in ("mimi", monitor.view("quiet")["topics"][1]["keywords"][0]):
        page.get_by_role("searchbox").fill(words)
        expect(page.locator("a.row:visible .name")).to_have_text(["Titled late"])

    publish(event("close", "quiet"))
    wait_until(lambda: monitor.rows()["quiet"]["closed"])
    publish(lines[-3] | {"text": "And finally, a quokka."})
    present = monitor.view("quiet", lambda view: len(view["utterances"]) == len(lines) - 2)["topics"][-1]["keywords"]
    wait_until(lambda: monitor.rows()["quiet"]["keywords"] == present)
    page.locator(".mention", has_text="finally").click()
    expect(page.locator(".line[aria-current] mark")).to_be_in_viewport()


def test_it_waits_for_redis_and_names_a_hung_kafka(page, stack, live_settings, publish, start_worker, start_monitor):
    start_worker().wait_until_ready()
    publish(*show("early")[:3])
    stack.redis.stop(signal.SIGTERM)
    monitor = start_monitor(env=environment(live_settings)).wait_until_ready()

    def problem():
        return monitor.ask("/api/conversations")[1]["problem"]

    away = f"Redis at {live_settings.redis_address} is not available"
    page.goto(monitor.url)
    expect(page.locator("#stale")).to_have_text(f"{OUT_OF_DATE} {away}.")
    assert monitor.ask("/api/conversation?id=early") == (503, {"error": away})
    stack.redis.start()
    expect(page.locator("a.row .name")).to_have_text(["early"])
    wait_until(lambda: not problem())

    stack.kafka.process.send_signal(signal.SIGSTOP)
    try:
        assert wait_until(problem) == f"Kafka at {live_settings.kafka} is not available."
    finally:
        stack.kafka.process.send_signal(signal.SIGCONT)
    wait_until(lambda: not problem())


def test_the_workers_mentions_and_parts_show(page, live_settings, publish, start_worker, start_monitor, tmp_path):
    (tmp_path / "terms.txt").write_text("sand boils\n")
    start_worker("--watch", tmp_path / "terms.txt", "--split-every", 600).wait_until_ready()
    monitor = start_monitor(env=environment(live_settings)).wait_until_ready()
    page.goto(monitor.url)
    publish(*show("channel"))
    expect(page.locator("a.row", has_text="Part 2")).to_be_visible()

    page.locator(".mention").last.click()

    expect(page.locator(".line[aria-current] mark")).to_have_text("sand boils")
    edit(page, "SPEAKER_00", name="Mimi")
    expect(speaker_row(page, "Mimi")).to_be_visible()
    page.get_by_role("link", name="Continues in the next part").click()
    expect(page.locator(".facts-line")).to_contain_text("Part 2")
    expect(speaker_row(page, "SPEAKER_00")).not_to_contain_text("Mimi")
