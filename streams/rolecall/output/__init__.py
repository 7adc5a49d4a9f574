"""Writing results in the format that the user chose."""

import sys
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from pkgutil import resolve_name
from typing import Protocol

from rolecall.output.text import printable
from rolecall.results import Labels, Rejected, Result, encode_result
from rolecall.sinks import Prepared

_SAME_WARNINGS = 5  # shown with their conversations, before the rest are only counted


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    TOPICS_CSV = "topics-csv"
    VTT_CHAPTERS = "vtt-chapters"
    JSON_CHAPTERS = "json-chapters"


class Formatter(Protocol):
    def format(self, results: Sequence[Result]) -> bytes:
        """What to write for these results now."""

    def finish(self) -> bytes:
        """What to write once all have come."""


class JsonLines:
    def format(self, results: Sequence[Result]) -> bytes:
        return b"".join([encode_result(result) + b"\n" for result in results])

    def finish(self) -> bytes:
        return b""


_FORMATTERS = {
    Format.TABLE: "rolecall.output.table:Table",
    Format.JSONL: "rolecall.output:JsonLines",
    Format.CSV: "rolecall.output.spreadsheet:SpeakerRows",
    Format.TOPICS_CSV: "rolecall.output.spreadsheet:TopicRows",
    Format.VTT_CHAPTERS: "rolecall.output.chapters:WebVttChapters",
    Format.JSON_CHAPTERS: "rolecall.output.chapters:PodcastChapters",
}


class Output:
    """Sends results to standard output, and warnings and the reasons for rejections to standard error."""

    prepare = None

    def __init__(self, chosen: Format | str, live: bool = False) -> None:
        self.rejections = 0
        self._warned: Counter[str] = Counter()
        formatter = resolve_name(_FORMATTERS[Format(chosen)])
        self._formatter: Formatter = formatter(live) if chosen == Format.TABLE else formatter()

    def write(self, results: Sequence[Result], prepared: Prepared = ()) -> None:
        _emit(self._formatter.format(results))
        for result in results:
            if isinstance(result, Rejected):
                self.rejections += 1
                tell(f"{result.source}: {result.reason}")
            elif isinstance(result, Labels):
                for warning in result.warnings:
                    self._warned[warning] += 1
                    if self._warned[warning] <= _SAME_WARNINGS:
                        tell(f"{result.conversation_id}: {warning}")

    def finish(self) -> None:
        _emit(self._formatter.finish())
        for warning, count in self._warned.items():
            if count > _SAME_WARNINGS:
                tell(f"{count - _SAME_WARNINGS:,} more: {warning}")


def tell(message: str) -> None:
    """Say something to the user, apart from the results."""
    print(f"rolecall: {printable(message)}", file=sys.stderr, flush=True)


def _emit(data: bytes) -> None:
    if data:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
