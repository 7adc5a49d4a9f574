"""How near a title is to a published one."""

import re

_IDEOGRAPHS = "\u3040-\u9fff"
_TERM = re.compile(f"(?=([{_IDEOGRAPHS}]{{2}}))|([^\\W{_IDEOGRAPHS}]{{3,}})")
_SMALL_WORDS = {"the", "and", "for", "with"}
_STEM_LETTERS = 5


def title_overlap(ours: str, theirs: str) -> float:
    """The F1 of their terms: the first five letters of each word of three or more, and each pair of ideographs."""
    one, other = _terms(ours), _terms(theirs)
    return 2 * len(one & other) / max(1, len(one) + len(other))


def _terms(title: str) -> set[str]:
    return {pair or word[:_STEM_LETTERS] for pair, word in _TERM.findall(title.casefold())} - _SMALL_WORDS
