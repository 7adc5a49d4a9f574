"""Finding listed words and phrases in a text, at a cost that does not grow with the list."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import (
    BEFORE_QUERY,
    BEFORE_STOP,
    CONTRACTED,
    TOKEN,
    combine,
    hash_phrases,
    tokenise,
)

# The table's rows are the terms, and after them the beginnings of terms. Offsets are in bytes.
_HIT = np.dtype([("row", "i8"), ("start", "i8"), ("end", "i8")])
_UNFINISHED = -1

# Every place at which a token may end. A place too many costs only a row in the table.
_PIECE = re.compile(r"[a-z0-9]+|\S")
_SYMBOLS_AROUND = re.compile(r"([#@$€£.]?)\w.*?([+#%]*)\W*")
# A stop after a short word may only end an abbreviation, as in "Dr. Okafor".
_SENTENCE_END = re.compile(r"\w{5}\.\s|[!?。]")
_S, _APOSTROPHE = b"s'"


class Match(NamedTuple):
    """`start` and `end` count characters."""

    term: str
    start: int
    end: int


class _Term(NamedTuple):
    """Tokens leave out punctuation, so "C++" and "C" have one hash, and are told apart by what stands round them."""

    listed: str
    before: bytes
    after: bytes
    spans_sentences: bool


class WatchList:
    """Matches whole words, whatever their case and the punctuation between them, and with or without "'s"."""

    def __init__(self, terms: Iterable[str]) -> None:
        """Raises `ValueError` for a term that could never match."""
        listed: dict[str, str] = {}
        for term in filter(str.strip, terms):
            listed.setdefault(_fold(" ".join(term.split())), term.strip())
        self._terms: dict[int, list[_Term]] = {}
        rows: dict[int, int] = {}
        for row, (folded, code) in enumerate(zip(listed, hash_phrases(list(listed)).tolist(), strict=True)):
            if not code:
                raise ValueError(f"the term {listed[folded]!r} has no letter or digit")
            symbols = _SYMBOLS_AROUND.fullmatch(folded)
            before, after = map(str.encode, symbols.groups() if symbols else ("", ""))
            alike = self._terms.setdefault(rows.setdefault(code, row), [])
            alike.append(_Term(listed[folded], before, after, bool(_SENTENCE_END.search(folded))))
        beginnings = {folded[: piece.end()]: None for folded in listed for piece in _PIECE.finditer(folded)}
        self._slots = PhraseTable.of(list(listed | beginnings)).slots
        self._count = len(listed)
        self._tokens, self._hits = np.zeros(0, TOKEN), np.zeros(16, _HIT)

    def __len__(self) -> int:
        return self._count

    def scan(self, text: str, before: bytes = b"") -> tuple[list[str], bytes]:
        """The terms in a text, each once, and its last words if they may be the beginning of one.

        Give those words as `before` with the next text, to find a phrase that is cut in two.
        """
        data = before + (text if text.isascii() else _fold(text)).encode()
        hits = self._look_up(data)
        if not hits:
            return [], b""
        row, start, _ = hits[-1]
        unfinished = data[start:] + b" " if row == _UNFINISHED else b""
        return list({term: None for term, _, end in self._verified(data, hits) if end > len(before)}), unfinished

    def spans(self, text: str) -> list[Match]:
        """Where each term is in a text."""
        # Folding may change a character's length, so each is folded apart, with its accents.
        starts = [at for at, character in enumerate(text) if not at or not unicodedata.combining(character)]
        edges = [*starts, len(text)]
        pieces = [_fold(text[start:end]).encode() for start, end in zip(starts, edges[1:], strict=True)]
        data, offsets = b"".join(pieces), [0, *accumulate(map(len, pieces))]
        return [
            Match(term, edges[bisect_right(offsets, start) - 1], edges[bisect_left(offsets, end)])
            for term, start, end in self._verified(data, self._look_up(data))
        ]

    def _look_up(self, data: bytes) -> list[tuple[int, int, int]]:
        if len(data) >= len(self._tokens):
            self._tokens = np.zeros(2 * len(data) + 2, TOKEN)
        while (found := _find_terms(data, self._slots, self._count, self._tokens, self._hits)) > len(self._hits):
            self._hits = np.zeros(found, _HIT)
        return self._hits[:found].tolist() if found else []

    def _verified(self, data: bytes, hits: list[tuple[int, int, int]]) -> Iterator[tuple[str, int, int]]:
        for row, start, end in hits:
            for term in self._terms.get(row, ()):
                has_symbols = data.endswith(term.before, 0, start) and data.startswith(term.after, end)
                if has_symbols and (term.spans_sentences or not _SENTENCE_END.search(data[start:end].decode())):
                    yield term.listed, start - len(term.before), end + len(term.after)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@kernel
def _find_terms(data: bytes, slots: Array, terms: int, tokens: Array, hits: Array) -> int:
    """Fill `hits` as far as it has room, and return how many there are. An _UNFINISHED one comes last."""
    text = np.frombuffer(data, np.uint8)
    zero = int(np.int64(0))  # a literal would have the tokeniser compiled once more
    count = tokenise(text, zero, len(text), tokens, zero)
    found, unfinished = 0, -1
    for first in range(count):
        code, start = np.uint64(0), tokens[first]["start"]
        for last in range(first, count):
            token = tokens[last]
            stem_end = _end_of_possessor(text, tokens, last)
            if stem_end:
                tokenise(text, int(np.int64(token["start"])), stem_end, tokens, count)
                stem = tokens[count]["hash"]
                row = find(slots, combine(code, stem) if last > first else stem)
                if ABSENT < row < terms:
                    found = _add_hit(hits, found, row, start, stem_end)
            code = combine(code, token["hash"]) if last > first else token["hash"]
            row = find(slots, code)
            if row == ABSENT:
                break
            if row < terms:
                found = _add_hit(hits, found, row, start, token["end"])
            if last == count - 1 and unfinished < 0 and not token["marks"] & (BEFORE_STOP | BEFORE_QUERY):
                unfinished = start
    return _add_hit(hits, found, _UNFINISHED, unfinished, len(text)) if unfinished >= 0 else found


@inlined
def _end_of_possessor(text: Array, tokens: Array, at: int) -> int:
    """Where "Ada" ends in "Ada's", or 0 for any other kind of token."""
    end = tokens[at]["end"]
    if not tokens[at]["marks"] & CONTRACTED or text[end - 1] | 0x20 != _S:
        return 0
    if text[end - 2] == _APOSTROPHE:
        return int(end - 2)
    return int(end - 4) if text[end - 4] == 0xE2 and text[end - 3] == 0x80 and text[end - 2] == 0x99 else 0


@inlined
def _add_hit(hits: Array, found: int, row: int, start: int, end: int) -> int:
    if found < len(hits):
        hits[found]["row"], hits[found]["start"], hits[found]["end"] = row, start, end
    return found + 1
