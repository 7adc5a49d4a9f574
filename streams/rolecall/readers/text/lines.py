"""Takes the decoration and any leading time off each line of a transcript that is laid out for people."""

import re
from collections.abc import Callable
from math import inf

from msgspec import Struct

from rolecall.readers.labels import looks_like_name
from rolecall.readers.text.notes import is_sound
from rolecall.readers.times import LOCAL_DATE, SPELLED_TIME, written_time

_HALF_DAY = r"(?:\s?[AaPp]\.?[Mm]\b\.?)?"
_CLOCK = r"(?:\d{4}-\d\d-\d\d[ T]|" + LOCAL_DATE + r")?\d{1,3}[:;]\d\d(?:[:;]\d\d){0,2}(?:[.,]\d{1,3})?" + _HALF_DAY
_POINT = rf"{_CLOCK}|\d{{1,6}}\.\d{{1,3}}(?=s?(?:\]| ?[-–]))|(?<=[\[(]){SPELLED_TIME}(?=[\])])"
_UNTIL = r" ?(?:-+>?|[–—→]|to) ?|[,\t](?=\d+:[\d:.,]+(?:\t|$))"
TIMES = rf"(?P<start>{_POINT})s?(?:(?:{_UNTIL})(?P<end>{_CLOCK}|\d{{1,6}}\.\d{{1,3}})s?)?"
# Pages that are made for screen readers give a time twice, in figures and in words.
_LEADING_TIME = re.compile(
    rf"(?P<mark>[\[(<{{@]* ?)(?:{SPELLED_TIME}(?=\d+:))?{TIMES}"
    rf"(?:{SPELLED_TIME}|(?: ?[\])>}}]+)?(?:\s*[-–—:|•](?:\s+|$)|\s+|$|(?<=[\])])))"
)
_is_time_in_words = re.compile(SPELLED_TIME).fullmatch
_DECORATION = re.compile(r"(?:(#{1,6})\s+(?!of )|[-*+•◦▪‣●]\s+|[–—]\s+(?=[^:]{1,40}: )|>\s+|>$)+")
_UNDERSCORES = re.compile(r"(?<![^\W_])__|__(?![^\W_])")
_ITALIC_OPENING = re.compile(r"([*_])([^\W_][^*_]{0,80})\1(?=[:\s]|$)")
_ITALIC_TIME = re.compile(r"(?<![*\w])[*_]([\[(]?\d+:[\d:.]+[\])]?)[*_]")
_TIME_AND_NAME = re.compile(r"^\[(\d+:[\d:.]+)[ ,|-]+(?![AaPp]\.?[Mm]\b)([^\W\d][^\[\]]{1,60})\]")
_is_rule = re.compile(r"(?:[-=_*] ?){3,}").fullmatch
_may_be_heading = re.compile(r"[^:]{0,80}\w").fullmatch
_has_dotted_clock = re.compile(r"(?<![\d.])00\.\d\d\.\d\d(?!\d)").search
_has_record = re.compile(r"^(?:Speaker|Name|Time(?:stamp)?|Start|End)(?: \w+)?:.{0,80}\s+^Text:", re.MULTILINE).search
_KEY_OF_RECORD = re.compile(r"(?m)^(?:Text: *|(?:Time(?:stamp)?|Start(?: [Tt]ime)?): *(?=\d)|End(?: [Tt]ime)?: *\d.*)")
BEFORE_A_SAID_TIME = frozenset("about after and around at before by from is or since till to until was".split())  # noqa: SIM905
_INLINE_TAG = r"</?(?:a|b|i|u|em|strong|span|mark|sup|small|font|br)(?:\s[^<>=]{1,30}=[^<>]{0,300}| ?/?)>"
_TYPED_TIME = re.compile(r"^(\d{1,3})([.h])(\d\d)(?=[ \t]+[^\W\d_][^:\n]{0,40}:\s)", re.MULTILINE)
_FEW_STAMPS = 3


class Line(Struct, gc=False):
    text: str
    """Without decoration or a leading time, and once `label` is known, without that."""
    opens_paragraph: bool = False
    is_below_rule: bool = False
    decoration: str = ""
    """The hashes of a Markdown heading, or `**` where the line opens in bold."""
    bold: str = ""
    """The words in bold that it opens with."""
    start: float | None = None
    end: float | None = None
    is_bare_time: bool = False
    """It opens with a time that no bracket or sign sets off."""
    label: str | None = None
    is_item: bool = False
    """Of a list."""


def split_lines(text: str) -> list[Line]:
    """The lines that hold anything."""
    lines: list[Line] = []
    doubtful: dict[int, str] = {}
    opens, last_indent, is_below_rule = True, 0, False
    for raw in _without_markup(text).split("\n"):
        if not (words := raw.strip()):
            opens = True
            continue
        indent = raw.index(words[0])
        is_indented = indent > last_indent or (0 < indent == last_indent and lines[-1].opens_paragraph)
        line = Line(words, opens or is_indented, is_below_rule)
        was_apart, opens, last_indent, is_below_rule = opens, False, indent, False
        if not words[0].isalpha() or "**" in words:
            if _is_rule(words):
                is_underline = lines and not was_apart and lines[-1].opens_paragraph and _may_be_heading(lines[-1].text)
                if is_underline:
                    lines[-1].decoration = "##"
                opens, last_indent, is_below_rule = True, 0, not is_underline
                continue
            _take_decoration(line)
            whole = line.text
            if not whole:
                opens = True
                continue
            if lines and not lines[-1].text and _is_time_in_words(whole):  # the time above, again
                continue
            ends_clause = (
                lines and whole[-2:].lower() == "m." and lines[-1].text.rpartition(" ")[2].lower() in BEFORE_A_SAID_TIME
            )
            if not (whole[0].isalpha() or ends_clause) and take_time(line) and not is_surely_time(whole) and line.text:
                doubtful[len(lines)] = whole
        lines.append(line)
    _restore_spoken_times(lines, doubtful)
    return lines


def _restore_spoken_times(lines: list[Line], doubtful: dict[int, str]) -> None:
    """In "10:30 works for me" the time is said, unless the lines keep opening with times and it is in their order."""
    are_rare = len(doubtful) < min(max(_FEW_STAMPS, len(lines) / 20), len(lines))
    timed = [(index, line.start) for index, line in enumerate(lines) if line.start is not None] if doubtful else []
    times = [0.0, *(start for _, start in timed), inf]
    for (index, start), before, after in zip(timed, times, times[2:], strict=False):
        if index in doubtful:
            line = lines[index]
            is_stray = before <= after and not before <= start <= after and line.text[0].islower()
            name, colon, words = line.text.partition(":")
            has_label = colon and not words[:1].isdigit() and looks_like_name(name[:100])
            if is_stray or (are_rare and not has_label and (line.text[0].islower() or len(lines) > 6)):
                line.text, line.start, line.end, line.is_bare_time = doubtful[index], None, None, False


def take_time(line: Line) -> bool:
    """Move a time from the start of the line's text into its fields."""
    if time := _LEADING_TIME.match(line.text):
        line.start, line.end = times_of(time)
        line.text, line.is_bare_time = line.text[time.end() :], not time["mark"]
    return bool(time)


def is_surely_time(text: str) -> bool:
    """Of a text that opens with a time: it has brackets, or more than hours and minutes."""
    return not text[0].isdigit() or text[:9].count(":") > 1


def times_of(match: re.Match[str]) -> tuple[float | None, float | None]:
    """Of a pattern with `TIMES` in it."""
    try:
        return written_time(match["start"]), written_time(match["end"]) if match["end"] else None
    except ValueError:
        return None, None


def _without_markup(text: str) -> str:
    for sign, pattern, instead in _MARKUP:
        if sign in text:
            text = re.sub(pattern, instead, text)
    if "\nText:" in text and _has_record(text):
        text = _KEY_OF_RECORD.sub("", text)
    if _has_dotted_clock(text, 0, 2000):
        text = re.sub(r"(?<![\d.])(\d\d)\.(\d\d)\.(\d\d)(?!\d)", r"\1:\2:\3", text)
    return _with_colons_in_times(text)


def _with_colons_in_times(text: str) -> str:
    """Where turns open with `10.05 Ada:` or `10h05 Ada:`. If any cannot be on a clock, as `12.75`, all are seconds."""
    times = _TYPED_TIME.findall(text, 0, 2000)
    if len(times) < _FEW_STAMPS:
        return text
    if any(int(fraction) > 59 for _, _, fraction in _TYPED_TIME.findall(text)):
        return _TYPED_TIME.sub(r"[\1.\3]", text)
    return _TYPED_TIME.sub(r"\1:\3:00" if times[0][1] == "h" else r"\1:\3", text)


def _linked_words(link: re.Match[str]) -> str:
    is_image, words = link.groups()
    return "" if is_image else f"[{words}]" if _LEADING_TIME.fullmatch(words) else words


# A sign that is quick to find, then the pattern, which is compiled only if the sign is there, and what replaces it.
_MARKUP: tuple[tuple[str, str, str | Callable[[re.Match[str]], str]], ...] = (
    ("\\", r"\\([\[\]().!_#>+-])", r"\1"),
    ("](", r"(!?)\[([^\[\]\n]{0,200})\]\([^()\s]*[/#?.][^()\s]*\)", _linked_words),
    ("<br", r"<br\b[^<>]{0,300}>", "\n"),
    ("<", rf"(?s)<!--.{{0,500}}?-->|{_INLINE_TAG}", ""),
    ("user avatar\n", "user avatar\n", ""),  # the pictures on Zoom's page
    ("`", r"(?<=\w)`(?=\w)", "'"),  # some networks type it for an apostrophe
    *((mark, mark, "\n") for mark in "\v\u2028\u2029"),  # a word processor's line breaks
    *((mark, mark, "") for mark in "`\ufeff\u200b"),
)


def _take_decoration(line: Line) -> None:
    text = line.text
    if prefix := _DECORATION.match(text):
        text, line.decoration = text[prefix.end() :], prefix[1] or ""
        line.is_item = prefix[0][0] not in "#>"
    if (italic := _ITALIC_OPENING.match(text)) and not is_sound(italic[2]):
        text = f"**{italic[2]}**{text[italic.end() :]}"
    if "__" in text:
        text = _UNDERSCORES.sub("**", text)
    if "**" in text:
        before, bold, *after = text.replace("***", "**").split("**")
        if after and not any(map(str.isalpha, before[:30])):
            line.decoration, line.bold = line.decoration or "**", bold.strip()
        text = "".join([before, bold, *after]).strip()
    if "*" in text or "_" in text[:100]:
        text = _ITALIC_TIME.sub(r"\1", text)
    line.text = _TIME_AND_NAME.sub(r"[\1] [\2]", text) if text[:1] == "[" else text
