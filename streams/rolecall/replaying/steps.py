"""Runs one job through an engine."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolecall.engine import Engine
from rolecall.errors import EventError
from rolecall.events import Close
from rolecall.readers import Batch, read
from rolecall.replaying.jobs import Job, is_stream
from rolecall.results import Labels, Result

# Interleaved conversations are read in longer blocks, and so faster, when results are collected this seldom.
EVENTS_A_STEP = 50_000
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

    results: list[Result]
    pages: list[tuple[Labels, str]] = field(default_factory=list)
    events: int = 0
    finished: list[Path] = field(default_factory=list)


def run_job(job: Job, replay: Replay) -> Iterator[Step]:
    """Analyse a job's files in order, and close what is still open at the end of the last."""
    engine = replay.engine
    engine.forget_all()
    events_a_step = min(EVENTS_A_STEP, 500 * (engine.snapshot_every or EVENTS_A_STEP))
    for path in job:
        waiting, live = 0, is_stream(path)
        for batch in read(path, replay.input_format):
            for first in range(0, max(len(batch.events), 1), events_a_step):
                stop = min(first + events_a_step, len(batch.events))
                rejected = [*(batch.rejected if first == 0 else ()), *_accept(engine, batch, first, stop)]
                waiting += stop - first
                if live or rejected or waiting >= events_a_step:
                    yield _step(replay, rejected, events=waiting)
                    waiting = 0
        yield _step(replay, [], events=waiting, finished=[path])
    still_open = engine.open_conversations()
    for first in range(0, len(still_open), CLOSES_A_STEP):
        for conversation_id in still_open[first : first + CLOSES_A_STEP]:
            engine.accept(Close(conversation_id, "end_of_input"))
        yield _step(replay, [])


def _accept(engine: Engine, batch: Batch, first: int, stop: int) -> list[Result]:
    rejected: list[Result] = []
    accept = engine.accept
    for index, event in enumerate(batch.events[first:stop], first):
        try:
            accept(event)
        except EventError as error:
            rejected.append(batch.reject(index, str(error)))
    return rejected


def _step(replay: Replay, rejected: list[Result], **progress: Any) -> Step:
    engine = replay.engine
    step = Step(rejected + engine.results(), **progress)
    if replay.pages:
        from rolecall.web.report import render_report
        from rolecall.web.view import mixture_words

        newest = {result.conversation_id: result for result in step.results if isinstance(result, Labels)}
        for conversation_id, labels in newest.items():
            timeline = engine.timeline(conversation_id)
            step.pages.append((labels, render_report(labels, timeline, mixture_words(engine.model, timeline, labels))))
    return step
