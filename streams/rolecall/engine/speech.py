"""A conversation's utterances as delivered: in order or not, repeated, corrected or retracted."""

from bisect import bisect_left
from enum import Enum

from rolecall.errors import EventError
from rolecall.events import Utterance
from rolecall.limits import MAX_CHARACTERS, MAX_SEQ, MAX_SPEAKERS, MAX_UTTERANCES
from rolecall_models.transcript import Line, Transcript

# A correction this many seconds clear of the utterance that it replaces is other speech under a reused number.
NOWHERE_NEAR = 20.0


class Delivery(Enum):
    APPENDED = "appended"
    EDITED = "edited"
    REPEATED = "repeated"


APPENDED, EDITED, REPEATED = Delivery


class Speech:
    """`transcript` only grows. Corrections and late arrivals wait in `edits` until `settle` makes a new one."""

    __slots__ = ("_labels", "_last_seq", "_size", "arrivals", "count", "edits", "replaced", "transcript")

    def __init__(self) -> None:
        self.transcript = Transcript()
        self.edits: dict[int, Line | None] = {}
        self.replaced: Line | None = None  # by the latest edit
        self.count = 0
        self.arrivals = 0  # like `count`, but retractions do not lower it
        self._last_seq = -1
        self._size = 0
        self._labels: set[str | None] = {None}

    def add(self, utterance: Utterance) -> Delivery:
        """Take an utterance, or raise `EventError` having changed nothing."""
        seq, text, speaker = utterance.seq, utterance.text, utterance.speaker or None
        if seq is None:
            seq = self._last_seq + 1
        if text.isspace():
            text = ""
        if seq <= self._last_seq:
            return self._edit(Line(seq, speaker, utterance.start, utterance.end, text, utterance.opens))
        if not text:
            return REPEATED
        size = self._size + len(text)
        if speaker not in self._labels or self.count >= MAX_UTTERANCES or size > MAX_CHARACTERS or seq > MAX_SEQ:
            self._admit(seq, speaker, self.count + 1, size)
        self.transcript.append(seq, speaker, utterance.start, utterance.end, text, utterance.opens)
        self._last_seq, self._size = seq, size
        self.count += 1
        self.arrivals += 1
        return APPENDED

    def settled(self) -> Transcript:
        """The clean transcript, as if every edit had come in its place."""
        if not self.edits:
            return self.transcript
        lines: dict[int, Line | None] = {line.seq: line for line in self.transcript} | self.edits
        return Transcript(filter(None, map(lines.get, sorted(lines))))

    def settle(self) -> None:
        self.transcript, self.edits = self.settled(), {}

    def _edit(self, line: Line) -> Delivery:
        old, new = self._line(line.seq), line if line.text else None
        if old == new:
            return REPEATED
        if old and (gap := _seconds_apart(old, line)) > NOWHERE_NEAR:
            raise EventError(
                f"seq {line.seq} is already used by speech {gap:.0f} s away: the producer seems to have restarted "
                f"its numbering, and should go on from {self._last_seq + 1}"
            )
        count, size = self.count + bool(new) - bool(old), self._size + len(line.text) - len(old.text if old else "")
        self._admit(line.seq, new and new.speaker, count, size)
        self.edits[line.seq], self.count, self._size = new, count, size
        self.arrivals += old is None
        self.replaced = old
        return EDITED

    def _line(self, seq: int) -> Line | None:
        if seq in self.edits:
            return self.edits[seq]
        seqs = self.transcript.seqs
        position = bisect_left(seqs, seq)
        return self.transcript[position] if position < len(seqs) and seqs[position] == seq else None

    def _admit(self, seq: int, speaker: str | None, count: int, size: int) -> None:
        speakers = len(self._labels) - (speaker in self._labels)
        for amount, limit, what in (
            (count, MAX_UTTERANCES, "utterances"),
            (size, MAX_CHARACTERS, "characters of text"),
            (speakers, MAX_SPEAKERS, "speakers"),
            (seq, MAX_SEQ, "as a seq"),
        ):
            if amount > limit:
                raise EventError(f"a conversation may have at most {limit:,} {what}")
        self._labels.add(speaker)


def _seconds_apart(one: Line, other: Line) -> float:
    """The gap between two utterances: 0 or less if they touch, or if either has no time."""
    times = [[time for time in (line.start, line.end) if time is not None] for line in (one, other)]
    return max(map(min, times)) - min(map(max, times)) if all(times) else 0.0
