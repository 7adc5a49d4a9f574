"""Brings the conventions of courts and parliaments to the ordinary form `NAME: text`."""

import re
from collections import Counter
from itertools import pairwise

from rolecall.readers.sentences import ends_sentence, is_talk
from rolecall.readers.text.header_forms import HONORIFIC
from rolecall.readers.text.lines import Line

_LINE_NUMBER = re.compile(r"(\s*(?:\d\d:\d\d:\d\d +)?)(\d{1,5}[.):]?)(?=\s|$)")
_is_dotted = re.compile(r"^·? ?\d\d?· ?·", re.MULTILINE).search  # court reporters' PDFs have dots for spaces
_has_page_and_line = re.compile(r"^ *\d+:\d +[QA]\b", re.MULTILINE).search
_PAGE_BEFORE_LINE = re.compile(r"^ *\d+:(?=\d\d?\s)", re.MULTILINE)
_TIME_IN_MARGIN = re.compile(r"^(.{1,150})  (\d\d:\d\d:\d\d) *$", re.MULTILINE)
_LINES_TRIED = 200
_QUESTION_OR_ANSWER = re.compile(r"([QA])(?:[.:]\s*|\s+(?=[^a-z\s]))(?:\(?(?:BY|By) ([^():]{2,60})[):]\s*)?")
_EXAMINER = re.compile(
    rf"(?:([A-Za-z -]*(?i:examination|questions|direct|cross)[^:]{{0,20}}?) )?(?:BY|By|(?<= )by) "
    rf"((?i:{HONORIFIC}|the)\.? [^:()]{{2,50}}?|[A-Z][A-Z .'’-]+?)(?: ?\([^()]*\))?(?(1):?|:)$"
)
_is_examination = re.compile(r"[A-Z -]{0,30}EXAMINATION(?: \(.*\))?").fullmatch
_WITNESS = "THE WITNESS"
_SHORTEST_WRAPPED = 35  # characters
_is_title_like = re.compile(r"(?:(?:[^\sa-z][^\s:]*|of|the|and|for|in|to|on|at|with) ?)++").fullmatch
_opens_with_honorific = re.compile(rf"(?i:{HONORIFIC})\.? ").match


def without_line_numbers(text: str) -> str:
    """Where lines are numbered, those with no number that recur are the pages' headers and footers."""
    if _is_dotted(text, 0, 2000):
        text = text.replace("·", " ")
    if _has_page_and_line(text, 0, 2000):
        text = _PAGE_BEFORE_LINE.sub("", text)
    sample = [line for line in text[: 100 * _LINES_TRIED].split("\n")[:_LINES_TRIED] if line.strip()]
    numbers = [int(match[2].rstrip(".):")) for match in map(_LINE_NUMBER.match, sample) if match]
    in_order = sum(after == before + 1 for before, after in pairwise(numbers))
    if in_order < 2 or in_order + 1 < len(sample) / 2:
        return text
    text = _TIME_IN_MARGIN.sub(r"\2 \1", text)
    lines = [(line, _LINE_NUMBER.match(line)) for line in text.split("\n") if line.strip()]
    unnumbered = Counter(_without_digits(line) for line, number in lines if not number)
    has_pages = _has_pages([int(number[2].rstrip(".):")) for _, number in lines if number])
    return "\n".join(
        number[1] + " " * len(number[2]) + line[number.end() :] if number else line
        for line, number in lines
        if number or not _is_running_head(line, unnumbered, has_pages=has_pages)
    )


def _has_pages(numbers: list[int]) -> bool:
    return any(after < before for before, after in pairwise(numbers))


def _is_running_head(line: str, counts: Counter[str], *, has_pages: bool) -> bool:
    """Where the numbers never start again they may count turns, and a short answer recurs as a page's header does."""
    bare = _without_digits(line)
    return bare.lower() == "page" or (counts[bare] > 1 and (has_pages or not ends_sentence(line.strip())))


def _without_digits(line: str) -> str:
    return re.sub(r"[\d\s]+", "", line)


def label_questions_and_answers(lines: list[Line]) -> None:
    """After `BY MS. LEE:`, each `Q` is hers and each `A` the witness's. With no such line they stay Q and A."""
    if not any(line.text[:1] == "Q" and _QUESTION_OR_ANSWER.match(line.text) for line in lines):
        return
    examiner, is_asked = None, False
    for before, line in pairwise([Line(""), *lines]):
        if heading := _EXAMINER.match(line.text):
            examiner, line.text, line.decoration = heading[2], heading[1] or "", "##"
        elif line.text.isupper() and _is_examination(line.text):
            line.decoration = "##"
        elif mark := _QUESTION_OR_ANSWER.match(line.text):
            is_bare = not mark[0][1:].strip()  # "A 1998 report..." may begin a wrapped line of speech
            if is_bare and mark[1] == "A" and (not is_asked or before.text[-1:].isalpha()):
                continue
            examiner, is_asked = mark[2] or examiner, mark[1] == "Q"
            name = (examiner if is_asked else _WITNESS) if examiner else mark[1]
            line.text = f"{name}: {line.text[mark.end() :]}"


def join_wrapped_labels(lines: list[Line]) -> None:
    """A label with a long title may begin on the line above its colon."""
    wrapped = {}
    for index in [index for index, line in enumerate(lines) if index and not line.opens_paragraph and ":" in line.text]:
        first = lines[index - 1].text
        if len(first) >= _SHORTEST_WRAPPED and ":" not in first and not ends_sentence(first) and first[0].isupper():
            second = lines[index].text.partition(":")[0]
            label = f"{first} {second}"
            is_new = _opens_with_honorific(second) and first.count("(") == first.count(")")
            is_time = second[-1:].isdigit()
            if (
                len(label) < 200
                and not is_time
                and ("," in label or "(" in label)
                and _is_title_like(label)
                and not (is_new or is_talk(label))
            ):
                wrapped[index] = second
    others = {line.text.partition(":")[0] for n, line in enumerate(lines) if n not in wrapped} if wrapped else ()
    for index, second in wrapped.items():
        if second not in others:
            lines[index - 1].text += " " + lines[index].text
            lines[index].text = ""
