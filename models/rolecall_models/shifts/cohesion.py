"""How many words the talk after a position has in common with the talk before it, near and far.

Distances count words, so they do not depend on how speech is cut into utterances.
"""

import math

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel
from rolecall_models.shifts.signals import log, words_among
from rolecall_models.token_blocks import TokenBlock, is_measured

AHEAD = 16  # utterances, from a position on, that are heard before it is described

# A repeat is a term said *soon* or *later* after the position that was also said *just* or *long* before it.
MEASURE = np.dtype(
    [(name, "f4") for name in ("soon_and_just", "later_and_just", "soon_and_long", "later_and_long")]
    + [(name, "f4") for name in ("content_soon", "content_later", "elapsed", "remaining", "timed")]
)
MEASURES = MEASURE.itemsize // 4

_SOON, _LATER, _JUST, _LONG = map(np.float32, (40, 300, 60, 600))  # words at which a link fades to a quarter
_TERMS = 1024  # remembered at once; a new term takes the place of an old one with the same low bits
_TERM = np.dtype([("tag", "u2"), ("uses", "u2"), ("said_until", "f4")])
_NEVER = np.float32(-1e9)

# The weight of all terms, and of the repeats among them. Each has an entry for each position still to be described.
_ALL, _SAID_JUST_BEFORE, _SAID_LONG_BEFORE = range(3)
_STATE = np.dtype(
    [("words", "f8"), ("words_before", "f4", (AHEAD,))]
    + [(name, "f4", (3, AHEAD)) for name in ("newest", "soon", "later")],
    align=True,
)


class Cohesion:
    """Follows one conversation's words."""

    __slots__ = ("_state", "_terms")

    def __init__(self) -> None:
        self._state = np.zeros(1, _STATE)
        self._terms = np.zeros(_TERMS, _TERM)

    def read(self, block: TokenBlock) -> Array:
        """For each new utterance, the MEASURE of the position AHEAD - 1 before it.

        `block.bounds` may run on past the last utterance, to describe the positions that the end leaves waiting.
        """
        measures = np.zeros(len(block.bounds) - 1, MEASURE)
        _follow(block, self._state, self._terms, measures)
        return measures


@kernel
def _follow(block: TokenBlock, states: Array, terms: Array, measures: Array) -> None:
    state, tokens, bounds = states[0], block.tokens, block.bounds
    for index in range(len(measures)):
        position, clock = block.first + index, state["words"]
        newest, oldest = np.uint64(position % AHEAD), np.uint64((position + 1) % AHEAD)
        words = words_among(tokens, bounds[index], bounds[index + 1])
        for kind in range(3):
            state["soon"][kind, newest] = state["later"][kind, newest] = 0
        state["words_before"][newest] = clock
        for at in range(bounds[index], bounds[index + 1]):
            token = tokens[np.uint64(at)]
            if token["weight"] > 0:
                _link(token, np.float32(clock), np.float32(clock + words), terms, state)
        _add_links(np.float32(clock), state)
        state["words"] += words
        described = position + 1 - AHEAD
        if described >= 0:
            measure = measures[index]
            _compare(state, oldest, measure)
            measure["elapsed"] = log(1 + min(state["words_before"][oldest], 1500) / 50)
            measure["remaining"] = min(len(block.utterances) - described, AHEAD) / AHEAD
            measure["timed"] = is_measured(block.utterances, described)


@inlined
def _link(token: Array, start: np.float32, end: np.float32, terms: Array, state: Array) -> None:
    """Count a term for each position since its last use, by how long before that position the use was."""
    term, tag = terms[token["term"] & np.uint64(_TERMS - 1)], np.uint16(token["term"] >> np.uint64(48))
    if term["tag"] != tag or not term["uses"]:
        term["tag"], term["uses"], term["said_until"] = tag, 0, _NEVER
    said_until = term["said_until"]
    if said_until == end:
        return
    # A term that the whole conversation uses says little about any part of it.
    weight = token["weight"] / np.float32(math.sqrt(1 + term["uses"] / (1 + start / 1500)))
    term["uses"], term["said_until"] = min(term["uses"] + 1, 0xFFFF), end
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
