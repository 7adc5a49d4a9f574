"""Labels with no colon and space after them. Any one could be speech, so a transcript must keep to the style."""

import re
from collections import Counter

from rolecall.readers.labels import is_anonymous, looks_like_name
from rolecall.readers.regroup import BACKCHANNELS
from rolecall.readers.text.notes import is_sound

Labelled = dict[int, tuple[str, str]]
"""By the index of a line, its label and the rest of it."""

CUE_STYLES = (
    r"\[([^\[\]:]{1,60})\](?!:)\s*",  # [Ada] Hello.
    r"\(([^():]{1,60})\)(?!:)\s*",  # (Ada) Hello.
    r"((?i:speaker)[ _]?\d+)\s+(?!:)",  # SPEAKER_00 Hello.
    r"([^:]{1,40}):(?=[^\W\d_])",  # Ada:Hello.
)
_ON_ITS_OWN = r"([^:]{1,60})(?<![.,?!。，？！])$"
PROSE_STYLES = (
    *CUE_STYLES,
    r"([^:]{1,40}?) [-–—] ",  # Ada - Hello.
    # Ms. OKAFOR of Ohio. Hello.
    r"((?:[A-Z][a-z]{1,15}\.? ){1,2}(?:Ma?c|D[aeiu]|La)?[A-Z'’ -]{2,40}?)(?: of [A-Z][\w ]{1,20}| \[\w+\])?\. +",
    _ON_ITS_OWN,
)

_LINES_TRIED = 400
_LONGEST_HEADING = 12  # lines
_MOST_LINES_A_TURN = 25  # on average


def find_labels(lines: list[str], styles: tuple[str, ...], *, rivals: int) -> Labelled:
    """The labels of the style that most lines have, if it is commoner than the `rivals`, which have colons."""
    sample = lines[:_LINES_TRIED]
    if rivals > len(lines) / 2 or any(">>" in line for line in sample):
        return {}
    counts = {style: len(found) for style in styles if _is_kept_to(style, found := _labels(sample, style), sample)}
    found = _labels(lines, max(counts, key=counts.__getitem__)) if counts else {}
    return found if len(found) > rivals else {}


def _labels(lines: list[str], style: str) -> Labelled:
    matches = enumerate(map(re.compile(style).match, lines))
    found = {index: (match[1], match.string[match.end() :]) for index, match in matches if match and _is_name(match[1])}
    # A label has speech after it, and a heading has another label.
    return {index: parts for index, parts in found.items() if parts[1] or index + 1 not in found}


def _is_name(text: str) -> bool:
    if text.lower().startswith("speaker"):
        return bool(is_anonymous(text))
    return text[0].isalpha() and looks_like_name(text) and not is_sound(text) and text.lower() not in BACKCHANNELS


def _is_kept_to(style: str, found: Labelled, lines: list[str]) -> bool:
    counts = Counter(name for name, _ in found.values())
    if len(counts) < 2 or min(found) > _LONGEST_HEADING or len(found) * _MOST_LINES_A_TURN < len(lines):
        return False
    if all(name.lower().startswith("speaker") for name in counts):
        return True
    speech = [line for index, line in enumerate(lines) if index not in found and line]
    if style == _ON_ITS_OWN and sum(bool(re.search("[.?!。？！]", line)) for line in speech) <= len(speech) / 2:
        return False  # without punctuation, any short line looks like a name
    return sum(count for count in counts.values() if count > 1) > len(found) * 0.6
