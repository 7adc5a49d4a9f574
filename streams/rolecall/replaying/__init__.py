"""Replaying transcripts in this process, with no server."""

import os
from collections.abc import Iterator
from pathlib import Path

from rolecall.engine import Engine
from rolecall.engine.warming import warm_up
from rolecall.events import Genre
from rolecall.replaying.jobs import is_stream, list_inputs, names_conversations, plan_jobs, size_of
from rolecall.replaying.steps import Replay, Step, run_job
from rolecall.results import Result
from rolecall_models.model import Model

_PARALLEL_BYTES = 1_000_000  # below this, starting more processes costs more than it saves


def replay(
    *paths: str | os.PathLike[str],
    model: Model | Path | str | None = None,
    genre: Genre | None = None,
    language: str | None = None,
    snapshot_every: int | None = None,
    granularity: float = 1.0,
    detector: str | None = None,
    input_format: str | None = None,
) -> Iterator[Result]:
    """Analyse transcripts, or folders of them, and yield the results. The settings are those of `Engine`.

    A bad line or file gives a `Rejected` result, and the rest is analysed. Bad settings raise `RolecallError`.
    """
    engine = Engine(
        model, genre=genre, language=language, snapshot_every=snapshot_every, granularity=granularity, detector=detector
    )
    steps = run_files(list_inputs(map(Path, paths)), Replay(engine, input_format), processes=1)
    return (result for step in steps for result in step.results)


def run_files(files: list[Path], how: Replay, processes: int | None = None) -> Iterator[Step]:
    """The steps of all the files, in order. By default enough input is spread over every core."""
    processes = processes or _cores()
    if processes > 1 and not any(map(is_stream, files)) and sum(map(size_of, files)) >= _PARALLEL_BYTES:
        from rolecall.replaying.by_conversation import run_by_conversation
        from rolecall.replaying.by_file import run_by_file

        warm_up(how.engine.model)
        if len(files) > 1:
            return run_by_file(files, how, min(processes, len(files)))
        if names_conversations(files[0]):
            return run_by_conversation(files, how, processes)
    return (step for job in plan_jobs(files) for step in run_job(job, how))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
