"""The forms that a turn's header can take. Each says only what a line would mean if the file were of that form."""

import re
from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct

from rolecall.readers.dates import has_day_and_month
from rolecall.readers.labels import holds_speech, is_anonymous, is_handle, is_heading, is_name, looks_like_name
from rolecall.readers.sentences import BACKCHANNELS, has_word_of_talk
from rolecall.readers.text.lines import BEFORE_A_SAID_TIME, TIMES, Line, is_surely_time, take_time, times_of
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

    @property
    def is_surely_person(self) -> bool:
        return bool(_is_surely_person(self.name))


Headers = dict[int, Header]
"""By the index of the line."""
Form = Callable[[list[Line]], Headers]

USUAL_SHARE = 0.65  # of the headers
_find_time = re.compile(r"[0-9](?:\d*[:;.]\d|\d{3}-|\d* ?[hmsHMS])").search
# In `[Room 4.12] 14:00:02`, the first number is part of the name.
_TIME_AFTER_NAME = re.compile(rf"(?=\d)(?!\d+\.\d+\] \d+:){TIMES}(?:\]\)|[\])])?(?P<colon>:?)(?:\s+(?:[-–—] )?|$)")
_SPELLED_AFTER_NAME = re.compile(rf"(?<=\s)(?P<start>{SPELLED_TIME})(?P<end>)(?P<colon>)$")
_COLON = re.compile(r"(?:\[[^\[\]:]{1,40}\] (?=\w))?([^\s:：][^:：]{0,199}+)(?::(?=\s|$|[^\W\d_])|：)\s*")
# A title may quote one with a colon: `ADA OKAFOR, AUTHOR, "BOATS: A HISTORY": Hello`
_COLON_AFTER_QUOTE = re.compile(r'([^\s:"“][^:"“]{0,150}, ["“][^"”]{1,100}["”][^:a-z]{0,80}):\s+')
_CHAT_SENDER = re.compile(r"From\s+(.+?)(?:\s+[Tt]o\s+.*)?")
HONORIFIC = (
    r"(?:M(?:rs?|s|iss|adame?)|Dr|Sir|Lord|Lady|Sen(?:ator)?|Rep(?:resentative)?|Chair(?:man|woman)?|Vice Chair(?:man)?"
    r"|Judge|(?:Chief )?Justice|Secretary|General|Admiral|Ambassador|Governor|President|Mayor|Council(?:lor|member))"
)
_is_surely_person = re.compile(rf"(?i:speaker).*|(?:(?i:{HONORIFIC})\.?|The) [^,]*[A-Z]{{3}}[\w ]*").fullmatch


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
    name, mark = _name_and_mark(text[: time.start()])
    start, end = times_of(time) if name else (None, None)
    if start is None:
        return None
    return Header(name, text[time.end() :], ":" if time["colon"] and mark != "[]" else mark, start, end)


@lru_cache(maxsize=1024)
def _name_and_mark(before: str) -> tuple[str, str]:
    """Of what stands before a time. There is no name in "See you at 10:30", nor in "Recorded May 3 - 20:00"."""
    name = before.rstrip(" \t-–—|•·@[(,")
    mark = before[len(name) :]
    if not name or not mark or ":" in name:
        return "", ""
    if name[0] == "[":  # the bracket closes after the name, or after the time
        return name[1:].removesuffix("]"), "[]"
    last_word = name.rpartition(" ")[2]
    is_lower_case = last_word.islower() and last_word[-1] != ")" and not name.islower()
    awaits_time = len(name) > 2 and last_word.isupper() and last_word.lower() in BEFORE_A_SAID_TIME
    is_clause = mark == " " and (is_lower_case or awaits_time)
    return ("", "") if is_clause or has_day_and_month(name) or holds_speech(name) else (name, mark[:2])


def _with_colon(text: str) -> Header | None:
    if ":" not in text and "：" not in text:
        return None
    prefix = _COLON.match(text.lstrip("> ") if text[0] == ">" else text)
    if prefix is None or holds_speech(prefix[1]):
        return None
    if '"' in prefix[1] or "“" in prefix[1]:
        prefix = _COLON_AFTER_QUOTE.match(text) or prefix
    name, words = prefix[1].strip(), prefix.string[prefix.end() :]
    if name.lower() == "speaker" and words[-1:].isalnum() and is_name(words):
        return Header(words, "", ":")  # `SPEAKER: S1`
    return Header(name[1:-1] if name[0] + name[-1] == "[]" else name, words, ":")


def could_be_name(text: str) -> bool:
    if text.lower().startswith(("speaker", "spk", "unknown")):
        return bool(is_anonymous(text))
    return text[:1].isalpha() and looks_like_name(text) and not is_sound(text) and text.lower() not in BACKCHANNELS


def _matching(pattern: str, mark: str) -> Form:
    def form(lines: list[Line]) -> Headers:
        match = re.compile(pattern).match
        found = ((index, name) for index, line in enumerate(lines) if (name := match(line.text)))
        return _named({index: Header(name[1], name.string[name.end() :], mark) for index, name in found})

    return form


def _bold_headers(lines: list[Line]) -> Headers:
    """`**Ada** Hello.`"""
    found = ((n, line) for n, line in enumerate(lines) if line.bold and line.text.startswith(line.bold + " "))
    return _named({n: Header(line.bold, line.text[len(line.bold) :].lstrip(" -–—"), "**") for n, line in found})


def _named(headers: Headers) -> Headers:
    return {index: header for index, header in headers.items() if could_be_name(header.name) or has_odd_name(header)}


def has_odd_name(header: Header) -> bool:
    """A handle, or a word in lower case before a new sentence. In brackets, that is a note, such as `[sniffs]`."""
    is_set_off = header.mark in (":", "-", "**") and not header.words[:1].islower()
    return is_handle(header.name) or (is_set_off and is_lower_case_name(header.name, longest=1))


def is_lower_case_name(text: str, *, longest: int) -> bool:
    """It could be one, of at most so many words, where it stands as names do and a new sentence follows."""
    is_short = text.islower() and text.count(" ") < longest and text.replace(" ", "").isalpha()
    return is_short and not (has_word_of_talk(text) or is_sound(text) or is_heading(text) or text in BACKCHANNELS)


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
    _matching(r"<([^<>]{1,40})> ", "-"),  # <ada> Hello.
    _bold_headers,
    _matching(r"([^:\t]{1,60}?) ?(?: [-–—|>]+ |\t)\s*", "-"),  # Ada - Hello.
)
