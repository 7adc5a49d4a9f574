"""Makes pieces of a recogniser's list of words a column at a time, since there are tens of thousands."""

from collections.abc import Iterable
from itertools import repeat
from math import hypot
from typing import Any

from rolecall.limits import MAX_SECONDS
from rolecall.readers.labels import label
from rolecall.readers.recording import Piece
from rolecall.readers.times import seconds
from rolecall.readers.vendors import Json


def column(words: list[Json], key: str) -> list[Any]:
    return list(map(dict.get, words, repeat(key)))


def word_pieces(
    words: list[Json], texts: Iterable[str], start: str, end: str, speaker: str, per_second: int = 1
) -> list[Piece]:
    """`start`, `end` and `speaker` name the fields."""
    starts, ends = _in_seconds(column(words, start), per_second), _in_seconds(column(words, end), per_second)
    return list(map(Piece, texts, starts, ends, map(label, map(dict.get, words, repeat(speaker)))))


def _in_seconds(values: list[Any], per_second: int) -> list[Any]:
    try:
        times = [None if value is None else float(value) / per_second for value in values]
        if hypot(*filter(None, times)) <= MAX_SECONDS:  # so none is out of range, or NaN
            return times
    except ValueError:
        pass
    return [seconds(value, per_second) for value in values]
