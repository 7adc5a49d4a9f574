"""Scores as a table, or as JSON Lines."""

from collections.abc import Sequence

import msgspec

from rolecall.output.text import columns
from rolecall.training.evaluation import Score
from rolecall_models.training.measures import Estimate


def score_table(scores: Sequence[Score], heading: str = "Model", beside: tuple[str, Sequence[Score]] = ("", ())) -> str:
    """`beside` names and gives another model's scores on the same conversations."""
    others = {(score.corpus, score.measure): _interval(score.model) for score in beside[1]}
    rows = [
        (
            score.corpus,
            score.measure,
            str(score.conversations),
            _interval(score.model),
            others.get((score.corpus, score.measure), ""),
            "" if score.baseline is None else f"{score.baseline:.3f} {score.baseline_name}",
        )
        for score in scores
    ]
    header = ("Corpus", "Measure", "Conversations", f"{heading} (95% interval)", beside[0], "Baseline")
    return "\n".join(columns([header, *rows], "<<><<<", indent=""))


def score_lines(scores: Sequence[Score]) -> str:
    rows = [{**score._asdict(), "model": score.model._asdict()} for score in scores]
    return msgspec.json.Encoder().encode_lines(rows).decode().rstrip()


def _interval(estimate: Estimate) -> str:
    return f"{estimate.value:.3f} ({estimate.low:.2f} to {estimate.high:.2f})"
