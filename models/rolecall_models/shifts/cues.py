"""What an utterance's first words say about its place: that it opens a topic, winds one up, or follows an opening."""

from typing import NamedTuple

import numpy as np

from rolecall_models.hearing import Heard
from rolecall_models.kernels import Array, kernel
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import combine

OPENS, PRECEDES, FOLLOWS = range(3)
CUES = 3
HEAD = 32  # tokens read of each utterance
DAMPING = 0.25  # a sum over n phrases is divided by (n + 1) to this power


class Cues(NamedTuple):
    """`weights[phrase, 0, cue]` counts anywhere in the head, and `weights[phrase, 1, cue]` at its very start."""

    phrases: PhraseTable
    weights: Array

    def score(self, heard: Heard) -> Array:
        """A row of CUES scores for each new utterance."""
        scores = np.zeros((len(heard.bounds) - 1, CUES), np.float32)
        _score(heard.tokens, heard.bounds, self.phrases.slots, self.weights, scores)
        return scores


@kernel
def _score(tokens: Array, bounds: Array, slots: Array, weights: Array, scores: Array) -> None:
    for index in range(len(scores)):
        first, found = bounds[index], 0
        for last in range(first, min(bounds[index + 1], first + HEAD)):
            for at in range(max(first, last - 1), last + 1):
                code = tokens[last]["hash"]
                row = find(slots, code if at == last else combine(tokens[at]["hash"], code))
                if row != ABSENT:
                    found += 1
                    for cue in range(CUES):
                        scores[index, cue] += weights[np.uint64(row), int(at == first), cue]
        damping = np.float32(found + 1) ** np.float32(-DAMPING)
        for cue in range(CUES):
            scores[index, cue] *= damping
