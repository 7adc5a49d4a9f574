"""Takes apart one line of a transcript that is laid out for people: its time, its label and its words."""

import re
from enum import Enum, auto

from msgspec import Struct

from rolecall.readers.labels import looks_like_name
from rolecall.readers.sentences import ends_sentence
from rolecall.readers.times import clock

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?|\d{1,6}\.\d{1,3}(?=s?(?:\]| ?-))"
_TIME = rf"\\?[\[(]?(?P<start>{_CLOCK})s?(?: ?(?:-+>?|–|,(?=\d+:)) ?(?P<end>{_CLOCK})s?)?\\?[\])]?"
_LEADING_TIME = re.compile(rf"{_TIME}(?:\s*[-–:|]\s+|\s+|$|(?<=[\])]))")
_MARKED_TIME = re.compile(rf"(?=\\?[\[(]){_TIME}(?<=[\])])\s*")
# "Ada  0:14", "Ada (00:14): Hello" and "[Ada] 10:00:14"
_NAME_AND_TIME = re.compile(
    rf"(?P<name>[^:]{{1,80}}?):?(?P<gap>\s+(?:[-–|•] )?|(?=[\[(])){_TIME}(?P<colon>:?)(?:\s+|$)"
)
# A title may quote one with a colon: `ADA OKAFOR, AUTHOR, "BOATS: A HISTORY": Hello`
_LABEL_WITH_QUOTE = re.compile(r'([^\s:"“][^:"“]{0,150}, ["“][^"”]{1,100}["”][^:a-z]{0,80}):\s+')
_LABEL = re.compile(r"([^\s:：][^:：]{0,199}?) ?(?::(?=\s|$)|：|:(?=[^\W\d_]))\s*")
_EMPHASIS = re.compile(r"\*{2,3}|(?<!\w)__|__(?!\w)")
_has_capital_word = re.compile(r"^[^a-z]*[A-Z][^a-z]*$|[A-Z]{3}(?![^()]*\))").search
_has_clock = re.compile(r":\d\d").search


class Style(Enum):
    """How a label is set. A transcript keeps to one way."""

    NONE = auto()
    TIMED = auto()
    BOLD = auto()
    CAPITALS = auto()
    COLONLESS = auto()
    PLAIN = auto()
    CLOCK = auto()
    """No label, but a time without brackets."""
    FIELD = auto()
    """No label, but a line such as `Date: 3 May`."""


class Line(Struct, gc=False):
    text: str
    whole: str
    """The words, should the label turn out to be none."""
    label: str | None = None
    style: Style = Style.NONE
    start: float | None = None
    end: float | None = None
    follows_gap: bool = False


def parse_line(raw: str) -> Line:
    is_bold = raw.startswith(("**", "__"))
    text = _EMPHASIS.sub("", raw).strip() if "**" in raw or "__" in raw else raw
    line = Line(text, text)
    text = (text.lstrip(">") if text.startswith(">>") else text).removeprefix("- ").lstrip()
    if text[:1] in "0123456789[(\\" and (time := _LEADING_TIME.match(text)) and _is_stamp(time, text):
        _set_times(line, time)
        line.style = Style.CLOCK if text[0].isdigit() else Style.NONE
        line.text = line.whole = text = text[time.end() :]
    elif _has_clock(text, 0, 100) and (header := _NAME_AND_TIME.match(text)) and _is_header(header, text):
        _set_times(line, header)
        line.label, line.style, line.text = header["name"].strip("[]# "), Style.TIMED, text[header.end() :]
        return line
    if prefix := _label_match(text):
        name = prefix[1][1:-1] if prefix[1][0] + prefix[1][-1] == "[]" else prefix[1]
        line.label, line.text = name.strip(), text[prefix.end() :]
        if name.lower() == "speaker" and re.fullmatch(r"[A-Z]?\d+|UU", line.text):  # Speechmatics' `SPEAKER: S1`
            line.label, line.text = line.text, ""
        line.style = (
            Style.BOLD if is_bold else Style.CAPITALS if _has_capital_word(name.partition(",")[0]) else Style.PLAIN
        )
        if time := _MARKED_TIME.match(line.text):
            _set_times(line, time)
            line.text = line.text[time.end() :]
    return line


def _label_match(text: str) -> re.Match[str] | None:
    prefix = _LABEL.match(text) if ":" in text or "：" in text else None
    if prefix is None or any(map(ends_sentence, prefix[1].partition(",")[0].split()[:-1])):
        return None
    return (_LABEL_WITH_QUOTE.match(text) if prefix[1].count('"') == 1 or "“" in prefix[1] else None) or prefix


def _is_stamp(time: re.Match[str], text: str) -> bool:
    """Not so in "10:30 works for me"."""
    return not text[0].isdigit() or len(time["start"]) > 5 or not text[time.end() :][:1].islower()


def _is_header(header: re.Match[str], text: str) -> bool:
    """Not so in "See you at 10:30 tomorrow", nor in "Ada: 10:30" and "3 March 2025, 14:00"."""
    is_bracketed = text[header.start("start") - 1] in "(["
    if header["name"].endswith(",") or (text[header.end("name")] == ":" and not is_bracketed):
        return False
    if is_bracketed or header["colon"] or header["gap"] != " ":
        return True
    name = header["name"]
    return header.end() == len(text) and (" " not in name or name.endswith("]") or looks_like_name(name))


def _set_times(line: Line, time: re.Match[str]) -> None:
    line.start, line.end = clock(time["start"]), clock(time["end"]) if time["end"] else None
