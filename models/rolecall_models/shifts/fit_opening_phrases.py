"""Fitting the phrases of a topic's opening: choosing them, and a logistic regression for each score."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from rolecall_models.kernels import Array
from rolecall_models.shifts.opening_phrases import DAMPING, FIRST_TOKENS, SCORES, OpeningPhrases
from rolecall_models.text.fit import least_groups
from rolecall_models.text.lists import read_lists
from rolecall_models.text.table import PhraseTable
from rolecall_models.text.tokens import KNOWN, combine_each, hash_phrases, spell
from rolecall_models.token_blocks import TokenBlock
from rolecall_models.training.examples import Example

_OFFSETS = ((0,), range(-6, 0), range(1, 7))  # from a topic's start, at which each score holds
_OTHERS_KEPT = 0.15
_STRENGTH = 0.2
_STOCK = read_lists(Path(__file__).with_name("stock_phrases.txt"))
_STOCK_SCALE = 3  # so that a shared weight is held back less than a phrase's own


def near_starts(examples: Sequence[Example], *offsets: int) -> Array:
    """For each utterance of each example in turn, whether it lies at one of these offsets from a topic's start."""
    return np.concatenate(
        [np.isin(np.arange(len(each.transcript)), np.add.outer(each.topic_starts or [], offsets)) for each in examples]
    )


class PhraseMatrix(NamedTuple):
    """The utterances' first words. `counts` has a column for each phrase anywhere, and then for each at the start."""

    phrases: PhraseTable
    counts: Any
    sharing: Any
    """Gives each of those columns a weight of its own, and each list of stock phrases one more."""
    targets: list[Array]

    @classmethod
    def of(cls, examples: Sequence[Example], blocks: Sequence[TokenBlock]) -> "PhraseMatrix":
        stock = [hash_phrases(phrases) for phrases in _STOCK.values()]
        uses = [_phrases_used(talk) for talk in blocks]
        spellings = _recurring(examples, blocks, uses)
        for hashes, phrases in zip(stock, _STOCK.values(), strict=True):
            spellings.update(zip(hashes.tolist(), phrases, strict=True))
        codes = np.array(sorted(spellings), np.uint64)
        counts = sparse.vstack(
            [_count(own, codes, len(talk.utterances)) for own, talk in zip(uses, blocks, strict=True)]
        )
        listed = np.pad(np.column_stack([np.isin(codes, hashes) for hashes in stock]), [(0, len(codes)), (0, 0)])
        return cls(
            PhraseTable.of([spellings[code] for code in codes.tolist()]),
            counts,
            sparse.hstack([sparse.identity(2 * len(codes)), _STOCK_SCALE * listed], "csr"),
            [near_starts(examples, *offsets) for offsets in _OFFSETS],
        )

    def fit(self, weights: Array, random: np.random.Generator) -> OpeningPhrases:
        """Fit to the utterances that have any weight."""
        columns = []
        for target in self.targets:
            kept = (weights > 0) & (target | (random.random(len(target)) < _OTHERS_KEPT))
            regression = LogisticRegression(C=_STRENGTH, solver="liblinear", dual=True, tol=0.1, random_state=0)
            regression.fit(self.counts[kept] @ self.sharing, target[kept], weights[kept])
            columns.append(self.sharing @ regression.coef_[0])
        anywhere_and_at_start = np.array(columns, np.float32).T.reshape(2, -1, SCORES).cumsum(axis=0)
        return OpeningPhrases(self.phrases, anywhere_and_at_start.transpose(1, 0, 2).copy())


class _Uses(NamedTuple):
    """An entry for each word and pair among the first tokens of each utterance."""

    codes: Array
    utterances: Array
    at_start: Array
    first_tokens: Array
    sizes: Array


def _phrases_used(talk: TokenBlock) -> _Uses:
    hashes, utterances = talk.tokens["hash"], np.repeat(np.arange(len(talk.utterances)), np.diff(talk.bounds))
    places = np.arange(len(hashes)) - talk.bounds[utterances]
    usable = (talk.tokens["marks"] & KNOWN > 0) & (places < FIRST_TOKENS)
    words, pairs = np.flatnonzero(usable), np.flatnonzero(usable[:-1] & usable[1:] & (places[1:] > 0))
    codes, firsts = np.append(hashes[words], combine_each(hashes[pairs], hashes[pairs + 1])), np.append(words, pairs)
    return _Uses(codes, utterances[firsts], places[firsts] == 0, firsts, np.repeat([1, 2], [len(words), len(pairs)]))


def _recurring(examples: Sequence[Example], blocks: Sequence[TokenBlock], uses: Sequence[_Uses]) -> dict[int, str]:
    """The spelling of each phrase that enough groups use."""
    groups, least, spellings = defaultdict(set), least_groups(examples), {}
    for example, talk, own in zip(examples, blocks, uses, strict=True):
        codes, places = np.unique(own.codes, return_index=True)
        for code, first, size in zip(codes.tolist(), own.first_tokens[places], own.sizes[places], strict=True):
            groups[code].add(example.group)
            if len(groups[code]) >= least and code not in spellings:
                spellings[code] = spell(example.transcript.text, talk.tokens[first : first + size])
    return spellings


def _count(uses: _Uses, codes: Array, utterances: int) -> Any:
    columns = codes.searchsorted(uses.codes)
    known = codes.take(columns, mode="clip") == uses.codes
    rows, columns = uses.utterances[known], columns[known]
    values, shape = (np.bincount(rows)[rows] + 1.0) ** -DAMPING, (utterances, len(codes))
    parts = [sparse.csr_matrix((values * on, (rows, columns)), shape) for on in (1, uses.at_start[known])]
    return sparse.hstack(parts, "csr")
