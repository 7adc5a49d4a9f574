"""Names on rough input, and on training conversations that the networks were not fitted to, which set the bar."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from unittest.mock import patch

from benchmarks.corpora import read_split
from benchmarks.timing import print_table
from rolecall import Model
from rolecall.training.evaluation import summarise, tally_all
from rolecall_models.names import finder
from rolecall_models.names.fit import fit_names
from rolecall_models.speakers.variants import DEGRADATIONS
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Transcript

CORPORA = ("cable2018", "changelog", "congress", "datatalks", "npr_stories")
BARS = (0.8, 1.2, 1.6, 2.0, 2.4, 2.8)
FOLDS = 3


def held_out(examples: Sequence[Example], model: Model) -> Iterator[tuple[Model, list[Example]]]:
    """Each fold of programmes, with a model whose name networks were fitted to the other folds."""
    groups = sorted({(example.corpus, example.group) for example in examples})
    fold_of = {group: number % FOLDS for number, (_, group) in enumerate(groups)}
    for fold in range(FOLDS):
        networks = fit_names([example for example in examples if fold_of[example.group] != fold], model)
        yield replace(model, names=networks), [one for one in examples if fold_of[one.group] == fold and one.roles]


def rough(corpora: Path) -> None:
    shows, rows = read_split(corpora, "dev", "cable2018"), []
    for name, degrade in DEGRADATIONS.items():
        heard = [replace(show, transcript=Transcript(degrade(list(show.transcript), Random(0)))) for show in shows]
        scores = summarise(row for row in tally_all(Model.load(), heard) if row[1].measure.startswith("names"))
        rows.append((name, *(f"{score.model.value:.3f}" for score in scores)))
    print_table(("cable2018 dev", "Precision", "Recall"), rows)


def bars(corpora: Path) -> None:
    model, tallies = Model.load(), defaultdict(list)
    for fitted, fold in held_out(read_split(corpora, "train", *CORPORA), model):
        for bar in BARS:
            with patch.object(finder, "SURE_ENOUGH", bar):
                tallies[bar] += [row for row in tally_all(fitted, fold) if row[1].measure.startswith("names")]
    scores = {bar: summarise(tallies[bar]) for bar in BARS}
    measures = [f"{score.corpus}, {score.measure.split()[-1]}" for score in scores[BARS[0]]]
    columns = [[f"{score.model.value:.3f}" for score in scores[bar]] for bar in BARS]
    print_table(("Bar", *map(str, BARS)), zip(measures, *columns, strict=True))


if __name__ == "__main__":
    rough(Path(sys.argv[1]))
    bars(Path(sys.argv[1]))
