"""Tells the headings between turns, each of which opens a topic, from short lines of speech."""

import re
from itertools import pairwise

from rolecall.readers.sentences import BACKCHANNELS, ends_sentence, has_inner_stop, has_word_of_talk, is_remark, is_talk
from rolecall.readers.text.lines import Line

_is_agenda_item = re.compile(
    r"(?i)(?:agenda item|item|topic|chapter|part|segment)(?: [\dIVX]+\b(?! is | was )|:)|\d+\. (?!we |i |you )"
).match
_is_worded_as_title = re.compile(r"The (?:\w+ ){1,2}of ").match
_has_verb = re.compile(r"\b(?:am|is|are|was|were|has|have|had|will|would|can|could|did)\b").search
_names_a_question = re.compile(r"[\w ]{1,20}[:.] (?:How|Wh(?:at|en|ere|o|y)) ").match
_is_shouted_talk = re.compile(r"^(?:I|WE|YOU|IT|THAT|THEY)\b|\b(?:I [A-Z]|ME\b)").search
_long_words = re.compile(r"\w{4,}").findall
_LINES_NEARBY = 20
_SMALL_WORDS = frozenset("a an and as at by for in of on or the to v. via vs vs.".split())  # noqa: SIM905
_LONGEST_HEADING = 12  # words


def is_topic_heading(line: Line, before: str, after: Line | None) -> bool:
    """Of a line with no label that does not end a sentence. `before` is the last line of speech."""
    if line.decoration.startswith("#"):
        return True
    words = line.text.split()
    if line.bold != line.text and _is_worded_as_speech(line.text):
        return False
    is_below_break = not before or ends_sentence(before) or before[-1] in ")]"
    if words[0].lower() == "topic:":
        runs_on = after and after.text[:1].islower() and not (after.label or after.opens_paragraph)
        is_apart = line.opens_paragraph or (after and after.label) or (is_below_break and not runs_on)
        return bool(is_apart) and len(words) <= _LONGEST_HEADING
    is_clear = is_below_break and line.start is None
    if not is_clear or after is None or len(words) > _LONGEST_HEADING or not (line.text[0] + line.text[-1]).isalnum():
        return False
    if line.bold != line.text and is_remark(line.text):
        return False
    is_capitalised = all(word[0].isupper() or word[0].isdigit() for word in (words[0], words[-1]))
    is_shouted = line.text.isascii() and line.text.isupper() and len(words) > 2 and before and not before.isupper()
    if is_capitalised and is_shouted:
        return True
    is_title_case = is_capitalised and len(words) > 1 and all(w in _SMALL_WORDS for w in words if w.islower())
    is_title = line.bold == line.text or (is_title_case and words[0].rstrip(",").lower() not in BACKCHANNELS)
    is_above_turn = line.opens_paragraph and bool(after.label or not after.text)
    return is_above_turn and (is_title or bool(_is_agenda_item(line.text)))


def _is_worded_as_speech(text: str) -> bool:
    """Headings have verbs too, but then as in "What We Learned" or "Topic: Why the ferry is late"."""
    if text.isupper():
        return bool(_is_shouted_talk(text))
    has_lower_case = any(word.islower() for word in _long_words(text))
    return has_lower_case and bool(is_talk(text)) and not _names_a_question(text)


def is_unmarked_title(lines: list[Line], index: int, before: str) -> bool:
    """Where speech is punctuated, a chapter's title lacks a stop, and stands between a sentence and a turn.

    So does a remark whose stop was forgotten. A title must also be worded as one, or name what the next turns bring up.
    """
    line, later = lines[index], lines[index + 1 : index + 1 + _LINES_NEARBY]
    text = line.text
    is_between = ends_sentence(before) and bool(later and (later[0].label or not later[0].text))
    is_phrase = text[0].isupper() and text[-1].isalnum() and text.count(" ") < _LONGEST_HEADING
    if not (is_between and is_phrase) or line.start is not None or has_inner_stop(text):
        return False
    if has_word_of_talk(text) or text.lower() in BACKCHANNELS or is_remark(text) or _has_verb(text) or is_talk(text):
        return False
    earlier = lines[max(0, index - _LINES_NEARBY) : index]
    return bool(_is_worded_as_title(text) or _stems([line]) & (_stems(later) - _stems(earlier)))


def _stems(lines: list[Line]) -> set[str]:
    return {word[:5] for line in lines for word in _long_words(line.text.lower())}


def mark_chapters(lines: list[Line]) -> None:
    """YouTube's panel has one line below each time. A second is the title of a chapter, and is marked as a heading."""
    times = [index for index, line in enumerate(lines) if line.is_bare_time and not line.text]
    gaps = [(after - index, lines[after - 1]) for index, after in pairwise(times)]
    if len(gaps) > 3 and sum(gap == 2 for gap, _ in gaps) >= 0.75 * len(gaps):
        for line in (line for gap, line in gaps if gap == 3 and not line.opens_paragraph):
            if not (line.text[:1].islower() or ends_sentence(line.text)):
                line.decoration = "##"
