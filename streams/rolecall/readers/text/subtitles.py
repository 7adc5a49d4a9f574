"""WebVTT and SRT.

They are split into cues here because the libraries lose speech: webvtt-py silently drops cues timed as `3.480`.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from rolecall.readers.document import Document
from rolecall.readers.recording import Cue, Recording
from rolecall.readers.text.broadcast_labels import identify_in
from rolecall.readers.text.colonless import CUE_STYLES, find_labels
from rolecall.readers.text.cue_reader import CueReader
from rolecall.readers.times import clock

_TIME = r"-?\d[\d:.,-]{0,30}"
_TIMING = re.compile(rf"({_TIME})[ \t]*--+>[ \t]*({_TIME})(?:[ \t].*)?")
_USUAL_TIMING = re.compile(" --> ".join([r"(\d\d):(\d\d):(\d\d)[.,](\d{3})"] * 2))
_is_identifier = re.compile(r"\d+|[\da-fA-F-]{36}(?:/[\d-]+|-\d+)?").fullmatch
_NAMED_IDENTIFIER = re.compile(r'\d+ "([^"<>]*)"(?: \(\d+\))?')  # Webex
_is_comment = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)").match
_find_timing_line = re.compile(rf"^[ \t]*{_TIME}[ \t]*--+>[ \t]*{_TIME}", re.MULTILINE).search


def is_subtitles(head: str) -> bool:
    return head.lstrip().startswith("WEBVTT") or bool(_find_timing_line(head))


def is_webvtt(document: Document) -> bool:
    return document.head.lstrip().startswith("WEBVTT")


def is_srt(document: Document) -> bool:
    return bool(_find_timing_line(document.head))


def parse_cues(text: str) -> tuple[list[Cue], list[int]]:
    """The cues, and the numbers of the lines that were skipped or whose times could not be read."""
    cues: list[Cue] = []
    faults: list[int] = []
    lines = [line.strip() for line in text.split("\n")]
    in_comment, begins_block, voice = False, True, None
    for number, (line, following) in enumerate(pairwise([*lines, ""]), 1):
        if not line:
            in_comment, begins_block = False, True
            continue
        if "-->" in line and (line[0].isdigit() or line[0] == "-" or begins_block):
            cues.append(_timed_cue(line))
            cues[-1].lines += [f"<v {voice[1]}>"] if voice else []
            in_comment, voice = False, None
            if cues[-1].start is None:
                faults.append(number)
        elif "-->" in following and (_is_identifier(line) or (begins_block and _TIMING.fullmatch(following))):
            voice = _NAMED_IDENTIFIER.fullmatch(line) if '"' in line else None
            continue
        elif in_comment or (begins_block and _is_comment(line)):
            in_comment = True
        elif not cues:
            faults.append(number)
        elif not (begins_block and cues[-1].lines and _is_identifier(line)):
            cues[-1].lines.append(line)
        begins_block = False
    return cues, faults


def _timed_cue(line: str) -> Cue:
    """A cue whose times are garbled keeps its words."""
    if usual := _USUAL_TIMING.fullmatch(line):
        h, m, s, ms, h2, m2, s2, ms2 = map(int, usual.groups())
        return Cue(h * 3600 + m * 60 + s + ms / 1000, h2 * 3600 + m2 * 60 + s2 + ms2 / 1000, [])
    if timing := _TIMING.fullmatch(line):
        try:
            return Cue(_cue_time(timing[1]), _cue_time(timing[2]), [])
        except ValueError:
            pass
    return Cue(None, None, [])


def _cue_time(text: str) -> float:
    if "-" in text:  # Teams puts the sign on each field of a negative time
        return -clock(text.replace("-", ""))
    return clock(re.sub(r":(?=\d{3}$)", ".", text))


def read_subtitles(document: Document) -> list[Recording]:
    cues, faults = parse_cues(document.text)
    transcript = recording_of_cues(cues)
    if faults:
        transcript.warnings.append(
            f"Lines outside any cue, or with bad times: {len(faults)}, from line {faults[0]} on."
        )
    return [transcript]


def recording_of_cues(cues: Iterable[Cue]) -> Recording:
    cues = list(cues)
    _add_colons(cues)
    reader = CueReader()
    for cue in cues:
        reader.survey(cue)
    if not reader.has_voices:
        # A caption lingers on screen while the next is spoken. Only voice spans, as Teams writes, show real overlaps.
        for cue, following in pairwise(cues):
            if cue.start is not None and cue.end and following.start and cue.start < following.start < cue.end:
                cue.end = following.start
    pieces = [piece for cue in cues for piece in reader.read(cue)]
    transcript = Recording([pieces], display_names=True, overlaps=reader.has_voices)
    identify_in(transcript)
    return transcript


def _add_colons(cues: list[Cue]) -> None:
    """Google Meet writes `(Ada)`, and other tools `[Ada]`."""
    places = [(cue.lines, index) for cue in cues for index in range(len(cue.lines))]
    texts = [lines[index] for lines, index in places]
    rivals = sum(": " in text[:60] or text.startswith("<v") for text in texts)
    for place, (name, text) in find_labels(texts, CUE_STYLES, rivals=rivals).items():
        lines, index = places[place]
        lines[index] = f"[{name}]: {text}"
