"""Each speaker's use of signature trigrams and conversational bigrams, weighted by rank."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, pinned_kernel, with_room
from rolecall_models.phrases.news import NewsCounts
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import combine
from rolecall_models.token_blocks import TokenBlock
from rolecall_models.transcript import NOBODY

SHOWN = 3

# `best` holds the rows, plus one, of the speaker's highest-ranked signature phrases.
PHRASE_COUNTS = np.dtype([("signature", "f8"), ("conversational", "f8"), ("best", "i4", (SHOWN,))], align=True)


class PhraseList(NamedTuple):
    """Ranked phrases, one language after another, each with its weight exp(-rank / 100) and its language."""

    table: PhraseTable
    weights: Array
    phrases: Array
    languages: Array


class PhraseLists(NamedTuple):
    signature: PhraseList
    conversational: PhraseList
    news: tuple[NewsCounts, ...] = ()
    """Not needed to analyse. They are kept so that lists can be mined from another archive."""


class _Weights(NamedTuple):
    """What the kernel needs of both lists."""

    signature_slots: Array
    signature: Array
    conversational_slots: Array
    conversational: Array


class PhraseCounts:
    """Running sums, a row of PHRASE_COUNTS for each speaker."""

    __slots__ = ("_lists", "_weights", "rows")

    def __init__(self, lists: PhraseLists) -> None:
        self.rows = np.zeros(0, PHRASE_COUNTS)
        self._lists = lists
        self._weights = _Weights(
            signature_slots=lists.signature.table.slots,
            signature=lists.signature.weights,
            conversational_slots=lists.conversational.table.slots,
            conversational=lists.conversational.weights,
        )

    def read(self, block: TokenBlock) -> None:
        self.rows = with_room(self.rows, block.speakers)
        _count(block, self._weights, self.rows)

    def signature_phrases(self, speakers: int) -> list[list[str]]:
        """The highest-ranked signature phrases that each speaker has used."""
        phrases = self._lists.signature.phrases
        return [[phrases.item(row - 1) for row in best if row] for best in self.rows["best"][:speakers].tolist()]


@pinned_kernel
def _count(block: TokenBlock, weights: _Weights, rows: Array) -> None:
    tokens, bounds = block.tokens, block.bounds
    for index in range(len(bounds) - 1):
        speaker = block.utterances[block.first + index]["speaker"]
        if speaker == NOBODY:
            continue
        own, stop = rows[speaker], bounds[index + 1]
        for at in range(bounds[index], stop - 1):
            bigram = combine(tokens[at]["hash"], tokens[at + 1]["hash"])
            row = find(weights.conversational_slots, bigram)
            if row != ABSENT:
                own["conversational"] += weights.conversational[row]
            row = find(weights.signature_slots, combine(bigram, tokens[at + 2]["hash"])) if at + 2 < stop else ABSENT
            if row != ABSENT:
                own["signature"] += weights.signature[row]
                _keep_best(own["best"], row + 1)


@inlined
def _keep_best(best: Array, row: int) -> None:
    for place in range(SHOWN):
        if row == best[place]:
            break
        if row > 0 and (best[place] == 0 or row < best[place]):
            displaced = best[place]
            best[place] = row
            row = displaced
