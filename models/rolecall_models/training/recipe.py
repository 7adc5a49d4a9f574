"""The order in which a model's parts are fitted, and what stands in for a part that the labels cannot support."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rolecall_models.clustering.fit import fit_clusters
from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from rolecall_models.phrases.fit import fit_phrases
from rolecall_models.phrases.news import NewsCounts
from rolecall_models.shifts.fit import fit_shifts
from rolecall_models.shifts.margin import MarginMethod
from rolecall_models.speakers.fit import fit_speakers
from rolecall_models.speakers.labeller import BROADCAST
from rolecall_models.speakers.rule import Rule
from rolecall_models.text.fit import extend_lexicon, fit_lexicon
from rolecall_models.topics.fit import fit_topics
from rolecall_models.topics.mixtures import TopicSettings
from rolecall_models.training.examples import Example

Report = Callable[[str], None]


@dataclass(frozen=True)
class Recipe:
    """`base` lends its words, news counts and whichever classifiers are not fitted anew."""

    name: str
    base: Model | None
    topics: TopicSettings
    news: Sequence[NewsCounts] = ()
    seed: int = 0
    cluster: bool = True


def fit_without_labels(examples: Sequence[Example], recipe: Recipe, report: Report) -> Model:
    """The lexicon, topics and phrase lists, with the base's classifiers."""
    base = recipe.base
    report("fitting the lexicon")
    lexicon = extend_lexicon(base.lexicon, fit_lexicon(examples)) if base else fit_lexicon(examples)
    report("fitting topics")
    topics = fit_topics(examples, lexicon, recipe.topics, recipe.seed)
    if not len(topics.weights):
        raise ModelError("there is too little speech to fit topics to: give more transcripts")
    report("mining phrases")
    phrases = fit_phrases(examples, lexicon, [*(base.phrases.news if base else ()), *recipe.news])
    model = Model(recipe.name, lexicon, topics, phrases, "margin", MarginMethod(recipe.topics), "rule", Rule(), ())
    if base and base.detector == "trained":
        model = replace(model, detector=base.detector, shifts=base.shifts)
    if base:
        model = replace(
            model, labeller=base.labeller, speakers=base.speakers, labelled_languages=base.labelled_languages
        )
    return model


def fit_classifiers(examples: Sequence[Example], model: Model, recipe: Recipe, report: Report) -> Model:
    """Fit what the labels allow. With no labels of roles, a pool of shows is clustered instead."""
    if any(example.topic_starts for example in examples):
        report("fitting the detector of topic shifts")
        try:
            model = replace(model, detector="trained", shifts=fit_shifts(examples, model.lexicon, recipe.seed))
        except ModelError as error:
            report(f"keeping the detector as it was: {error}")
    languages = {example.language for example in examples if example.roles or example.leaders}
    if languages:
        report("fitting roles, leader and genre")
        try:
            speakers = fit_speakers(examples, model, recipe.seed)
            known = model.labelled_languages if all(map(model.knows, languages)) else tuple(sorted(languages))
            return replace(model, labeller="trained", speakers=speakers, labelled_languages=known)
        except ModelError as error:
            report(f"these labels are not enough: {error}")
    shows = [example for example in examples if example.genre == BROADCAST]
    if recipe.cluster and 2 * len(shows) > len(examples):
        report(f"clustering the speakers of {len(shows):,} shows")
        try:
            return replace(model, labeller="clusters", speakers=fit_clusters(shows, model, recipe.seed))
        except ModelError as error:
            report(f"the shows cannot be clustered: {error}")
    report("keeping the labeller of speakers as it was")
    return model
