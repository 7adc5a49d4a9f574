"""What a speaker's words, and the words just before and after their turns, say about them.

A turn is read as a plain run of tokens and cut into pieces of equal length, so that punctuation, capitals and the way
that a source divides turns into utterances change nothing. Each cue is a linear score over words, pairs and triples.
"""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel, with_room
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import KNOWN, NUMERIC, combine
from rolecall_models.token_blocks import TokenBlock
from rolecall_models.transcript import NOBODY

PIECE = 14
FADE = 0.85  # how much a token counts towards a turn's ending, beside the token after it
STRONG = 1.0

BODY, OPENING, ENDING, UTTERANCE = range(4)
PREVIOUS, OWN, NEXT = -1, 0, 1


class Cue(NamedTuple):
    """A score of one span of a turn, for whether the speaker of that turn or of a neighbouring one has a trait."""

    span: int
    whose: int
    trait: str


CUES = {
    "host_body": Cue(BODY, OWN, "host"),
    "soundbite_body": Cue(BODY, OWN, "soundbite"),
    "leader_body": Cue(BODY, OWN, "leader"),
    "host_opening": Cue(OPENING, OWN, "host"),
    "soundbite_opening": Cue(OPENING, OWN, "soundbite"),
    "leader_opening": Cue(OPENING, OWN, "leader"),
    "host_reply": Cue(OPENING, PREVIOUS, "host"),
    "soundbite_reply": Cue(OPENING, PREVIOUS, "soundbite"),
    "leader_reply": Cue(OPENING, PREVIOUS, "leader"),
    "host_ending": Cue(ENDING, OWN, "host"),
    "leader_ending": Cue(ENDING, OWN, "leader"),
    "host_prompt": Cue(ENDING, NEXT, "host"),
    "soundbite_prompt": Cue(ENDING, NEXT, "soundbite"),
    "leader_prompt": Cue(ENDING, NEXT, "leader"),
    "meeting": Cue(BODY, OWN, "meeting"),
    "stock": Cue(BODY, OWN, "stock"),
    "invitation": Cue(UTTERANCE, OWN, "invitation"),
}
WIDTH = len(CUES)
MEETING_CUE, STOCK_CUE, INVITATION_CUE = range(WIDTH - 3, WIDTH)
SPEAKER_CUES = list(CUES)[:MEETING_CUE]

# They stand for the start of a turn, and for tokens outside the table. They are its first rows.
PLACEHOLDERS = ("xturn", "xname", "xword", "xnumber")
_TURN, _NAME, _WORD, _NUMBER = range(4)

POOL = np.dtype([(name, "f4") for name in ("spans", "total", "above", "below", "highest")])
_PLACE = np.dtype([("word", "u8"), ("pair", "u8"), ("tokens", "i4"), ("speaker", "i2"), ("previous", "i2")])

_SPANS, _WHOSE = (np.array(column) for column in list(zip(*CUES.values(), strict=True))[:2])
_KEPT = np.where(_SPANS == ENDING, FADE, 1).astype(np.float32)


class CueModel(NamedTuple):
    """`weights[row + 1, cue]` belongs to a row of `phrases`. Row 0, which an absent phrase reads, holds zeros."""

    phrases: PhraseTable
    placeholders: Array
    """The hash of each of PLACEHOLDERS."""
    weights: Array
    biases: Array


class CueScores:
    """Running pools of each cue's scores. `invites[position]` says whether that utterance invites (dis)agreement."""

    __slots__ = ("_model", "_place", "_pools", "_sums", "invites")

    def __init__(self, model: CueModel) -> None:
        self.invites = np.zeros(0, np.bool_)
        self._model = model
        self._place = np.array([(model.placeholders[_TURN], 0, 0, NOBODY, NOBODY)], _PLACE)
        self._sums = np.zeros(WIDTH, np.float32)
        self._pools = np.zeros((1, WIDTH), POOL)

    def read(self, block: TokenBlock) -> None:
        phrases, placeholders, weights, biases = self._model
        self._pools = with_room(self._pools, block.speakers + 1)
        self.invites = with_room(self.invites, len(block.utterances))
        _score(
            block.utterances,
            block.tokens,
            block.bounds,
            phrases.slots,
            placeholders,
            weights,
            biases,
            self._place,
            self._sums,
            self._pools,
            self.invites,
        )

    def pools(self, speakers: int) -> Array:
        """A row of POOL for NOBODY and then for each speaker, as if the last turn had ended."""
        pools = np.frombuffer(bytearray(self._pools[: speakers + 1].data), POOL).reshape(-1, WIDTH)
        _end_last_turn(self._place, self._sums.copy(), self._model.biases, pools)
        return pools


@inlined
def _look_up(slots: Array, placeholders: Array, token: Array, place: Array) -> tuple[int, int, int]:
    """The rows of the word, pair and triple that end at a token. `place` moves on past it."""
    code = np.uint64(token["hash"])
    word = find(slots, code)
    if word == ABSENT:
        word = _NUMBER if token["marks"] & NUMERIC else _WORD if token["marks"] & KNOWN else _NAME
        code = placeholders[word]
    pair_code = combine(np.uint64(place["word"]), code)
    pair = find(slots, pair_code)
    triple = find(slots, combine(np.uint64(place["pair"]), code))
    triple = triple if pair != ABSENT else ABSENT
    place["word"], place["pair"] = code, pair_code
    return word, pair, triple


@inlined
def _pool(span: int, place: Array, following: int, sums: Array, biases: Array, pools: Array) -> None:
    for cue in range(WIDTH):
        if _SPANS[cue] == span:
            whose = _WHOSE[cue]
            speaker = place["speaker"] if whose == OWN else place["previous"] if whose == PREVIOUS else following
            pool, score = pools[np.uint64(speaker + 1), np.uint64(cue)], sums[cue] + biases[cue]
            pool["spans"] += 1
            pool["total"] += score
            pool["above"] += max(score - STRONG, 0)
            pool["below"] += max(-score - STRONG, 0)
            pool["highest"] = max(pool["highest"], score)
            sums[cue] = 0


@inlined
def _end_piece(place: Array, sums: Array, biases: Array, pools: Array) -> None:
    _pool(BODY, place, NOBODY, sums, biases, pools)
    if place["tokens"] <= PIECE:
        _pool(OPENING, place, NOBODY, sums, biases, pools)


@inlined
def _end_turn(place: Array, following: int, sums: Array, biases: Array, pools: Array) -> None:
    if place["tokens"] % PIECE:
        _end_piece(place, sums, biases, pools)
    if place["tokens"]:
        _pool(ENDING, place, following, sums, biases, pools)
    for cue in range(WIDTH):
        sums[cue] = 0


@kernel
def _end_last_turn(places: Array, sums: Array, biases: Array, pools: Array) -> None:
    _end_turn(places[0], NOBODY, sums, biases, pools)


@kernel
def _score(
    utterances: Array,
    tokens: Array,
    bounds: Array,
    slots: Array,
    placeholders: Array,
    weights: Array,
    biases: Array,
    places: Array,
    sums: Array,
    pools: Array,
    invites: Array,
) -> None:
    place, first = places[0], len(utterances) + 1 - len(bounds)
    for index in range(len(bounds) - 1):
        speaker = utterances[first + index]["speaker"]
        if speaker != place["speaker"]:
            _end_turn(place, speaker, sums, biases, pools)
            place["word"], place["pair"], place["tokens"] = placeholders[_TURN], 0, 0
            place["previous"], place["speaker"] = place["speaker"], speaker
        sums[INVITATION_CUE] = biases[INVITATION_CUE]
        for at in range(bounds[index], bounds[index + 1]):
            word, pair, triple = _look_up(slots, placeholders, tokens[np.uint64(at)], place)
            one, two, three = np.uint64(word + 1), np.uint64(pair + 1), np.uint64(triple + 1)
            for cue in range(WIDTH):
                sums[cue] = sums[cue] * _KEPT[cue] + weights[one, cue] + weights[two, cue] + weights[three, cue]
            place["tokens"] += 1
            if place["tokens"] % PIECE == 0:
                _end_piece(place, sums, biases, pools)
        invites[first + index] = sums[INVITATION_CUE] > 0


def phrase_rows(model: CueModel, tokens: Array, opens_turn: Array) -> Array:
    """The rows of the word, pair and triple that end at each token, for training."""
    rows = np.empty((len(tokens), 3), np.int32)
    _phrase_rows(tokens, opens_turn, model.phrases.slots, model.placeholders, np.zeros(1, _PLACE), rows)
    return rows


@kernel
def _phrase_rows(
    tokens: Array, opens_turn: Array, slots: Array, placeholders: Array, places: Array, rows: Array
) -> None:
    for at in range(len(tokens)):
        if opens_turn[at]:
            places[0]["word"], places[0]["pair"] = placeholders[_TURN], 0
        rows[at, 0], rows[at, 1], rows[at, 2] = _look_up(slots, placeholders, tokens[at], places[0])
