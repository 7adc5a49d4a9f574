"""What an utterance's first words say about its place: that it opens a topic, winds one up, or follows an opening."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import combine
from rolecall_models.token_blocks import TokenBlock

OPENS, PRECEDES, FOLLOWS = range(3)
SCORES = 3
FIRST_TOKENS = 32  # read of each utterance
DAMPING = 0.25  # a sum over n phrases is divided by (n + 1) to this power


class OpeningPhrases(NamedTuple):
    """`weights[phrase, 0, score]` counts anywhere in the first tokens, and `weights[phrase, 1, score]` at the start."""

    phrases: PhraseTable
    weights: Array

    def score(self, block: TokenBlock) -> Array:
        """A row of SCORES for each new utterance."""
        scores = np.zeros((len(block.bounds) - 1, SCORES), np.float32)
        _score(block, self.phrases.slots, self.weights, scores)
        return scores


@kernel
def _score(block: TokenBlock, slots: Array, weights: Array, scores: Array) -> None:
    tokens, bounds = block.tokens, block.bounds
    for index in range(len(scores)):
        first, found = bounds[index], 0
        for at in range(first, min(bounds[index + 1], first + FIRST_TOKENS)):
            code = tokens[np.uint64(at)]["hash"]
            found += _add(find(slots, code), at == first, weights, scores[index])
            if at > first:
                pair = combine(tokens[np.uint64(at - 1)]["hash"], code)
                found += _add(find(slots, pair), at == first + 1, weights, scores[index])
        damping = np.float32(found + 1) ** np.float32(-DAMPING)
        for score in range(SCORES):
            scores[index, score] *= damping


@inlined
def _add(row: int, at_start: bool, weights: Array, scores: Array) -> bool:
    """An absent phrase adds nothing, without a branch."""
    for score in range(SCORES):
        scores[score] += np.float32(row != ABSENT) * weights[np.uint64(max(row, 0)), np.uint64(at_start), score]
    return row != ABSENT
