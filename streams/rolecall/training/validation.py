"""Cross-validation, which tells a user whether their model beats the one they have."""

import random
from collections.abc import Sequence

from rolecall.training.evaluation import Score, is_scored, summarise, tally_all
from rolecall_models.model import Model
from rolecall_models.training.examples import Example
from rolecall_models.training.recipe import Recipe, Report, fit_classifiers


def cross_validate(
    examples: Sequence[Example], unlabelled: Model, recipe: Recipe, folds: int, report: Report
) -> list[Score]:
    """Score each labelled conversation by classifiers that were fitted without its group. That takes two groups."""
    groups = sorted({example.group for example in examples if is_scored(example)})
    random.Random(recipe.seed).shuffle(groups)
    folds, tallies = min(folds, len(groups)), []
    for fold in range(folds if folds > 1 else 0):
        report(f"cross-validating, fold {fold + 1} of {folds}")
        held_out = set(groups[fold::folds])
        others = [example for example in examples if example.group not in held_out]
        model = fit_classifiers(others, unlabelled, recipe, lambda _: None)
        tallies += tally_all(model, [example for example in examples if example.group in held_out])
    return summarise(tallies)
