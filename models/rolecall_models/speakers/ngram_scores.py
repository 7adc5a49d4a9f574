"""What a speaker's words, and the words just before and after their turns, say about them.

A turn is read as a plain run of tokens and cut into chunks of equal length, so that punctuation, capitals and the way
that a source divides turns into utterances change nothing. Each classifier is linear in words, pairs and triples.
"""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel, pinned_kernel, with_room
from rolecall_models.speakers.span_classifiers import (
    BODY,
    CHUNK,
    COLUMN,
    DECAY,
    ENDING,
    OPENING,
    OWN,
    PREVIOUS,
    SPAN_CLASSIFIERS,
    STRONG,
    WIDTH,
)
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import KNOWN, NUMERIC, combine
from rolecall_models.token_blocks import TokenBlock
from rolecall_models.transcript import NOBODY

_INVITATION = COLUMN["invitation"]

# They stand for the start of a turn, and for tokens outside the table. They are its first rows.
PLACEHOLDERS = ("xturn", "xname", "xword", "xnumber")
_TURN, _NAME, _WORD, _NUMBER = range(4)

POOL = np.dtype([(name, "f4") for name in ("spans", "total", "above", "below", "highest")])
_CURSOR = np.dtype([("word", "u8"), ("pair", "u8"), ("tokens", "i4"), ("speaker", "i2"), ("previous", "i2")])

_SPANS = np.array([classifier.span for classifier in SPAN_CLASSIFIERS.values()])
_WHOSE = np.array([classifier.whose for classifier in SPAN_CLASSIFIERS.values()])
_MOST_SPANS = np.array([classifier.most_spans for classifier in SPAN_CLASSIFIERS.values()], np.float32)
_KEPT = np.where(_SPANS == ENDING, DECAY, 1).astype(np.float32)


class NgramModel(NamedTuple):
    """`weights[row + 1, classifier]` belongs to a row of `phrases`. An absent phrase reads the zeros of row 0."""

    phrases: PhraseTable
    placeholders: Array
    """The hash of each of PLACEHOLDERS."""
    weights: Array
    biases: Array


class _Scoring(NamedTuple):
    """The kernels' state between blocks."""

    cursor: Array
    """One row of _CURSOR."""
    sums: Array
    """Each classifier's score of its unfinished span."""
    pools: Array
    invites: Array


class NgramScores:
    """Running pools of each classifier's scores."""

    __slots__ = ("_model", "_state")

    def __init__(self, model: NgramModel) -> None:
        self._model = model
        self._state = _Scoring(
            cursor=np.array([(model.placeholders[_TURN], 0, 0, NOBODY, NOBODY)], _CURSOR),
            sums=np.zeros(WIDTH, np.float32),
            pools=np.zeros((1, WIDTH), POOL),
            invites=np.zeros(0, np.bool_),
        )

    @property
    def invites(self) -> Array:
        """Whether the utterance at each position invites agreement or disagreement."""
        return self._state.invites

    def read(self, block: TokenBlock) -> None:
        cursor, sums, pools, invites = self._state
        pools, invites = with_room(pools, block.speakers + 1), with_room(invites, len(block.utterances))
        self._state = _Scoring(cursor, sums, pools, invites)
        _score(block, self._model, self._state)

    def pools(self, speakers: int) -> Array:
        """A row of POOL for NOBODY and then for each speaker, as if the last turn had ended."""
        cursor, sums, running, invites = self._state
        pools = np.frombuffer(bytearray(running[: speakers + 1].data), POOL).reshape(-1, WIDTH)
        _end_last_turn(_Scoring(cursor, sums.copy(), pools, invites), self._model.biases)
        return pools


@inlined
def _look_up(slots: Array, placeholders: Array, token: Array, cursor: Array) -> tuple[int, int, int]:
    """The rows of the word, pair and triple that end at a token. `cursor` moves on past it."""
    code = np.uint64(token["hash"])
    word = find(slots, code)
    if word == ABSENT:
        word = _NUMBER if token["marks"] & NUMERIC else _WORD if token["marks"] & KNOWN else _NAME
        code = placeholders[word]
    pair_code = combine(np.uint64(cursor["word"]), code)
    pair = find(slots, pair_code)
    triple = find(slots, combine(np.uint64(cursor["pair"]), code))
    triple = triple if pair != ABSENT else ABSENT
    cursor["word"], cursor["pair"] = code, pair_code
    return word, pair, triple


@inlined
def _pool(span: int, following: int, state: _Scoring, biases: Array) -> None:
    cursor, sums, pools = state.cursor[0], state.sums, state.pools
    for column in range(WIDTH):
        if _SPANS[column] == span:
            whose = _WHOSE[column]
            speaker = cursor["speaker"] if whose == OWN else cursor["previous"] if whose == PREVIOUS else following
            pool, score = pools[np.uint64(speaker + 1), np.uint64(column)], sums[column] + biases[column]
            if pool["spans"] < _MOST_SPANS[column]:
                pool["spans"] += 1
                pool["total"] += score
                pool["above"] += max(score - STRONG, 0)
                pool["below"] += max(-score - STRONG, 0)
                pool["highest"] = max(pool["highest"], score)
            sums[column] = 0


@inlined
def _end_chunk(state: _Scoring, biases: Array) -> None:
    _pool(BODY, NOBODY, state, biases)
    if state.cursor[0]["tokens"] <= CHUNK:
        _pool(OPENING, NOBODY, state, biases)


@inlined
def _end_turn(following: int, state: _Scoring, biases: Array) -> None:
    tokens = state.cursor[0]["tokens"]
    if tokens % CHUNK:
        _end_chunk(state, biases)
    if tokens:
        _pool(ENDING, following, state, biases)
    for column in range(WIDTH):
        state.sums[column] = 0


@pinned_kernel
def _end_last_turn(state: _Scoring, biases: Array) -> None:
    _end_turn(NOBODY, state, biases)


@pinned_kernel
def _score(block: TokenBlock, model: NgramModel, state: _Scoring) -> None:
    utterances, first, tokens, bounds = block.utterances, block.first, block.tokens, block.bounds
    slots, placeholders, weights, biases = model.phrases.slots, model.placeholders, model.weights, model.biases
    cursor, sums = state.cursor[0], state.sums
    for index in range(len(bounds) - 1):
        speaker = utterances[first + index]["speaker"]
        if speaker != cursor["speaker"]:
            _end_turn(speaker, state, biases)
            cursor["word"], cursor["pair"], cursor["tokens"] = placeholders[_TURN], 0, 0
            cursor["previous"], cursor["speaker"] = cursor["speaker"], speaker
        sums[_INVITATION] = biases[_INVITATION]
        for at in range(bounds[index], bounds[index + 1]):
            word, pair, triple = _look_up(slots, placeholders, tokens[np.uint64(at)], cursor)
            one, two, three = np.uint64(word + 1), np.uint64(pair + 1), np.uint64(triple + 1)
            for column in range(WIDTH):
                sums[column] = (
                    sums[column] * _KEPT[column] + weights[one, column] + weights[two, column] + weights[three, column]
                )
            cursor["tokens"] += 1
            if cursor["tokens"] % CHUNK == 0:
                _end_chunk(state, biases)
        state.invites[first + index] = sums[_INVITATION] > 0


def phrase_rows(model: NgramModel, tokens: Array, opens_turn: Array) -> Array:
    """The rows of the word, pair and triple that end at each token, for training."""
    rows = np.empty((len(tokens), 3), np.int32)
    _phrase_rows(tokens, opens_turn, model, np.zeros(1, _CURSOR), rows)
    return rows


@kernel
def _phrase_rows(tokens: Array, opens_turn: Array, model: NgramModel, cursors: Array, rows: Array) -> None:
    slots, placeholders = model.phrases.slots, model.placeholders
    for at in range(len(tokens)):
        if opens_turn[at]:
            cursors[0]["word"], cursors[0]["pair"] = placeholders[_TURN], 0
        rows[at, 0], rows[at, 1], rows[at, 2] = _look_up(slots, placeholders, tokens[at], cursors[0])
