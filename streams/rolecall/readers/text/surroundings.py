"""Finds where the speech begins and ends, and reads what stands above it and below."""

import re
from collections import Counter
from itertools import pairwise, takewhile

from rolecall.readers.dates import find_date
from rolecall.readers.labels import is_heading, is_surely_person
from rolecall.readers.recording import Details
from rolecall.readers.sentences import BACKCHANNELS, ends_sentence, has_word, has_word_of_talk, is_remark, is_talk
from rolecall.readers.text.asides import (
    COPYRIGHT,
    is_field,
    is_navigation,
    is_note,
    is_notice,
    is_notice_at,
    is_sole,
    is_sure_notice,
)
from rolecall.readers.text.details import field_of, names_in, state
from rolecall.readers.text.lines import Line

_RUSH_NOTICE = re.compile(r"THIS IS A RUSH TRANSCRIPT\.(?:\s+THIS\s+COPY\s[A-Z\s]{0,90}UPDATED\.)?")
_COPYRIGHT_AFTER_SPEECH = re.compile(rf"(?<=[.?!)\]])(?: END)? +(?={COPYRIGHT})")
_BOOKMARK = re.compile(r"\b[A-Z][A-Z ]{3,30}: .{0,400}? - WATCH(?::? ?https?://\S+|:? *$|(?=  ))", re.M)  # Fathom
_WHISPER_LOG = re.compile(r"^(?:(?:whisper|ggml|output)_\w+|main|system_info): .*", re.MULTILINE)
_AIRED = re.compile(r"Aired \w+ \d+, \d{4}")
_PROGRAMME_IN_NOTICE = re.compile(r'rush transcript from ["“]([^"”]+?),?["”]')
_TRANSCRIPT_HEADING = re.compile(r"(?:(.{1,200}?) +[-–] |\W*)(?:(?:full )?transcript|文字记录)[^\w.?!]*", re.IGNORECASE)
_is_bare_heading = re.compile(r"(?i)\W*(?:transcript|audio file)\W*").fullmatch
_APPENDIX = re.compile(r"(?i)(?:\w+ )?(?:summary|notes|action items|next steps|links|resources|references)[^\w.?!]*")
_is_list_heading = re.compile(
    r"(?i)(?:list of |meeting )?(?:participants|attendees|attendance|in attendance|speakers|guests|panell?ists"
    r"|present(?=:))(?: list| \(\d+\))? ?(?::.*)?"
).fullmatch
_has_first_person = re.compile(r"(?:^|[.,?!:] |\b[a-z]+ )I(?:['’][a-z]| [a-z])").search
_GREETINGS = ("hello", "hi", "hey", "welcome", "morning", "afternoon", "evening")
_LONGEST_MARGIN = 15  # lines above or below speech that has no labels
_LONGEST_LIST = 200  # lines
_LONGEST_JOB = 60  # bytes, so that it holds for any script
_LONGEST_FOOTER = 4  # lines
_SHORTEST_WRAPPED = 25  # characters


def with_notices_apart(text: str) -> str:
    """Put a publisher's notices on lines of their own, and take out a note-taker's bookmarks and a tool's log."""
    if "RUSH TRANSCRIPT" in text:
        text = _RUSH_NOTICE.sub("\nTHIS IS A RUSH TRANSCRIPT\n", text)
    if "whisper_" in text:
        text = _WHISPER_LOG.sub("", text)
    if " - WATCH" in text:
        text = _BOOKMARK.sub("", text)
    if "©" in (tail := text[-3000:]) or "copyright" in tail.lower():
        text = text[:-3000] + _COPYRIGHT_AFTER_SPEECH.sub("\n", tail)
    return text


def take_closing_list(lines: list[Line], details: Details) -> tuple[list[Line], list[str]]:
    """The lines above a list of who was there, whose entries can look like turns, and the fields that follow it."""
    ending = list(takewhile(_may_be_listed, reversed(lines[-_LONGEST_LIST:])))[::-1]
    first = next((n for n, line in enumerate(ending) if _is_list_heading(line.text)), None)
    if first is None or len(ending) > len(lines) - 2:
        return lines, []
    entries = [ending[first].text.partition(":")[2], *(line.text for line in ending[first + 1 :])]
    listed = list(takewhile(lambda entry: not is_heading(entry.partition(":")[0]), entries))
    roster = [name for entry in listed for name in names_in(entry.partition(":")[0])]
    details.roster += roster
    return (lines[: first - len(ending)], entries[len(listed) :]) if roster else (lines, [])


def _may_be_listed(line: Line) -> bool:
    """A heading, some names, or a name with a job."""
    name, _, job = line.text.partition(":")
    if is_heading(name) or _is_list_heading(line.text) or is_notice(line.text):
        return True
    is_said = has_word_of_talk(job or name) or len(job.encode()) > _LONGEST_JOB or line.start is not None
    return not (is_said or is_remark(job.strip())) and len(names_in(name)) > ends_sentence(line.text)


def take_surroundings(lines: list[Line], details: Details) -> tuple[list[Line], list[str]]:
    """The lines from the first speech to the last, and what was left out that `details` has no place for."""
    begin = _first_speech(lines)
    above = [f"{line.label}: {line.text}" if line.label else line.text for line in lines[:begin]]
    left_out = _read_preamble(above, details)
    labels = {line.label for line in lines}
    notes = {n for n in range(begin, len(lines)) if not lines[n].label and is_note(lines, n, labels)}
    left_out += [lines[n].text for n in sorted(notes) if not is_notice(lines[n].text)]
    lines = [line for n, line in enumerate(lines[begin:], begin) if n not in notes]
    # Notes after the speech may name people too, but they are set in another way.
    turns = {index: (line.decoration, line.is_item) for index, line in enumerate(lines) if line.label}
    usual = Counter(turns.values()).most_common(1)
    last_turn = next((index for index in reversed(turns) if turns[index] == usual[0][0]), None)
    first = _last_margin(lines) if last_turn is None else last_turn + 1
    end = next((index for index in range(first, len(lines)) if _opens_footer(lines, index)), len(lines))
    if last_turn is not None and last_turn == max(turns):  # a rule sets off the few lines of a page's footer
        margin = range(max(first, end - _LONGEST_FOOTER), end)
        end = next((n for n in margin if lines[n].is_below_rule and lines[n].start is None and lines[n - 1].text), end)
    if end < len(lines) and _is_spoken_ending(lines[end:]):
        end = next((n for n in range(end, len(lines)) if is_notice_at(lines, n)), len(lines))
    left_out += [line.text for line in lines[end:] if line.text and not is_notice(line.text)]
    return lines[:end], left_out


def _is_spoken_ending(lines: list[Line]) -> bool:
    """Notes and footers do not speak as "I" in their first paragraphs."""
    return any(_has_first_person(line.text) and not line.is_item for line in lines[:2])


def _last_margin(lines: list[Line]) -> int:
    """Where a footer may begin in a text with no labels: near the end, and below the last time."""
    first = max(len(lines) - _LONGEST_MARGIN, 1)
    return max((n for n in range(first, len(lines)) if lines[n].start is not None), default=first)


def _first_speech(lines: list[Line]) -> int:
    counts = Counter([line.label for line in lines])
    has_labels = counts[None] < len(lines)
    begin = _after_transcript_heading(lines, counts) if has_labels else 0
    is_in_fields, said = False, 0
    for first in range(begin, len(lines)):
        line = lines[first]
        # A title may be a sentence, and a summary several. Below more than that, a field does not end a header.
        is_apart = line.opens_paragraph or begin == first or ends_sentence(lines[first - 1].text)
        is_under_way = said > (_LONGEST_MARGIN if has_labels and is_apart else 1)
        if not is_under_way and _is_field(line, counts, follows_field=is_in_fields, is_first=not said):
            begin, is_in_fields, said = first + 1, True, min(said, 1)
        elif line.label or line.start is not None or (not has_labels and first >= _LONGEST_MARGIN):
            break
        elif is_sure_notice(line.text) or _AIRED.match(line.text) or (is_navigation(line.text) and not is_under_way):
            if not has_labels and first > len(lines) / 2:  # that is a footer
                break
            begin, said = first + 1, 0
        else:
            said += ends_sentence(line.text) or bool(is_talk(line.text))
    else:
        first = len(lines)
    is_headed = has_labels or (first < len(lines) and lines[first].start is not None)
    while begin < first and (lines[begin].decoration[:1] == "#" or (is_headed and not _is_said(lines, begin, first))):
        begin += 1
    return begin


def _is_said(lines: list[Line], index: int, stop: int) -> bool:
    """The line is part of a sentence, which may be wrapped."""
    text = lines[index].text
    if len(text) > 200 or ends_sentence(text):
        return True
    runs_on = False
    for count, (above, line) in enumerate(pairwise(lines[index : min(stop, index + 5)])):
        if line.opens_paragraph or len(above.text) < _SHORTEST_WRAPPED or field_of(line.text):
            break
        runs_on = runs_on or above.text[-1] == "," or line.text[:1].islower()
        if ends_sentence(line.text) or count > 2:
            return runs_on or (not count and (len(text) > 50 or bool(is_talk(text))))
    return False


def _after_transcript_heading(lines: list[Line], counts: Counter[str | None]) -> int:
    """Notes and summaries may come first, down to the word "Transcript"."""
    begin = turns = 0
    for index, line in enumerate(lines):
        turns += line.label is not None and counts[line.label] > 1
        if turns > 2:
            break
        if line.label is None and len(line.text) < 240 and _TRANSCRIPT_HEADING.fullmatch(line.text):
            begin = index + 1 if any(later.label for later in lines[index + 1 : index + 10]) else begin
    return begin


def _is_field(line: Line, counts: Counter[str | None], *, follows_field: bool, is_first: bool) -> bool:
    if line.label is None:
        stated = field_of(line.text) if ":" in line.text and len(line.text) < 300 else None
        if stated and stated[0] in ("title", "programme") and is_first:  # these may well be worded as talk
            return True
        if stated:
            return not is_talk(stated[1]) or (stated[0] == "roster" and bool(names_in(stated[1])))
        is_described = is_first and is_heading(line.text.partition(":")[0]) and counts[None] < counts.total()
        return ":" in line.text and (is_described or is_field(line.text)) and not ends_sentence(line.text)
    if line.start is not None or not line.text or ends_sentence(line.text):
        return False
    if field := field_of(f"{line.label}: {line.text}"):  # `Host:` heads both a name and a turn
        are_names = bool(names_in(field[1])) and not _is_greeting(field[1])
        return are_names if field[0] == "roster" else counts[line.label] == 1
    is_person = line.label.isupper() or is_surely_person(line.label)
    is_brief = len(line.text.split()) <= 6 and not _is_greeting(line.text)
    return follows_field and counts[line.label] == 1 and is_brief and not is_person


def _is_greeting(text: str) -> bool:
    first = text.partition(" ")[0].rstrip(",").lower()
    return first in BACKCHANNELS or first in _GREETINGS or bool(is_remark(text))


def _read_preamble(texts: list[str], details: Details) -> list[str]:
    free: list[str] = []
    is_roster = is_published = False
    for last, text in pairwise([" ", *filter(has_word, texts)]):
        if field := field_of(text):
            state(details, *field)
            is_roster, is_published = field[0] == "roster", is_published or field[0] == "programme"
        elif _AIRED.match(text):  # under the programme's name and the headline
            state(details, "date", text)
            for meaning in ("title", "programme"):
                state(details, meaning, free.pop().partition(". Aired ")[0] if free else "")
        elif is_notice(text) or is_navigation(text):
            if programme := _PROGRAMME_IN_NOTICE.search(text):
                state(details, "programme", programme[1])
                state(details, "date", text)
            is_published = is_published or "rush" in text.lower()
        elif is_roster and ":" not in text and (names := names_in(text)) and not _TRANSCRIPT_HEADING.fullmatch(text):
            is_wrapped = details.roster and " " not in details.roster[-1] and " " not in names[0] and last[-1] != ","
            if is_wrapped and "," in last:  # in the midst of a name
                names[0] = f"{details.roster.pop()} {names[0]}"
            details.roster += names
        else:
            is_roster = False
            free.append(text)
    state(details, "date", "\n".join(text for text in free if len(text) < 80))
    free = [text for text in free if not (_is_only_date(text) or _is_bare_heading(text))]
    state(details, "title", _headline(free) if is_published else _first_line(free))
    return [text for text in free if text != details.title and not is_heading(text.rstrip(":"))]


def _headline(texts: list[str]) -> str:
    """A publisher's page has its menus above the headline, and they are short."""
    return next((text for text in reversed(texts) if text.count(" ") > 2 and len(text) < 200), "")


def _first_line(texts: list[str]) -> str:
    """Unless it is a field, or begins a sentence."""
    first, second, *_ = *texts, "", ""
    is_sentence = len(first) > 200 or first.endswith(",") or (len(first) > 50 and second[:1].islower())
    name = first.partition(":")[0]
    return "" if is_sentence or (is_heading(name) and not name[-1].isdigit()) else first


def _is_only_date(text: str) -> bool:
    words = [word for word in re.findall(r"[^\W\d_]{3,}", text) if not word.lower().endswith("day")]
    return len(words) <= 1 and find_date(text) is not None


def _opens_footer(lines: list[Line], index: int) -> bool:
    line = lines[index]
    if line.start is not None or line.label:
        return False
    is_table = (line.text.startswith("|") and line.text.count("|") > 1) or line.text.count("\t") > 1
    is_appendix = bool(line.decoration or line.opens_paragraph) and _APPENDIX.fullmatch(line.text)
    return is_notice_at(lines, index) or is_table or bool(is_appendix and not is_sole(lines, index))
