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
from rolecall.output import Format, Output
from rolecall.sinks import Sink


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
    from rolecall.replaying.job_runner import ReplaySettings
    from rolecall.replaying.jobs import is_stream, list_inputs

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
    live = any(map(is_stream, inputs))
    output = Output(output_format, live)
    sinks: list[Sink] = [output]
    if report:
        from rolecall.web.report import ReportWriter

        sinks.append(ReportWriter(report))
    files_finished = events_read = 0
    with ProgressBar(len(inputs) if len(inputs) > 1 else None, enabled=not live) as progress:
        for batch in run_files(inputs, ReplaySettings(engine, input_format, [sink.prepare for sink in sinks]), jobs):
            with progress.aside():
                batch.write_to(sinks)
            files_finished += batch.files_finished
            events_read += batch.events_read
            progress.show(files_finished, f"{events_read:,} events")
    for sink in sinks:
        sink.finish()
    if output.rejections:
        raise typer.Exit(1)
