"""Puts utterances in the order in which they were spoken."""

from itertools import pairwise
from math import inf

from rolecall.readers.recording import Piece

_LEAST_JUMP = 60.0  # seconds backwards, for a clock to have started again
_SHORTEST_PART = 10  # utterances, on average


def in_time_order(tracks: list[list[Piece]]) -> list[Piece]:
    """Sort stably by start, or in a track that has only ends, by those."""
    speech = [piece for track in tracks for piece in track]
    times = []
    for track in tracks:
        if any(piece.start is not None for piece in track):
            times += _filled([piece.start for piece in track], -inf)
        else:
            times += _filled([piece.end for piece in reversed(track)], inf)[::-1]
    return [speech[index] for index in sorted(range(len(speech)), key=times.__getitem__)]


def _filled(times: list[float | None], last: float) -> list[float]:
    return [last := last if time is None else time for time in times]


def continue_clock(speech: list[Piece]) -> list[str]:
    """In joined files, and at midnight, the clock starts again. Run it on, so that sorting cannot mix the parts.

    Speech that is listed one speaker after another, or in no order, is left to be sorted.
    """
    timed = [(index, piece.start) for index, piece in enumerate(speech) if piece.start is not None]
    jumps = [(index, before, after) for (_, before), (index, after) in pairwise(timed) if after < before - _LEAST_JUMP]
    if not jumps or len(timed) < _SHORTEST_PART * (len(jumps) + 1):
        return []
    if any(after > before / 5 for _, before, after in jumps):
        return []
    parts = [speech[begin:end] for begin, end in pairwise([0, *(index for index, _, _ in jumps), len(speech)])]
    voices = [{piece.speaker for piece in part} for part in parts]
    if any(one.isdisjoint(other) for one, other in pairwise(voices)):
        return []
    for earlier, part in pairwise(parts):
        offset = max(piece.end or piece.start or 0.0 for piece in earlier)
        for piece in part:
            piece.start, piece.end = (None if at is None else round(at + offset, 3) for at in (piece.start, piece.end))
    return [f"The clock starts again after {jumps[0][1]:.0f} s, so later times were moved to follow on."]
