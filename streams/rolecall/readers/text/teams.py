"""Teams' older Word layout: a time, a name and the words, each on a line. Its newer layout is read as prose."""

import re

from rolecall.readers.document import Document
from rolecall.readers.labels import label
from rolecall.readers.recording import Piece, Recording
from rolecall.readers.text.notes import without_notes
from rolecall.readers.times import MILLISECONDS

_TIME = r"(-?\d{1,4}):(-?\d\d?):(-?\d\d?)\.(-?\d{1,3})"
_TIMING = re.compile(rf"^{_TIME} --> {_TIME} *$", re.MULTILINE)


def is_teams(document: Document) -> bool:
    """Outside a Word document, only times without padding tell this layout from subtitles."""
    head = document.head
    times = _TIMING.findall(head)
    is_padded = any(re.fullmatch(r"0\d", field) for time in times for field in (*time[:3], *time[4:7]))
    return bool(times) and not head.lstrip().startswith("WEBVTT") and (document.is_docx or not is_padded)


def read_teams(document: Document) -> list[Recording]:
    _, *fields = _TIMING.split(document.text)
    pieces = []
    for index in range(0, len(fields), 9):
        lines = fields[index + 8].strip().split("\n")
        speaker = label(lines.pop(0)) if len(lines) > 1 else None
        start, end = _time(fields[index : index + 4]), _time(fields[index + 4 : index + 8])
        pieces.append(Piece(without_notes(" ".join(lines)), start, end, speaker))
    return [Recording([pieces], display_names=True, overlaps=True)]


def _time(fields: list[str]) -> float:
    """The last field counts milliseconds and is not padded: `0:0:2.90` is 2.09 s."""
    hours, minutes, seconds, milliseconds = map(int, fields)
    return hours * 3600 + minutes * 60 + seconds + milliseconds / MILLISECONDS
