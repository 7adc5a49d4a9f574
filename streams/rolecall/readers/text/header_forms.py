"""The forms that a turn's header can take. Each says only what a line would mean if the file were of that form."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct

from rolecall.readers.dates import has_day_and_month
from rolecall.readers.labels import is_anonymous, looks_like_name
from rolecall.readers.regroup import BACKCHANNELS
from rolecall.readers.sentences import ends_sentence, has_inner_stop
from rolecall.readers.text.lines import TIMES, Line, is_surely_time, take_time, times_of
from rolecall.readers.text.notes import is_sound
from rolecall.readers.times import SPELLED_TIME


class Header(Struct, gc=False):
    name: str
    words: str
    """The speech on the same line."""
    mark: str
    """What sets the name off: a colon, brackets, or the gap before a time."""
    start: float | None = None
    end: float | None = None


Headers = dict[int, Header]
"""By the index of the line."""
Form = Callable[[list[Line]], Headers]

_find_time = re.compile(r"\d(?:\d*[:;.]\d|\d{3}-|\d* ?[hmsHMS])").search
_TIME_AFTER_NAME = re.compile(rf"(?=\d){TIMES}(?:\]\)|[\])])?(?P<colon>:?)(?:\s+(?:[-–—] )?|$)")
_SPELLED_AFTER_NAME = re.compile(rf"(?<=\s)(?P<start>{SPELLED_TIME})(?P<end>)(?P<colon>)$")
_COLON = re.compile(r"(?:\[[^\[\]:]{1,40}\] (?=\w))?([^\s:：][^:：]{0,199}+)(?::(?=\s|$|[^\W\d_])|：)\s*")
# A title may quote one with a colon: `ADA OKAFOR, AUTHOR, "BOATS: A HISTORY": Hello`
_COLON_AFTER_QUOTE = re.compile(r'([^\s:"“][^:"“]{0,150}, ["“][^"”]{1,100}["”][^:a-z]{0,80}):\s+')
_CHAT_SENDER = re.compile(r"From\s+(.+?)(?:\s+[Tt]o\s+.*)?")
HONORIFIC = (
    r"(?:M(?:rs?|s|iss|adame?)|Dr|Sir|Lord|Lady|Sen(?:ator)?|Rep(?:resentative)?|Chair(?:man|woman)?|Vice Chair(?:man)?"
    r"|Judge|(?:Chief )?Justice|Secretary|General|Admiral|Ambassador|Governor|President|Mayor|Council(?:lor|member))"
)


def marked_headers(lines: list[Line]) -> Headers:
    """A name with a colon, a time, or both after it."""
    headers = {
        index: header for index, line in enumerate(lines) if (header := _with_time(line.text) or _with_colon(line.text))
    }
    timed = [
        (header, line)
        for header in headers.values()
        if header.start is None and header.words[:1] in "0123456789[(" and take_time(line := Line(header.words))
    ]
    for header, line in timed:  # "Ada: 10:30" is an answer, unless most names have a time after their colon
        if is_surely_time(header.words) or len(timed) > max(len(headers) / 2, 1):
            header.words, header.start, header.end = line.text, line.start, line.end
    for index, header in headers.items():
        if lines[index].start is not None and (sender := _CHAT_SENDER.fullmatch(header.name)):
            header.name = sender[1]
    return headers


def _with_time(text: str) -> Header | None:
    """`Ada  0:14`, `Ada (00:14): Hello`, `[Ada] 10:00:14` and `Ada 1 minute 4 seconds`."""
    if not (digit := _find_time(text, 1, 100)):
        return None
    time = _TIME_AFTER_NAME.search(text, digit.start(), 160)
    if not time and len(text) < 120 and text[-1].isalpha():
        time = _SPELLED_AFTER_NAME.search(text)
    if not time:
        return None
    before, words, (start, end) = text[: time.start()], text[time.end() :], times_of(time)
    name = before.rstrip(" \t-–—|•·@[(,")
    mark = before[len(name) :]
    if start is None or not mark or not _may_precede_time(name, mark):
        return None
    if name[0] == "[":
        return Header(name.strip("[]"), words, "[]", start, end)
    return Header(name, words, ":" if time["colon"] else mark[:2], start, end)


@lru_cache(maxsize=1024)
def _may_precede_time(name: str, mark: str) -> bool:
    """Not so in "See you at 10:30", nor in "Recorded May 3 - 20:00"."""
    is_clause = mark == " " and " " in name and name.rpartition(" ")[2].islower() and not name.islower()
    return bool(name) and not (is_clause or ":" in name or has_day_and_month(name) or _holds_speech(name))


def _with_colon(text: str) -> Header | None:
    if ":" not in text and "：" not in text:
        return None
    prefix = _COLON.match(text.lstrip("> ") if text[0] == ">" else text)
    if prefix is None or _holds_speech(prefix[1]):
        return None
    if '"' in prefix[1] or "“" in prefix[1]:
        prefix = _COLON_AFTER_QUOTE.match(text) or prefix
    name, words = prefix[1].strip(), prefix.string[prefix.end() :]
    if name.lower() == "speaker" and words[-1:].isalnum() and (looks_like_name(words) or is_anonymous(words)):
        return Header(words, "", ":")  # `SPEAKER: S1`
    return Header(name[1:-1] if name[0] + name[-1] == "[]" else name, words, ":")


@lru_cache(maxsize=1024)
def _holds_speech(name: str) -> bool:
    return bool(has_inner_stop(name)) and any(map(ends_sentence, re.split(r"[,(]", name)[0].split()[:-1]))


def could_be_name(text: str) -> bool:
    if text.lower().startswith(("speaker", "spk", "unknown")):
        return bool(is_anonymous(text))
    return text[:1].isalpha() and looks_like_name(text) and not is_sound(text) and text.lower() not in BACKCHANNELS


def _matching(pattern: str, mark: str) -> Form:
    def form(lines: list[Line]) -> Headers:
        match = re.compile(pattern).match
        return {
            index: Header(found[1], line.text[found.end() :], mark)
            for index, line in enumerate(lines)
            if (found := match(line.text)) and could_be_name(found[1])
        }

    return form


def _bold_headers(lines: list[Line]) -> Headers:
    """`**Ada** Hello.`"""
    return {
        index: Header(line.bold, line.text[len(line.bold) :].lstrip(" -–—"), "**")
        for index, line in enumerate(lines)
        if line.bold and line.text.startswith(line.bold + " ") and could_be_name(line.bold)
    }


def _lone_headers(lines: list[Line]) -> Headers:
    """A name on a line of its own. Of two such lines in a row, the rarer is speech, a heading or an avatar."""
    short = {
        n: line.text
        for n, line in enumerate(lines)
        if 0 < len(line.text) < 120 and line.text[-1] not in ".,?!:。，？！"
    }
    counts = Counter(short.values())
    names = {n: text for n, text in short.items() if could_be_name(text) or (counts[text] > 2 and _is_handle(text))}
    headers: Headers = {}
    for index, name in reversed(names.items()):
        below = (n for n in range(index + 1, min(index + 4, len(lines))) if lines[n].text)
        following = next(
            (n for n in below if counts[name] > 1 or not (is_avatar(lines[n].text) and n + 1 in headers)), None
        )
        if following in headers and counts[name] > counts[names[following]] and not is_avatar(name):
            del headers[following]
        if following is not None and following not in headers:
            headers[index] = Header(name, "", "")
    return dict(reversed(headers.items()))


def is_avatar(text: str) -> bool:
    """A page shows a speaker's initials in place of a picture."""
    return len(text) <= 3 and text.isupper() and text.isalpha()


def _is_handle(text: str) -> bool:
    return " " not in text and not text.isalpha() and text[0].isalpha() and text[-1].isalnum() and "-" not in text


CAPTION_FORMS = (
    _matching(r"\[([^\[\]:]{1,60})\](?!:)\s*", "[]"),  # [Ada] Hello.
    _matching(r"\(([^():]{1,60})\)(?!:)\s*", "()"),  # (Ada) Hello.
    _matching(r"((?i:speaker)[ _]?\d+)\s+(?!:)", " "),  # SPEAKER_00 Hello.
    _matching(r"([^:]{1,40}):(?=[^\W\d_])", ":"),  # Ada:Hello.
)
UNMARKED_FORMS = (
    # Ms. OKAFOR of Ohio (reading). Hello.
    _matching(
        rf"((?:(?:(?i:{HONORIFIC})\.?|The) (?:[A-Z][\w'’-]* ){{0,2}}|(?:[A-Z'’-]+ ){{1,3}}(?=[^a-z]+\. +.?[a-z I]))"
        r"(?:pro tempore|[A-Z][\w'’-]+)(?: pro tempore)?)(?: of [A-Z][\w ]{1,20})?(?: ?[(\[][^()\[\]]{1,60}[)\]])?\. +",
        ".",
    ),
    *CAPTION_FORMS[:3],
    _bold_headers,
    _matching(r"([^:\t]{1,60}?) ?(?: [-–—|>]+ |\t)\s*", "-"),  # Ada - Hello.
    _lone_headers,
)
