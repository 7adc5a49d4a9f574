"""`rolecall evaluate`: scores a model on labelled transcripts."""

import typer

from rolecall.cli.options import Detector, Files, InputFormat, LabelFiles, ModelFolder, TableOrJson
from rolecall.errors import InputError


def evaluate(
    files: Files,
    labels: LabelFiles = None,
    model: ModelFolder = None,
    detector: Detector = None,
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
    scored, complaints = Engine(model, detector=detector).model, Complaints()
    examples = read_examples(files, labels or (), model=scored, input_format=input_format, warn=complaints)
    scores = summarise(tally_all(scored, examples))
    if not scores:
        raise InputError("none of these transcripts has labels: give a file of them with --labels")
    print(score_table(scores) if output_format == "table" else score_lines(scores))
    if complaints.made:
        raise typer.Exit(1)
