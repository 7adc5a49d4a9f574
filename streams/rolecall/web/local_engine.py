"""An engine in the monitor's process, from which views and rows are read."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rolecall.engine import Engine
from rolecall.engine.log import LogEntry, Sent
from rolecall.engine.part_ids import canonical_id
from rolecall.events import Event, RecogniserMessage, Utterance
from rolecall.results import Labels, Mention, Rejected, Snapshot, Topic, TopicShift
from rolecall.web.summary import Summary, summarise
from rolecall.web.view import View, build_view

logger = logging.getLogger(__name__)

# A view costs its conversation's length. Resting this many times as long as the last took caps its share of CPU.
REST = 5
# Reading a whole conversation again only once it has grown by this factor keeps the cost in step with the speech.
GROWTH = 1.25
ANALYSIS_FAILED = "This conversation could not be analysed. The monitor's log has the cause."


class Findings(NamedTuple):
    """What a conversation's row is made from. `latest` is None until something is said."""

    conversation_id: str
    title: str | None = None
    latest: Snapshot | Labels | None = None
    topics: Sequence[Topic | TopicShift] = ()
    mentions: Sequence[Mention] = ()

    def summary(self, closed: bool) -> Summary:
        if self.latest is None:
            return Summary(conversation_id=self.conversation_id, title=self.title, closed=closed)
        return summarise(self.latest, None if closed else self.topics, self.mentions)


@dataclass(slots=True)
class _Cached:
    topics: Sequence[Topic] = ()
    mentions: Sequence[Mention] = ()
    read_again_at: float = 0
    """The number of utterances at which `topics` and `mentions` are out of date."""
    workers_labels: Labels | None = None
    workers_mentions: Sequence[Mention] = ()
    view: View | None = None
    view_is_current: bool = False
    rest_until: float = 0.0


class LocalEngine:
    """A fault in analysing one conversation is logged, and leaves the others running."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._cached: defaultdict[str, _Cached] = defaultdict(_Cached)
        self._changed_at: dict[str, float] = {}

    def __contains__(self, conversation_id: str) -> bool:
        return conversation_id in self._engine and conversation_id == canonical_id(conversation_id)

    def accept(self, event: Event) -> str:
        """Take an event and return the id of the part that it went to, or raise `EventError` having changed nothing."""
        conversation_id = self._engine.accept(event)
        if conversation_id in self._engine:
            self._note_change(conversation_id, only_speech=isinstance(event, Utterance | RecogniserMessage))
        return conversation_id

    def extend(self, conversation_id: str, entries: list[LogEntry], sent: Sent) -> None:
        """Take the next entries of a log that the workers have stored."""
        self._engine.extend(conversation_id, entries, sent)
        self._note_change(conversation_id)

    def take_changes(self) -> dict[str, float]:
        """The conversations that have changed since the last call, each with the time of day at which it last did."""
        self._collect()
        changes, self._changed_at = self._changed_at, {}
        return changes

    def prefer_labels(self, labels: Labels) -> None:
        """Show the workers' labels in place of those worked out here, until the conversation next changes."""
        if labels.revision >= self._engine.state(labels.conversation_id).revision:
            self._cached[labels.conversation_id].workers_labels = labels

    def add_workers_mentions(self, conversation_id: str, mentions: Sequence[Mention]) -> None:
        cached = self._cached[conversation_id]
        if mentions != cached.workers_mentions:
            cached.workers_mentions, cached.view_is_current = mentions, False

    def forget(self, conversation_id: str) -> None:
        self._collect()
        self._engine.forget(conversation_id)
        self._cached.pop(conversation_id, None)
        self._changed_at.pop(conversation_id, None)

    def is_closed(self, conversation_id: str) -> bool:
        return self._engine.state(conversation_id).closed_by is not None

    def findings(self, conversation_id: str) -> Findings:
        self._collect()
        cached, state = self._cached[conversation_id], self._engine.state(conversation_id)
        try:
            latest = self._latest_result(conversation_id)
            if latest and state.utterances >= cached.read_again_at:
                is_open = isinstance(latest, Snapshot)
                cached.topics = self._engine.timeline(conversation_id).topics if is_open else ()
                cached.mentions = self._engine.mentions(conversation_id)
                cached.read_again_at = state.utterances * GROWTH if is_open else 0
        except Exception:
            logger.exception("the analysis of conversation %r failed", conversation_id)
            latest = None
        return Findings(conversation_id, state.statements.title, latest, cached.topics, cached.mentions)

    def view(self, conversation_id: str) -> View:
        """The same object for as long as nothing changes. A long conversation's may be a moment old."""
        self._collect()
        cached, began = self._cached[conversation_id], time.monotonic()
        if cached.view is None or (not cached.view_is_current and began >= cached.rest_until):
            cached.view, cached.view_is_current = self._build(conversation_id), True
            cached.rest_until = began + (1 + REST) * (time.monotonic() - began)
        return cached.view

    def _build(self, conversation_id: str) -> View:
        title = self._engine.state(conversation_id).statements.title
        try:
            latest = self._latest_result(conversation_id)
            if latest is None:
                return View(conversation_id=conversation_id, title=title)
            return build_view(self._engine, latest, self._all_mentions(conversation_id))
        except Exception:
            logger.exception("the analysis of conversation %r failed", conversation_id)
            return View(conversation_id=conversation_id, title=title, warnings=[ANALYSIS_FAILED])

    def _all_mentions(self, conversation_id: str) -> list[Mention]:
        """The workers' mentions count while their utterances stand uncorrected."""
        workers = self._cached[conversation_id].workers_mentions
        if workers:
            texts = {said.seq: said.text for said in self._engine.transcript(conversation_id)}
            workers = [mention for mention in workers if texts.get(mention.seq) == mention.text]
        return distinct_mentions([*workers, *self._engine.mentions(conversation_id)])

    def _latest_result(self, conversation_id: str) -> Snapshot | Labels | None:
        if self.is_closed(conversation_id):
            return self._cached[conversation_id].workers_labels or self._engine.labels(conversation_id)
        return self._engine.snapshot(conversation_id)

    def _collect(self) -> None:
        for result in self._engine.results():
            if not isinstance(result, Rejected):
                # An event has usually set the time already, but not for the part that a split has closed.
                changed_at = self._changed_at.get(result.conversation_id, time.time())
                self._note_change(result.conversation_id)
                self._changed_at[result.conversation_id] = changed_at

    def _note_change(self, conversation_id: str, only_speech: bool = False) -> None:
        cached = self._cached[conversation_id]
        cached.view_is_current, cached.workers_labels = False, None
        if not only_speech:
            cached.read_again_at = 0
        self._changed_at[conversation_id] = time.time()


def distinct_mentions(mentions: Sequence[Mention]) -> list[Mention]:
    """In the order of speech. Of two for the same term and utterance, the later is kept."""
    distinct = {(mention.seq, mention.term.casefold()): mention for mention in mentions}
    return [distinct[key] for key in sorted(distinct)]
