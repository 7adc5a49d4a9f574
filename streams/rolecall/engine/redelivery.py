"""Tells corrections from a producer that has started its numbering again.

Both arrive as a `seq` that is already in use. Each such utterance is taken as a correction, but the line that it
replaces is kept until the conversation goes on or closes. If the run turns out to be new speech, it is undone.
"""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from rolecall.engine.speech import Speech
from rolecall.engine.statements import Statements
from rolecall.events import Close, ClosedBy, Open, RoleVerdict, SpeakerUpdate, Utterance
from rolecall_models.transcript import Line

# How many overwrites in a row show new speech.
UNRELATED_AT_START = 3
UNRELATED_ANYWHERE = 8
REWORDED_AFTER_CLOSE = 8
# Utterances this many places apart still count as neighbours, since delivery may be out of order.
NEIGHBOURS = 3
LEAST_SHARED = 0.5

# In scripts without spaces, each character counts as a word.
_words = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\u0e00-\u0e7f\u3040-\u9fff]+").findall


class Likeness(IntEnum):
    SAME = 0
    """The same words with some added or dropped, or similar ones at exactly the same times."""
    REWORDED = 1
    UNRELATED = 2


def likeness(old: str, new: str) -> Likeness:
    before, after = (set(_words(text.casefold())) for text in (old, new))
    shared = len(before & after)
    if shared == min(len(before), len(after)):
        return Likeness.SAME
    return Likeness.REWORDED if 2 * shared >= LEAST_SHARED * (len(before) + len(after)) else Likeness.UNRELATED


@dataclass(slots=True)
class Overwrites:
    """A run of edits to neighbouring lines, and how the conversation stood before it."""

    closed_by: ClosedBy | None
    verdict: dict[str, RoleVerdict]
    first_seq: int
    last_seq: int
    before: "Overwrites | None"
    """The run before, if it lies earlier in the conversation. Repeats may be all that parts the two."""
    follows_open: bool
    replaced: dict[int, Line | None] = field(default_factory=dict)
    likenesses: list[Likeness] = field(default_factory=list)
    has_same_times: bool = False

    def note(self, seq: int, old: Line | None, new: Line | None) -> None:
        self.first_seq, self.last_seq = min(self.first_seq, seq), seq
        if old and seq not in self.replaced:
            found = likeness(old.text, new.text) if new else Likeness.SAME
            self.has_same_times = bool(new and old.start is not None and (old.start, old.end) == (new.start, new.end))
            self.likenesses.append(Likeness.SAME if self.has_same_times and found is Likeness.REWORDED else found)
        self.replaced.setdefault(seq, old)

    def ends_in(self, count: int, least: Likeness) -> bool:
        return len(self.likenesses) >= count and min(self.likenesses[-count:]) >= least


@dataclass(slots=True)
class Announcement:
    """What is stated of a conversation that has speech, and may be about the next: an `open`, and `speaker` events."""

    statements_before: Statements
    has_open: bool
    events: dict[Open | SpeakerUpdate, None] = field(default_factory=dict)
    _namings: dict[str, SpeakerUpdate] = field(default_factory=dict)

    def is_doubtful(self, event: Open | SpeakerUpdate, statements: Statements) -> bool:
        """Whether this is the first of them to change anything, and may well be about the next meeting."""
        is_first = self.has_open and self.statements_before == statements
        return is_first and (isinstance(event, SpeakerUpdate) or statements.is_other_than(event))

    def is_superseded_by(self, event: Open) -> bool:
        """Whether the event contradicts these, which were then corrections. A new source never is one."""
        announced = Statements()
        for each in self.events:
            announced.update(each)
        return announced.source in (None, self.statements_before.source) and announced.is_contradicted_by(event)

    def note(self, event: Open | SpeakerUpdate) -> None:
        if not self.has_open and isinstance(event, SpeakerUpdate) and event.name:
            # A meeting begins with one name for each label, so an earlier one was a correction to the last.
            if (earlier := self._namings.get(event.speaker, event)) != event:
                self.statements_before.update(earlier)
                del self.events[earlier]
            self._namings[event.speaker] = event
        self.events.pop(event, None)
        self.events[event] = None


class Redelivery:
    """What has come since a conversation last went on or closed."""

    __slots__ = ("_speech", "announcement", "held_mentions", "overwrites", "resent_through")

    def __init__(self, speech: Speech) -> None:
        self._speech = speech
        self.overwrites: Overwrites | None = None
        self.announcement: Announcement | None = None
        self.resent_through = -1
        self.held_mentions: list[tuple[Line, list[str]]] = []
        """Of overwrites that may be the next part's speech."""

    def note_overwrite(
        self, seq: int, old: Line | None, new: Line | None, closed_by: ClosedBy | None, verdict: dict[str, RoleVerdict]
    ) -> list[tuple[Line, list[str]]]:
        """If this begins another run, the last was corrections after all, and its held mentions are returned."""
        released: list[tuple[Line, list[str]]] = []
        run = self.overwrites
        if run is None or not self.are_neighbours(run.last_seq, seq):
            follows_open = self.announcement is not None and self.announcement.has_open
            before = run if run and run.last_seq < seq else None
            run = self.overwrites = Overwrites(closed_by, verdict, seq, seq, before, follows_open)
            released, self.held_mentions = self.held_mentions, []
        run.note(seq, old, new)
        return released

    @property
    def is_in_doubt(self) -> bool:
        """Whether the last overwrites may well be the next meeting's first words."""
        run = self.overwrites
        return run is not None and run.ends_in(1, Likeness.UNRELATED) and self.is_at_start(run.first_seq)

    def undo_overwrites(self) -> Overwrites | None:
        """Undo the last run, and those before it in one unbroken delivery from the start. Returns the earliest."""
        run, self.overwrites, self.held_mentions = self.overwrites, None, []
        while run:
            for seq, line in run.replaced.items():
                self._speech.put(seq, line)
            if not (run.before and self.is_first(run.first_seq)):
                break
            run = run.before
        return run

    def is_restart(self, *, ended_by: Close | Utterance | None = None) -> bool:
        """Whether the overwrites are new speech. Once the run has ended, a doubt is settled by keeping both."""
        run = self.overwrites
        if run is None or not run.likenesses:
            return False
        if not self.is_at_start(run.first_seq):
            return run.ends_in(UNRELATED_ANYWHERE, Likeness.UNRELATED)
        if run.ends_in(UNRELATED_AT_START, Likeness.UNRELATED):
            return True
        count = len(run.likenesses)
        if ended_by and count < REWORDED_AFTER_CLOSE:
            is_other = run.ends_in(1, Likeness.UNRELATED) and run.ends_in(count, Likeness.REWORDED)
            is_from_start = is_other and not run.has_same_times and self.is_first(run.first_seq)
            return is_from_start and self._may_be_next(run, ended_by)
        is_unbroken = bool(run.closed_by) and run.last_seq - run.first_seq <= count * self._step()
        return is_unbroken and run.ends_in(max(count, REWORDED_AFTER_CLOSE), Likeness.REWORDED)

    def _may_be_next(self, run: Overwrites, ended_by: Close | Utterance) -> bool:
        """Whether more than its words suggests that a short run is another meeting."""
        speech = self._speech
        if run.follows_open or (run.closed_by and isinstance(ended_by, Utterance)):
            return True
        return speech.count > 1 and bool(run.closed_by or not speech.is_numbered or len(run.likenesses) == speech.count)

    def is_first(self, seq: int) -> bool:
        """Whether the conversation has been delivered again from its first line up to this one."""
        return seq <= max(self._speech.first_seq, self.resent_through)

    def is_at_start(self, seq: int) -> bool:
        return self.is_first(seq) or self.are_neighbours(seq, self._speech.first_seq)

    def are_neighbours(self, one: int, other: int) -> bool:
        return abs(one - other) <= NEIGHBOURS * self._step()

    def speech_delivered(self) -> list[Line]:
        """What would be the start of the new speech: the repeats, such as a standing greeting, and the overwrites."""
        lines = {line.seq: line for line in self._speech.lines_between(0, self.resent_through)}
        for seq in self.overwrites.replaced if self.overwrites else ():
            if line := self._speech.line(seq):
                lines[seq] = line
        return [lines[seq] for seq in sorted(lines)]

    def _step(self) -> float:
        speech = self._speech
        return max(1.0, (speech.last_seq - speech.first_seq) / max(1, speech.count - 1))


def continues_resending(speech: Speech, redelivery: Redelivery | None, seq: int) -> bool:
    """Whether this is the first line, or the next after those that have been delivered again from the first."""
    if seq <= speech.first_seq:
        return True
    through = redelivery.resent_through if redelivery else -1
    return 0 <= through < seq <= through + NEIGHBOURS * (speech.last_seq // max(1, speech.count) + 1) and (
        not speech.lines_between(through + 1, seq - 1)
    )
