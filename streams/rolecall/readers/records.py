"""Speech in rows with named fields: a table, Podcasting 2.0 JSON, SegLST, or any plain list of JSON objects."""

import re
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from rolecall.errors import InputError
from rolecall.readers.columns import Column, find_columns, read_times
from rolecall.readers.formats import ROW_LISTS
from rolecall.readers.labels import label
from rolecall.readers.regroup import ends_sentence
from rolecall.readers.speech import Person, Piece, Transcript
from rolecall.readers.text.marks import without_marks
from rolecall.readers.times import MILLISECONDS, seconds
from rolecall.readers.vendors import Json

_SLOWEST_SPEECH = 60  # seconds a word; real speech counted in milliseconds shows about 400
_CONTAINERS = frozenset({list, dict})
_RANGE = re.compile(r"(?<=\d) (?:-+>?|–) (?=\d)|(?<=:\d\d)[-–](?=\d+:\d\d:)")
_YEAR = 365 * 86_400

Times = list[float | None]


def read_podcast(document: Json) -> list[Transcript]:
    """A segment with no speaker continues the one before."""
    pieces, speaker = [], None
    for segment in document["segments"]:
        if segment.get("speaker") not in (None, ""):
            speaker = label(segment["speaker"])
        start, end = seconds(segment.get("startTime")), seconds(segment.get("endTime"))
        pieces.append(Piece(without_marks(segment.get("body") or ""), start, end, speaker))
    return [Transcript([pieces], display_names=True)]


def read_records(document: Json) -> list[Transcript]:
    listed: list[Json] = next((document[key] for key in ROW_LISTS if isinstance(document.get(key), list)), [])
    rows = [_flattened(row) for row in listed]
    keys = dict.fromkeys(key for row in rows for key in row)
    columns = find_columns((key, key) for key in keys)
    if "text" not in columns or not any(isinstance(row.get(columns["text"].key), str) for row in rows):
        fields = ", ".join(ascii(key[:30]) for key in list(rows[0] if rows else ())[:8]) or "none"
        raise InputError(f"no speech found: this JSON is in no known transcript format (its fields: {fields})")
    return read_rows(columns, lambda key: [row.get(key) for row in rows], lambda index: f"item {index + 1}")


def _flattened(row: Json) -> Json:
    """`{"speaker": {"id": 1}}` is `{"speaker id": 1}`. Lists, such as the words again, are left out."""
    if not _CONTAINERS.intersection(map(type, row.values())):
        return row
    flat: Json = {}
    for key, value in row.items():
        if isinstance(value, dict):
            flat |= {f"{key} {name}": inner for name, inner in value.items() if not isinstance(inner, list | dict)}
        elif not isinstance(value, list):
            flat[key] = value
    return flat


def read_rows(
    columns: dict[str, Column], cells: Callable[[Any], list[Any]], place: Callable[[int], str]
) -> list[Transcript]:
    """`cells` gives the whole column that has a key, and `place` says where a row is."""
    texts = ["" if text is None else without_marks(str(text)) for text in cells(columns["text"].key)]
    blank = [None] * len(texts)
    fields = {meaning: cells(column.key) for meaning, column in columns.items()}
    starts, ends, warnings = _times(columns, fields, texts, place)
    speakers = fields.get("speaker") or fields.get("name") or fields.get("title") or blank
    are_words = sum(" " in text.strip() or (len(text) > 3 and not text.isascii()) for text in texts) < len(texts) / 10
    is_punctuated = sum(map(ends_sentence, texts[:200])) > len(texts[:200]) / 10
    transcripts: dict[str | None, Transcript] = {}
    recording = None
    recordings = fields.get("conversation") or fields.get("recording") or blank
    names, titles = fields.get("name", blank), fields.get("title", blank)
    rows = zip(texts, starts, ends, speakers, recordings, names, titles, strict=True)
    for text, start, end, speaker, conversation, name, title in rows:
        recording = recording if conversation is None else str(conversation).strip() or recording
        if recording not in transcripts:
            transcripts[recording] = Transcript([[]], warnings=warnings, diarized=are_words, overlaps=True)
        transcript, speaker = transcripts[recording], label(speaker)
        # Without punctuation, rows are the only sign of where utterances end.
        transcript.tracks[0].append(Piece(text, start, end, speaker, opens=not (are_words or is_punctuated)))
        if speaker and (name or title):
            transcript.people[speaker] = Person(label(name) if "speaker" in fields else None, label(title))
    for recording, transcript in transcripts.items():
        if "conversation" in fields:
            transcript.conversation_id = recording
        else:
            transcript.recording = recording
    return list(transcripts.values())


def _times(
    columns: dict[str, Column], fields: dict[str, list[Any]], texts: list[str], place: Callable[[int], str]
) -> tuple[Times, Times, list[str]]:
    if "start" not in columns and "end" not in columns:
        return [None] * len(texts), [None] * len(texts), []
    second = "duration" if "duration" in columns and "end" not in columns else "end"
    if second not in fields:  # "0:01 - 0:04" in one column
        spans = [_RANGE.split(cell, 1) if isinstance(cell, str) else [cell] for cell in fields["start"]]
        fields = {"start": [span[0] for span in spans], "end": ["".join(span[1:]) for span in spans]}
    blank = [""] * len(texts)
    cells = [cell for pair in zip(fields.get("start", blank), fields.get(second, blank), strict=True) for cell in pair]
    times, bad = read_times(cells)
    warnings = []
    if bad:
        example = ascii(str(cells[bad[0]])[:30])
        if len(bad) > sum(time is not None for time in times):
            raise InputError(f"{place(bad[0] // 2)}: {example} is not a time: write seconds or h:mm:ss")
        warnings.append(f"Times that could not be read: {len(bad)}, the first {example} at {place(bad[0] // 2)}.")
    stated = [columns[key].per_second if key in columns else None for key in ("start", second)]
    unit = stated[0] or stated[1] or 1
    starts, ends = _scaled(times[::2], unit), _scaled(times[1::2], stated[1] or unit)
    if second == "duration":
        ends = [
            None if start is None or lasts is None else start + lasts for start, lasts in zip(starts, ends, strict=True)
        ]
    if not any(stated) and not any(":" in str(cell) for cell in cells[:20]) and _is_too_slow(starts, ends, texts):
        starts, ends = _scaled(starts, MILLISECONDS), _scaled(ends, MILLISECONDS)
    first = min((start for start in starts if start is not None), default=0)
    if first > _YEAR:  # dates
        starts, ends = ([None if time is None else time - first for time in times] for times in (starts, ends))
    return starts, ends, warnings


def _scaled(times: Sequence[float | None], per_second: float) -> Times:
    return [None if time is None else time / per_second for time in times]


def _is_too_slow(starts: Times, ends: Times, texts: list[str]) -> bool:
    """Tables have no standard unit, and Whisper's own are in milliseconds. The pace of speech tells which it is."""
    paces = [
        (until - start) / max(len(text.split()), len(text) / 6, 1)
        for start, end, following, text in zip(starts, ends, [*starts[1:], None], texts, strict=False)
        if start is not None and (until := end or following) is not None and until > start
    ]
    return bool(paces) and median(paces) > _SLOWEST_SPEECH
