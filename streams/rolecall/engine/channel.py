"""All that comes under one id, as a series of parts. Each part is a conversation with labels of its own.

The next part begins before a limit, when `split_every` says so, and when the producer starts its numbering again.
Only the last two parts decide where an event goes, so a channel can run for ever in flat memory.
"""

from collections.abc import Mapping
from itertools import count

from msgspec.structs import replace

from rolecall.engine.context import Context
from rolecall.engine.conversation import Conversation
from rolecall.engine.inheritance import continuation, fresh_start
from rolecall.engine.log import Gap, PartEnd, PartStart
from rolecall.engine.part_ids import canonical_id, part_id, part_number
from rolecall.engine.redelivery import NEIGHBOURS, Likeness, Redelivery, continues_resending, likeness
from rolecall.engine.speech import FullError, ReusedSeqError, as_utterance
from rolecall.engine.splitting import SplitPoint
from rolecall.errors import EventError
from rolecall.events import Close, Event, Open, RecogniserMessage, Utterance, Verdict
from rolecall.limits import MAX_LABEL_LENGTH
from rolecall_models.transcript import Line


class Channel:
    """`number` is that of the newest part. `current` is None if that part has been forgotten or has expired."""

    __slots__ = ("context", "current", "holds_splits", "id", "number", "parts", "previous", "published")

    def __init__(self, channel: str, context: Context) -> None:
        self.id, self.context = channel, context
        self.number = 0
        self.holds_splits = False
        self.parts: dict[str, Conversation] = {}
        self.current: Conversation | None = None
        self.previous: Conversation | None = None
        self.published: Mapping[str, Mapping[int, str]] | None = None

    def accept(self, event: Event) -> Conversation | None:
        """Give an event to its part, and return that. Raises `EventError`, having changed nothing."""
        part = self.current
        if event.conversation_id != self.id or (type(event) is Verdict and self.number):
            return self._accept_addressed(event)
        if part is None:
            return self._accept_first(event)
        if type(event) is not Utterance:
            return self._accept_other(part, event)
        is_next = event.seq is None or event.seq == part.speech.last_seq + 1
        if is_next and not part.redelivery and not (self.previous and self.previous.redelivery):
            return self._append(part, event)
        return self._place(part, event)

    @property
    def has_redelivery(self) -> bool:
        """Whether some of what it has taken may yet move to a part that has not begun."""
        return any(part and part.redelivery for part in (self.current, self.previous))

    def only_adds(self, utterance: Utterance) -> bool:
        """Whether the utterance follows all that the newest part has."""
        return self.current is not None and (utterance.seq is None or utterance.seq > self.current.speech.last_seq)

    def is_quick(self, event: Event) -> bool:
        """Whether the event is sure to cost the same however long the channel's parts are."""
        part = self.current
        if part is None or event.conversation_id != self.id or part.closed_by or part.redelivery:
            return False
        is_next = type(event) is Utterance and event.seq in (None, part.speech.last_seq + 1)
        may_split = part.is_nearly_full or bool(part.clock and part.clock.is_near)
        is_following = part.reporter.is_following and part.entries < part.reporter.schedule.due_at_entry
        return (is_next or type(event) is RecogniserMessage) and is_following and not may_split

    def note_gap(self) -> None:
        (self.current or self._begin(PartStart() if self.number else None)).accept(Gap())

    def new_part(self, conversation_id: str) -> Conversation:
        part = Conversation(conversation_id, self.context)
        if self.published and conversation_id in self.published:
            part.reporter.published = self.published[conversation_id]
        return part

    def hold(self, part: Conversation, number: int) -> None:
        """Add a part, and learn that the newest has at least this number."""
        self.parts[part.id] = part
        self.advance(number)

    def advance(self, number: int) -> None:
        self.number = max(self.number, number)
        self.current = self.parts.get(part_id(self.id, self.number))
        self.previous = self.parts.get(part_id(self.id, self.number - 1)) if self.current else None

    def release(self, conversation_id: str) -> None:
        self.parts.pop(conversation_id, None)
        self.context.drop(conversation_id)
        self.advance(0)

    def restart(self, current: Conversation, overwritten: Conversation | None) -> Conversation:
        """Begin a part for a new numbering, and move to it what has come of that already."""
        lines: dict[int, Line] = {}
        if overwritten:
            for part in filter(None, (self.previous, overwritten)):
                is_source = part is overwritten or not current.start.from_seq
                if part.redelivery and is_source:
                    lines |= {line.seq: line for line in part.redelivery.speech_delivered()}
        announcement = current.redelivery and current.redelivery.announcement
        if overwritten and overwritten is not current:
            overwritten.accept(PartEnd(undo_overwrites=True))
        current.accept(PartEnd(undo_overwrites=overwritten is current, undo_announcement=bool(announcement)))
        part = self._begin(fresh_start(current, announcement.events if announcement else ()))
        for seq in sorted(lines):
            part.accept(as_utterance(self.id, lines[seq]))
        part.reporter.split_point = None
        return part

    def begin_day(self, current: Conversation) -> Conversation:
        if current.is_withheld:
            return self.restart(current, None)
        current.accept(PartEnd())
        return self._begin(fresh_start(current))

    def split(self, current: Conversation, point: SplitPoint | None, more_seqs: int = 0) -> Conversation:
        """Go on in a new part: from a point among the last utterances, or else from here."""
        current.finish_sentences()
        speech = current.speech
        from_seq = point.seq if point else speech.last_seq + 1
        lines = [line._replace(seq=line.seq + more_seqs) for line in speech.lines_between(from_seq, speech.last_seq)]
        start = continuation(current, from_seq + more_seqs, lines)
        if from_seq < speech.first_seq:
            start = replace(start, lost_after_seq=start.from_seq - 1)
        current.accept(PartEnd(before_seq=from_seq))
        part = self._begin(start)
        if point and point.shift:
            self.context.results.append(part.reporter.addressed(point.shift))
            part.reporter.last_shift_seq = point.seq
        return part

    def _check_id(self) -> None:
        """An event's own limit is higher, to leave room for a part's number."""
        if len(self.id) > MAX_LABEL_LENGTH:
            raise EventError(f"a conversation_id may have at most {MAX_LABEL_LENGTH} characters")

    def _accept_first(self, event: Event) -> Conversation | None:
        if self.number and type(event) is Close:
            return None
        self._check_id()
        number = self._next_number()
        part = self.new_part(part_id(self.id, number))
        part.accept(event)
        self.hold(part, number)
        return part

    def _accept_addressed(self, event: Event) -> Conversation | None:
        """The event names one part, as a correction from the monitor or a verdict does."""
        name, number = canonical_id(event.conversation_id), part_number(event.conversation_id)
        part = self.parts.get(name)
        if part.is_retired if part else number <= self.number:
            raise EventError(f"the part {name} is no longer held, so it cannot be changed")
        if part is None and self.current is None and number == self._next_number():
            return self._accept_first(event)
        if part is None:
            self._check_id()
            part = self.new_part(name)
            part.clock = None
            part.accept(event)
            self.hold(part, 0)
        elif part is self.current and type(event) is not Verdict and type(event) is not Utterance:
            return self._accept_other(part, event, is_addressed=True)
        else:
            part.accept(event)
            part.reporter.split_point = None
        return part

    def _accept_other(self, part: Conversation, event: Event, *, is_addressed: bool = False) -> Conversation:
        if type(event) is Open and not is_addressed:
            end_corrections(part, event)
        if type(event) is Close:
            part = self._settle_doubts(part, event)
            if self.previous and not is_addressed:
                self.previous.accept(event)
        elif type(event) is Open and not is_addressed and _is_another_day(part, event):
            part = self.begin_day(part)
        elif type(event) is RecogniserMessage and part.is_nearly_full:
            part = self.split(part, None)
        try:
            part.accept(event)
        except FullError:
            part = self.split(part, None)
            part.accept(event)
        return self._split_if_due(part)

    def _append(self, part: Conversation, utterance: Utterance) -> Conversation:
        try:
            part.accept(utterance)
        except FullError:
            if not part.speech.count:
                raise
            part = self.split(part, None)
            part.accept(utterance)
        return self._split_if_due(part) if part.reporter.split_point else part

    def _place(self, part: Conversation, utterance: Utterance) -> Conversation:
        """Find the part for an utterance that may not simply be the next."""
        previous, seq = self.previous, utterance.seq
        if previous and seq is not None and _repeats_previous(part, previous, utterance, seq):
            previous.accept(utterance)
            if not part.speech.has(utterance):
                return previous
        if seq is None or seq > part.speech.last_seq:
            return self._go_on(part, utterance)
        if seq >= part.start.from_seq:
            return self._edit(part, part, utterance, seq)
        if previous and seq >= previous.start.from_seq:
            return self._edit(part, previous, utterance, seq)
        if not utterance.text.strip():
            raise EventError(f"seq {seq} belongs to an earlier part: retract it under that part's conversation_id")
        return self._append(self.restart(part, None), utterance)

    def _go_on(self, part: Conversation, utterance: Utterance) -> Conversation:
        if utterance.text.strip():
            part, previous = self._settle_doubts(part, utterance), self.previous
            if previous:
                previous.end_redelivery()
                if utterance.seq is not None and _resumes_previous(part, previous, utterance.seq):
                    part.accept(PartEnd())
                    part = self._begin(continuation(previous, previous.speech.last_seq + 1, ()))
        return self._append(part, utterance)

    def _edit(self, current: Conversation, part: Conversation, utterance: Utterance, seq: int) -> Conversation:
        try:
            part.accept(utterance)
        except ReusedSeqError:
            old, redelivery = part.speech.line(seq), part.redelivery or Redelivery(part.speech)
            is_other = old is not None and likeness(old.text, utterance.text) is not Likeness.SAME
            if not utterance.text.strip() or not (is_other or redelivery.is_at_start(seq)):
                raise
            run = redelivery.overwrites
            is_same_run = run is None or redelivery.are_neighbours(run.last_seq, seq)
            current = self.restart(current, part if is_same_run else None)
            current.accept(utterance)
            return current
        return self.restart(current, part) if part.redelivery and part.redelivery.is_restart() else part

    def _settle_doubts(self, current: Conversation, event: Close | Utterance) -> Conversation:
        for part in filter(None, (current, self.previous)):
            if part.redelivery and part.redelivery.is_restart(ended_by=event):
                return self.restart(current, part)
        return current

    def _split_if_due(self, part: Conversation) -> Conversation:
        point = part.reporter.split_point
        return self.split(part, point) if point and not self.holds_splits else part

    def _next_number(self) -> int:
        return next(number for number in count(self.number + 1) if part_id(self.id, number) not in self.parts)

    def _begin(self, start: PartStart | None) -> Conversation:
        if self.previous:
            self.previous.accept(Close(self.id))
            if not self.context.keeps_parts:
                self.previous.is_retired = True
                self.context.retired.append(self.previous.id)
        number = self._next_number()
        part = self.new_part(part_id(self.id, number))
        self.hold(part, number)
        if start:
            part.accept(start)
        return part


def _is_another_day(part: Conversation, event: Open) -> bool:
    dates = (part.statements.date, event.date)
    return bool(part.closed_by and part.speech.count and all(dates) and dates[0] != dates[1])


def end_corrections(part: Conversation, event: Open) -> None:
    """Give the labels that are withheld, if the event shows that their statements were not the next meeting's."""
    announcement = part.redelivery and part.redelivery.announcement
    if part.closed_by and part.is_withheld and announcement and announcement.is_superseded_by(event):
        part.accept(Close(part.channel))


def _repeats_previous(part: Conversation, previous: Conversation, utterance: Utterance, seq: int) -> bool:
    """Whether the numbering before the present one is being sent again."""
    if part.start.from_seq or not (previous.redelivery or part.speech.line(seq)):
        return False
    return continues_resending(previous.speech, previous.redelivery, seq) and previous.speech.has(utterance)


def _resumes_previous(part: Conversation, previous: Conversation, seq: int) -> bool:
    """Whether a live producer goes on with its numbering, after other speech was sent under its id."""
    follows_previous = 0 < seq - previous.speech.last_seq <= NEIGHBOURS
    return not part.start.from_seq and follows_previous and seq > part.speech.last_seq + NEIGHBOURS + 1
