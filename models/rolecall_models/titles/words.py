"""Joining tokens into words, and giving each its class."""

import numpy as np

from rolecall_models.kernels import Array, inlined, pinned_kernel
from rolecall_models.text.table import ABSENT, find
from rolecall_models.text.tokens import (
    ALL_CAPITALS,
    BEFORE_PUNCTUATION,
    BEFORE_QUERY,
    BEFORE_STOP,
    CAPITAL,
    CONTRACTED,
    IDEOGRAPHIC,
    NUMERIC,
    STARTS_WORD,
    combine,
)
from rolecall_models.titles.reading import CAPITALISING, FAMILIAR, is_in_one_case, reading_of
from rolecall_models.titles.word_classes import (
    ADJECTIVE,
    ADVERB,
    GERUND,
    LONGEST_WORD,
    NAME,
    NOUN,
    NUMBER,
    ODDS,
    OTHER,
    OTHER_CLASS,
    OWNER,
    PARTICIPLE,
    PAUSE,
    QUALIFIER,
    TRAITS,
    UNLISTED,
    USUAL_CLASS,
    VAGUE,
    VERB,
    Grammar,
)

WORD = np.dtype(
    [
        ("hash", "u8"),
        ("stem", "u4"),  # a hash that a word shares with its plural
        ("start", "i4"),  # byte offsets in the text
        ("end", "i4"),
        ("weight", "f4"),
        ("marks", "u2"),  # those of its tokens, and the ones below
        ("kind", "u1"),  # its class
        ("other_kind", "u1"),
        ("odds", "i1"),
        ("traits", "u1"),
    ],
    align=True,
)

# BREAKS: punctuation or the end of an utterance follows.
BREAKS, OPENS_SENTENCE, ENDS_IN_S = (1 << bit for bit in range(13, 16))

_STEM_BYTES = 7
_MOST_JOINED = 3  # tokens in a word: more are mostly a web address
_AFTER_PLURAL = 2.5
_SURE = 5
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@pinned_kernel
def read_words(grammar: Grammar, text: Array, tokens: Array, bounds: Array) -> tuple[Array, Array, int, bool]:
    """The words, each utterance's bounds among them, how the language was read, and whether all is in one case."""
    reading = reading_of(grammar, tokens)
    vocabulary = grammar.familiar if reading == FAMILIAR else grammar.foreign
    slots, entries = vocabulary.words.slots, vocabulary.entries
    words, word_bounds, count = np.empty(len(tokens), WORD), np.zeros(len(bounds), np.int64), 0
    for utterance in range(len(bounds) - 1):
        at, stop, opens = bounds[utterance], bounds[utterance + 1], True
        while at < stop:
            word = words[count]
            if tokens[at]["marks"] & IDEOGRAPHIC:
                after, row = _join_ideographs(slots, entries, tokens, at, stop, word)
            else:
                after, row = _join_letters(slots, text, tokens, at, stop, word)
            word["start"], word["end"] = tokens[at]["start"], tokens[after - 1]["end"]
            following = tokens[after - 1]["marks"] & BEFORE_PUNCTUATION
            gap = tokens[after]["start"] - word["end"] if after < stop else 2
            if following == BEFORE_STOP and gap == 2 and after < stop and _is_initial(tokens[after - 1]):
                following, gap = 0, 0
            breaks = following != 0 or gap > 1 or (gap == 1 and text[word["end"]] != ord(" "))
            word["marks"] = (
                tokens[at]["marks"] & ~BEFORE_PUNCTUATION | following | BREAKS * breaks | OPENS_SENTENCE * opens
            )
            _classify(word, entries, row, text, reading)
            if after - at > 1 and not word["marks"] & IDEOGRAPHIC:
                is_noise = after - at > _MOST_JOINED or tokens[after - 1]["hash"] == tokens[at]["hash"]
                _classify_compound(word, is_noise)
            opens = following & (BEFORE_STOP | BEFORE_QUERY) != 0
            at, count = after, count + 1
        word_bounds[utterance + 1] = count
    _choose_classes(words[:count], grammar.affinities)
    return words[:count], word_bounds, reading, is_in_one_case(tokens)


@inlined
def _is_initial(token: Array) -> bool:
    """Its full stop, as in "U.S. troops", ends no sentence."""
    return bool(token["end"] - token["start"] == 1 and token["marks"] & CAPITAL)


@inlined
def _join_letters(slots: Array, text: Array, tokens: Array, at: int, stop: int, word: Array) -> tuple[int, int]:
    """Tokens with just a sign between them, as in "long-term" or "Node.js", are a word of the last one's class."""
    code, weight, after = tokens[at]["hash"], tokens[at]["weight"], at + 1
    while after < stop and not tokens[after]["marks"] & STARTS_WORD:
        gap = tokens[after - 1]["end"]
        if tokens[after]["start"] != gap + 1 or not (ord(",") <= text[gap] <= ord("/") or text[gap] == ord("&")):
            break
        if text[gap] == ord(",") and not tokens[after]["marks"] & NUMERIC:
            break
        code, weight = combine(code, tokens[after]["hash"]), max(weight, tokens[after]["weight"])
        after += 1
    word["hash"], word["weight"] = code, weight
    start, end = tokens[at]["start"], tokens[at]["end"]
    if after == at + 1 and text[start] < 0x80:
        code = np.uint64(0)
        for byte in range(start, min(end - (text[end - 1] | 0x20 == ord("s")), start + _STEM_BYTES)):
            code = code << np.uint64(8) | np.uint64(text[byte] | 0x20)
    word["stem"] = code * _MIXER >> np.uint64(32)
    return after, find(slots, tokens[after - 1]["hash"])


@inlined
def _join_ideographs(slots: Array, entries: Array, tokens: Array, at: int, stop: int, word: Array) -> tuple[int, int]:
    """The longest listed word that starts here, or else the one ideograph."""
    code, weight = tokens[at]["hash"], np.float32(0)
    after, row = at + 1, find(slots, code)
    word["hash"], word["weight"] = code, tokens[at]["weight"]
    for last in range(at + 1, min(stop, at + entries[row, LONGEST_WORD]) if row != ABSENT else 0):
        if tokens[last]["start"] != tokens[last - 1]["end"]:
            break
        code, weight = combine(code, tokens[last]["hash"]), max(weight, tokens[last - 1]["weight"])
        longer = find(slots, code)
        if longer != ABSENT:
            after, row, word["hash"], word["weight"] = last + 1, longer, code, weight
    word["stem"] = word["hash"] >> np.uint64(32)
    return after, row


@inlined
def _classify(word: Array, entries: Array, row: int, text: Array, reading: int) -> None:
    marks = word["marks"]
    if row != ABSENT:
        kind, other, word["odds"] = entries[row, USUAL_CLASS], entries[row, OTHER_CLASS], entries[row, ODDS]
        word["traits"] = entries[row, TRAITS]
    else:
        kind = other = _guess_english(word, text) if reading == FAMILIAR else _guess_foreign(word, text, reading)
        word["traits"], word["odds"] = UNLISTED, 0
    word["marks"] |= ENDS_IN_S * (text[word["end"] - 1] | 0x20 == ord("s"))
    capitalised = marks & (CAPITAL | ALL_CAPITALS | OPENS_SENTENCE) == CAPITAL
    if (
        capitalised
        and kind != VAGUE
        and (kind <= PARTICIPLE or (kind == VERB and other <= PARTICIPLE))
        and reading == FAMILIAR
    ):
        kind = other = NAME
    word["kind"], word["other_kind"] = kind, other


@inlined
def _classify_compound(word: Array, is_noise: bool) -> None:
    """One that ends in a particle or a verb, as "opt-out" does, mostly stands before a noun."""
    if is_noise:
        word["kind"] = word["other_kind"] = OTHER
    elif word["marks"] & ALL_CAPITALS and word["end"] - word["start"] == len("U.S"):
        word["kind"] = word["other_kind"] = NAME
    elif word["kind"] > QUALIFIER or word["kind"] == VAGUE:
        word["kind"], word["other_kind"], word["odds"] = ADJECTIVE, NOUN, 1
    elif word["kind"] == NUMBER and not word["marks"] & NUMERIC:
        word["kind"] = word["other_kind"] = NAME


@inlined
def _guess_english(word: Array, text: Array) -> int:
    marks, end = word["marks"], word["end"]
    if marks & NUMERIC:
        return NUMBER
    if marks & IDEOGRAPHIC:
        return NAME
    if end - word["start"] < 2:
        return NAME if marks & CAPITAL else OTHER
    before_last, last = text[end - 2] | 0x20, text[end - 1] | 0x20
    if marks & CONTRACTED:
        return (
            OWNER
            if last == ord("s") and not ord("a") <= before_last <= ord("z")
            else NAME
            if marks & CAPITAL
            else OTHER
        )
    if marks & (CAPITAL | ALL_CAPITALS) == CAPITAL or end - word["start"] < 6:
        return NAME
    if before_last == ord("l") and last == ord("y"):
        return ADVERB
    if before_last == ord("e") and last == ord("d"):
        return PARTICIPLE
    return GERUND if text[end - 3] | 0x20 == ord("i") and before_last == ord("n") and last == ord("g") else NOUN


@inlined
def _guess_foreign(word: Array, text: Array, reading: int) -> int:
    marks, letters = word["marks"], 0
    for byte in range(word["start"], word["end"]):
        letters += text[byte] & 0xC0 != 0x80
    if marks & NUMERIC:
        return NUMBER
    capitalised = marks & (CAPITAL | OPENS_SENTENCE) == CAPITAL
    if reading == CAPITALISING:
        # Of the adjectives, only those in -e keep their form when their phrase stands alone.
        return NOUN if capitalised else ADJECTIVE if text[word["end"] - 1] == ord("e") and letters > 4 else OTHER
    return NAME if capitalised and not marks & ALL_CAPITALS else NOUN if letters > 3 else OTHER


@inlined
def _choose_classes(words: Array, affinities: Array) -> None:
    """Give each word that has two classes the one that better fits its neighbours, and the odds of that."""
    before = PAUSE
    for at in range(len(words)):
        word = words[at]
        usual, other, breaks = word["kind"], word["other_kind"], word["marks"] & BREAKS
        if usual != other:
            lead = word["odds"] + affinities[before, usual] - affinities[before, other]
            lead += _fit_ahead(words, at, usual, affinities) - _fit_ahead(words, at, other, affinities)
            # A plural seldom stands before another noun: in "investigators search" the second word is the verb.
            if before <= VAGUE and words[at - 1]["marks"] & ENDS_IN_S and not word["marks"] & ENDS_IN_S:
                lead += _AFTER_PLURAL * (int(usual == VERB) - int(other == VERB))
            if lead < 0:
                word["kind"], word["other_kind"] = other, usual
            word["odds"] = min(abs(lead), _SURE)
        elif usual == VAGUE and before == NAME and word["marks"] & (CAPITAL | ALL_CAPITALS) == CAPITAL:
            word["kind"] = word["other_kind"] = NAME  # as in "Memorial Day"
        before = PAUSE if breaks else word["kind"]


@inlined
def _fit_ahead(words: Array, at: int, kind: int, affinities: Array) -> float:
    if words[at]["marks"] & BREAKS:
        return float(affinities[kind, PAUSE])
    after = words[at + 1]
    return float(max(affinities[kind, after["kind"]], affinities[kind, after["other_kind"]] - after["odds"]))
