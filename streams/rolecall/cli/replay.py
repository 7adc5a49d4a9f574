"""`rolecall replay`: analyses transcripts in this process."""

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
    jobs: Annotated[int | None, option("jobs", "Processes for large input. [default: one a core]", min=1)] = None,
) -> None:
    """Analyse transcripts: who is what, who leads, and where the topic changes."""
    from rolecall.cli.notices import announce_compiling
    from rolecall.engine import Engine
    from rolecall.output.progress import ProgressBar
    from rolecall.replaying import run_files
    from rolecall.replaying.jobs import is_stream, list_inputs
    from rolecall.replaying.steps import Replay

    announce_compiling()
    inputs = list_inputs(files)
    engine = Engine(
        model,
        genre=genre,
        language=language,
        snapshot_every=snapshot_every,
        granularity=granularity,
        detector=detector,
    )
    steps = run_files(inputs, Replay(engine, input_format, pages=report is not None), jobs)
    live = any(map(is_stream, inputs))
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
