"""A stock Firefox, driven by WebDriver BiDi. Playwright needs a build of its own."""

import asyncio
import itertools
import json
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager

import aiohttp

from tests.services import PATIENCE, wait_until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


class Firefox:
    """`faults` collects the errors of scripts."""

    def __init__(self, loop, socket):
        self.faults = []
        self._loop, self._socket, self._numbers = loop, socket, itertools.count()
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        asked = asyncio.run_coroutine_threadsafe(self._ask(method, params), self._loop)
        answer = asked.result(PATIENCE)
        assert answer["type"] == "success", answer
        return answer["result"]

    async def _ask(self, method, params):
        number = next(self._numbers)
        await self._socket.send_json({"id": number, "method": method, "params": params})
        while (message := await self._socket.receive_json()).get("id") != number:
            if message.get("params", {}).get("level") == "error":
                self.faults.append(message["params"]["text"])
        return message


@contextmanager
def firefox(folder):
    (folder / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    command = [FIREFOX, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
    # Playwright may have this thread's event loop.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    async def connect(address):
        session = aiohttp.ClientSession()
        return session, await session.ws_connect(f"{address}/session", max_msg_size=0)

    try:
        address = wait_until(lambda: re.search(r"ws://127\.0\.0\.1:\d+", (folder / "log").read_text()), "Firefox")[0]
        session, socket = asyncio.run_coroutine_threadsafe(connect(address), loop).result(PATIENCE)
        yield Firefox(loop, socket)
        asyncio.run_coroutine_threadsafe(session.close(), loop).result(PATIENCE)
    finally:
        process.terminate()
        process.wait(PATIENCE)
        loop.call_soon_threadsafe(loop.stop)


class FirefoxDriver:
    """One tab, with what `Tab` needs of a browser."""

    def __init__(self, browser):
        self._browser = browser
        self._context = browser.send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        return self._browser.send(method, context=self._context, **params)

    def close(self):
        self._send("browsingContext.close")

    def goto(self, url):
        self._send("browsingContext.navigate", url=url, wait="complete")

    def resize(self, width, height):
        self._send("browsingContext.setViewport", viewport={"width": width, "height": height})

    def evaluate(self, expression):
        script = f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))"
        target = {"context": self._context}
        answer = self._browser.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def click_at(self, x, y):
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._send("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def type(self, text):
        steps = [{"type": kind, "value": letter} for letter in text for kind in ("keyDown", "keyUp")]
        self._send("input.performActions", actions=[{"type": "key", "id": "keyboard", "actions": steps}])
