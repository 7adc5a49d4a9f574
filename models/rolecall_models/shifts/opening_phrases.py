"""What an utterance's first words say about its place: that it opens a topic, winds one up, or follows an opening."""

import math
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import NUMERIC, combine

# Three scores are learnt. The others count the phrases of each list in stock_phrases.txt.
OPENS, PRECEDES, FOLLOWS, MOVING_ON, ASKING_ANEW, WINDING_UP, STARTING_AFRESH, CARRYING_ON = range(8)
SCORES = 8
FIRST_TOKENS = 32  # read of each utterance

# How a table spells any word that it lacks, and any number, so that it can hold "turn to RARE" and "item NUMBER".
RARE, NUMBER = "rareword", "0"


class OpeningPhrases(NamedTuple):
    """`weights[phrase, 0, score]` counts anywhere in the first tokens, and `weights[phrase, 1, score]` at the start."""

    phrases: PhraseTable
    weights: Array
    start: int = 1
    """The tokens that make up the start."""
    halving: float = math.inf
    """A phrase this many tokens in counts half."""
    stand_ins: Array = np.zeros(0, np.uint64)
    """The hashes of RARE and NUMBER, if the table uses them."""


@inlined
def score_phrases(phrases: OpeningPhrases, tokens: Array, scores: Array) -> np.float32:
    """Write an utterance's SCORES, and return the share of its first tokens that the table has."""
    slots, stand_ins, size = phrases.phrases.slots, phrases.stand_ins, min(len(tokens), FIRST_TOKENS)
    for score in range(SCORES):
        scores[score] = 0
    found = familiar = 0
    before, halving = np.uint64(0), np.float32(phrases.halving)
    for at in range(size):
        code = tokens[at]["hash"]
        row = find(slots, code)
        familiar += row != ABSENT
        if row == ABSENT and len(stand_ins):
            code = stand_ins[1 if tokens[at]["marks"] & NUMERIC else 0]
            row = find(slots, code)
        share = np.float32(1) / (np.float32(1) + np.float32(at) / halving)
        found += _add(row, at < phrases.start, share, phrases.weights, scores)
        if at:
            found += _add(find(slots, combine(before, code)), at <= phrases.start, share, phrases.weights, scores)
        before = code
    # The fourth root lets a long utterance count for more than a short one, but not in proportion.
    damping = np.float32(1) / np.float32(math.sqrt(math.sqrt(np.float32(found + 1))))
    for score in range(SCORES):
        scores[score] *= damping
    return np.float32((familiar + 0.5) / (size + 1))


@inlined
def _add(row: int, at_start: bool, share: np.float32, weights: Array, scores: Array) -> bool:
    """An absent phrase adds nothing, without a branch."""
    share *= np.float32(row != ABSENT)
    for score in range(SCORES):
        scores[score] += share * weights[np.uint64(max(row, 0)), np.uint64(at_start), score]
    return row != ABSENT
