"""A real `rolecall monitor` process, and talk to feed it."""

import http.client
import json
import os
import re
import signal
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import urlencode

import pytest

from rolecall.engine import Engine
from rolecall.results import Labels
from tests.services import PATIENCE, ROLECALL, wait_until
from tests.support import SHOW, only

PAGE_PATIENCE = 60
MARKUP = '</script><!--<script><img src=x onerror="document.title=1"><b>bold</b> &amp; "\''


def require(program, reason):
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def show(conversation_id, **changes):
    """The example talk show's utterances, under another id."""
    events = map(json.loads, SHOW.read_text().splitlines())
    return [event | {"conversation_id": conversation_id} | changes for event in events if "text" in event]


def event(kind, conversation_id, **fields):
    return {"type": kind, "conversation_id": conversation_id, **fields}


def write_reports(writer, model, events, **settings):
    """Replay the events to a report writer, and return the labels."""
    engine, every = Engine(model, **settings), []
    for each in [*events, None]:
        results = engine.feed(each) if each else engine.close_all()
        every += only(Labels, results)
        writer.write(results, [(labels, writer.prepare(engine, labels)) for labels in only(Labels, results)])
    writer.finish()
    return every


def speaker_row(page, label):
    return page.locator(".speakers tbody tr").filter(has=page.locator("th", has_text=label))


def edit(page, label, name=None, role=None, same_as=None):
    speaker_row(page, label).get_by_role("button", name="Edit").click()
    if name is not None:
        page.get_by_label("Name", exact=True).fill(name)
    if role is not None:
        page.get_by_label("Role", exact=True).select_option(role)
    if same_as:
        page.get_by_label("Same person as").select_option(same_as)
    page.get_by_role("button", name="Save").click()


def separate(page, label):
    speaker_row(page, label).get_by_role("button", name="Edit").click()
    page.get_by_label(f"Separate {label} again").check()
    page.get_by_role("button", name="Save").click()


class MonitorProcess:
    def __init__(self, log_path, *arguments, port=0, env=None):
        self.log_path = log_path
        command = [*ROLECALL, "monitor", "--port", str(port), *map(str, arguments)]
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, env=env)

    def wait_until_ready(self):
        def announcement():
            assert self.process.poll() is None, f"the monitor ended:\n{self.log}"
            return re.search(r"the monitor is at (http://127\.0\.0\.1:(\d+)/)", self.log)

        found = wait_until(announcement, "the monitor to listen")
        self.url, self.port = found[1], int(found[2])
        return self

    @property
    def log(self):
        return self.log_path.read_text()

    def url_of(self, conversation_id):
        return f"{self.url}#{urlencode({'id': conversation_id})}"

    def say(self, *events):
        self.process.stdin.write("".join(json.dumps(each) + "\n" for each in events).encode())
        self.process.stdin.flush()

    @contextmanager
    def open(self, path, body=None, headers=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            sent = {"Content-Type": "application/json"} if body is not None else {}
            data = json.dumps(body) if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, data, sent | (headers or {}))
            yield connection.getresponse()

    def ask(self, path, body=None, headers=None):
        """The status and the JSON of an answer."""
        with self.open(path, body, headers) as response:
            return response.status, json.load(response)

    def view(self, conversation_id, until=lambda view: True):
        def ready():
            status, view = self.ask(f"/api/conversation?{urlencode({'id': conversation_id})}")
            return status == 200 and until(view) and view

        return wait_until(ready, f"the view of {conversation_id}")

    def rows(self):
        return {row["conversation_id"]: row for row in self.ask("/api/conversations")[1]["conversations"]}

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        code = self.process.wait(PATIENCE)
        self.process.stdin.close()
        return code


def next_event(response, *names):
    """The data of the next server-sent event that has one of these names."""
    while True:
        name, data, _ = (response.readline().decode() for _ in range(3))
        assert name, "the stream ended"
        if name.removeprefix("event: ").strip() in names:
            return json.loads(data.removeprefix("data: "))
