"""One conversation's life. Every transition is here, and depends on the entries of its log alone.

    open --close, or the end of a part--> closed at revision n --new or corrected speech--> open
                                          closed at revision n --new statement or verdict--> closed at revision n + 1

An `open` event after a close may be the next meeting's. If it looks so, the next revision is withheld until a close,
and never comes if new speech takes the event to the next part first.

Analysis is put off until a result is due, and a shift names the utterance at which it was decided, however late it
is collected. So results do not depend on batching, and restoring a log analyses nothing.
"""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import NamedTuple

from rolecall.engine.context import Context
from rolecall.engine.log import Gap, LogEntry, PartEnd, PartStart, Sent, StepOver
from rolecall.engine.mentions import TermSpotter
from rolecall.engine.part_ids import channel_of
from rolecall.engine.recognised import RecognisedSpeech
from rolecall.engine.redelivery import Announcement, Redelivery, continues_resending
from rolecall.engine.reporter import Reporter
from rolecall.engine.speech import APPENDED, NEARLY, REPEATED, FullError, Speech
from rolecall.engine.splitting import SplitClock
from rolecall.engine.statements import Statements
from rolecall.errors import EventError
from rolecall.events import Close, ClosedBy, Open, RecogniserMessage, SpeakerUpdate, Utterance, Verdict
from rolecall.limits import MAX_LOG_ENTRIES
from rolecall.results import rejection
from rolecall_models.shifts.detector import STRIDE
from rolecall_models.transcript import Line

_FIRST_PART = PartStart()


class ConversationState(NamedTuple):
    """`statements` is the conversation's own, so read it and do not change it."""

    statements: Statements
    closed_by: ClosedBy | None
    revision: int
    utterances: int
    channel: str


class Conversation:
    """A whole conversation, or one part of a channel. Its `reporter` analyses it and queues its results."""

    def __init__(self, conversation_id: str, context: Context) -> None:
        self.id, self.channel = conversation_id, channel_of(conversation_id)
        self.speech = Speech()
        self.reporter = Reporter(self.id, self.channel, context, self.speech)
        self.start = _FIRST_PART
        self.closed_by: ClosedBy | None = None
        self.has_ended = self.is_retired = self.is_withheld = False
        self.entries = 0
        self.redelivery: Redelivery | None = None
        self.recognised: RecognisedSpeech | None = None
        self.clock = SplitClock(context.split_every) if context.split_every else None
        self._last_appended_entry = -1
        self._spotter = TermSpotter(context.method.watch_list) if context.method.watch_list else None

    @property
    def statements(self) -> Statements:
        return self.reporter.statements

    @property
    def is_nearly_full(self) -> bool:
        return self.entries > NEARLY * MAX_LOG_ENTRIES or self.speech.is_nearly_full

    @property
    def awaits_close(self) -> bool:
        return self.closed_by is None or self.is_withheld

    def state(self) -> ConversationState:
        closed_by = None if self.awaits_close else self.closed_by
        return ConversationState(self.statements, closed_by, self.reporter.revision, self.speech.count, self.channel)

    def mark(self) -> Sent:
        reporter, resent = self.reporter, self.redelivery.resent_through if self.redelivery else -1
        return Sent(
            reporter.last_shift_seq, reporter.utterances_at_snapshot, reporter.revision, resent, self.is_withheld
        )

    def accept(self, entry: LogEntry) -> None:
        """Take an entry, and log it if it changes anything. Raises `EventError`, having changed nothing."""
        if self.entries >= MAX_LOG_ENTRIES and not isinstance(entry, Close | PartEnd | StepOver):
            raise FullError(f"a conversation may have at most {MAX_LOG_ENTRIES:,} events")
        if (self._say(entry) if type(entry) is Utterance else self._take(entry)) or not self.entries:
            self.entries += 1
            reporter = self.reporter
            if reporter.context.unsaved is not None and not reporter.is_silent:
                reporter.context.unsaved.setdefault(self.id, []).append(entry)

    def accept_run(self, utterances: Sequence[Utterance]) -> bool:
        """Take these utterances at once if none of them could bring more than a shift. Tell whether it did."""
        speech, reporter, context = self.speech, self.reporter, self.reporter.context
        before, entries = speech.length, self.entries + len(utterances)
        is_eventful = (
            self.closed_by
            or self.redelivery
            or self.clock
            or self._spotter
            or context.unsaved is not None
            or entries > min(MAX_LOG_ENTRIES, reporter.schedule.due_at_entry)
            or speech.arrivals + len(utterances) - reporter.utterances_at_snapshot >= context.snapshot_every
        )
        if is_eventful or not speech.add_run(utterances):
            return False
        self.entries, self._last_appended_entry = entries, entries - 1
        if speech.length // STRIDE > before // STRIDE or before <= reporter.schedule.rebuilt_at:
            reporter.note_shifts_due(None)
        return True

    def extend(self, log: Iterable[LogEntry], sent: Sent) -> None:
        """Take entries that were accepted before, with no results."""
        reporter = self.reporter
        with reporter.silenced():
            for entry in log:
                self.accept(entry)
        reporter.last_shift_seq, reporter.utterances_at_snapshot = sent.last_shift_seq, sent.utterances_at_snapshot
        reporter.revision, self.is_withheld = sent.revision or reporter.revision, sent.is_withheld
        if self.redelivery or sent.resent_through >= 0:
            self._redelivered().resent_through = sent.resent_through

    def send_snapshot_after(self, utterances: int) -> None:
        """Queue a snapshot if that many utterances have come since the last, and nothing else after them."""
        grown = self.speech.arrivals - self.reporter.utterances_at_snapshot
        if grown >= utterances and self._last_appended_entry == self.entries - 1 and not self.closed_by:
            self.reporter.send_snapshot()
            self.reporter.note_new_mark()

    def finish_sentences(self) -> None:
        """Bring out what a recogniser has left half built."""
        if self.recognised:
            self._step_over()
            clock, self.clock = self.clock, None
            self._say_all(self.recognised.flush())
            self.clock = clock

    def end_redelivery(self) -> None:
        """What came under numbers already in use was corrections and repeats after all."""
        if redelivery := self.redelivery:
            self._send_mentions(redelivery.held_mentions)
            self.redelivery = None
            self.reporter.note_new_mark()

    def _take(self, entry: LogEntry) -> bool:
        self.reporter.send_shifts()
        match entry:
            case Close():
                return self._close(entry.closed_by)
            case RecogniserMessage():
                return self._recognise(entry)
            case Open() | SpeakerUpdate():
                return self._state(entry)
            case Verdict():
                closed_by = self.closed_by if self.reporter.is_silent else self.state().closed_by
                return closed_by is not None and self.reporter.revise(entry, closed_by)
            case PartStart():
                self._begin(entry)
            case PartEnd():
                self._end(entry)
            case Gap():
                self.reporter.note_gap()
            case StepOver():
                self._recognising().steps_over = True
            case _:
                raise TypeError(f"not an event: {entry!r}")
        return True

    def _say(self, utterance: Utterance, *, is_recognised: bool = False) -> bool:
        speech, reporter = self.speech, self.reporter
        delivery = speech.add(utterance)
        if delivery is not APPENDED:
            if not is_recognised:
                self._note_resending(utterance.seq)
            if delivery is not REPEATED and utterance.seq is not None:
                self._note_edit(utterance.seq, None if is_recognised else self._redelivered())
            return delivery is not REPEATED
        if self.redelivery:
            self.end_redelivery()
        if self.closed_by:
            self._reopen()
        self._last_appended_entry = self.entries
        length, schedule = speech.length, reporter.schedule
        decides = length % STRIDE == 0 or length == schedule.rebuilt_at + 1 > 1
        if self.entries >= schedule.due_at_entry:
            reporter.rebuild_on_reading(decides)
            decides = True
        if self.clock:
            self.clock.hear(speech.last_seq, utterance)
        if decides:
            reporter.note_shifts_due(None if self.has_ended else self.clock)
        if self._spotter and (terms := self._spotter.in_next(utterance.speaker or None, utterance.text)):
            reporter.send_mentions(speech.line(speech.last_seq), terms)
        if speech.arrivals - reporter.utterances_at_snapshot >= reporter.context.snapshot_every:
            reporter.send_snapshot()
        return True

    def _note_resending(self, seq: int | None) -> None:
        if seq is not None and continues_resending(self.speech, self.redelivery, seq):
            self._redelivered().resent_through = seq
            self.reporter.note_new_mark()

    def _note_edit(self, seq: int, redelivery: Redelivery | None) -> None:
        old, new = self.speech.replaced, self.speech.edits[seq]
        if redelivery:
            self._send_mentions(redelivery.note_overwrite(seq, old, new, self.closed_by, self.reporter.verdict))
        self._reopen()
        self.reporter.schedule.note_edit(self.entries, self.speech.count)
        terms = self._spotter.in_correction(old.text if old else "", new.text) if self._spotter and new else []
        if new and terms and redelivery and old and redelivery.is_in_doubt:
            redelivery.held_mentions.append((new, terms))
        elif new and terms:
            self.reporter.send_mentions(new, terms)

    def _send_mentions(self, mentions: Iterable[tuple[Line, list[str]]]) -> None:
        for line, terms in mentions:
            self.reporter.send_mentions(line, terms)

    def _redelivered(self) -> Redelivery:
        self.redelivery = self.redelivery or Redelivery(self.speech)
        return self.redelivery

    def _recognise(self, message: RecogniserMessage) -> bool:
        self._step_over()
        utterances = self._recognising().accept(message)
        if utterances is None:
            return False
        # Even half a sentence is new speech, which a later close must bring out.
        self._reopen()
        self._say_all(utterances)
        return True

    def _step_over(self) -> None:
        """A restore does so only where the log says, since later corrections rely on the numbers that were given."""
        if not (self._recognising().steps_over or self.reporter.is_silent):
            self.accept(StepOver())

    def _recognising(self) -> RecognisedSpeech:
        if self.recognised is None:
            reader = self.reporter.context.method.message_reader(self.id)
            self.recognised = RecognisedSpeech(reader, self.start, self.speech)
        return self.recognised

    def _say_all(self, utterances: list[Utterance]) -> None:
        for utterance in utterances:
            try:
                self._say(utterance, is_recognised=True)
            except EventError as error:
                self.reporter.send_rejection(rejection(str(error), "recogniser", utterance.text.encode(), self.id))

    def _state(self, event: Open | SpeakerUpdate) -> bool:
        statements, merges, genre = self.statements, self.statements.merges, self.statements.genre
        if not self.entries and self.start is _FIRST_PART and isinstance(event, SpeakerUpdate):
            self.start = PartStart(names_first=True)
        announcement = self._announcement_for(event)
        is_doubtful = announcement is not None and (self.is_withheld or announcement.is_doubtful(event, statements))
        changed = statements.update(event)
        if statements.merges is not merges or statements.genre != genre:
            self.reporter.rebuild()
        if changed and self.closed_by:
            self.is_withheld = is_doubtful
        # In a restore every logged statement counts, since an earlier release may have sent a revision for it.
        if self.closed_by and ((changed and not self.is_withheld) or self.reporter.is_silent):
            self.reporter.send_labels(self.closed_by)
        if announcement and (changed or event not in announcement.events):
            announcement.note(event)
            return True
        if not announcement and self.redelivery and self.redelivery.announcement:
            return self.redelivery.announcement.statements_before.update(event) or changed
        return changed

    def _announcement_for(self, event: Open | SpeakerUpdate) -> Announcement | None:
        """None if the statement is surely about this part, as one that names it is."""
        if event.conversation_id != self.channel or not self.speech.count:
            return None
        redelivery, is_open = self.redelivery, isinstance(event, Open)
        earlier = redelivery.announcement if redelivery else None
        if earlier and (not is_open or event in earlier.events or self.is_withheld):
            return earlier
        if not (is_open or (self.closed_by and self.start.names_first) or (redelivery and redelivery.is_in_doubt)):
            return None
        announcement = self._redelivered().announcement = Announcement(deepcopy(self.statements), is_open)
        return announcement

    def _reopen(self) -> None:
        self.closed_by = None
        self.reporter.reopen()

    def _close(self, closed_by: ClosedBy) -> bool:
        was_withheld, self.is_withheld = self.is_withheld, False
        if self.closed_by:
            was_announced = bool(self.redelivery and self.redelivery.announcement)
            # Speech that comes long after its `open` must still be able to take that with it.
            if closed_by != "idle":
                self.end_redelivery()
            if was_withheld:
                self.reporter.send_labels(self.closed_by)
            return was_announced or was_withheld
        self.finish_sentences()
        self.end_redelivery()
        self.closed_by = "split" if self.has_ended else closed_by
        self.reporter.close(self.closed_by)
        return True

    def _begin(self, start: PartStart) -> None:
        self.start, self.speech.last_seq = start, start.from_seq - 1
        with self.reporter.silenced():
            for event in start.inherited:
                self._say(event) if isinstance(event, Utterance) else self._take(event)
        self.reporter.take_over()
        self.reporter.lost_after_seq = start.lost_after_seq
        if start.last_messages:
            self._recognising()

    def _end(self, end: PartEnd) -> None:
        self.finish_sentences()
        redelivery, is_restated = self._redelivered(), self.is_withheld
        if end.undo_overwrites and (run := redelivery.undo_overwrites()):
            self.closed_by, self.reporter.verdict = run.closed_by, run.verdict
        if end.undo_announcement and (announcement := redelivery.announcement):
            is_restated = announcement.statements_before != self.statements and not self.is_withheld
            self.reporter.statements = announcement.statements_before
        self.end_redelivery()
        if end.before_seq is not None:
            for line in self.speech.lines_between(end.before_seq, self.speech.last_seq):
                self.speech.put(line.seq, None)
        if self.speech.edits or end.undo_announcement:
            self.reporter.rebuild()
        if not self.closed_by:
            self.has_ended = True
            self._close("split")
        elif is_restated:
            self.reporter.send_labels(self.closed_by)
        self.is_withheld = False
