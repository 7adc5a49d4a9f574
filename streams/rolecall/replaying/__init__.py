"""Replaying transcripts in this process, with no server."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from rolecall.engine import Engine
from rolecall.events import Genre
from rolecall.replaying.jobs import list_inputs, plan_jobs
from rolecall.replaying.steps import Replay, Step, run_job
from rolecall.results import Result
from rolecall_models.model import Model


def replay(
    *paths: str | PathLike[str],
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
    steps = run_in_turn(list_inputs(map(Path, paths)), Replay(engine, input_format))
    return (result for step in steps for result in step.results)


def run_in_turn(files: list[Path], how: Replay) -> Iterator[Step]:
    for job in plan_jobs(files):
        yield from run_job(job, how)
