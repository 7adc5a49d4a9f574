"""An engine in the monitor's process, from which views and summaries are read."""

import logging
import time
from dataclasses import dataclass

from msgspec import structs

from rolecall.engine import Engine
from rolecall.events import Event
from rolecall.results import Labels, Snapshot, TopicShift
from rolecall.web.summary import Summary, summarise
from rolecall.web.view import View, build_view, mixture_words

logger = logging.getLogger(__name__)

# A view costs its conversation's length. Resting this many times as long as the last took caps its share of CPU.
REST = 5


@dataclass(slots=True)
class _Cached:
    labels: Labels | None = None
    shift_keywords: list[str] | None = None
    view: View | None = None
    view_is_current: bool = False
    rest_until: float = 0.0


class LocalEngine:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._cached: dict[str, _Cached] = {}

    def __contains__(self, conversation_id: str) -> bool:
        return conversation_id in self._cached

    def accept(self, event: Event) -> None:
        """Take an event, or raise `EventError` having changed nothing."""
        self._engine.accept(event)
        cached = self._cached.get(event.conversation_id) or self._cached.setdefault(event.conversation_id, _Cached())
        cached.view_is_current = False

    def prefer_labels(self, labels: Labels) -> None:
        """Show the workers' labels in place of the same revision as worked out here."""
        self._collect()
        cached = self._cached[labels.conversation_id]
        if cached.labels and cached.labels.revision == labels.revision and cached.labels != labels:
            cached.labels, cached.view_is_current = labels, False

    def forget(self, conversation_id: str) -> None:
        self._collect()
        self._engine.forget(conversation_id)
        self._cached.pop(conversation_id, None)

    def summary(self, conversation_id: str) -> Summary:
        """A fault in analysing one conversation is logged, and leaves the rest of the overview running."""
        try:
            return self._summarise(conversation_id)
        except Exception:
            logger.exception("the analysis of conversation %r failed", conversation_id)
            return Summary(conversation_id=conversation_id)

    def view(self, conversation_id: str) -> View:
        """The same object for as long as nothing changes. A long conversation's may be a moment old."""
        cached, began = self._cached[conversation_id], time.monotonic()
        if cached.view is None or (not cached.view_is_current and began >= cached.rest_until):
            cached.view, cached.view_is_current = self._build(conversation_id), True
            cached.rest_until = began + (1 + REST) * (time.monotonic() - began)
        return cached.view

    def _summarise(self, conversation_id: str) -> Summary:
        cached, latest = self._cached[conversation_id], self._latest_result(conversation_id)
        if latest is None:
            return Summary(conversation_id=conversation_id, title=self._engine.state(conversation_id).statements.title)
        if isinstance(latest, Labels):
            return summarise(latest)
        if cached.shift_keywords is not None:
            return summarise(latest, cached.shift_keywords)
        # Until the first shift a conversation is usually short, and no result names its topic.
        topics = self._engine.timeline(conversation_id).topics
        return summarise(latest, topics[-1].keywords if topics else None)

    def _build(self, conversation_id: str) -> View:
        statements, latest = self._engine.state(conversation_id).statements, self._latest_result(conversation_id)
        if latest is None:
            return View(conversation_id=conversation_id, title=statements.title)
        timeline = self._engine.timeline(conversation_id)
        view = build_view(latest, timeline, mixture_words(self._engine.model, timeline, latest))
        return structs.replace(view, merges=statements.merges, warnings=view.warnings or list(statements.warnings))

    def _latest_result(self, conversation_id: str) -> Snapshot | Labels | None:
        self._collect()
        if self._engine.state(conversation_id).closed_by:
            return self._cached[conversation_id].labels
        return self._engine.snapshot(conversation_id)

    def _collect(self) -> None:
        for result in self._engine.results():
            if isinstance(result, Labels):
                self._cached[result.conversation_id].labels = result
            elif isinstance(result, TopicShift):
                self._cached[result.conversation_id].shift_keywords = result.keywords
