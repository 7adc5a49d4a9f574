"""Works out from a whole file how its turns are headed, and gives the lines their labels by that.

Any one line could be speech. A header is what repeats: in one form, in one style, and mostly with the same names.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from rolecall.readers.labels import (
    LabelCounts,
    is_anonymous,
    is_function,
    is_handle,
    is_heading,
    is_name,
    is_surely_person,
    looks_like_name,
    surname_in,
)
from rolecall.readers.sentences import ends_sentence
from rolecall.readers.text.header_forms import (
    UNMARKED_FORMS,
    USUAL_SHARE,
    Form,
    Header,
    Headers,
    has_odd_name,
    marked_headers,
)
from rolecall.readers.text.lines import Line
from rolecall.readers.text.lone_names import is_avatar, lone_headers
from rolecall.readers.text.notes import without_label
from rolecall_models.names.labels import name_in_label
from rolecall_models.names.word_lists import given_names

_MOST_LINES_A_TURN = 25  # on average
_WRAPPED_WIDTHS = range(35, 135)  # characters
_has_capital_word = re.compile(r"^[^a-z]*[A-Z][^a-z]*$|[A-Z]{3}(?![^()]*\))").search


class Style(NamedTuple):
    """How a header is set. As the style of a file, what most of its headers have in common."""

    mark: str = ""
    decoration: str = ""
    in_capitals: bool = False
    is_alone: bool = False
    has_time_before: bool = False
    has_time_after: bool = False
    opens_paragraph: bool = False


def label_lines(lines: list[Line]) -> Style:
    """Move each header into the `label` and times of its line."""
    marked = marked_headers(lines)
    rivals = sum(count for name, count in Counter([h.name for h in marked.values()]).items() if is_name(name))
    is_settled = rivals > len(lines) * 0.8 or rivals > 20 + len(lines) / 8
    unmarked = {} if is_settled else repeated_headers(lines, (*UNMARKED_FORMS, lone_headers), rivals=rivals)
    headers, usual = _in_keeping(unmarked or marked, lines)
    if not (unmarked or _is_dialogue(headers, usual, lines)) or _are_by_chance(headers, lines):
        return Style()
    names = {header.name for header in headers.values()}
    headers = {index: header for index, header in marked.items() if unmarked and header.name in names} | headers
    for index, line in enumerate(lines):
        if "; " in line.text and index not in headers and (parts := line.text.partition("; "))[0] in names:
            headers[index] = Header(parts[0], parts[2], ":")  # a slip of the finger
    for index in _wrapped_among(headers, lines, usual):
        del headers[index]
    is_copied = usual.is_alone and (usual.has_time_after or usual.has_time_before)
    for index, header in headers.items():
        line = lines[index]
        line.label, line.text = header.name, without_label(header.words, header.name).lstrip()
        if header.start is not None:
            line.start, line.end = header.start, header.end
        if is_copied and len(lines[index - 1].text) <= len(header.name):
            _clear_rest_of_header(lines, index, header.name)
    return usual


def repeated_headers(lines: list[Line], forms: Sequence[Form], *, rivals: int) -> Headers:
    """The headers of the form that the file keeps to best, if they outnumber the `rivals`, which have colons."""
    best: Headers = {}
    for form in forms:
        headers = form(lines)
        if len(headers) > max(len(best), 1.25 * rivals) and _is_kept_to(headers, lines):
            best = headers
    return best


def _is_kept_to(headers: Headers, lines: list[Line]) -> bool:
    if sum(header.is_surely_person for header in headers.values()) > len(headers) * USUAL_SHARE:
        return True
    counts = Counter(surname_in(header.name) for header in headers.values())
    if len(headers) < 2 or len(headers) * _MOST_LINES_A_TURN < len(lines):
        return False
    recurring = sum(count for count in counts.values() if count > 1)
    styles = [_style(header, lines, index) for index, header in headers.items()]
    if sum(style.has_time_before or style.has_time_after for style in styles) > len(headers) * USUAL_SHARE:
        # Chapters have times too, but do not recur, and have no ends.
        are_turns = all(" " in header.name or lines[index - 1].end for index, header in headers.items())
        return recurring > len(headers) / 2 or (are_turns and len(headers) <= 4)
    if sum(style.is_alone and not (style.mark or style.decoration) for style in styles) > len(headers) / 2:
        speech = [line.text for index, line in enumerate(lines) if index not in headers and line.text]
        is_regular = all(style.opens_paragraph for style in styles) or recurring > max(10, len(lines) / 4)
        names = Counter([header.name for header in headers.values()])
        if sum(map(str.isupper, speech)) > len(speech) / 2:  # in capitals, any line looks like a name
            recurring = sum(count for count in names.values() if count > 1)
        if sum(bool(re.search("[.?!。？！]", text)) for text in speech) <= len(speech) / 2:
            if not is_regular:
                return False  # without punctuation, any short line looks like one
            recurring -= sum(names[name] for name in _phrases_among(list(names), lines))
    return len({header.name for header in headers.values()}) > 1 and recurring >= len(headers) / 2


def _style(header: Header, lines: list[Line], index: int) -> Style:
    line = lines[index]
    is_alone = not header.words
    follows_time = index > 0 and not lines[index - 1].text
    precedes_time = is_alone and index + 1 < len(lines) and lines[index + 1].start is not None
    return Style(
        header.mark,
        line.decoration,
        header.name.isupper() or (header.mark in ":." and bool(_has_capital_word(header.name.partition(",")[0]))),
        is_alone,
        line.start is not None or follows_time,
        header.start is not None or (is_alone and index + 1 < len(lines) and not lines[index + 1].text),
        line.opens_paragraph or follows_time or precedes_time,
    )


def _in_keeping(headers: Headers, lines: list[Line]) -> tuple[Headers, Style]:
    """Those that are in the file's style or have a name that is, and that style."""
    kinds = {index: (header.name, _style(header, lines, index)) for index, header in headers.items()}
    counts = Counter(kinds.values())
    labels = LabelCounts()
    labels.count([name for name, _ in kinds.values() if not is_heading(name)])
    labels.unlabelled = sum(
        bool(line.text) and index not in headers and (index - 1 not in headers or bool(headers[index - 1].words))
        for index, line in enumerate(lines)
    )
    plausible = {kind: count for kind, count in counts.items() if labels.accepts(kind[0])}
    recurring = {kind: count for kind, count in plausible.items() if labels.counts[kind[0]] > 1}
    usual = _usual_style(recurring if sum(recurring.values()) >= sum(plausible.values()) / 2 else plausible)
    is_distinct = bool(usual.decoration or usual.in_capitals or usual.has_time_after or usual.has_time_before)
    odd = {h.name for h in headers.values() if recurring and h.name.islower() and (not h.mark or has_odd_name(h))}
    names = {
        name.casefold()
        for name, style in counts
        if all(own == common for own, common in zip(style, usual, strict=True) if common)
        and (labels.accepts(name) or name in odd or (is_distinct and _is_short_label(name, style)))
    }
    kept = {kind for kind in counts if kind[0].casefold() in names or _stands_by_itself(*kind, usual, labels)}
    phrases = _openings_of_sentences(headers, labels)
    if not is_distinct and recurring and labels.unlabelled > labels.labelled / 4:
        phrases |= _phrases_among([name for name, _ in kept if labels.counts[name] == 1], lines)
    may_wrap = usual.mark == "." and usual.opens_paragraph  # a wrapped line of speech may well begin with "Mr. Lee."
    kept = {(name, style) for name, style in kept if name not in phrases and (style.opens_paragraph or not may_wrap)}
    return {index: header for index, header in headers.items() if kinds[index] in kept}, usual


def _phrases_among(names: list[str], lines: list[Line]) -> set[str]:
    """In "Bottom Line: we sail", the capitals hide words that the file has elsewhere in lower case."""
    doubtful = [name for name in names if not (is_anonymous(name) or name_in_label(name).title)]
    doubtful = [name for name in doubtful if name.split()[0].lower() not in given_names()]
    words = Counter(re.findall(r"\b[a-z]+", " ".join(line.text for line in lines)) if doubtful else ())
    return {name for name in doubtful if all(words[word.lower()] > word.islower() for word in name.split())}


def _wrapped_among(headers: Headers, lines: list[Line], usual: Style) -> list[int]:
    """A sentence may merely run on to a line that begins like a header, as in "So I said to / Ben: wait"."""
    ends = (line.text[-1:] for line in lines[:-1])
    run_on = [n for n, end in enumerate(ends, 1) if (end.isalpha() or end == ",") and not lines[n].opens_paragraph]
    doubtful = [n for n in run_on if n in headers and headers[n].mark == ":" and lines[n].start is None]
    if not doubtful:
        return []
    counts = Counter([header.name for header in headers.values()])
    recurring = [name for name, count in counts.items() if count > 1]
    has_capitals = recurring and not any(map(str.islower, recurring))
    once = (name for name, count in counts.items() if count == 1 and has_capitals)
    words = {name for name in once if name.isalpha() and name.islower() and not is_handle(name)}
    said_elsewhere = _phrases_among(list(words), lines)
    widths = sorted(len(lines[n - 1].text) for n in run_on if n not in headers or usual.opens_paragraph)
    width = widths[len(widths) // 2] if widths else 0
    after_full = {n for n in doubtful if width in _WRAPPED_WIDTHS and abs(len(lines[n - 1].text) - width) < width / 5}
    # With no empty line between turns, it may be an interruption. Those show elsewhere in the file too.
    others_interrupt = sum(counts[headers[n].name] > 1 for n in doubtful) > len(headers) / 5
    others_run_on = any(header.words[:1].islower() for n, header in headers.items() if n not in after_full)

    def is_wrapped(index: int) -> bool:
        name, style = headers[index].name, _style(headers[index], lines, index)
        if name in words:
            return index in after_full or is_name(name) or name in said_elsewhere
        is_lost_in_capitals = counts[name] == 1 and lines[index - 1].text.isupper()
        stands_out = style.in_capitals and usual.in_capitals and not is_lost_in_capitals
        if style.decoration or style.has_time_after or stands_out or is_anonymous(name):
            return False
        is_unlike_turn = counts[name] == 1 or (headers[index].words[:1].islower() and not others_run_on)
        return index in after_full and (usual.opens_paragraph or (is_unlike_turn and not others_interrupt))

    return list(filter(is_wrapped, doubtful))


def _openings_of_sentences(headers: Headers, labels: LabelCounts) -> set[str]:
    """In "Key point: tides matter", the lower case shows that a sentence goes on, if turns open with capitals."""
    running_on = [header.name for header in headers.values() if header.words[:1].islower()]
    if len(running_on) > len(headers) / 4:
        return set()
    return {name for name in running_on if labels.counts[name] == 1 and " " in name and not is_name(name)}


def _usual_style(counts: dict[tuple[str, Style], int]) -> Style:
    traits: Counter[tuple[str, Any]] = Counter()
    for (_, style), count in counts.items():
        traits.update(dict.fromkeys(zip(Style._fields, style, strict=True), count))
    least = sum(counts.values()) * USUAL_SHARE
    return Style(**{trait: value for (trait, value), count in traits.items() if count > least})


def _is_short_label(name: str, style: Style) -> bool:
    is_set_off = style.decoration or style.in_capitals or style.has_time_after or not style.mark
    return style.mark != " " and len(name.split()) <= (8 if is_set_off else 1) and not is_heading(name)


def _stands_by_itself(name: str, style: Style, usual: Style, labels: LabelCounts) -> bool:
    """Out of the file's style, only what can hardly be anything but a label is one."""
    if not is_name(name) or style.mark not in (":", usual.mark) or (usual.is_alone and not style.is_alone):
        return False
    if style.decoration[:1] == "#" and not style.is_alone and labels.counts[name] == 1:  # "# Tides: A History"
        return False
    if style.mark == "" or (usual.has_time_after and usual.mark != ":" and not style.is_alone):
        return bool(is_anonymous(name))
    is_decorated_alike = style.decoration == usual.decoration != "" and name.lower() in given_names()
    recurs = labels.counts[name] > 1 and style.opens_paragraph >= usual.opens_paragraph
    return _is_clear_name(name) or is_decorated_alike or recurs


def _is_clear_name(name: str) -> bool:
    is_full = " " in name and looks_like_name(name)
    return bool((len(name) > 2 and is_anonymous(name)) or is_function(name)) or is_full or is_handle(name)


def _are_by_chance(headers: Headers, lines: list[Line]) -> bool:
    """A few lines deep in a long text, of which none names a person, and no two take turns."""
    is_sparse = 0 < len(headers) * _MOST_LINES_A_TURN < len(lines) and min(headers) > _MOST_LINES_A_TURN
    if not is_sparse:
        return False
    counts = Counter([header.name for header in headers.values()])
    has_person = any(is_surely_person(name) or is_function(name) or name_in_label(name).title for name in counts)
    return not has_person and sum(count > 1 for count in counts.values()) < 2


def _is_dialogue(headers: Headers, usual: Style, lines: list[Line]) -> bool:
    """Any article has a few colons. In a transcript, names recur, or head most lines, or one opens the speech."""
    if not headers:
        return False
    counts = Counter([header.name for header in headers.values()])
    if sum(count for count in counts.values() if count > 1) > len(headers) / 2 or 2 * len(headers) >= len(lines):
        return True
    is_time_set_off = usual.mark not in (" ", ", ") or not all(h.words[:1].islower() for h in headers.values())
    do_capitals_show = usual.in_capitals and not all(line.text.isupper() for line in lines[:20])
    if (usual.has_time_after and is_time_set_off) or do_capitals_show:
        return True
    said_before = sum(ends_sentence(line.text) for line in lines[: min(headers)])
    are_clear = all(map(_is_clear_name, counts))
    return said_before <= 3 * are_clear and (are_clear or len(counts) > 1)


def _clear_rest_of_header(lines: list[Line], index: int, name: str) -> None:
    """Text that is copied from a web page may give the name again above its header, under an avatar's initials."""
    has_name, initials = False, {word[0].upper() for word in name.split()}
    for above, line in reversed(list(pairwise([Line(""), *lines[max(index - 4, 0) : index]]))):
        is_said = above.label and not above.text
        are_initials = not is_said and is_avatar(line.text) and (has_name or initials.issuperset(line.text))
        if line.label or not (line.text in ("", name) or are_initials):
            return
        has_name, line.text = has_name or line.text == name, ""
