"""Which language a conversation is in, judged on all of its words."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, pinned_kernel
from rolecall_models.text.lexicon import UNDETERMINED, Lexicon
from rolecall_models.text.table import find, slots_of
from rolecall_models.text.tokens import KNOWN

_LEAST_FIT = 0.5  # the share of a language's commonest words, over their share of its training text
_ENOUGH_TOKENS = 30


class _CommonWords(NamedTuple):
    """The commonest words of all the known languages."""

    slots: Array
    in_language: Array
    """For each language, whether each word is among its commonest."""


class LanguageCounts:
    """Counts the commonest words of the known languages as a conversation grows."""

    __slots__ = ("_common", "_known", "_languages", "_tokens", "_uses")

    def __init__(self, lexicon: Lexicon) -> None:
        self._languages = lexicon.languages
        self._common = _common_words(tuple(language.commonest.tobytes() for language in lexicon.languages))
        self._uses = np.zeros(self._common.in_language.shape[1] + 1, np.int32)
        self._tokens = self._known = 0

    def read(self, tokens: Array) -> None:
        self._tokens += len(tokens)
        self._known += _count(tokens, self._common.slots, self._uses)

    def language(self) -> str:
        """The known language whose commonest words fit best, or UNDETERMINED if the words are strange."""
        if not self._tokens or not self._languages:
            return UNDETERMINED
        uses = (self._common.in_language @ self._uses[1:]).tolist()
        fits = [count / self._tokens / known.coverage for count, known in zip(uses, self._languages, strict=True)]
        # Formal speech, like a few words, may lack the commonest words of talk.
        familiar = self._known / self._tokens > (0.5 if self._tokens < _ENOUGH_TOKENS else 0.8)
        return self._languages[fits.index(max(fits))].code if max(fits) >= _LEAST_FIT or familiar else UNDETERMINED


def language_of(lexicon: Lexicon, tokens: Array) -> str:
    counts = LanguageCounts(lexicon)
    counts.read(tokens)
    return counts.language()


@lru_cache(maxsize=8)
def _common_words(packed: tuple[bytes, ...]) -> _CommonWords:
    hashes = np.unique(np.frombuffer(b"".join(packed), np.uint64))
    in_language = [np.isin(hashes, np.frombuffer(commonest, np.uint64)) for commonest in packed]
    return _CommonWords(slots_of(hashes), np.array(in_language, np.int32).reshape(len(packed), len(hashes)))


@pinned_kernel
def _count(tokens: Array, slots: Array, uses: Array) -> int:
    """Add to the `uses` of each word, of which the first stands for all others. Return how many tokens are KNOWN."""
    known = 0
    for at in range(len(tokens)):
        uses[np.uint64(find(slots, tokens[at]["hash"]) + 1)] += 1
        known += tokens[at]["marks"] & KNOWN != 0
    return known
