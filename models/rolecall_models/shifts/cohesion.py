"""How many words the talk after a position has in common with the talk before it, near and far.

Distances count words, so they do not depend on how speech is cut into utterances.
"""

import math

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.shifts.drift import LIKENESSES
from rolecall_models.shifts.signals import KEPT, log
from rolecall_models.shifts.word_log import WordLog, log_term
from rolecall_models.token_blocks import is_measured

AHEAD = 16  # utterances, from a position on, that are heard before it is described

# A repeat is a term said *soon* or *later* after the position that was also said *just* or *long* before it.
MEASURE = np.dtype(
    [(name, "f4") for name in ("soon_and_just", "later_and_just", "soon_and_long", "later_and_long")]
    + [(name, "f4") for name in ("content_soon", "content_later", "elapsed", "remaining", "timed")]
    + [("mixtures", "f4", (LIKENESSES,))]
)
MEASURES = MEASURE.itemsize // 4

_SOON, _LATER, _JUST, _LONG = map(np.float32, (40, 300, 60, 600))  # words at which a link fades to a quarter
_NEW = np.float32(800)  # words after which a term is new again
_TERMS = 1024  # remembered at once; a new term takes the place of an old one with the same low bits
_TERM = np.dtype([("tag", "u2"), ("uses", "u2"), ("said_until", "f4"), ("new_at", "i4")])
_NEVER = np.float32(-1e9)

# The weight of all terms, and of the repeats among them. Each has an entry for each position still to be described.
_ALL, _SAID_JUST_BEFORE, _SAID_LONG_BEFORE = range(3)
COHESION = np.dtype(
    [("words", "f8"), ("words_before", "f4", (AHEAD,))]
    + [(name, "f4", (3, AHEAD)) for name in ("newest", "soon", "later")],
    align=True,
)


def no_terms() -> Array:
    return np.zeros(_TERMS, _TERM)


@inlined
def follow_terms(
    tokens: Array, position: int, words: np.float32, state: Array, terms: Array, signals: Array, word_log: WordLog
) -> None:
    """Link an utterance's terms to their last uses, log them, and fill in its signals of cohesion."""
    start, end, newest = np.float32(state["words"]), np.float32(state["words"] + words), np.uint64(position % AHEAD)
    for kind in range(3):
        state["soon"][kind, newest] = state["later"][kind, newest] = 0
    state["words_before"][newest] = start
    row = signals[position % KEPT]
    for at in range(len(tokens)):
        token = tokens[at]
        if token["weight"] <= 0:
            continue
        term, tag = terms[token["term"] & np.uint64(_TERMS - 1)], np.uint16(token["term"] >> np.uint64(48))
        if term["tag"] != tag or not term["uses"]:
            term["tag"], term["uses"], term["said_until"] = tag, 0, _NEVER
        if term["said_until"] == end:
            continue
        # A term that the whole conversation uses says little about any part of it.
        weight = token["weight"] / np.float32(math.sqrt(1 + term["uses"] / (1 + start / 1500)))
        _link(weight, term["said_until"], state)
        log_term(word_log, position, token["term"], weight * weight / token["weight"])
        gap = start - term["said_until"]
        row["topical"] += weight
        row["echoes"] += weight * _fading(gap, _JUST)
        row["recalls"] += weight * _fading(gap, _LONG)
        if gap > _NEW:
            row["new_terms"] += weight
            term["new_at"] = position
        elif position - term["new_at"] < AHEAD:
            signals[term["new_at"] % KEPT]["taken_up"] += weight * np.float32(0.25)
        term["uses"], term["said_until"] = min(term["uses"] + 1, 0xFFFF), end
    share = 1 / (row["topical"] + 1)
    row["echoes"], row["recalls"] = row["echoes"] * share, row["recalls"] * share
    row["topical"], row["new_terms"] = math.sqrt(row["topical"]), math.sqrt(row["new_terms"])
    _add_links(start, state)
    state["words"] += words


@inlined
def measure_position(utterances: Array, position: int, state: Array, measure: Array) -> None:
    """Describe the position that has just had AHEAD utterances."""
    column = np.uint64(position % AHEAD)
    _compare(state, column, measure)
    measure["elapsed"] = log(1 + min(state["words_before"][column], 1500) / 50)
    measure["remaining"] = min(len(utterances) - position, AHEAD) / AHEAD
    measure["timed"] = is_measured(utterances, position)


@inlined
def _link(weight: np.float32, said_until: np.float32, state: Array) -> None:
    """Count a term for each position since its last use, by how long before that position the use was."""
    words_before, newest = state["words_before"], state["newest"]
    for column in range(AHEAD):
        distance = words_before[column] - said_until
        first_use = weight if distance >= 0 else np.float32(0)
        newest[_ALL, column] += first_use
        newest[_SAID_JUST_BEFORE, column] += first_use * _fading(abs(distance), _JUST)
        newest[_SAID_LONG_BEFORE, column] += first_use * _fading(abs(distance), _LONG)


@inlined
def _add_links(clock: np.float32, state: Array) -> None:
    """Move the newest utterance's counts into the sums, by how long after each position it comes."""
    words_before, newest, soon, later = state["words_before"], state["newest"], state["soon"], state["later"]
    for kind in range(3):
        for column in range(AHEAD):
            distance, count = clock - words_before[column], newest[kind, column]
            soon[kind, column] += count * _fading(distance, _SOON)
            later[kind, column] += count * _fading(distance, _LATER)
            newest[kind, column] = 0


@inlined
def _fading(distance: np.float32, scale: np.float32) -> np.float32:
    share = scale / (scale + distance)
    return share * share


@inlined
def _compare(state: Array, column: np.uint64, measure: Array) -> None:
    soon, later = state["soon"][:, column], state["later"][:, column]
    measure["content_soon"], measure["content_later"] = log(1 + soon[_ALL]), log(1 + later[_ALL])
    measure["soon_and_just"] = math.sqrt((soon[_SAID_JUST_BEFORE] + 0.1) / (soon[_ALL] + 1))
    measure["later_and_just"] = math.sqrt((later[_SAID_JUST_BEFORE] + 0.1) / (later[_ALL] + 1))
    measure["soon_and_long"] = math.sqrt((soon[_SAID_LONG_BEFORE] + 0.4) / (soon[_ALL] + 1))
    measure["later_and_long"] = math.sqrt((later[_SAID_LONG_BEFORE] + 0.4) / (later[_ALL] + 1))
