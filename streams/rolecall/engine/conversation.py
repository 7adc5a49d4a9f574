"""One conversation's life. Every transition is here, and depends on the accepted events alone.

    open --close--> closed at revision n --new or corrected speech--> open
                    closed at revision n --new statement or verdict--> closed at revision n + 1

Analysis is put off until a result is due, and a shift names the utterance at which it was decided, however late it
is collected. So results do not depend on batching, and restoring a log analyses nothing.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rolecall.engine.analysis import Analysis, Method
from rolecall.engine.log import Sent
from rolecall.engine.mentions import TermSpotter
from rolecall.engine.message_reader import MessageReader
from rolecall.engine.rebuild_schedule import NEVER, RebuildSchedule
from rolecall.engine.speech import APPENDED, REPEATED, Speech
from rolecall.engine.statements import Statements
from rolecall.engine.verdicts import revised
from rolecall.errors import EventError
from rolecall.events import (
    Close,
    ClosedBy,
    Event,
    Open,
    RecogniserMessage,
    RoleVerdict,
    SpeakerUpdate,
    Utterance,
    Verdict,
)
from rolecall.limits import MAX_LOG_ENTRIES
from rolecall.results import Labels, Result, rejection
from rolecall_models.shifts.detector import STRIDE
from rolecall_models.transcript import Line

logger = logging.getLogger(__name__)


class ConversationState(NamedTuple):
    """`statements` is the conversation's own, so read it and do not change it."""

    statements: Statements
    closed_by: ClosedBy | None
    revision: int
    utterances: int


class Conversation:
    """`results` is the engine's queue, which all its conversations add to."""

    def __init__(
        self, conversation_id: str, method: Method, statements: Statements, results: list[Result], every: int | None
    ) -> None:
        self.id = conversation_id
        self.speech = Speech()
        self.statements = statements
        self.closed_by: ClosedBy | None = None
        self.shifts_due = False
        self.last_shift_seq = -1
        self.utterances_at_snapshot = 0
        self._method = method
        self._results = results
        self._snapshot_every = every or NEVER
        self._entries = 0
        self._last_appended_entry = -1
        self._revision = 0
        self._provisional: Labels | None = None
        self._verdict: dict[str, RoleVerdict] = {}
        self._message_reader: MessageReader | None = None
        self._analysis: Analysis | None = None
        self._schedule = RebuildSchedule()
        self._spotter = TermSpotter(method.watch_list) if method.watch_list else None
        self._silent = False
        self._failed = False

    def accept(self, event: Event) -> bool:
        """Take an event, and tell whether it belongs in the log. Raises `EventError`, having changed nothing."""
        if self._entries >= MAX_LOG_ENTRIES and (self.closed_by or not isinstance(event, Close)):
            raise EventError(f"a conversation may have at most {MAX_LOG_ENTRIES:,} events")
        changed = self._say(event) if type(event) is Utterance else self._take(event)
        if changed or not self._entries:
            self._entries += 1
            return True
        return False

    def restore(self, log: Iterable[Event], sent: Sent) -> None:
        self._silent = True
        for event in log:
            self.accept(event)
        self._silent = self.shifts_due = False
        self.last_shift_seq, self.utterances_at_snapshot = sent.last_shift_seq, sent.utterances_at_snapshot

    def state(self) -> ConversationState:
        return ConversationState(self.statements, self.closed_by, self._revision, self.speech.count)

    def analysis(self) -> Analysis:
        if self._analysis is None:
            self._analysis = Analysis(self.id, self._method, self.speech.transcript, self.statements)
        return self._analysis

    def settled_analysis(self) -> Analysis:
        """Of the clean transcript so far, with any waiting edits in place."""
        if not self.closed_by and not self.speech.edits:
            return self.analysis()
        analysis = Analysis(self.id, self._method, self.speech.settled(), self.statements)
        if self.closed_by:
            analysis.tracker.finish()
        return analysis

    def send_shifts(self) -> None:
        """Queue the shifts that have been decided."""
        if self.shifts_due:
            self.shifts_due = False
            self._send(self._shifts)

    def send_snapshot_after(self, utterances: int) -> None:
        """Queue a snapshot if that many utterances have come since the last, and nothing else after them."""
        grown = self.speech.arrivals - self.utterances_at_snapshot
        if grown >= utterances and self._last_appended_entry == self._entries - 1 and not self.closed_by:
            self._send_snapshot()

    def _take(self, event: Event) -> bool:
        self.send_shifts()
        match event:
            case Close():
                return self._close(event.closed_by)
            case RecogniserMessage():
                return self._recognise(event)
            case Open():
                changed = self.statements.open(event)
            case SpeakerUpdate():
                changed = self._update_speaker(event)
            case Verdict():
                return self._revise(event)
            case _:
                raise TypeError(f"not an event: {event!r}")
        if changed and self.closed_by:
            self._provisional = None
            self._send_labels()
        return changed

    def _say(self, utterance: Utterance) -> bool:
        speech = self.speech
        delivery = speech.add(utterance)
        if delivery is REPEATED:
            return False
        if self.closed_by:
            self._reopen()
        if delivery is not APPENDED:
            self._schedule.note_edit(self._entries, speech.count)
            if self._spotter and utterance.seq is not None and (line := speech.edits[utterance.seq]):
                old_text = speech.replaced.text if speech.replaced else ""
                self._send_mentions(line, self._spotter.in_correction(old_text, line.text))
            return True
        self._last_appended_entry = self._entries
        length, schedule = len(speech.transcript.seqs), self._schedule
        if length % STRIDE == 0 or length == schedule.rebuilt_at + 1 > 1:
            self.shifts_due = True
        if self._entries >= schedule.due_at_entry:
            self._rebuild()
            schedule.note_rebuild(len(speech.transcript) - 1)
            self.shifts_due = True
        if self._spotter and (terms := self._spotter.in_next(utterance.speaker or None, utterance.text)):
            self._send_mentions(speech.transcript[len(speech.transcript) - 1], terms)
        if speech.arrivals - self.utterances_at_snapshot >= self._snapshot_every:
            self._send_snapshot()
        return True

    def _recognise(self, message: RecogniserMessage) -> bool:
        self._message_reader = self._message_reader or self._method.message_reader(self.id)
        utterances = self._message_reader.accept(message)
        if utterances is None:
            return False
        # Even half a sentence is new speech, which a later close must bring out.
        self._reopen()
        self._say_all(utterances)
        return True

    def _say_all(self, utterances: list[Utterance]) -> None:
        for utterance in utterances:
            try:
                self._say(utterance)
            except EventError as error:
                if not self._silent:
                    self._results.append(rejection(str(error), "recogniser", utterance.text.encode(), self.id))

    def _update_speaker(self, event: SpeakerUpdate) -> bool:
        merges = self.statements.merges
        changed = self.statements.update(event)
        if changed and (self.speech.edits or self.statements.merges is not merges):
            self._rebuild()
        return changed

    def _revise(self, verdict: Verdict) -> bool:
        if not self.closed_by or verdict.revision != self._revision or verdict.roles == self._verdict:
            return False
        self._verdict = verdict.roles
        self._send_labels()
        return True

    def _reopen(self) -> None:
        self.closed_by, self._provisional, self._verdict = None, None, {}

    def _close(self, closed_by: ClosedBy) -> bool:
        if self.closed_by:
            return False
        if self._message_reader:
            self._say_all(self._message_reader.flush())
        if self.speech.edits:
            self._rebuild()
        self.send_shifts()
        self.closed_by = closed_by
        self._send_labels()
        return True

    def _rebuild(self) -> None:
        self.send_shifts()
        self.speech.settle()
        self._analysis, self._failed = None, False
        self._schedule.note_rebuild(len(self.speech.transcript))

    def _send_mentions(self, line: Line, terms: list[str]) -> None:
        if terms:
            self.send_shifts()
            self._send(lambda: self.analysis().mentions([(line, terms)]))

    def _send_snapshot(self) -> None:
        self.send_shifts()
        self.utterances_at_snapshot = self.speech.arrivals
        self._send(lambda: [self.analysis().snapshot()])

    def _send_labels(self) -> None:
        self._revision += 1
        self._failed = False
        self._send(self._labels)
        # A finished tracker cannot go on, and a closed conversation should hold little memory.
        self._rebuild()

    def _shifts(self) -> Sequence[Result]:
        newest = len(self.speech.transcript) - 1
        shifts = self.analysis().new_shifts(self.last_shift_seq, min(self._schedule.rebuilt_at, newest))
        if shifts:
            self.last_shift_seq = shifts[-1].seq
        return shifts

    def _labels(self) -> Sequence[Result]:
        assert self.closed_by
        shifts: Sequence[Result] = ()
        if self._provisional is None:
            self.analysis().tracker.finish()
            shifts, self._provisional = self._shifts(), self.analysis().labels(self.closed_by)
        return [*shifts, revised(self._provisional, self._verdict, self._revision)]

    def _send(self, analyse: Callable[[], Sequence[Result]]) -> None:
        """Queue results. A fault in analysing one conversation is reported, and loses neither it nor any other."""
        if self._silent or self._failed:
            return
        try:
            self._results += analyse()
        except Exception as error:
            logger.exception("the analysis of conversation %r failed", self.id)
            self._analysis, self._failed = None, True
            self._results.append(rejection(f"the analysis failed: {error!r}", "engine", conversation_id=self.id))
