"""Telling, by its uses and its neighbours, a phrase that only looks whole."""

from rolecall_models.kernels import Array, inlined
from rolecall_models.text.tokens import ALL_CAPITALS, CAPITAL, IDEOGRAPHIC
from rolecall_models.titles.reading import FOREIGN
from rolecall_models.titles.tally import is_joined, is_term, kind_after, kind_before
from rolecall_models.titles.word_classes import (
    ARTICLE,
    AUXILIARY,
    DETERMINER,
    GERUND,
    NAME,
    OF,
    PREPOSITION,
    TO,
    VAGUE,
    VERB,
)
from rolecall_models.titles.words import OPENS_SENTENCE

_IDEOGRAPH_BYTES = 3


@inlined
def is_fragment(words: Array, phrase: Array, reading: int) -> bool:
    first, stop = int(phrase["first"]), int(phrase["stop"])
    size = words[stop - 1]["end"] - words[first]["start"]
    if size <= (_IDEOGRAPH_BYTES if words[first]["marks"] & IDEOGRAPHIC else 1) or _repeats_itself(words, first, stop):
        return True
    if phrase["uses"] > 1 and phrase["same_before"] and not phrase["whole"]:
        return True  # it is only ever the end of one longer phrase
    if phrase["same_before"] and _splits_name(words, first):
        return True
    if stop - first > 1 and _is_unproven(words, phrase, reading):
        return True
    return bool(
        phrase["uses"] == 1 and (_is_part_of_clause(words, first, stop) or _is_loosely_linked(words, first, stop))
    )


@inlined
def _repeats_itself(words: Array, first: int, stop: int) -> bool:
    for at in range(first, stop):
        for earlier in range(first, at):
            if words[at]["stem"] == words[earlier]["stem"] and is_term(words[at]):
                return True
    return False


@inlined
def _splits_name(words: Array, at: int) -> bool:
    """As before "Guide" in "the Mostly Adequate Guide"."""
    if words[at]["kind"] != NAME or not is_joined(words, at):
        return False
    return bool(words[at - 1]["marks"] & (CAPITAL | ALL_CAPITALS | OPENS_SENTENCE) == CAPITAL)


@inlined
def _is_unproven(words: Array, phrase: Array, reading: int) -> bool:
    """Where words' classes are guessed, only repetition in varied company shows that they belong together."""
    first, stop = int(phrase["first"]), int(phrase["stop"])
    open_before = words[first]["marks"] & IDEOGRAPHIC != 0 and words[first]["kind"] == NAME
    open_after = words[stop - 1]["marks"] & IDEOGRAPHIC != 0 and words[stop - 1]["kind"] == NAME
    if reading != FOREIGN and not open_before and not open_after:
        return False
    before = phrase["same_before"] and (open_before or kind_before(words, first) <= NAME)
    after = phrase["same_after"] and (open_after or kind_after(words, stop) <= NAME)
    return bool(phrase["uses"] < 2 or before or after)


@inlined
def _is_part_of_clause(words: Array, first: int, stop: int) -> bool:
    """As "AI meeting" is of "AI meeting the world", and "predicting the funding" of "... the funding will last"."""
    after, last = kind_after(words, stop), words[stop - 1]
    takes_object = last["other_kind"] in (GERUND, VERB) and ARTICLE <= after <= DETERMINER
    return bool(takes_object or (words[first]["kind"] == GERUND and after == AUXILIARY and stop - first > 2))


@inlined
def _is_loosely_linked(words: Array, first: int, stop: int) -> bool:
    """A link mostly belongs to a verb if it is "to", or one of two, or straight after a verb's object."""
    prepositions = 0
    for at in range(first + 1, stop):
        if words[at]["kind"] == TO:
            return True
        prepositions += words[at]["kind"] == PREPOSITION
    has_vague_start = words[first]["kind"] == VAGUE and stop - first > 1 and words[first + 1]["kind"] != OF
    return bool(has_vague_start or prepositions > (kind_before(words, first) != VERB))
