"""Matching the names heard against a list of the people expected."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

from rolecall_models.names.labels import name_words
from rolecall_models.names.word_lists import given_names
from rolecall_models.text.chinese import simplified

_NEAR_MISS = 0.75  # difflib's ratio, which "Savage" reaches for "Savidge" but "Baker" does not for "Parker"


@lru_cache(maxsize=4096)
def words_of(name: str) -> frozenset[str]:
    """A name's words without case, accents or initials, and with each given name in its usual form."""
    return frozenset(given_names().get(word, word) for word in name_words(simplified(name)))


def are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether two names may be one person's: the words of one are among the other's."""
    return bool(one and other) and (one <= other or other <= one)


class Roster:
    """The people expected, as the user wrote them."""

    __slots__ = ("_alike", "_matches", "_with_word", "entries")

    def __init__(self, entries: Sequence[str]) -> None:
        self.entries = tuple(dict.fromkeys(entries))
        self._matches: dict[str, list[str]] = {}
        self._with_word: defaultdict[str, dict[str, frozenset[str]]] = defaultdict(dict)
        for entry in entries:
            words = words_of(entry)
            for word in words:
                self._with_word[word][entry] = words
        self._alike: defaultdict[str, list[str]] = defaultdict(list)
        for word in sorted(self._with_word):
            for outline in _outlines(word):
                self._alike[outline].append(word)

    def matches(self, name: str) -> list[str]:
        """The entries that a name may stand for. One that has exactly its words rules the others out."""
        if not self.entries:
            return []
        if name not in self._matches:
            heard = frozenset(map(self._mend, words_of(name)))
            near = {entry: words for word in heard for entry, words in self._with_word.get(word, {}).items()}
            exact = [entry for entry, words in near.items() if words == heard and len(heard) > 1]
            self._matches[name] = exact or [entry for entry, words in near.items() if are_alike(words, heard)]
        return self._matches[name]

    def _mend(self, word: str) -> str:
        """The roster's spelling of a word. One common given name is never a slip for another."""
        if word in self._with_word:
            return word
        given = given_names()
        alike = {other for outline in _outlines(word) for other in self._alike.get(outline, ())}
        others = sorted(other for other in alike if word not in given or other not in given)
        return next(iter(get_close_matches(word, others, 1, _NEAR_MISS)), word) if others else word


def _outlines(word: str) -> tuple[str, ...]:
    """A word and a slip for it mostly share one of these, and few other words do."""
    return f"{word[:2]}-", f"{word[0]}-{word[-1]}", f"-{word[-3:]}"
