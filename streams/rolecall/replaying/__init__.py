"""Replaying transcripts in this process, with no server."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from rolecall.compiling import usable_cores
from rolecall.corrections import Corrections
from rolecall.engine import Engine
from rolecall.engine.warming import warm_up
from rolecall.errors import RolecallError
from rolecall.events import Genre
from rolecall.replaying.batches import ResultBatch
from rolecall.replaying.job_runner import ReplaySettings, run_job
from rolecall.replaying.jobs import folders_among, is_stream, list_inputs, names_conversations, plan_jobs, size_of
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
    margin: float | None = None,
    least_length: int | None = None,
    smoothing: float | None = None,
    watch: Iterable[str] = (),
    split_every: float | None = None,
    labels: Iterable[str | os.PathLike[str]] = (),
    roster: Iterable[str] = (),
    include: Iterable[str] = (),
    input_format: str | None = None,
) -> Iterator[Result]:
    """Analyse transcripts, or folders of them, and yield the results. The settings are those of `Engine`.

    `labels` are files of labels, and `roster` is the names of the people who may speak.
    A bad line or file gives a `Rejected` result, and the rest is analysed. Bad settings raise `RolecallError`.
    """
    engine = Engine(
        model,
        genre=genre,
        language=language,
        snapshot_every=snapshot_every,
        granularity=granularity,
        detector=detector,
        margin=margin,
        least_length=least_length,
        smoothing=smoothing,
        watch=watch,
        split_every=split_every,
    )
    label_files = [Path(labels)] if isinstance(labels, str | os.PathLike) else [*map(Path, labels)]
    given = [*map(Path, paths)]
    inputs = list_inputs(given, label_files, [include] if isinstance(include, str) else [*include])
    corrections = Corrections.read(label_files, None, inputs)
    if isinstance(roster, str | os.PathLike):
        raise RolecallError("the roster must be a list of names")
    corrections.roster = tuple(roster)
    settings = ReplaySettings(engine, input_format, folders=folders_among(given), corrections=corrections)
    batches = run_files(inputs, settings, processes=1)
    return (result for batch in batches for result in batch.results)


def run_files(files: list[Path], settings: ReplaySettings, processes: int | None = None) -> Iterator[ResultBatch]:
    """The results of all the files, in order. By default enough input is spread over every core."""
    processes = processes or usable_cores()
    if processes > 1 and _is_worth_spreading(files):
        from rolecall.replaying.parallel import run_in_parallel

        warm_up(settings.engine.model)
        batches = run_in_parallel(files, settings, processes)
    else:
        batches = (batch for job in plan_jobs(files) for batch in run_job(job, settings))
    for batch in batches:
        settings.corrections.note(batch.labels_applied)
        yield batch


def _is_worth_spreading(files: list[Path]) -> bool:
    if any(map(is_stream, files)) or sum(map(size_of, files)) < _PARALLEL_BYTES:
        return False
    return len(files) > 1 or names_conversations(files[0])
