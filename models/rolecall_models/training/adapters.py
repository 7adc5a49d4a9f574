"""The registry's `fit` functions for those parts whose own fitters take something other than a model."""

from collections.abc import Sequence

from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from rolecall_models.phrases.counts import PhraseLists
from rolecall_models.phrases.fit import fit_phrases
from rolecall_models.phrases.news import NewsCounts
from rolecall_models.text.fit import extend_lexicon, fit_lexicon
from rolecall_models.text.lexicon import Lexicon
from rolecall_models.topics.fit import fit_topics
from rolecall_models.topics.mixtures import TopicModel, TopicSettings
from rolecall_models.training.examples import Example


def lexicon(examples: Sequence[Example], model: Model, from_scratch: bool) -> Lexicon:
    return fit_lexicon(examples) if from_scratch else extend_lexicon(model.lexicon, fit_lexicon(examples))


def topics(examples: Sequence[Example], model: Model, settings: TopicSettings, seed: int) -> TopicModel:
    fitted = fit_topics(examples, model.lexicon, settings, seed)
    if not len(fitted.weights):
        raise ModelError("there is too little speech to fit topics to: give more transcripts")
    return fitted


def phrases(examples: Sequence[Example], model: Model, news: Sequence[NewsCounts], from_scratch: bool) -> PhraseLists:
    return fit_phrases(examples, model.lexicon, [*(() if from_scratch else model.phrases.news), *news])
