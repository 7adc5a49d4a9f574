"""`rolecall evaluate`: scores a model on labelled transcripts."""

import typer

from rolecall.cli.options import (
    Detector,
    Files,
    InputFormat,
    LabelFiles,
    LeastLength,
    Margin,
    ModelFolder,
    Smoothing,
    TableOrJson,
)
from rolecall.errors import InputError


def evaluate(
    files: Files,
    labels: LabelFiles = None,
    model: ModelFolder = None,
    detector: Detector = None,
    margin: Margin = None,
    least_length: LeastLength = None,
    smoothing: Smoothing = None,
    output_format: TableOrJson = "table",
    input_format: InputFormat = None,
) -> None:
    """Score a model on labelled transcripts, beside trivial baselines."""
    from rolecall.cli.notices import Complaints, announce_compiling
    from rolecall.engine import Engine
    from rolecall.training import read_examples
    from rolecall.training.evaluation import summarise, tally_all
    from rolecall.training.scores import score_lines, score_table

    announce_compiling()
    scored = Engine(model, detector=detector, margin=margin, least_length=least_length, smoothing=smoothing).model
    complaints = Complaints()
    examples = read_examples(files, labels or (), model=scored, input_format=input_format, warn=complaints)
    scores = summarise(tally_all(scored, examples))
    if not scores:
        raise InputError("none of these transcripts has labels: give a file of them with --labels")
    print(score_table(scores) if output_format == "table" else score_lines(scores))
    if complaints.made:
        raise typer.Exit(1)
