"""Makes pieces of a recogniser's list of words a column at a time, since there are tens of thousands."""

from collections.abc import Iterable
from contextlib import suppress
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
    starts, ends = in_seconds(column(words, start), per_second), in_seconds(column(words, end), per_second)
    labels = column(words, speaker)
    return list(map(Piece, texts, starts, ends, map({value: label(value) for value in set(labels)}.get, labels)))


def in_seconds(values: list[Any], per_second: int = 1) -> list[Any]:
    with suppress(TypeError):  # nearly always, all are numbers
        if hypot(*values) <= MAX_SECONDS * per_second:
            return values if per_second == 1 else [value / per_second for value in values]
    try:
        times = [None if value is None else float(value) / per_second for value in values]
        if hypot(*filter(None, times)) <= MAX_SECONDS:  # so none is out of range, or NaN
            return times
    except ValueError:
        pass
    return [seconds(value, per_second) for value in values]
