"""Labels as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from rolecall.results import Labels, Result, Speaker

_NESTED = ("name_evidence", "follows", "signature_phrases")
_SPEAKER_FIELDS = [name for name in Speaker.__struct_fields__ if name not in _NESTED]

# A spreadsheet runs a cell that starts so as a formula. Where it splits on semicolons or tabs, a cell starts there too.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")


class _Rows:
    header: Sequence[str]

    def __init__(self) -> None:
        self._waiting = [self.header]

    def format(self, results: Sequence[Result]) -> bytes:
        rows = [row for result in results if isinstance(result, Labels) for row in self._rows(result)]
        text = io.StringIO()
        csv.writer(text).writerows(map(_cell, row) for row in (*self._waiting, *rows))
        self._waiting = []
        return text.getvalue().encode()

    def finish(self) -> bytes:
        return self.format([])

    def _rows(self, labels: Labels) -> Iterable[Sequence[object]]:
        raise NotImplementedError


class SpeakerRows(_Rows):
    header = ("conversation_id", "revision", "status", "genre", "language", "is_leader", *_SPEAKER_FIELDS)

    def _rows(self, labels: Labels) -> Iterable[Sequence[object]]:
        shared = (labels.conversation_id, labels.revision, labels.status, labels.genre, labels.language)
        for speaker in labels.speakers:
            yield *shared, speaker.speaker == labels.leader, *(getattr(speaker, name) for name in _SPEAKER_FIELDS)


class TopicRows(_Rows):
    header = ("conversation_id", "revision", "seq", "start", "end", "times_estimated", "speaker", "keywords")

    def _rows(self, labels: Labels) -> Iterable[Sequence[object]]:
        for topic in labels.topics:
            place = (topic.seq, topic.start, topic.end, topic.times_estimated)
            yield labels.conversation_id, labels.revision, *place, topic.speaker, ", ".join(topic.keywords)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return _FORMULA_START.sub(r"\1'", value) if isinstance(value, str) else value
