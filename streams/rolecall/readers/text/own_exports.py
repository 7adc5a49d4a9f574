"""The transcripts that `replay` writes. Each line, cue or row is an utterance, with nothing to take out or regroup."""

import csv
import io
import re

from rolecall.events import Opens
from rolecall.readers.captions.cue_parser import parse_cues
from rolecall.readers.document import Document
from rolecall.readers.labels import label
from rolecall.readers.limits import MAX_FILE_BYTES
from rolecall.readers.recording import Details, Person, Piece, Recording
from rolecall.readers.text.details import field_of, state, take_front_matter
from rolecall.readers.times import clock, seconds

_WEBVTT_OPENING = "WEBVTT\n\nNOTE\nWritten by rolecall: each cue is one utterance.\n"
_SRT_ENDING = "   \n\n"
_SRT_CUE = re.compile(r"\d+\n([\d:,]+) --> ([\d:,]+)\n(.*\S)")
_is_markdown = re.compile(r"---[ \t]*\n(?:\w+: .*\n){0,5}generator: rolecall[ \t]*\n---[ \t]*\n").match
_TURN_HEADER = re.compile(r"(?:\*\*((?:[^\\*]|\\.)++)\*\*)? ?(?:\((-?[\d:]+)\))?: ")
_ESCAPE = re.compile(r"\\(\W|_)")
_CSV_OPENING = "conversation_id,revision,seq,start,end,speaker,name,role,topic,topic_seq,advert,text,"


def is_own_export(document: Document) -> bool:
    text = document.text
    return text.startswith((_WEBVTT_OPENING, _CSV_OPENING)) or bool(_is_markdown(text) or _srt_cues(text))


def read_own_export(document: Document) -> list[Recording]:
    text = document.text
    if text.startswith(_CSV_OPENING):
        return _read_csv(text)
    if cues := _srt_cues(text):
        return [Recording([_read_srt(cues)], is_verbatim=True)]
    pieces, details = _read_webvtt(text) if text.startswith("WEBVTT") else _read_markdown(text)
    return [Recording([pieces], details=details, is_verbatim=True)]


def _srt_cues(text: str) -> list[re.Match[str]]:
    """Empty unless the file is laid out as it was written. One that an editor has reflowed is like any other."""
    if not (text.startswith("1\n") and text.endswith(_SRT_ENDING)):
        return []
    blocks = text.removesuffix(_SRT_ENDING).split("\n\n")
    cues = list(filter(None, map(_SRT_CUE.fullmatch, blocks)))
    return cues if len(cues) == len(blocks) else []


def _read_srt(cues: list[re.Match[str]]) -> list[Piece]:
    """Either every cue has a name or none has. Word joiners were put in to keep text from being taken for markup."""
    pieces, has_names = [], all(": " in cue[3] for cue in cues)
    for start, end, line in (cue.groups() for cue in cues):
        voice, text = (part.replace("\u2060", "") for part in (line.split(": ", 1) if has_names else ("", line)))
        pieces.append(Piece(text, clock(start), clock(end), label(voice)))
    return pieces


def _read_webvtt(text: str) -> tuple[list[Piece], Details]:
    details = Details()
    for field in filter(None, map(field_of, text[len(_WEBVTT_OPENING) :].partition("\n\n")[0].split("\n"))):
        state(details, *field)
    cues, _ = parse_cues(text)
    return [Piece(cue.text.replace("\n", " "), cue.start, cue.end, label(cue.voice)) for cue in cues], details


def _read_markdown(text: str) -> tuple[list[Piece], Details]:
    text, details = take_front_matter(text)
    pieces: list[Piece] = []
    speaker = None
    opens: Opens | None = None
    for line in filter(None, map(str.rstrip, text.split("\n"))):
        if line.startswith("#"):
            opens = "topic" if pieces else None
            continue
        start = None
        if header := _TURN_HEADER.match(line):
            speaker, line = label(_ESCAPE.sub(r"\1", header[1] or "")), line[header.end() :]
            start = clock(header[2]) if header[2] else None
        pieces.append(Piece(_ESCAPE.sub(r"\1", line), start, None, speaker, opens=opens))
        opens = None
    return pieces, details


def _read_csv(text: str) -> list[Recording]:
    from rolecall.output.cells import unguarded

    csv.field_size_limit(MAX_FILE_BYTES)
    recordings: dict[str, Recording] = {}
    revisions: dict[str, str] = {}
    for cells in csv.DictReader(io.StringIO(text), restval=""):
        row = {name: unguarded(cell) for name, cell in cells.items() if name}
        key, speaker = row["conversation_id"], row["speaker"] or None
        if key in ("", "conversation_id"):
            continue
        if revisions.get(key) != row["revision"]:  # a later one replaces it
            revisions[key] = row["revision"]
            recordings[key] = Recording([[]], conversation_id=key, is_verbatim=True)
            state(recordings[key].details, "programme", row.get("programme", ""))
            state(recordings[key].details, "date", row.get("date", ""))
        recordings[key].tracks[0].append(Piece(row["text"], seconds(row["start"]), seconds(row["end"]), speaker))
        if speaker:
            recordings[key].people[speaker] = Person(row["name"] or None, row["role"] or None)
    return list(recordings.values())
