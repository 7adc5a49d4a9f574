"""Runs one job through an engine, a step at a time."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path

import numpy as np

from rolecall.engine import Engine
from rolecall.errors import EventError
from rolecall.events import Close, Event
from rolecall.readers import Batch, read
from rolecall.replaying.jobs import Job, is_stream
from rolecall.results import Labels, Rejected, Result

# Interleaved conversations are read in longer blocks, and so faster, when results are collected this seldom.
EVENTS_A_STEP = 100_000
EVENTS_GROUPED = 25_000
SNAPSHOTS_A_STEP = 500
CLOSES_A_STEP = 200


@dataclass(frozen=True)
class Replay:
    """The engine to replay with, the format to read, and whether to make report pages."""

    engine: Engine
    input_format: str | None = None
    pages: bool = False


@dataclass
class Step:
    """The results of a stretch of input, with a report page for each of its labels if those were asked for."""

    results: list[Result] = field(default_factory=list)
    pages: list[tuple[Labels, str]] = field(default_factory=list)
    events: int = 0
    finished: list[Path] = field(default_factory=list)


@dataclass
class Share:
    """One of `count` shares of a job's conversations, which are dealt out in order of first appearance.

    Every share of a job takes the same number of steps, over the same stretches of input.
    """

    number: int = 0
    count: int = 1
    order: dict[str, int] = field(default_factory=dict)

    def own(self, events: list[Event]) -> list[int]:
        """The indices of this share's events, a conversation at a time, which keeps it in the processor's cache."""
        keys = [event.conversation_id for event in events]
        for key in dict.fromkeys(keys):
            self.order.setdefault(key, len(self.order))
        numbers = np.fromiter(map(self.order.__getitem__, keys), np.int64, len(keys))
        grouped = numbers.argsort(kind="stable")
        indices: list[int] = grouped[numbers[grouped] % self.count == self.number].tolist()
        return indices

    def sort(self, step: Step) -> Step:
        """Put a step's results in an order that does not depend on the number of shares."""
        order = self.order
        step.results.sort(key=lambda result: order.get(result.conversation_id or "", -1))
        step.pages.sort(key=lambda page: order[page[0].conversation_id])
        return step


def run_job(job: Job, replay: Replay, share: Share | None = None) -> Iterator[Step]:
    """Analyse a job's files in order, and close what is still open at the end of the last."""
    engine, share = replay.engine, share or Share()
    engine.forget_all()
    for path in job:
        for step in _read_file(path, replay, share):
            yield share.sort(_collect(step, replay))
    still_open, everyone = set(engine.open_conversations()), list(share.order)
    for first in range(0, len(everyone), CLOSES_A_STEP):
        for conversation_id in filter(still_open.__contains__, everyone[first : first + CLOSES_A_STEP]):
            engine.accept(Close(conversation_id, "end_of_input"))
        yield _collect(Step(), replay)


def _read_file(path: Path, replay: Replay, share: Share) -> Iterator[Step]:
    """Give the engine a file's events, pausing whenever their results should be collected."""
    most = min(EVENTS_A_STEP, SNAPSHOTS_A_STEP * (replay.engine.snapshot_every or EVENTS_A_STEP))
    step, waiting, live = Step(), _Waiting(), is_stream(path)
    for batch in read(path, replay.input_format):
        step.results += batch.rejected if share.number == 0 else ()
        step.events += len(batch.rejected)
        for first in range(0, max(len(batch.events), 1), most):
            step.events += waiting.add(batch, first, first + most)
            is_due = live or batch.rejected or step.events >= most
            if is_due or len(waiting.events) >= EVENTS_GROUPED:
                step.results += waiting.hand_to(replay.engine, share)
            if is_due:
                yield step
                step = Step()
    step.results += waiting.hand_to(replay.engine, share)
    step.finished.append(path)
    yield step


class _Waiting:
    """Events that the engine has yet to take, and the batches that they came in."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._sources: list[tuple[int, Batch, int]] = []

    def add(self, batch: Batch, first: int, stop: int) -> int:
        added = batch.events[first:stop]
        self._sources.append((len(self.events), batch, first))
        self.events += added
        return len(added)

    def hand_to(self, engine: Engine, share: Share) -> list[Rejected]:
        events, accept, rejected = self.events, engine.accept, []
        for index in share.own(events):
            try:
                accept(events[index])
            except EventError as error:
                start, batch, first = self._sources[bisect_right(self._sources, index, key=itemgetter(0)) - 1]
                rejected.append(batch.reject(first + index - start, str(error)))
        self.events, self._sources = [], []
        return rejected


def _collect(step: Step, replay: Replay) -> Step:
    engine = replay.engine
    step.results += engine.results()
    if replay.pages:
        from rolecall.web.report import render_report
        from rolecall.web.view import mixture_words

        newest = {result.conversation_id: result for result in step.results if isinstance(result, Labels)}
        for conversation_id, labels in newest.items():
            timeline = engine.timeline(conversation_id)
            step.pages.append((labels, render_report(labels, timeline, mixture_words(engine.model, timeline, labels))))
    return step
