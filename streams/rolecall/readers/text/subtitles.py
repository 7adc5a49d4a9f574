"""WebVTT and SRT, and what all formats of cues share."""

from itertools import pairwise

from rolecall.readers.document import Document
from rolecall.readers.recording import Cue, Recording
from rolecall.readers.text.broadcast_labels import identify_in
from rolecall.readers.text.colonless import CUE_STYLES, find_labels
from rolecall.readers.text.cue_parser import has_timing_line, parse_cues
from rolecall.readers.text.cue_reader import CueReader
from rolecall.readers.text.repeats import SegmentJoiner

_CUES_TRIED = 100


def is_webvtt(document: Document) -> bool:
    return document.head.lstrip().startswith("WEBVTT")


def is_srt(document: Document) -> bool:
    return "-->" in document.head and bool(has_timing_line(document.head))


def read_subtitles(document: Document) -> list[Recording]:
    cues, faults = parse_cues(document.text)
    if cues and cues[-1].offset is not None:
        cues = list(filter(SegmentJoiner().place, cues))
    recording = recording_of_cues(cues)
    if faults:
        recording.warnings.append(f"Lines outside any cue, or with bad times: {len(faults)}, from line {faults[0]} on.")
    return [recording]


def recording_of_cues(cues: list[Cue]) -> Recording:
    if not any(cue.voice for cue in cues):
        _add_colons(cues)
        # A caption lingers on screen while the next is spoken. Only voices, as Teams writes them, show real overlaps.
        for cue, following in pairwise(cues):
            if cue.end and following.start and following.start < cue.end and (cue.start or 0) < following.start:
                cue.end = following.start
    reader = CueReader()
    recording = Recording([reader.read(cues)], display_names=True, overlaps=reader.has_voices)
    identify_in(recording)
    return recording


def _add_colons(cues: list[Cue]) -> None:
    """Google Meet writes `(Ada)`, and other tools `[Ada]`."""
    sample = [line for cue in cues[:_CUES_TRIED] for line in cue.text.split("\n")]
    if not find_labels(sample, CUE_STYLES, rivals=sum(": " in line[:60] for line in sample)):
        return
    lines = [cue.text.split("\n") for cue in cues]
    places = [(some, index) for some in lines for index in range(len(some))]
    for place, (name, text) in find_labels([some[index] for some, index in places], CUE_STYLES, rivals=0).items():
        some, index = places[place]
        some[index] = f"[{name}]: {text}"
    for cue, some in zip(cues, lines, strict=True):
        cue.text = "\n".join(some)
