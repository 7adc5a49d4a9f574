"""One conversation's topics as chapters for a player."""

import html
from typing import NamedTuple

import msgspec

from rolecall.errors import RolecallError
from rolecall.output.documents import timestamp
from rolecall.output.streams import tell
from rolecall.output.text import clock, one_line
from rolecall.results import Labels
from rolecall.transcripts import known_as, topic_title

_YOUTUBE_LEAST_CHAPTERS = 3
_YOUTUBE_LEAST_SECONDS = 10
_WITHOUT_ANGLE_BRACKETS = str.maketrans("<>", "‹›")  # which YouTube refuses in a description


class Chapter(NamedTuple):
    start: float
    end: float
    title: str


def webvtt_chapters(labels: Labels, _: object = None) -> str:
    cues = []
    for number, (start, end, title) in enumerate(_chapters(labels), 1):
        times = f"{timestamp(round(start * 1000))} --> {timestamp(round(end * 1000))}"
        cues.append(f"\n{number}\n{times}\n{html.escape(title, quote=False)}\n")
    return "".join(["WEBVTT\n", *cues])


def podcast_chapters(labels: Labels, _: object = None) -> str:
    """Version 1.2 of the Podcasting 2.0 JSON chapters format."""
    listed = [{"startTime": start, "endTime": end, "title": title} for start, end, title in _chapters(labels)]
    document = {"version": "1.2.0", **({"title": labels.title} if labels.title else {}), "chapters": listed}
    return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"


def youtube_chapters(labels: Labels, _: object = None) -> str:
    """YouTube ignores a list unless it starts at 0:00 and has three chapters or more, each of ten seconds or more."""
    kept: list[Chapter] = []
    for chapter in _chapters(labels):
        # A short topic goes with the one before it or, at the start, with the one after.
        start = int(chapter.start) if kept else 0
        if int(chapter.end) - start >= _YOUTUBE_LEAST_SECONDS:
            kept.append(chapter._replace(start=start))
    if len(kept) < _YOUTUBE_LEAST_CHAPTERS:
        raise RolecallError(
            f"YouTube needs at least three chapters of ten seconds or more, and {known_as(labels)} has "
            f"{len(kept)}: try a higher --granularity"
        )
    return "".join(f"{clock(start)} {title.translate(_WITHOUT_ANGLE_BRACKETS)}\n" for start, _, title in kept)


def _chapters(labels: Labels) -> list[Chapter]:
    """Chapters follow each other with no gap, and each has a length: players refuse any other."""
    if not labels.topics or labels.topics[-1].end is None:
        raise RolecallError(f"chapters need times, and {known_as(labels)} has none: use --format markdown")
    if any(topic.times_estimated for topic in labels.topics):
        tell(f"{known_as(labels)}: the transcript lacks some times, so the chapters' times are partly estimated")
    chapters, reached = [], max(0.0, labels.topics[0].start or 0.0)
    for number, topic in enumerate(labels.topics, 1):
        if topic.end is not None and topic.end > reached:
            chapters.append(Chapter(reached, topic.end, one_line(topic_title(topic, number))))
            reached = topic.end
    return chapters
