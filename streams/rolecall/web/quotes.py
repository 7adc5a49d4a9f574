"""Short quotations that show a watched or searched word in its place."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from msgspec import Struct

from rolecall.person_names import in_simplified_script
from rolecall.results import Mention
from rolecall_models.watch_list import WatchList

LONGEST_QUOTE = 240
_LEAD_IN = 80

Mark = tuple[int, int]
"""Where the words to pick out start and stop, in characters."""


class QuotedMention(Struct, frozen=True, omit_defaults=True):
    """`heard_at` is given in the overview, whose mentions come from many conversations."""

    seq: int
    term: str
    name: str | None
    text: str
    marks: list[Mark]
    heard_at: float | None = None


def quote_mention(mention: Mention) -> QuotedMention:
    text, marks = excerpt(mention.text, marks_of(mention))
    return QuotedMention(mention.seq, mention.term, mention.name or mention.speaker, text, marks)


def marks_of(mention: Mention) -> list[Mark]:
    """A phrase that began in the utterance before is not whole in this one, so all of this one is marked."""
    return [(match.start, match.end) for match in _matcher(mention.term).spans(mention.text)] or [
        (0, len(mention.text))
    ]


def search_marks(text: str, terms: Sequence[str]) -> list[Mark]:
    """Where a search's terms are, whatever their case, accents and punctuation. A final `*` stands for any ending."""
    patterns = [
        r"[\W_]*".join(re.findall(r"[a-z0-9]+|[^\W_]", _plain(term))) + (r"[a-z0-9]*" if term.endswith("*") else "")
        for term in terms
    ]
    # Making a character plain may change its length.
    pieces = [_plain(character) for character in text]
    offsets = [0, *accumulate(map(len, pieces))]
    # Only Latin letters and digits run on, since a Chinese word has no space round it.
    edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
    found = re.finditer(f"{edge}(?:{'|'.join(patterns)}){edge}", "".join(pieces))
    return [
        (bisect_right(offsets, match.start()) - 1, bisect_right(offsets, match.end()) - 1)
        for match in found
        if match[0]
    ]


@lru_cache(maxsize=2**14)
def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", in_simplified_script(text)).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def excerpt(text: str, marks: Sequence[Mark]) -> tuple[str, list[Mark]]:
    """Of a long text, the part round its first mark."""
    first, last = min(marks, default=(0, 0))
    start = max(0, min(first - _LEAD_IN, len(text) - LONGEST_QUOTE))
    stop = start + LONGEST_QUOTE
    # It is cut between words, if there is a space to cut at.
    start = start and max(start, text.find(" ", start, first) + 1)
    if stop < len(text) and (space := text.rfind(" ", last, stop)) > 0:
        stop = space
    opening, ending = "…" * (start > 0), "…" * (stop < len(text))
    shift = len(opening) - start
    kept = [(begin + shift, min(end, stop) + shift) for begin, end in marks if begin < stop]
    return opening + text[start:stop] + ending, kept


@lru_cache(maxsize=1024)
def _matcher(term: str) -> WatchList:
    """The workers' mentions may be of terms that the monitor's own list lacks."""
    return WatchList([term])
