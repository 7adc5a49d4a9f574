"""One conversation's topics as chapters for a player."""

import html
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from rolecall.errors import RolecallError
from rolecall.results import Labels, Result

_TITLE_KEYWORDS = 3


class Chapter(NamedTuple):
    start: float
    end: float
    title: str


class _Chapters:
    def __init__(self) -> None:
        self._labels: Labels | None = None

    def format(self, results: Sequence[Result]) -> bytes:
        for labels in (result for result in results if isinstance(result, Labels)):
            if self._labels and self._labels.conversation_id != labels.conversation_id:
                raise RolecallError("a chapters file holds one conversation: for several, use --format topics-csv")
            self._labels = labels
        return b""

    def finish(self) -> bytes:
        return self._document(self._labels, _chapters(self._labels)) if self._labels else b""

    def _document(self, labels: Labels, chapters: list[Chapter]) -> bytes:
        raise NotImplementedError


class WebVttChapters(_Chapters):
    def _document(self, labels: Labels, chapters: list[Chapter]) -> bytes:
        cues = [
            f"\n{number}\n{_timestamp(start)} --> {_timestamp(end)}\n{html.escape(title, quote=False)}\n"
            for number, (start, end, title) in enumerate(chapters, 1)
        ]
        return "".join(["WEBVTT\n", *cues]).encode()


class PodcastChapters(_Chapters):
    """Version 1.2 of the Podcasting 2.0 JSON chapters format."""

    def _document(self, labels: Labels, chapters: list[Chapter]) -> bytes:
        listed = [{"startTime": start, "endTime": end, "title": title} for start, end, title in chapters]
        document = {"version": "1.2.0", **({"title": labels.title} if labels.title else {}), "chapters": listed}
        return msgspec.json.format(msgspec.json.encode(document)) + b"\n"


def _chapters(labels: Labels) -> list[Chapter]:
    """Chapters follow each other with no gap, and each has a length: players refuse any other."""
    if not labels.topics or labels.topics[-1].end is None:
        raise RolecallError(f"chapters need times, and {labels.conversation_id} has none: use --format topics-csv")
    chapters, reached = [], max(0.0, labels.topics[0].start or 0.0)
    for number, topic in enumerate(labels.topics, 1):
        if topic.end is not None and topic.end > reached:
            title = ", ".join(topic.keywords[:_TITLE_KEYWORDS]) or f"Topic {number}"
            chapters.append(Chapter(reached, topic.end, title[0].upper() + title[1:]))
            reached = topic.end
    return chapters


def _timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
