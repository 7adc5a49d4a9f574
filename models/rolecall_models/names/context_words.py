"""What each token says about the names near it: its cue."""

from functools import cache
from pathlib import Path

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.text.lists import read_lists
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import (
    ALL_CAPITALS,
    BEFORE_PUNCTUATION,
    BEFORE_QUERY,
    BEFORE_STOP,
    CAPITAL,
    CONTRACTED,
    IDEOGRAPHIC,
    KNOWN,
    NUMERIC,
    combine,
)

# The most telling come first. Those before OTHER are the lists of cues.txt, in its order.
MY_NAME, I_AM, JOINING, HANDOVER, REPORTS, THANKS, GREETING, HERE_IS, THAT_WAS, THIS_IS, SAYS, YOU, HE = range(13)
QUESTION, ME, OPENER, HERE, CONJUNCTION, PLACE_WORD, PREPOSITION, ARTICLE, VERB, TITLE, JOB = range(13, 24)
ORGANISATION, PLACE, NOT_A_NAME, PARTICLE, CHINESE_SURNAME, OTHER, EDGE, OWNER, INITIAL = range(24, 33)
# Words that may be part of a name. A DOUBTFUL one is a given name or a common word, and no capital tells which.
CAPITALISED, DOUBTFUL, RARE, GIVEN = range(33, 37)
CUES = 37

_UNFINISHED = -1  # the first words of a longer phrase
_APOSTROPHE, _CURLY_APOSTROPHE = "'’".encode()[::3]  # the last byte of each


@cache
def given_names() -> dict[str, str]:
    """Common given names, each with its usual form: "jim" is "james"."""
    families = (forms.split("/") for forms in Path(__file__).with_name("given_names.txt").read_text("utf-8").split())
    return {form: forms[0] for forms in families for form in forms}


@cache
def cue_table() -> tuple[Array, Array]:
    """The slots of a table of phrases, and each phrase's entry: its cue or, from GIVEN up, the given name's number.

    The forms of one given name ("james/jim") have the same number.
    """
    numbers = {form: GIVEN + number for number, form in enumerate(given_names())}
    cues = {form: numbers[usual] for form, usual in given_names().items()}
    for cue, phrases in enumerate(read_lists(Path(__file__).with_name("context_words.txt")).values()):
        for phrase in phrases:
            cues[phrase] = cue
            while phrase := phrase.rpartition(" ")[0]:
                cues.setdefault(phrase, _UNFINISHED)
    return PhraseTable.of(list(cues)).slots, np.array(list(cues.values()), np.int16)


@inlined
def identify(code: np.uint64, slots: Array, listed: Array) -> np.uint32:
    """A number that is the same for all forms of one name, from the hash of one of them."""
    row = find(slots, code)
    return np.uint32(listed[row]) if row != ABSENT and listed[row] >= GIVEN else np.uint32(code)


@inlined
def cue_at(cues: Array, at: int) -> int:
    return int(np.int64(cues[np.uint64(at)]))


@inlined
def marks_at(tokens: Array, at: int) -> int:
    return int(np.int64(tokens[np.uint64(at)]["marks"]))


@inlined
def is_cased(tokens: Array, first: int, stop: int, usually: bool) -> bool:
    """Whether capitals mark the names among these tokens. "I" and "OK" have them even where names do not."""
    lower = False
    for at in range(first, stop):
        marks = marks_at(tokens, at)
        if marks & (CAPITAL | ALL_CAPITALS | CONTRACTED) == CAPITAL:
            return True
        lower |= marks & (CAPITAL | NUMERIC) == 0
    is_sentence = tokens[first]["marks"] & CAPITAL != 0 and tokens[stop - 1]["marks"] & BEFORE_PUNCTUATION != 0
    return bool(lower and (is_sentence or usually))


@inlined
def ends_sentence(marks: int, cue: int) -> bool:
    """The full stop of "Dr." or of an initial ends none."""
    return marks & BEFORE_QUERY != 0 or (marks & BEFORE_STOP != 0 and cue != TITLE and cue != INITIAL)


@inlined
def mark_cues(
    text: Array, tokens: Array, at: int, stop: int, cased: bool, slots: Array, listed: Array, cues: Array
) -> None:
    """Fill in `cues[at:stop]`. Each word of a phrase gets the phrase's cue."""
    opens, in_chinese, cue = at < stop, False, OTHER  # `opens` is true, but a constant would compile steps twice
    while at < stop:
        token, before = tokens[np.uint64(at)], cue
        cue, end = _longest_phrase(tokens, at, stop, slots, listed)
        marks = marks_at(tokens, at)
        in_chinese |= marks & IDEOGRAPHIC != 0
        if cue == GIVEN:
            cue = _given_or_common(marks, cased, opens)
        elif cue == CHINESE_SURNAME and before == MY_NAME:
            cue, end = _chinese_name(tokens, at, stop)
        elif cue == OTHER and (marks & CAPITAL or not cased) and not (marks & NUMERIC or in_chinese):
            owner = marks & CONTRACTED != 0 and _has_clitic(text, token["end"])
            cue = OWNER if owner else INITIAL if token["end"] - token["start"] == 1 else _shape(marks, cased, opens)
        while at < end:
            cues[np.uint64(at)], at = cue, at + 1
        opens = ends_sentence(marks_at(tokens, end - 1), cue)


@inlined
def _longest_phrase(tokens: Array, at: int, stop: int, slots: Array, listed: Array) -> tuple[int, int]:
    """The cue of the longest listed phrase that starts at `at`, and where that ends."""
    cue, end, phrase = OTHER, at + 1, tokens[np.uint64(at)]["hash"]
    while True:
        row, at = find(slots, phrase), at + 1
        if row == ABSENT:
            return cue, end
        entry = int(np.int64(listed[np.uint64(row)]))
        if entry != _UNFINISHED:
            cue, end = min(entry, GIVEN), at
        if at == stop or marks_at(tokens, at - 1) & BEFORE_PUNCTUATION:
            return cue, end
        phrase = combine(phrase, tokens[np.uint64(at)]["hash"])


@inlined
def _has_clitic(text: Array, end: int) -> bool:
    """Whether the word that ends there is like "Ann's" or "Ann'll", and not like "O'Neil"."""
    found = False
    for at in range(end - 3, end - 1):
        found |= (text[at] == _APOSTROPHE) | (text[at] == _CURLY_APOSTROPHE)
    return found


@inlined
def _given_or_common(marks: int, cased: bool, opens: bool) -> int:
    if cased and not marks & CAPITAL:
        return OTHER if marks & KNOWN else DOUBTFUL
    return DOUBTFUL if marks & KNOWN and (opens or not cased) else GIVEN


@inlined
def _shape(marks: int, cased: bool, opens: bool) -> int:
    if cased and marks & ALL_CAPITALS:
        return ORGANISATION
    if not marks & KNOWN:
        return RARE
    return CAPITALISED if cased and not opens else OTHER


@inlined
def _chinese_name(tokens: Array, at: int, stop: int) -> tuple[int, int]:
    """A surname and one or two more characters are a name if the clause ends there."""
    for last in range(at, min(at + 3, stop)):
        if (
            last + 1 == stop
            or tokens[last]["marks"] & BEFORE_PUNCTUATION
            or tokens[last + 1]["start"] > tokens[last]["end"]
        ):
            return GIVEN if last > at else OTHER, last + 1
    return OTHER, at + 1
