"""Matching the names heard against a list of the people expected."""

from collections import defaultdict
from collections.abc import Sequence

from rolecall_models.names.labels import name_words
from rolecall_models.names.word_lists import given_names
from rolecall_models.text.chinese import simplified

_NEAR_MISS = 0.75  # difflib's ratio, which "Savage" reaches for "Savidge" but "Baker" does not for "Parker"


def words_of(name: str) -> frozenset[str]:
    """A name's words without case, accents or initials, and with each given name in its usual form."""
    return frozenset(given_names().get(word, word) for word in name_words(simplified(name)))


def are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether two names may be one person's: the words of one are among the other's."""
    return bool(one and other) and (one <= other or other <= one)


class Roster:
    """The people expected, as the user wrote them."""

    __slots__ = ("_matches", "_with_word", "entries")

    def __init__(self, entries: Sequence[str]) -> None:
        self.entries = tuple(entries)
        self._matches: dict[str, list[str]] = {}
        self._with_word: defaultdict[str, dict[str, frozenset[str]]] = defaultdict(dict)
        for entry in entries:
            words = words_of(entry)
            for word in words:
                self._with_word[word][entry] = words

    def matches(self, name: str) -> list[str]:
        """The entries that a name may stand for. One that has exactly its words rules the others out."""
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
        from difflib import get_close_matches

        given = given_names()
        others = [other for other in self._with_word if word not in given or other not in given]
        return next(iter(get_close_matches(word, others, 1, _NEAR_MISS)), word)
