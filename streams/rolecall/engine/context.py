"""What the conversations of one engine share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rolecall.engine.analysis import Analysis, Method
from rolecall.engine.log import LogEntry
from rolecall.events import Genre
from rolecall.results import Result

FINISHED_ANALYSES_KEPT = 2


@dataclass(slots=True)
class Context:
    """The engine's settings, and the queues that it empties. The dictionaries go by a conversation's id."""

    method: Method
    genre: Genre | None
    language: str | None
    snapshot_every: int
    split_every: float | None
    keeps_parts: bool
    analyses: bool
    unsaved: dict[str, list[LogEntry]] | None
    sends_shifts: bool = True
    results: list[Result] = field(default_factory=list)
    shifts_due: dict[str, Callable[[], None]] = field(default_factory=dict)
    retired: list[str] = field(default_factory=list)
    """Parts that their channels no longer need."""
    finished: dict[str, Analysis] = field(default_factory=dict)
    """Of the last few conversations to be labelled, so that naming their speakers reads nothing again."""

    def keep_finished(self, conversation_id: str, analysis: Analysis) -> None:
        self.finished.pop(conversation_id, None)
        self.finished[conversation_id] = analysis
        if len(self.finished) > FINISHED_ANALYSES_KEPT:
            del self.finished[next(iter(self.finished))]

    def drop(self, conversation_id: str) -> None:
        for queue in (self.shifts_due, self.finished, self.unsaved or {}):
            queue.pop(conversation_id, None)
