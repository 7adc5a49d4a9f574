"""What a model knows of each common word: how much it says about the topic, and which language it signals."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import ALL_CAPITALS, CONTRACTED, IDEOGRAPHIC, KNOWN, NUMERIC, combine

UNDETERMINED = "und"
LEAST_WEIGHT = 0.1  # of a term that counts as topical

_UNKNOWN_PAIR_WEIGHT = 0.5
_SHORTEST_TOPICAL = 3
_FULLY_TOPICAL = 7
_ENOUGH_TOKENS = 30


class Language(NamedTuple):
    """A language is told by its commonest words, which made up `coverage` of its training text."""

    code: str
    commonest: Array
    coverage: float


class Lexicon(NamedTuple):
    """Common words, ideographs and pairs of ideographs, each with a weight. It holds no proper names."""

    words: PhraseTable
    weights: Array
    languages: tuple[Language, ...]

    def knows(self, language: str) -> bool:
        return any(primary_code(known.code) == primary_code(language) for known in self.languages)

    def language_of(self, tokens: Array) -> str:
        """The known language whose commonest words fit best, or UNDETERMINED if the words are strange."""
        if not len(tokens) or not self.languages:
            return UNDETERMINED
        fits = [_share_among(tokens["hash"], known.commonest) / known.coverage for known in self.languages]
        # Formal speech, like a few words, may lack the commonest words of talk.
        familiar = np.mean(tokens["marks"] & KNOWN > 0) > (0.5 if len(tokens) < _ENOUGH_TOKENS else 0.8)
        return self.languages[fits.index(max(fits))].code if max(fits) >= 0.5 or familiar else UNDETERMINED


def primary_code(language: str) -> str:
    """`en` for `en-GB` or `EN_us`."""
    return language.lower().replace("_", "-").partition("-")[0]


def _share_among(hashes: Array, ordered: Array) -> float:
    return np.count_nonzero(ordered.take(ordered.searchsorted(hashes), mode="clip") == hashes) / len(hashes)


@inlined
def _weight_of_unknown(marks: int, size: int) -> float:
    """A rare word is topical, unless it looks like a number, a fragment or another language's function word."""
    if marks & (NUMERIC | CONTRACTED) or size < _SHORTEST_TOPICAL:
        return 0.0
    return 0.8 if marks & ALL_CAPITALS else min(1.0, (size - 2) / (_FULLY_TOPICAL - 2))


@inlined
def weigh(tokens: Array, first: int, stop: int, slots: Array, weights: Array) -> None:
    """Fill in `term`, `weight` and the KNOWN mark of one utterance's tokens."""
    for at in range(first, stop):
        token = tokens[at]
        row = find(slots, token["hash"])
        token["term"] = token["hash"]
        token["marks"] |= KNOWN * (row != ABSENT)
        size = token["end"] - token["start"]
        token["weight"] = weights[row] if row != ABSENT else _weight_of_unknown(token["marks"], size)
    # Without spaces, a pair of ideographs is the nearest thing to a word. One alone only vouches for unknown pairs.
    for at in range(first, stop):
        token = tokens[at]
        if not token["marks"] & IDEOGRAPHIC:
            continue
        weight = 0.0
        if at + 1 < stop and tokens[at + 1]["marks"] & IDEOGRAPHIC and tokens[at + 1]["start"] == token["end"]:
            token["term"] = combine(token["hash"], tokens[at + 1]["hash"])
            row = find(slots, token["term"])
            vouched = min(token["weight"], tokens[at + 1]["weight"]) > 0
            weight = weights[row] if row != ABSENT else _UNKNOWN_PAIR_WEIGHT * vouched
        token["weight"] = weight
