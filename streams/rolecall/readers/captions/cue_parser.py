"""Splits WebVTT and SRT into cues.

The libraries lose speech: webvtt-py, for one, silently drops cues timed as `3.480`.
"""

import html
import re
from functools import lru_cache
from itertools import accumulate, pairwise

from rolecall.readers.recording import Cue, Piece
from rolecall.readers.regroup import divide
from rolecall.readers.times import clock

_TIME = r"-?\d[\d:.,-]{0,30}"
_TIMING = re.compile(rf"({_TIME})[ \t]*--+>[ \t]*({_TIME})(?:[ \t].*)?")
has_timing_line = re.compile(rf"^[ \t]*{_TIME}[ \t]*--+>[ \t]*{_TIME}", re.MULTILINE).search
# A word processor turns the arrow's hyphens into a dash.
_TYPED_ARROW = r"[ \t]*(?:(?:-|-- |[–—]-?)>|→)[ \t]*"
_TYPED_TIMING = re.compile(rf"^(\d+:[\d:.,]{{4,30}}){_TYPED_ARROW}(?=\d+:\d)", re.MULTILINE)
_has_typed_cue = re.compile(rf"^\d+ *\n\d+:\d\d:\d\d,\d+{_TYPED_ARROW}\d+:", re.MULTILINE).search
_SETTINGS = r"(?:[ \t]+\w+:[^\s\[]+)*+[ \t]*"
_WORDS_AFTER_TIMES = re.compile(rf"{_TIME}[ \t]*--+>[ \t]*{_TIME}(?=[ \t]){_SETTINGS}(.*)")
_is_said_arrow = re.compile(r"\d+ -->.*[^\W\d]").match  # "5 --> 10 boats"
_IDENTIFIER = r"\d+|[\da-fA-F-]{36}(?:/[\d-]+|-\d+)?"
_is_identifier = re.compile(_IDENTIFIER).fullmatch
_USUAL_TIME = r"((?:\d\d:)?\d\d):(\d\d[.,]\d\d\d)"
_USUAL_OPENING = re.compile(rf"\n*(?:(?:{_IDENTIFIER})\n)?{_USUAL_TIME} --> {_USUAL_TIME}{_SETTINGS}\n")
_NAMED_IDENTIFIER = re.compile(r'\d+ "([^"<>]*)"(?: \(\d+\))?')  # Webex
_NAME_AFTER_TIMES = re.compile(r"\d \[([^\[\]]+)\]$")  # ElevenLabs
_is_comment = re.compile(r"\ufeff?(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)").match
_ONE_VOICE = re.compile(r"<v ([^<>&]*)>([^<&{\n]*)(?:</v>)?")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?:\s([^<>]*))?>")
_TAG = re.compile(
    r"<r[tp]\b[^<]*|</?(?![biu] \w[^<>=]*>)(?:[biuvc]|font|lang|ruby|r[tp]|span)\b[^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}",
    re.I,
)
_LINE_BREAK = re.compile(r"<br ?/?>|\\N", re.IGNORECASE)
_MARKUP = ("<", "&", "\\", "\u2060", " \n", "\n ")
_MPEG_TICKS = 90_000  # a second


def has_cues(head: str) -> bool:
    return bool(("-->" in head and has_timing_line(head)) or _has_typed_cue(head, 0, 500))


def parse_cues(text: str) -> tuple[list[Cue], list[int]]:
    """The cues, and the numbers of the lines that were skipped or whose times could not be read."""
    parser = _Parser(headers=text.count("WEBVTT"))
    cues, match_opening = parser.cues, _USUAL_OPENING.match
    blocks = text.split("\n\n")
    for index, block in enumerate(blocks):
        if (opening := match_opening(block)) and "-->" not in (words := block[opening.end() :].strip()):
            start_minute, start, end_minute, end = opening.groups()
            starts = _minutes(start_minute) + float(start.replace(",", "."))
            cues.append(Cue(starts, _minutes(end_minute) + float(end.replace(",", ".")), words, None, parser.offset))
        else:
            parser.read_lines(block, index)
    first_lines = list(accumulate((block.count("\n") + 2 for block in blocks), initial=1)) if parser.faults else []
    faults = [first_lines[index] + line for index, line in parser.faults]
    if any(mark in text for mark in _MARKUP):
        cues = [plain for cue in cues for plain in _without_markup(cue)]
    return [cue for cue in cues if cue.text], faults


@lru_cache(maxsize=64)
def _minutes(text: str) -> float:
    return clock(text + ":0") if len(text) > 2 else int(text) * 60.0


class _Parser:
    """Reads the blocks that are not simply a cue."""

    def __init__(self, *, headers: int) -> None:
        self._is_webvtt = headers > 0
        self.cues: list[Cue] = []
        self.offset = 0.0 if headers > 1 else None
        self.faults: list[tuple[int, int]] = []
        """The block and the line in it."""

    def read_lines(self, block: str, index: int) -> None:
        in_comment, is_first, voice = False, True, None
        texts: list[tuple[Cue, list[str]]] = [(self.cues[-1], [])] if self.cues else []
        block = _TYPED_TIMING.sub(r"\1 --> ", block)
        for number, (line, following) in enumerate(pairwise([*map(str.strip, block.split("\n")), ""])):
            if not line:
                in_comment, is_first = False, True
                continue
            if "-->" in line and (line[0].isdigit() or line[0] == "-" or is_first) and not _is_said_arrow(line):
                voice = voice or _NAME_AFTER_TIMES.search(line)
                self.cues.append(Cue(*_times(line), "", voice and voice[1], self.offset))
                rest = None if voice else _WORDS_AFTER_TIMES.match(line)
                texts.append((self.cues[-1], [rest[1]] if rest and rest[1] else []))
                in_comment, voice = False, None
                self.faults += [(index, number)] * (self.cues[-1].start is None)
            elif line.startswith("X-TIMESTAMP-MAP"):
                self.offset = _mapped_offset(line)
            elif "-->" in following and (_is_identifier(line) or (is_first and _TIMING.fullmatch(following))):
                voice = _NAMED_IDENTIFIER.fullmatch(line)
                continue
            elif in_comment or (is_first and self._opens_comment(line, texts)) or line.lstrip("\ufeff") == "WEBVTT":
                in_comment = True
            elif not texts:
                self.faults.append((index, number))
            elif not (is_first and (texts[-1][0].text or texts[-1][1]) and _is_identifier(line)):
                texts[-1][1].append(line)
            is_first = False
        for cue, lines in texts:
            if len(cue.text) > 10_000 and lines:  # so that joining stays cheap
                self.cues.append(cue := Cue(None, None, "", cue.voice))
            cue.text = "\n".join([cue.text, *lines] if cue.text else lines)

    def _opens_comment(self, line: str, texts: list[tuple[Cue, list[str]]]) -> bool:
        """In SRT, "NOTE THE TIME" below a cue that has no words yet is its words."""
        awaits_words = texts and not (self._is_webvtt or texts[-1][0].text or texts[-1][1])
        return bool(_is_comment(line)) and not awaits_words


def _times(line: str) -> tuple[float | None, float | None]:
    """A cue whose times are garbled keeps its words."""
    try:
        timing = _TIMING.fullmatch(line)
        return (_cue_time(timing[1]), _cue_time(timing[2])) if timing else (None, None)
    except ValueError:
        return None, None


def _cue_time(text: str) -> float:
    if "-" in text:  # Teams puts the sign on each field of a negative time
        return -clock(text.replace("-", ""))
    return clock(re.sub(r":(?=\d{3}$)", ".", text))


def _mapped_offset(line: str) -> float:
    ticks, local = re.search(r"MPEGTS:(\d{1,12})", line), re.search(r"LOCAL:((?:\d{1,4}:){1,2}\d\d\.\d+)", line)
    return (int(ticks[1]) / _MPEG_TICKS if ticks else 0.0) - (clock(local[1]) if local else 0.0)


def _without_markup(cue: Cue) -> list[Cue]:
    """A cue with several voices becomes several, which share its time."""
    if one := _ONE_VOICE.fullmatch(cue.text):
        cue.voice, cue.text = one.groups()
        return [cue]
    if "<v" not in cue.text:
        cue.text = _plain(cue.text)
        return [cue]
    parts = [cue.voice, *_VOICE.split(cue.text)]
    voices = [cue.voice, *(html.unescape(name or "") for name in parts[2::2])]
    spans = [(voice, text) for voice, part in zip(voices, parts[1::2], strict=True) if (text := _plain(part or ""))]
    shares = divide(Piece("", cue.start, cue.end), [text for _, text in spans] or [""])
    return [Cue(at.start, at.end, text, voice, cue.offset) for (voice, text), at in zip(spans, shares, strict=False)]


def _plain(text: str) -> str:
    if "<" in text or "\\" in text:
        text = _TAG.sub("", _LINE_BREAK.sub("\n", text))
    if "&" in text:
        text = html.unescape(text)
    # SRT has no escapes, so a word joiner is put after any character that would otherwise be markup.
    text = text.replace("\u2060", "")
    return "\n".join(filter(None, map(str.strip, text.split("\n")))) if "\n" in text else text.strip()
