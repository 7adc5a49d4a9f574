"""Puts utterances in the order in which they were spoken, and doubts the times that cannot be right."""

from itertools import pairwise
from math import inf

from rolecall.readers.recording import Piece

_LEAST_JUMP = 60.0  # seconds backwards, for a clock to have started again
_SHORTEST_PART = 10  # utterances, on average
FASTEST_SPEECH = 120  # characters a second, which is six times a brisk pace
_ENOUGH_CHARACTERS = 100
_LONGEST_UTTERANCE = 600.0  # seconds


def in_time_order(tracks: list[list[Piece]]) -> tuple[list[Piece], list[str]]:
    """Sort stably by start, or in a track that has only ends, by those. Also gives any warning."""
    speech = [piece for track in tracks for piece in track]
    starts = [piece.start for piece in speech if piece.start is not None]
    if len(tracks) == 1 and starts == sorted(starts) and (starts or speech[-1].end is None):
        return speech, []
    warnings = _continue_clock(speech) if len(tracks) == 1 else []
    times = []
    for track in tracks:
        if any(piece.start is not None for piece in track):
            times += _filled([piece.start for piece in track], -inf)
        else:
            times += _filled([piece.end for piece in reversed(track)], inf)[::-1]
    return [speech[index] for index in sorted(range(len(speech)), key=times.__getitem__)], warnings


def _filled(times: list[float | None], last: float) -> list[float]:
    return [last := last if time is None else time for time in times]


def _continue_clock(speech: list[Piece]) -> list[str]:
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
        shift(part, max(piece.end or piece.start or 0.0 for piece in earlier))
    return [f"The clock starts again after {jumps[0][1]:.0f} s, so later times were moved to follow on."]


def shift(speech: list[Piece], seconds: float) -> None:
    for piece in speech:
        piece.start = None if piece.start is None else round(piece.start + seconds, 3)
        piece.end = None if piece.end is None else round(piece.end + seconds, 3)


def drop_impossible_times(speech: list[Piece]) -> list[str]:
    """Leave the engine to estimate times that nobody could have kept to, so that they are not given as measured."""
    timed = [piece for piece in speech if piece.start is not None]
    durations = [piece.end - piece.start for piece in timed if piece.end is not None and piece.start is not None]
    if not timed:
        return []
    first, last = timed[0].start or 0.0, timed[-1].end or timed[-1].start or 0.0
    characters = sum([len(piece.text) for piece in (timed if timed[-1].end is not None else timed[:-1])])
    too_fast = characters / FASTEST_SPEECH if characters >= _ENOUGH_CHARACTERS else 0.0
    if last - first < too_fast or (first == last == 0 and len(timed) > 1):
        for piece in speech:
            piece.start = piece.end = None
        return [f"The times are implausible, and were left out: all the speech falls within {last - first:.1f} s."]
    if len(durations) == len(timed) and sum(durations) < too_fast / 3:
        doubted = timed
    elif max(durations, default=0.0) > _LONGEST_UTTERANCE:
        doubted = [piece for piece in timed if piece.end and piece.end - (piece.start or 0) > _LONGEST_UTTERANCE]
    else:
        return []
    for piece in doubted:
        piece.end = None
    return [f"End times are implausible, and were left out: {len(doubted)}, from {doubted[0].start:.0f} s on."]
