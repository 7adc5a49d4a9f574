"""A browser's tab with the same few methods in Chromium and in Firefox, so that one test runs in both."""

import json
import time

from playwright.sync_api import Error

from tests.streams.web.harness import PAGE_PATIENCE

_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"
# Whatever is uppermost at the middle of an element's first line must be the element itself.
_IN_SIGHT = """(element) => {
  const { left, top, width, height } = element.getClientRects()[0] ?? {};
  return width > 0 && element.contains(document.elementFromPoint(left + width / 2, top + Math.min(height / 2, 8)));
}"""


class ChromiumDriver:
    def __init__(self, page):
        self.goto, self.evaluate = page.goto, page.evaluate
        self.click_at, self.type = page.mouse.click, page.keyboard.type
        self.resize = lambda width, height: page.set_viewport_size({"width": width, "height": height})


class Tab:
    def __init__(self, driver):
        self.goto, self.evaluate, self.resize, self.type = driver.goto, driver.evaluate, driver.resize, driver.type
        self._click_at = driver.click_at

    def each(self, selector, function):
        """A function's value for every element that a CSS selector picks."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map({function})")

    def texts(self, selector):
        return self.each(selector, "(element) => element.textContent")

    def in_sight(self, selector):
        """The texts of those that the reader can see without scrolling."""
        self.evaluate(_FRAMES)
        texts = self.each(selector, f"(element) => ({_IN_SIGHT})(element) ? element.textContent : null")
        return [text for text in texts if text is not None]

    def click(self, selector, number=0, across=0.5):
        """With the real pointer, `across` the element's width, after scrolling to it if need be."""
        element = f"[...document.querySelectorAll({json.dumps(selector)})].at({number})"
        self.evaluate(f"({_IN_SIGHT})({element}) || {element}.scrollIntoView({{block: 'center'}})")
        self.evaluate(_FRAMES)
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        self._click_at(box["left"] + box["width"] * across, box["top"] + min(box["height"] / 2, 8))

    def wait_for(self, read, expected):
        """A page that is being left or loaded cannot be read, so that is tried again too."""
        deadline = time.monotonic() + PAGE_PATIENCE
        while True:
            try:
                found = read()
                assert found == expected, f"{found} is not {expected}"
            except (AssertionError, Error):
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
            else:
                return
