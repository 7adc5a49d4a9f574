"""The class of each word, such as a title, a greeting or a given name. It is all that the networks see of the words."""

from functools import cache
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.names.word_lists import class_lists, given_names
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

# The most telling come first. Those before OTHER are the lists of classes.txt, in its order.
MY_NAME, I_AM, JOINING, HANDOVER, REPORTS, THANKS, GREETING, HERE_IS, THAT_WAS, THIS_IS, SAYS, YOU, HE = range(13)
QUESTION, ME, OPENER, HERE, CONJUNCTION, PLACE_WORD, PREPOSITION, ARTICLE, VERB, TITLE, JOB = range(13, 24)
ORGANISATION, PLACE, NOT_A_NAME, PARTICLE, CHINESE_SURNAME, OTHER, EDGE, OWNER, INITIAL = range(24, 33)
# Words that may be part of a name. A DOUBTFUL one is a given name or a common word, and no capital tells which.
CAPITALISED, DOUBTFUL, RARE, GIVEN = range(33, 37)
CLASSES = 37

_UNFINISHED = -1  # the first words of a longer phrase
_APOSTROPHE, _CURLY_APOSTROPHE = "'’".encode()[::3]  # the last byte of each


class ClassTable(NamedTuple):
    """The listed phrases."""

    slots: Array
    entries: Array
    """Each phrase's class or, from GIVEN up, the number of a given name, which all of its forms ("james/jim") share."""


@cache
def class_table() -> ClassTable:
    numbers = {form: GIVEN + number for number, form in enumerate(given_names())}
    classes = {form: numbers[usual] for form, usual in given_names().items()}
    for word_class, phrases in enumerate(class_lists().values()):
        for phrase in phrases:
            classes[phrase] = word_class
            while phrase := phrase.rpartition(" ")[0]:
                classes.setdefault(phrase, _UNFINISHED)
    return ClassTable(PhraseTable.of(list(classes)).slots, np.array(list(classes.values()), np.int16))


@inlined
def identify(code: np.uint64, table: ClassTable) -> np.uint32:
    """A number that is the same for all forms of one name, from the hash of one of them."""
    row = find(table.slots, code)
    return np.uint32(table.entries[row]) if row != ABSENT and table.entries[row] >= GIVEN else np.uint32(code)


@inlined
def class_at(classes: Array, at: int) -> int:
    return int(np.int64(classes[np.uint64(at)]))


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
def ends_sentence(marks: int, word_class: int) -> bool:
    """The full stop of "Dr." or of an initial ends none."""
    return marks & BEFORE_QUERY != 0 or (marks & BEFORE_STOP != 0 and word_class != TITLE and word_class != INITIAL)


@inlined
def classify_words(
    text: Array, tokens: Array, at: int, stop: int, cased: bool, table: ClassTable, classes: Array
) -> None:
    """Fill in `classes[at:stop]`. Each word of a phrase gets the phrase's class."""
    opens, in_chinese, word_class = at < stop, False, OTHER  # `opens` is true, but a constant would compile steps twice
    while at < stop:
        token, before = tokens[np.uint64(at)], word_class
        word_class, end = _longest_phrase(tokens, at, stop, table)
        marks = marks_at(tokens, at)
        in_chinese |= marks & IDEOGRAPHIC != 0
        if word_class == GIVEN:
            word_class = _given_or_common(marks, cased, opens)
        elif word_class == CHINESE_SURNAME and before == MY_NAME:
            word_class, end = _chinese_name(tokens, at, stop)
        elif word_class == OTHER and (marks & CAPITAL or not cased) and not (marks & NUMERIC or in_chinese):
            owner = marks & CONTRACTED != 0 and _has_clitic(text, token["end"])
            word_class = (
                OWNER if owner else INITIAL if token["end"] - token["start"] == 1 else _shape(marks, cased, opens)
            )
        while at < end:
            classes[np.uint64(at)], at = word_class, at + 1
        opens = ends_sentence(marks_at(tokens, end - 1), word_class)


@inlined
def _longest_phrase(tokens: Array, at: int, stop: int, table: ClassTable) -> tuple[int, int]:
    """The class of the longest listed phrase that starts at `at`, and where that ends."""
    word_class, end, phrase = OTHER, at + 1, tokens[np.uint64(at)]["hash"]
    while True:
        row, at = find(table.slots, phrase), at + 1
        if row == ABSENT:
            return word_class, end
        entry = int(np.int64(table.entries[np.uint64(row)]))
        if entry != _UNFINISHED:
            word_class, end = min(entry, GIVEN), at
        if at == stop or marks_at(tokens, at - 1) & BEFORE_PUNCTUATION:
            return word_class, end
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
