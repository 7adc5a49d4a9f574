"""Fits a turn's revised utterances to the `seq` numbers that were sent for it."""

from rolecall.events import Utterance
from rolecall.readers.regroup import join_words
from rolecall.readers.speech import Piece

_NEAR = 10.0  # seconds; the engine refuses a correction that is far from what it corrects


def merge_down_to(utterances: list[Piece], count: int) -> None:
    """An extra utterance would be numbered after later speech, so join one speaker's neighbours to avoid it."""
    kept: list[Piece] = []
    surplus = len(utterances) - count
    for utterance in utterances:
        if surplus > 0 and kept and kept[-1].speaker == utterance.speaker:
            kept[-1].text, kept[-1].end = join_words((kept[-1].text, utterance.text)), utterance.end
            surplus -= 1
        else:
            kept.append(utterance)
    utterances[:] = kept


def matched_by_time(
    revised: list[Piece], sent: list[Utterance | None], offset: float
) -> tuple[list[Utterance | None], list[Utterance]]:
    """What each revised utterance corrects, if anything, and what is left to retract."""
    waiting = [utterance for utterance in reversed(sent) if utterance]
    matches: list[Utterance | None] = []
    retracted = []
    for piece in revised:
        while waiting and _is_before(waiting[-1].end, piece.start, offset):
            retracted.append(waiting.pop())
        matches.append(waiting.pop() if waiting and not _is_before(piece.end, waiting[-1].start, -offset) else None)
    return matches, retracted + waiting


def _is_before(end: float | None, start: float | None, offset: float) -> bool:
    return end is not None and start is not None and start + offset - end > _NEAR
