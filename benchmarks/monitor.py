"""How fast the pages are, in headless Chromium: `python -m benchmarks.monitor`.

It opens the report of a three-hour meeting, and watches the overview while 1,000 conversations play in real time.
With `--archive FILE`, such as one that `benchmarks.archive` has kept, it also opens each page of that archive.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser

from benchmarks.browser import chromium
from benchmarks.talk import conversation, interleaved
from benchmarks.timing import ROLECALL, write_events

RUNS = 5

_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
_FRAME_GAPS = """(seconds) => new Promise((done) => {
  const times = [];
  const frame = (time) => {
    times.push(time);
    if (time - times[0] < seconds * 1000) requestAnimationFrame(frame);
    else done(times.slice(1).map((time, index) => time - times[index]));
    scrollBy(0, 20);
  };
  requestAnimationFrame(frame);
})"""
_SEARCH = f"""async (words) => {{
  const [box, began] = [document.querySelector("input"), performance.now()];
  box.value = words;
  box.dispatchEvent(new Event("input"));
  return (await {_PAINTED}) - began;
}}"""


def time_report(browser: Browser, folder: Path, hours: float) -> None:
    talk = list(takewhile(lambda said: (said.end or 0) < hours * 3600, conversation("meeting", 200_000, speakers=12)))
    count, events, report = len(talk), write_events(folder / "meeting.jsonl", talk), folder / "meeting.html"
    subprocess.run([*ROLECALL, "replay", events, "--report", report], check=True, capture_output=True)
    times, work = [], []
    for _ in range(RUNS):
        with browser.new_page() as page:
            tools = page.context.new_cdp_session(page)
            tools.send("Performance.enable", {"timeDomain": "threadTicks"})
            page.goto(report.as_uri())
            times.append(page.evaluate(_PAINTED))
            metrics = tools.send("Performance.getMetrics")["metrics"]
            work += [1000 * metric["value"] for metric in metrics if metric["name"] == "TaskDuration"]
            assert page.locator(".line").count() == count
    print(f"Report of {hours:g} hours, {count:,} utterances, {report.stat().st_size / 1e3:,.0f} kB")
    print(f"  from navigation to the first full paint: {statistics.median(times):.0f} ms (median of {RUNS})")
    print(f"  of which the page's own CPU time: {statistics.median(work):.0f} ms")


def time_overview(browser: Browser, folder: Path, conversations: int, seconds: float) -> None:
    write_events(folder / "many.jsonl", interleaved(conversations, 100))
    with _monitor(folder / "many.jsonl") as url, browser.new_page() as page:
        while len(_get(f"{url}api/conversations")["conversations"]) < conversations:
            time.sleep(0.5)
        page.goto(url)
        page.locator("a.row").first.wait_for()
        opened = page.evaluate(_PAINTED)
        gaps = sorted(page.evaluate(_FRAME_GAPS, seconds))
        searches = [page.evaluate(_SEARCH, words) for words in ("t", "talk-0-7", "", "s3", "")]
    print(f"Overview of {conversations:,} conversations, all speaking")
    print(f"  from navigation to the first full paint: {opened:.0f} ms")
    print(f"  scrolling: {len(gaps) / seconds:.0f} frames a second, 99% within {gaps[len(gaps) * 99 // 100]:.0f} ms")
    print(f"  from a search to its paint: {statistics.median(searches):.0f} ms (median of {len(searches)})")


def time_archive(browser: Browser, archive: Path) -> None:
    with _monitor("--archive", archive) as url:
        shows, people = (_get(f"{url}api/archive/{name}") for name in ("conversations", "people"))
        pages = {
            "the newest shows": ("", "a.row"),
            "people": ("page=people", "a.row"),
            "the person who appears most": (f"person={people['people'][0]['person']}", "a.row"),
            "a search for money": ("page=search&q=money", ".hits a"),
            "  with its plot": ("page=search&q=money", ".bars a"),
            "a search for the commonest word": ("page=search&q=the", ".hits a"),
            "a show": (urlencode({"id": shows["conversations"][0]["conversation_id"]}), ".line"),
        }
        print(f"Archive of {shows['total']:,} shows, from navigation to the first full paint")
        for name, (address, awaited) in pages.items():
            with browser.new_page() as page:
                page.goto(f"{url}#{address}")
                page.wait_for_function("(awaited) => document.querySelector(awaited)", arg=awaited, timeout=0)
                print(f"  {name}: {page.evaluate(_PAINTED):.0f} ms")


@contextmanager
def _monitor(*arguments: object) -> Iterator[str]:
    command = [*ROLECALL, "monitor", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as monitor:
        try:
            yield next(found[0] for line in monitor.stderr or () if (found := re.search(r"http://\S+", line)))
        finally:
            monitor.terminate()


def _get(url: str) -> Any:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return json.load(response)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=3)
    parser.add_argument("--conversations", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=15, help="how long to scroll the overview")
    parser.add_argument("--archive", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        time_report(browser, Path(folder), arguments.hours)
        time_overview(browser, Path(folder), arguments.conversations, arguments.seconds)
        if arguments.archive:
            time_archive(browser, arguments.archive)


if __name__ == "__main__":
    main()
