"""Topic shifts on train splits: on unmet groups, on unmet corpora, and there without each group of features."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.corpora import MODEL_LABELLED_TOPICS, read_split
from benchmarks.timing import print_table
from rolecall import Model
from rolecall_models.shifts import cohesion, fit, signals
from rolecall_models.shifts.features import FEATURE_NAMES, FEATURES
from rolecall_models.tracker import Tracker
from rolecall_models.training.examples import Example
from rolecall_models.training.folds import FOLDS, by_group
from rolecall_models.training.measures import score_segmentation

SCORED = ("ami", "icsi", "datatalks", "vcsum")  # those whose topics people have labelled

Found = Iterator[tuple[Example, list[int]]]


def without(*names: str) -> list[int]:
    return [column for column, name in enumerate(FEATURE_NAMES) if name not in names]


ABLATIONS = {
    "phrases": without("opener", "phrases"),
    "turn-taking": without(*set(signals.SIGNAL.names[4:13]) - {"opener"}),
    "pauses": without("pause"),
    "repeated words": without(*cohesion.MEASURE.names[:6]),
}


def find(model: Model, examples: Iterable[Example]) -> Found:
    for example in examples:
        if example.corpus in SCORED and example.topic_starts:
            tracker = Tracker(model, example.transcript)
            tracker.finish()
            yield example, [shift.position for shift in tracker.shifts]


def find_unmet(examples: Sequence[Example], folds: Sequence[int], columns: Sequence[int] = range(FEATURES)) -> Found:
    model, dealt = Model.load(), list(zip(examples, folds, strict=True))
    for left_out in range(FOLDS):
        shifts = fit.fit_shifts([each for each, fold in dealt if fold != left_out], model.lexicon, 0, columns)
        yield from find(replace(model, shifts=shifts), (each for each, fold in dealt if fold == left_out))


def row(name: str, found: Found) -> list[str]:
    scores: dict[str, list[tuple[float, ...]]] = {corpus: [] for corpus in SCORED}
    for example, starts in found:
        truth = example.topic_starts or []
        pk, _, f1 = score_segmentation(len(example.transcript), truth, starts)
        scores[example.corpus].append((pk, f1, len(starts), len(truth)))
    means = (np.mean(own, axis=0) for own in scores.values())
    return [name, *(f"{pk:.3f} / {f1:.2f} / {given / true:.1f}" for pk, f1, given, true in means)]


def main(corpora: Path) -> None:
    examples = read_split(corpora, "train", labels=(MODEL_LABELLED_TOPICS,))
    families = [example.corpus.removesuffix("_asr") for example in examples]
    corpus_folds = [SCORED.index(family) if family in SCORED else FOLDS for family in families]
    rows = [
        row("No shifts", ((example, []) for example, _ in find(Model.load(), examples))),
        row("The paper's rule", find(Model.load().with_detector("margin"), examples)),
        row("Groups left out", find_unmet(examples, by_group(examples).tolist())),
        row("The corpus left out", find_unmet(examples, corpus_folds)),
        *(row(f"and without {name}", find_unmet(examples, corpus_folds, kept)) for name, kept in ABLATIONS.items()),
    ]
    print_table(("Pk / F1 / found per true", *SCORED), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
