"""`rolecall replay`: analyses transcripts in this process."""

import os
from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.options import (
    Detector,
    Files,
    FormatOption,
    GenreOption,
    Granularity,
    InputFormat,
    Language,
    ModelFolder,
    option,
)
from rolecall.output import Format, Output, tell

# Below this much input, starting more processes costs more than it saves.
PARALLEL_BYTES = 1_000_000


def replay(
    files: Files,
    output_format: FormatOption = Format.TABLE,
    report: Annotated[Path | None, option("report", "Also write an HTML report, or a folder of them.")] = None,
    snapshot_every: Annotated[
        int | None, option("snapshot-every", "Give a snapshot after every N utterances.", min=1, metavar="N")
    ] = None,
    genre: GenreOption = None,
    language: Language = None,
    granularity: Granularity = 1.0,
    detector: Detector = None,
    model: ModelFolder = None,
    input_format: InputFormat = None,
    jobs: Annotated[int | None, option("jobs", "Processes for many files. [default: one a core]", min=1)] = None,
) -> None:
    """Analyse transcripts: who is what, who leads, and where the topic changes."""
    from rolecall.cli.notices import announce_compiling
    from rolecall.engine import Engine
    from rolecall.output.progress import ProgressBar
    from rolecall.replaying import run_in_turn
    from rolecall.replaying.jobs import is_stream, list_inputs, size_of
    from rolecall.replaying.steps import Replay

    announce_compiling()
    inputs = list_inputs(files)
    engine = Engine(
        model,
        genre=genre and genre.value,
        language=language,
        snapshot_every=snapshot_every,
        granularity=granularity,
        detector=detector and detector.value,
    )
    how = Replay(engine, input_format, pages=report is not None)
    live, processes = any(map(is_stream, inputs)), min(jobs or _cores(), len(inputs))
    if processes > 1 and not live and sum(map(size_of, inputs)) >= PARALLEL_BYTES:
        from rolecall.replaying.parallel import run_in_parallel

        steps = run_in_parallel(inputs, how, processes)
    else:
        steps = run_in_turn(inputs, how)
    pages = None
    if report:
        from rolecall.web.report import ReportWriter

        pages = ReportWriter(report)
    output, finished, events = Output(output_format, live), 0, 0
    with ProgressBar(len(inputs) if len(inputs) > 1 else None, enabled=not live) as progress:
        for step in steps:
            with progress.aside():
                output.write(step.results)
            for labels, page in step.pages:
                assert pages
                pages.add(labels, page)
            finished, events = finished + len(step.finished), events + step.events
            progress.show(finished, f"{events:,} events")
    output.finish()
    if pages and (page_to_open := pages.finish()):
        tell(f"wrote {page_to_open}")
    if output.rejections:
        raise typer.Exit(1)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
