"""What writes each format."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from rolecall.output.chapters import podcast_chapters, webvtt_chapters, youtube_chapters
from rolecall.output.documents import OneConversation
from rolecall.output.formats import Format
from rolecall.output.markdown import markdown
from rolecall.output.spreadsheet import SpeakerRows, TopicRows, UtteranceRows
from rolecall.output.subtitles import srt, webvtt
from rolecall.output.table import Table
from rolecall.results import Result, encode_result
from rolecall.sinks import Prepare, Prepared
from rolecall.transcripts import merged_transcript, timeline_of


class Formatter(Protocol):
    @property
    def prepare(self) -> Prepare | None:
        """As for a sink."""

    def format(self, results: Sequence[Result], closed: Prepared) -> bytes:
        """What to write for these results now. `closed` has their labels, each with what `prepare` made."""

    def finish(self) -> bytes:
        """What to write once all have come."""


class _Nothing:
    prepare = None

    def format(self, results: Sequence[Result], closed: Prepared) -> bytes:
        return b""

    def finish(self) -> bytes:
        return b""


class _JsonLines(_Nothing):
    def format(self, results: Sequence[Result], closed: Prepared) -> bytes:
        return b"".join([encode_result(result) + b"\n" for result in results])


_FORMATTERS: dict[Format, Callable[[], Formatter]] = {
    Format.JSONL: _JsonLines,
    Format.CSV: SpeakerRows,
    Format.TOPICS_CSV: TopicRows,
    Format.UTTERANCES_CSV: UtteranceRows,
    Format.VTT: partial(OneConversation, webvtt, timeline_of, Format.UTTERANCES_CSV),
    Format.SRT: partial(OneConversation, srt, timeline_of, Format.UTTERANCES_CSV),
    Format.MARKDOWN: partial(OneConversation, markdown, merged_transcript, Format.UTTERANCES_CSV),
    Format.VTT_CHAPTERS: partial(OneConversation, webvtt_chapters, None, Format.TOPICS_CSV),
    Format.JSON_CHAPTERS: partial(OneConversation, podcast_chapters, None, Format.TOPICS_CSV),
    Format.YOUTUBE_CHAPTERS: partial(OneConversation, youtube_chapters, None, Format.TOPICS_CSV),
    Format.NONE: _Nothing,
}


def formatter_for(chosen: Format, live: bool) -> Formatter:
    return Table(live) if chosen == Format.TABLE else _FORMATTERS[chosen]()
