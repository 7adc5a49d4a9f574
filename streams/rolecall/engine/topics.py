"""Topic shifts and segments as results give them: by `seq` and time, with keywords."""

from collections.abc import Collection
from typing import NamedTuple

from rolecall.results import Topic, TopicShift, identified
from rolecall_models.shifts.detector import Shift
from rolecall_models.token_blocks import ANCHORED, HAS_END, HAS_START
from rolecall_models.topics.keywords import keywords_by_segment, keywords_of
from rolecall_models.tracker import Tracker
from rolecall_models.transcript import NOBODY


class _Opening(NamedTuple):
    start: float | None
    estimated: bool
    speaker: str | None


def describe_shift(conversation_id: str, tracker: Tracker, shift: Shift) -> TopicShift:
    transcript = tracker.reader.transcript
    start, estimated, speaker = _opening(tracker, shift.position)
    return identified(
        TopicShift(
            conversation_id=conversation_id,
            seq=transcript.seqs[shift.position],
            detected_at_seq=transcript.seqs[shift.decided_at],
            start=start,
            times_estimated=estimated,
            speaker=speaker,
            keywords=keywords_of(tracker.model.lexicon, transcript, shift.position, shift.decided_at + 1),
            confidence=round(shift.confidence, 3),
        )
    )


def describe_topics(tracker: Tracker, names: Collection[str]) -> list[Topic]:
    """The segments so far. Each ends where the next starts, and the last where the speech does."""
    transcript, utterances = tracker.reader.transcript, tracker.reader.utterances
    if not len(utterances):
        return []
    starts = [0, *(shift.position for shift in tracker.shifts)]
    openings = [_opening(tracker, position) for position in starts]
    ends = utterances["start"][starts[-1] :] + utterances["duration"][starts[-1] :]
    timed = int(utterances["timed"][-1])
    closing = _Opening(round(float(ends.max()), 3), not timed & HAS_END, None) if timed & ANCHORED else openings[-1]
    keywords = keywords_by_segment(tracker.model.lexicon, transcript, starts, names)
    return [
        Topic(transcript.seqs[position], own.start, after.start, own.estimated or after.estimated, own.speaker, words)
        for position, words, own, after in zip(starts, keywords, openings, [*openings[1:], closing], strict=True)
    ]


def _opening(tracker: Tracker, position: int) -> _Opening:
    """Until the source has given some time, an estimate is on no clock, and so there is no start."""
    utterance = tracker.reader.utterances[position]
    timed, number = int(utterance["timed"]), int(utterance["speaker"])
    speaker = None if number == NOBODY else tracker.reader.speakers[number]
    if not timed & ANCHORED:
        return _Opening(None, False, speaker)
    return _Opening(round(float(utterance["start"]), 3), not timed & HAS_START, speaker)
