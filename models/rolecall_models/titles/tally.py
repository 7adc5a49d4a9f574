"""Counting a topic's terms and phrases."""

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.text.tokens import combine
from rolecall_models.titles.word_classes import PARTICIPLE, PAUSE, QUALIFIER
from rolecall_models.titles.words import BREAKS

PHRASE = np.dtype(
    [
        ("hash", "u8"),
        ("first", "i8"),  # the words of its first use
        ("stop", "i8"),
        ("last_use", "i4"),
        ("uses", "i4"),
        ("whole", "i4"),  # uses in which it is all of its noun phrase
        ("promise", "f4"),
        ("same_before", "?"),  # every use has the same neighbour, which may then be part of it
        ("same_after", "?"),
    ],
    align=True,
)

# Terms are counted by stem. Those that share a slot count as one, which is rare enough to do no harm.
TERM = np.dtype([(name, "i4") for name in ("in_talk", "in_topic", "first_use", "last_use")])

_LEAST_WEIGHT = np.float32(0.15)


@inlined
def is_term(word: Array) -> bool:
    return bool(word["kind"] <= PARTICIPLE)


@inlined
def slot_of(word: Array, terms: Array) -> int:
    return int(word["stem"] & (len(terms) - 1))


@inlined
def count_terms(words: Array, first: int, stop: int, terms: Array) -> None:
    """For the topic `words[first:stop]`. Topics must be counted in order."""
    for at in range(first, stop):
        if is_term(words[at]):
            term = terms[slot_of(words[at], terms)]
            if term["first_use"] < first or not term["in_topic"]:
                term["in_topic"], term["first_use"] = 0, at
            term["in_topic"] += 1
            term["last_use"] = at


@inlined
def salience(word: Array, terms: Array) -> np.float32:
    """High for a weighty term that is often said in this topic, and seldom in the others."""
    term = terms[slot_of(word, terms)]
    weighted_uses = (word["weight"] + _LEAST_WEIGHT) * np.float32(term["in_topic"])
    return np.float32(weighted_uses / np.sqrt(np.float32(term["in_talk"] + 2)))


@inlined
def count_phrases(words: Array, spans: Array, slots: Array, phrases: Array) -> int:
    """Fill in the distinct `phrases` among `spans`, and return how many there are. `slots` is room for a hash table."""
    slots[:] = -1
    count = 0
    for index in range(len(spans)):
        first, stop = spans[index, 0], spans[index, 1]
        code = np.uint64(0)
        for at in range(first, stop):
            code = combine(code, words[at]["hash"])
        slot = np.int64(code & np.uint64(len(slots) - 1))
        while slots[slot] >= 0 and phrases[slots[slot]]["hash"] != code:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], count = count, count + 1
            new = phrases[slots[slot]]
            new["hash"], new["first"], new["stop"], new["uses"], new["whole"] = code, first, stop, 0, 0
            new["same_before"] = new["same_after"] = True
        phrase = phrases[slots[slot]]
        phrase["uses"] += 1
        phrase["last_use"] = first
        phrase["whole"] += kind_before(words, first) >= QUALIFIER
        phrase["same_before"] &= is_joined(words, first) and _same(words, first - 1, phrase["first"] - 1)
        phrase["same_after"] &= is_joined(words, stop) and _same(words, stop, phrase["stop"])
    return count


@inlined
def _same(words: Array, one: int, other: int) -> bool:
    return bool(0 <= other < len(words) and words[one]["hash"] == words[other]["hash"])


@inlined
def is_joined(words: Array, at: int) -> bool:
    """Whether the word at `at` follows another with no break."""
    return bool(at > 0 and not words[at - 1]["marks"] & BREAKS)


@inlined
def kind_before(words: Array, at: int) -> int:
    return int(np.int64(words[at - 1]["kind"])) if is_joined(words, at) else PAUSE


@inlined
def kind_after(words: Array, stop: int) -> int:
    return int(np.int64(words[stop]["kind"])) if is_joined(words, stop) else PAUSE
