import os
import uuid

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, chromium
from tests.streams.web.harness import MonitorProcess

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


# Not for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the browser tests need chromium on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A page that fails its test if a script throws, the security policy objects, or it asks for anything remote."""
    faults = []
    local = ("http://127.0.0.1:", "file://")
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "console", lambda said: said.type == "error" and "to load" not in said.text and faults.append(said.text)
        )
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        yield page
    assert not faults


@pytest.fixture(scope="module")
def monitor(model, tmp_path_factory):
    """A monitor that follows its standard input. Tests share it, each with its own `talk`."""
    running = MonitorProcess(tmp_path_factory.mktemp("monitor") / "log", "-")
    try:
        yield running.wait_until_ready()
    finally:
        running.stop()
    assert "Traceback" not in running.log


@pytest.fixture
def talk():
    return f"talk-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def start_monitor(model, tmp_path):
    started = []

    def start(*arguments, **options):
        started.append(MonitorProcess(tmp_path / f"monitor-{len(started)}.log", *arguments, **options))
        return started[-1]

    yield start
    for each in started:
        each.stop()
        assert "Traceback" not in each.log
