"""The monitor over real Kafka, Redis and a worker, in a real browser."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from rolecall.events import event_from_fields
from rolecall.live.client import LiveClient
from tests.services import environment
from tests.streams.web.harness import edit, event, show, speaker_row
from tests.support import run


@pytest.mark.timeout(600)
def test_the_page_follows_workers_through_restarts(page, stack, live_settings, start_worker, start_monitor):
    variables, lines = environment(live_settings), show("live")

    def publish(*events):
        async def send():
            async with LiveClient(live_settings) as client:
                await client.publish(map(event_from_fields, events))

        # Playwright has this thread's event loop.
        with ThreadPoolExecutor() as thread:
            thread.submit(asyncio.run, send()).result()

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
    expect(page.locator("#stale")).to_contain_text("Redis")
    expect(page.locator(".line")).to_have_count(len(lines))
    stack.redis.start()
    expect(page.locator("#connection")).to_have_text("Live")

    assert run("erase", "live", env=variables).returncode == 0
    expect(page.get_by_text("There is no such conversation")).to_be_visible()
    page.get_by_role("link", name="All conversations").click()
    expect(page.locator("a.row .name")).to_have_text(["brief"])
