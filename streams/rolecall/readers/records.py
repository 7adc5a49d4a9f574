"""Speech in rows with named fields: a table, Podcasting 2.0 JSON, SegLST, or any plain list of JSON objects."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from rolecall.errors import InputError
from rolecall.readers.columns import Column, find_columns, read_times
from rolecall.readers.json_shapes import ROW_LISTS
from rolecall.readers.labels import label
from rolecall.readers.recording import Cue, Person, Piece, Recording
from rolecall.readers.sentences import ends_sentence
from rolecall.readers.text.broadcast_labels import identify_in
from rolecall.readers.text.notes import without_notes
from rolecall.readers.times import MILLISECONDS, seconds
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import channel_label

_SLOWEST_SPEECH = 60  # seconds a word; real speech counted in milliseconds shows about 400
_CONTAINERS = frozenset({list, dict})
_RANGE = re.compile(r"(?<=\d) (?:-+>?|–) (?=\d)|(?<=:\d\d)[-–](?=\d+:\d\d:)")
_opens_turn = re.compile(r"\s*(?:>>|[^:]{1,60}: )").match
_MOST_CHANNELS = 32
_YEAR = 365 * 86_400

Times = list[float | None]


def read_podcast(document: Json) -> list[Recording]:
    """A segment with no speaker continues the one before."""
    pieces, speaker = [], None
    for segment in document["segments"]:
        if segment.get("speaker") not in (None, ""):
            speaker = label(segment["speaker"])
        start, end = seconds(segment.get("startTime")), seconds(segment.get("endTime"))
        pieces.append(Piece(without_notes(segment.get("body") or ""), start, end, speaker))
    return [Recording([pieces], display_names=True)]


def read_records(document: Json) -> list[Recording]:
    listed: list[Json] = next((document[key] for key in ROW_LISTS if isinstance(document.get(key), list)), [])
    rows = [_flattened(part) for row in listed for part in _row_or_its_words(row)]
    keys = dict.fromkeys(key for row in rows for key in row)
    columns = find_columns((key, key) for key in keys)
    if "text" not in columns or not any(isinstance(row.get(columns["text"].key), str) for row in rows):
        fields = ", ".join(ascii(key[:30]) for key in list(rows[0] if rows else ())[:8]) or "none"
        raise InputError(f"no speech found: this JSON is in no known transcript format (its fields: {fields})")
    return read_rows(columns, lambda key: [row.get(key) for row in rows], lambda index: f"item {index + 1}")


def _row_or_its_words(row: Json) -> list[Json]:
    """A row with no text of its own may have a list of words, which share its speaker."""
    words = row.get("words")
    if not isinstance(words, list) or any(isinstance(row.get(key), str) for key in ("text", "transcript", "sentence")):
        return [row]
    return [row | word for word in words] if words and isinstance(words[0], dict) else [row]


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
) -> list[Recording]:
    """`cells` gives the whole column that has a key, and `place` says where a row is."""
    fields = {meaning: cells(column.key) for meaning, column in columns.items()}
    texts = ["" if text is None else str(text) for text in fields["text"]]
    blank = [None] * len(texts)
    starts, ends, warnings = _times(columns, fields, texts, place)
    speakers = _speakers(fields)
    are_words = sum(" " in text.strip() or (len(text) > 3 and not text.isascii()) for text in texts) < len(texts) / 10
    # Without punctuation, rows are the only sign of where utterances end.
    opens = not are_words and sum(map(ends_sentence, texts[:200])) <= len(texts[:200]) / 10
    transcripts: dict[str | None, Recording] = {}
    recording = None
    recordings = fields.get("conversation") or fields.get("recording") or blank
    names, titles = fields.get("name", blank), fields.get("title", blank)
    rows = zip(texts, starts, ends, speakers, recordings, names, titles, strict=True)
    for text, start, end, speaker, conversation, name, title in rows:
        recording = recording if conversation is None else str(conversation).strip() or recording
        if recording not in transcripts:
            transcripts[recording] = Recording([[]], warnings=warnings, diarized=are_words, overlaps=True)
        transcript = transcripts[recording]
        transcript.tracks[0].append(Piece(text, start, end, speaker, opens))
        if speaker and (name or title):
            transcript.people[speaker] = Person(label(name) if "speaker" in fields else None, label(title))
    for recording, transcript in transcripts.items():
        _read_texts(transcript)
        if "conversation" in fields:
            transcript.conversation_id = recording
        else:
            transcript.name = recording
    return list(transcripts.values())


def _speakers(fields: dict[str, list[Any]]) -> list[str | None]:
    """As people type them: `Ada:` and `ada` are `Ada`, and where only changes are named, an empty cell is "ditto"."""
    column = fields.get("speaker") or fields.get("name") or fields.get("title")
    if column is None:
        channels = [label(channel) for channel in fields.get("channel") or [None] * len(fields["text"])]
        are_people = 1 < len(set(channels) - {None}) <= _MOST_CHANNELS
        return [channel_label(channel, None) if are_people and channel else None for channel in channels]
    spellings: dict[str, str] = {}
    labels: dict[Any, str | None] = {}
    for cell in dict.fromkeys(column):
        text = label(cell.strip().removesuffix(":") if isinstance(cell, str) else cell)
        labels[cell] = text and spellings.setdefault(text.casefold() if len(text) > 2 else text, text)
    speakers = [labels[cell] for cell in column]
    if column.count("") > len(column) / 10 and not any(one and one == other for one, other in pairwise(speakers)):
        for index in range(1, len(speakers)):
            speakers[index] = speakers[index - 1] if column[index] == "" else speakers[index]
    return speakers


def _read_texts(transcript: Recording) -> None:
    """Take out what is not speech. Rows with no speakers may hold names or `>>`, as subtitles do."""
    [pieces] = transcript.tracks
    is_labelled = any(piece.speaker for piece in pieces)
    cues = [] if is_labelled else [cue for piece in pieces for cue in _as_cues(piece)]
    if sum(bool(_opens_turn(cue.text)) for cue in cues) > max(1, len(cues) / 25):
        from rolecall.readers.text.subtitles import recording_of_cues

        captions = recording_of_cues(cues)
        transcript.tracks, transcript.people, transcript.display_names = captions.tracks, captions.people, True
        return
    for piece in pieces:
        piece.text = without_notes(piece.text)
    identify_in(transcript)


def _as_cues(piece: Piece) -> list[Cue]:
    lines = piece.text.split("\n")
    return (
        [Cue(None, None, line) for line in lines] if piece.start is None else [Cue(piece.start, piece.end, piece.text)]
    )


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
    return bool(paces) and sorted(paces)[len(paces) // 2] > _SLOWEST_SPEECH
