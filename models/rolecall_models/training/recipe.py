"""Fitting the parts of the registry in turn, and what stands in for a part that the labels cannot support."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from rolecall_models.phrases.news import NewsCounts
from rolecall_models.registry import PARTS, Method, resolve
from rolecall_models.topics.mixtures import TopicSettings
from rolecall_models.training.examples import Example

Report = Callable[[str], None]


@dataclass(frozen=True)
class Recipe:
    """`base` lends whichever parts are not fitted anew and, unless `from_scratch`, what the others start from."""

    name: str
    base: Model
    topics: TopicSettings
    news: Sequence[NewsCounts] = ()
    seed: int = 0
    from_scratch: bool = False
    only: Collection[str] = ()
    """The parts to fit, or none for all."""
    skipped_methods: Collection[str] = ()
    chosen_methods: Mapping[str, str] = field(default_factory=dict)
    """For some parts, the one method to use."""

    def parts(self, *, reading_labels: bool) -> list[str]:
        wanted = self.only or PARTS
        return [name for name, part in PARTS.items() if name in wanted and part.reads_labels == reading_labels]


def fit_without_labels(examples: Sequence[Example], recipe: Recipe, report: Report) -> Model:
    """The parts that read no labels, with the base's classifiers."""
    model = replace(recipe.base, name=recipe.name)
    for part in recipe.parts(reading_labels=False):
        method = model.method_of(part)
        report(method.doing)
        model = model.with_part(part, "trained", _fit(method, examples, model, recipe))
    for part, entry in PARTS.items():
        if entry.chosen_by and model.method_of(part).derive:
            model = model.with_part(part, getattr(model, entry.chosen_by))
    for part in recipe.parts(reading_labels=True) if recipe.from_scratch else ():
        model = _untrained(model, part)
    return model


def fit_classifiers(examples: Sequence[Example], model: Model, recipe: Recipe, report: Report) -> Model:
    """Fit what the labels allow. A part that was asked for by name must be fitted."""
    for part in recipe.parts(reading_labels=True):
        if fitted := _with_first_fitted(examples, model, part, recipe, report):
            model = fitted
        elif recipe.only or part in recipe.chosen_methods:
            raise ModelError(f"the part {part} cannot be fitted to these transcripts and labels")
        else:
            report(f"keeping the {PARTS[part].chosen_by or part} as before")
    return model


def _with_first_fitted(
    examples: Sequence[Example], model: Model, part: str, recipe: Recipe, report: Report
) -> Model | None:
    for name, method in PARTS[part].methods.items():
        chosen = recipe.chosen_methods.get(part)
        if name == chosen and method.derive:
            return model.with_part(part, name)
        usual = chosen is None and method.by_default and name not in recipe.skipped_methods
        if method.fit and (usual or name == chosen) and method.suits(examples):
            report(method.doing)
            try:
                fitted = model.with_part(part, name, _fit(method, examples, model, recipe))
            except ModelError as error:
                report(f"that is not possible: {error}")
            else:
                return _with_languages(fitted, examples) if part == "speakers" else fitted
    return None


def _fit(method: Method, examples: Sequence[Example], model: Model, recipe: Recipe) -> Any:
    return resolve(method.fit or "")(examples, model, *(getattr(recipe, option) for option in method.options))


def _untrained(model: Model, part: str) -> Model:
    """The model with the method for this part that needs no fitting or, if there is none, with the part borrowed."""
    if part == "speakers":
        model = replace(model, labelled_languages=())
    for name, method in PARTS[part].methods.items():
        if method.derive:
            return model.with_part(part, name)
    return replace(model, borrowed=model.borrowed | {part})


def _with_languages(model: Model, examples: Sequence[Example]) -> Model:
    """A labeller that was trained in a new language knows the languages of its labels too."""
    languages = {example.language for example in examples if example.roles or example.leaders}
    if model.labeller != "trained":
        return model
    return replace(model, labelled_languages=tuple(sorted({*model.labelled_languages, *languages})))
