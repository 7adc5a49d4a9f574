"""What a model knows of each common word: how much it says about the topic, and which language it signals."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.text.characters import code_points
from rolecall_models.text.chinese import SIMPLIFIED, TRADITIONAL
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import ALL_CAPITALS, CONTRACTED, IDEOGRAPHIC, KNOWN, NUMERIC, combine, combine_each

UNDETERMINED = "und"
LEAST_WEIGHT = 0.1  # of a term that counts as topical

_UNKNOWN_PAIR_WEIGHT = 0.5
_SHORTEST_TOPICAL = 3
_FULLY_TOPICAL = 7


class Language(NamedTuple):
    """A language is told by its commonest words, which made up `coverage` of its training text."""

    code: str
    commonest: Array
    coverage: float

    def upgraded(self) -> "Language":
        """Older files hash traditional Chinese characters as they are written, which no token now matches."""
        written, read = (
            combine_each(code_points(script), np.zeros(1, np.uint64)) for script in (TRADITIONAL, SIMPLIFIED)
        )
        _, stale, folded = np.intersect1d(self.commonest, written, assume_unique=True, return_indices=True)
        return self._replace(commonest=np.union1d(np.delete(self.commonest, stale), read[folded]))


class Lexicon(NamedTuple):
    """Common words, ideographs and pairs of ideographs, each with a weight. It holds no proper names."""

    words: PhraseTable
    weights: Array
    languages: tuple[Language, ...]

    def knows(self, language: str) -> bool:
        return any(primary_code(known.code) == primary_code(language) for known in self.languages)


def primary_code(language: str) -> str:
    """`en` for `en-GB` or `EN_us`."""
    return language.lower().replace("_", "-").partition("-")[0]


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
