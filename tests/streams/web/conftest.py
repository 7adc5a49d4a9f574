import uuid

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, chromium
from tests.streams.web.firefox import FIREFOX, FirefoxDriver, firefox
from tests.streams.web.harness import PAGE_PATIENCE, MonitorProcess, require
from tests.streams.web.tab import ChromiumDriver, Tab

PATIENCE_MS = PAGE_PATIENCE * 1000
expect.set_options(timeout=PATIENCE_MS)


# Not for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    require(CHROMIUM, "the browser tests need chromium on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A page that fails its test if a script throws, the security policy objects, or it asks for anything remote."""
    faults = []
    local = ("http://127.0.0.1:", "https://127.0.0.1:", "file://")
    with browser.new_context(viewport={"width": 1400, "height": 900}, ignore_https_errors=True) as context:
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
def firefox_browser(tmp_path_factory):
    require(FIREFOX, "these tests need firefox-esr or firefox on the PATH")
    with firefox(tmp_path_factory.mktemp("firefox")) as running:
        yield running


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    if request.param == "chromium":
        yield Tab(ChromiumDriver(request.getfixturevalue("page")))
        return
    browser = request.getfixturevalue("firefox_browser")
    browser.faults.clear()
    driver = FirefoxDriver(browser)
    driver.resize(1400, 900)
    yield Tab(driver)
    driver.close()
    assert not browser.faults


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
