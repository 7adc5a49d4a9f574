"""Fitting the trained labeller."""

from collections import Counter
from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from rolecall_models.fit_network import Cases, Shape, fit_network
from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from rolecall_models.speakers.features import CONVERSATION_FEATURES, GROUPS, SPEAKER_FEATURES
from rolecall_models.speakers.fit_ngrams import TokenisedExample, fit_ngrams, gather_spans, starting_ngrams
from rolecall_models.speakers.labeller import BROADCAST_ROLES, HOST, MEETING, UNLABELLED
from rolecall_models.speakers.ngram_scores import NgramModel
from rolecall_models.speakers.samples import Sample, observe_variant
from rolecall_models.speakers.trained import Classifiers, SpeakerModel
from rolecall_models.training.examples import Example
from rolecall_models.training.folds import FOLDS, fit_without_each

VARIANTS = 16  # of each conversation
SPEAKER_SHAPE = Shape(units=32, passes=8, dropout=0.25, decay=0.7)
GENRE_SHAPE = Shape(units=8, passes=6, dropout=0.0, decay=0.3)
# How far the meeting cue's mean is off on a kind of talk that it has not met.
_SCORE_DRIFT = 0.5


class Inputs(NamedTuple):
    """The measures that are read to judge a speaker, and to judge the genre."""

    speaker: Collection[str]
    genre: Collection[str]


_SIZE = ("all_words", "speakers", "voices", "punctuated")
_STRUCTURE = (*GROUPS["amounts"], *GROUPS["questions"], *GROUPS["turns"], *_SIZE)
# The corpora are few, so that the genre is judged on few measures: with more, it learns to tell the corpora apart.
WORDED = Inputs(
    (*_STRUCTURE, *GROUPS["phrases"], *GROUPS["shifts"], *GROUPS["ngrams"]),
    ("all_words", "all_turn_length", "meeting_mean", "meeting_phrases", "broadcast_phrases"),
)
WORDLESS = Inputs(_STRUCTURE, _STRUCTURE)


def fit_speakers(examples: Sequence[Example], model: Model, seed: int) -> SpeakerModel:
    """Where the model has a trained labeller, the labels adjust it. In a new language they adjust its wordless twin."""
    if sum(bool(example.roles or example.leaders) for example in examples) < FOLDS:
        raise ModelError(f"it takes roles or leaders in at least {FOLDS} conversations")
    labelled = [example for example in examples if example.is_labelled]
    base = model.speakers if isinstance(model.speakers, SpeakerModel) else None
    familiar = (
        base if all(model.knows(example.language) for example in labelled if example.roles or example.leaders) else None
    )
    cues, samples = gather_samples(labelled, model, familiar.cues if familiar else None, seed)
    wordless = base.wordless if base else None
    return SpeakerModel(
        cues,
        fit_classifiers(samples, WORDED, familiar.worded if familiar else wordless, seed),
        fit_classifiers(samples, WORDLESS, wordless, seed),
    )


def gather_samples(
    examples: Sequence[Example], model: Model, base: NgramModel | None, seed: int
) -> tuple[NgramModel, list[Sample]]:
    """Cues fitted to all the examples, and samples of each that are scored by cues fitted without it."""
    talks = [TokenisedExample.of(example, model.lexicon) for example in examples]
    start = starting_ngrams(talks, base)
    spans = gather_spans(talks, start, np.random.default_rng(seed))
    unmet, random = fit_without_each(examples, lambda included: fit_ngrams(spans, start, included)), Random(seed)
    samples = [
        sample
        for example, cues in zip(examples, unmet, strict=True)
        for number in range(VARIANTS)
        for sample in observe_variant(example, model, cues[number % len(cues)], random)
    ]
    return fit_ngrams(spans, start, np.ones(len(examples), bool)), samples


def fit_classifiers(samples: Sequence[Sample], inputs: Inputs, base: Classifiers | None, seed: int) -> Classifiers:
    """A network that has no labels is the base's or, with no base, learns from the rule."""
    random = np.random.default_rng(seed)
    shows = [sample for sample in samples if (sample.roles != UNLABELLED).any()]
    meetings = [sample for sample in samples if sample.leads is not None]
    if base is None:
        shows = shows or [sample._replace(roles=sample.by_rule) for sample in samples]
        meetings = meetings or [sample._replace(leads=sample.by_rule == HOST) for sample in samples]
    genre, roles, leader = base or (None, None, None)
    columns = _columns(SPEAKER_FEATURES, inputs.speaker)
    genre = fit_network(
        _genres(samples, random), _columns(CONVERSATION_FEATURES, inputs.genre), GENRE_SHAPE, random, genre
    )
    if shows:
        roles = fit_network(_roles(shows), columns, SPEAKER_SHAPE, random, roles)
    if meetings:
        leader = fit_network(_leaders(meetings), columns, SPEAKER_SHAPE, random, leader)
    assert roles is not None
    assert leader is not None
    return Classifiers(genre, roles, leader)


def _columns(features: Sequence[str], measures: Collection[str]) -> list[int]:
    return [column for column, name in enumerate(features) if name.partition(":")[0] in measures]


def _corpus_sizes(samples: Sequence[Sample]) -> Array:
    sizes = Counter(sample.example.corpus for sample in samples)
    return np.array([sizes[sample.example.corpus] for sample in samples], float)


def _genres(samples: Sequence[Sample], random: np.random.Generator) -> Cases:
    rows = np.concatenate([sample.features.conversation for sample in samples])
    rows[:, CONVERSATION_FEATURES.index("meeting_mean")] += random.normal(0, _SCORE_DRIFT, len(rows))
    return Cases.of_rows(
        rows, np.array([each.example.genre == MEETING for each in samples]), 1 / _corpus_sizes(samples)
    )


def _roles(samples: Sequence[Sample]) -> Cases:
    """A speaker counts for more in a small corpus, and in a small cast."""
    rows = np.concatenate([sample.features.speakers for sample in samples])
    roles, sizes = np.concatenate([sample.roles for sample in samples]), [len(sample.roles) for sample in samples]
    known, weights = roles != UNLABELLED, np.repeat(_corpus_sizes(samples) ** -0.5 * np.power(sizes, -0.25), sizes)
    return Cases.of_rows(rows[known], np.eye(len(BROADCAST_ROLES))[roles[known]], weights[known])


def _leaders(samples: Sequence[Sample]) -> Cases:
    leads = [sample.leads for sample in samples if sample.leads is not None]
    return Cases(
        np.concatenate([sample.features.speakers for sample in samples]),
        np.concatenate([own / max(own.sum(), 1) for own in leads])[:, None],
        np.array([len(own) for own in leads]),
        _corpus_sizes(samples) ** -0.5,
    )
