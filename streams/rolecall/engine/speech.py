"""A conversation's utterances as delivered: in order or not, repeated, corrected or retracted."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import Enum

from rolecall.errors import EventError
from rolecall.events import Utterance
from rolecall.limits import MAX_CHARACTERS, MAX_SEQ, MAX_SPEAKERS, MAX_UTTERANCES
from rolecall_models.transcript import Line, Run, Transcript

# A correction this many seconds clear of the utterance that it replaces is other speech under a reused number.
NOWHERE_NEAR = 20.0
NEARLY = 0.99  # of a limit


class FullError(EventError):
    """The event would take a conversation past a limit."""


class ReusedSeqError(EventError):
    """The utterance has the number of another that was said at quite another time."""


class Delivery(Enum):
    APPENDED = "appended"
    EDITED = "edited"
    REPEATED = "repeated"


APPENDED, EDITED, REPEATED = Delivery


class Speech:
    """`transcript` only grows. Corrections and late arrivals wait in `edits` until `settle` makes a new one.

    The new one is built only when it is asked for, so that restoring a log builds one however often it settled.
    """

    __slots__ = (
        "_settled_edits",
        "_transcript",
        "arrivals",
        "characters",
        "count",
        "edits",
        "first_seq",
        "is_numbered",
        "labels",
        "last_seq",
        "length",
        "replaced",
    )

    def __init__(self) -> None:
        self._transcript = Transcript()
        self._settled_edits: dict[int, Line | None] = {}
        self.edits: dict[int, Line | None] = {}
        self.replaced: Line | None = None  # by the latest edit
        self.length = 0  # of `transcript`
        self.count = 0  # with the edits in place
        self.arrivals = 0  # like `count`, but retractions do not lower it
        self.characters = 0
        self.first_seq = self.last_seq = -1
        self.is_numbered = True
        self.labels: set[str | None] = set()

    @property
    def transcript(self) -> Transcript:
        if self._settled_edits:
            self._transcript, self._settled_edits = _edited(self._transcript, self._settled_edits), {}
        return self._transcript

    @property
    def is_nearly_full(self) -> bool:
        shares = (self.count / MAX_UTTERANCES, self.characters / MAX_CHARACTERS, len(self.labels) / MAX_SPEAKERS)
        return max(shares) > NEARLY

    def add(self, utterance: Utterance) -> Delivery:
        """Take an utterance, or raise `EventError` having changed nothing."""
        seq, text, speaker = utterance.seq, utterance.text, utterance.speaker or None
        if seq is None:
            seq, self.is_numbered = self.last_seq + 1, False
        elif seq <= self.last_seq:
            return self._edit(_as_line(seq, utterance))
        if not text or text.isspace():
            return REPEATED
        size = self.characters + len(text)
        if speaker not in self.labels or self.count >= MAX_UTTERANCES or size > MAX_CHARACTERS or seq > MAX_SEQ:
            self._admit(seq, speaker, self.count + 1, size)
        self._transcript.append(seq, speaker, utterance.start, utterance.end, text, utterance.opens)
        self.last_seq, self.characters = seq, size
        self.length += 1
        self.count += 1
        self.arrivals += 1
        return APPENDED

    def add_run(self, utterances: Sequence[Utterance]) -> bool:
        """Append these utterances if each simply follows the one before, within the limits. Tell whether they did."""
        seqs = list(range(self.last_seq + 1, self.last_seq + 1 + len(utterances)))
        given = [each.seq for each in utterances]
        is_numbered = given == seqs
        if not self.count or not (is_numbered or given.count(None) == len(given)):
            return False
        texts, speakers = [each.text for each in utterances], [each.speaker or None for each in utterances]
        size, labels = self.characters + sum(map(len, texts)), self.labels.union(speakers)
        fits = self.count + len(seqs) <= MAX_UTTERANCES and size <= MAX_CHARACTERS and len(labels) <= MAX_SPEAKERS
        if not fits or seqs[-1] > MAX_SEQ or not all(texts) or any(map(str.isspace, texts)):
            return False
        starts, ends = [each.start for each in utterances], [each.end for each in utterances]
        self._transcript.extend(Run(seqs, speakers, starts, ends, texts, [each.opens for each in utterances]))
        self.last_seq, self.characters, self.labels = seqs[-1], size, labels
        self.is_numbered &= is_numbered
        self.length += len(seqs)
        self.count += len(seqs)
        self.arrivals += len(seqs)
        return True

    def settled(self) -> Transcript:
        """The clean transcript, as if every edit had come in its place."""
        return _edited(self.transcript, self.edits) if self.edits else self.transcript

    def settle(self) -> None:
        self._settled_edits |= self.edits
        self.edits, self.length = {}, self.count

    def line(self, seq: int) -> Line | None:
        for edits in (self.edits, self._settled_edits):
            if seq in edits:
                return edits[seq]
        seqs = self._transcript.seqs
        position = bisect_left(seqs, seq)
        return self._transcript[position] if position < len(seqs) and seqs[position] == seq else None

    def lines_between(self, first: int, last: int) -> list[Line]:
        """The clean lines whose numbers lie in this range, ends included."""
        seqs, span = self._transcript.seqs, range(first, last + 1)
        found = set(seqs[bisect_left(seqs, first) : bisect_right(seqs, last)])
        for edits in (self.edits, self._settled_edits):
            found.update(
                filter(edits.__contains__, span) if last - first < len(edits) else filter(span.__contains__, edits)
            )
        return list(filter(None, map(self.line, sorted(found))))

    def has(self, utterance: Utterance) -> bool:
        return utterance.seq is not None and self.line(utterance.seq) == _as_line(utterance.seq, utterance)

    def put(self, seq: int, line: Line | None) -> None:
        """Replace or remove a line, with no checks."""
        old = self.line(seq)
        self.count += bool(line) - bool(old)
        self.characters += len(line.text if line else "") - len(old.text if old else "")
        self.edits[seq] = line

    def _edit(self, line: Line) -> Delivery:
        old, new = self.line(line.seq), line if line.text else None
        if old == new:
            return REPEATED
        if old and (gap := _seconds_apart(old, line)) > NOWHERE_NEAR:
            raise ReusedSeqError(
                f"seq {line.seq} is already used by speech {gap:.0f} s away: to move an utterance that far, retract it "
                f"first, and number new speech from {self.last_seq + 1}"
            )
        size = self.characters + len(line.text) - len(old.text if old else "")
        self._admit(line.seq, new and new.speaker, self.count + bool(new) - bool(old), size)
        self.put(line.seq, new)
        self.arrivals += old is None
        self.replaced = old
        return EDITED

    def _admit(self, seq: int, speaker: str | None, count: int, size: int) -> None:
        speakers = len(self.labels) + (speaker not in self.labels) - (speaker is None or None in self.labels)
        for amount, limit, what in (
            (count, MAX_UTTERANCES, "utterances"),
            (size, MAX_CHARACTERS, "characters of text"),
            (speakers, MAX_SPEAKERS, "speakers"),
        ):
            if amount > limit:
                raise FullError(f"a conversation may have at most {limit:,} {what}")
        if seq > MAX_SEQ:
            raise EventError(f"a conversation may have at most {MAX_SEQ:,} as a seq")
        self.labels.add(speaker)
        if not 0 <= self.first_seq <= seq:
            self.first_seq = seq


def as_utterance(conversation_id: str, line: Line) -> Utterance:
    return Utterance(conversation_id, line.text, line.seq, line.speaker, line.start, line.end, line.opens)


def _as_line(seq: int, utterance: Utterance) -> Line:
    text = "" if utterance.text.isspace() else utterance.text
    return Line(seq, utterance.speaker or None, utterance.start, utterance.end, text, utterance.opens)


def _edited(transcript: Transcript, edits: dict[int, Line | None]) -> Transcript:
    lines: dict[int, Line | None] = {line.seq: line for line in transcript} | edits
    return Transcript(filter(None, map(lines.get, sorted(lines))))


def _seconds_apart(one: Line, other: Line) -> float:
    """The gap between two utterances: 0 or less if they touch, or if either has no time."""
    times = [[time for time in (line.start, line.end) if time is not None] for line in (one, other)]
    return max(map(min, times)) - min(map(max, times)) if all(times) else 0.0
