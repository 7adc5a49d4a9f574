"""Fitting the span classifiers: labelling spans of turns, and a logistic regression for each classifier."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.speakers.labeller import BROADCAST, MEETING, UNLABELLED
from rolecall_models.speakers.ngram_regression import Spans, fit_regressions
from rolecall_models.speakers.ngram_scores import NgramModel
from rolecall_models.speakers.ngram_vocabulary import TokenisedExample
from rolecall_models.speakers.span_classifiers import (
    BODY,
    CHUNK,
    DECAY,
    ENDING,
    OPENING,
    SPAN_CLASSIFIERS,
    UTTERANCE,
    SpanClassifier,
)
from rolecall_models.training.examples import Example
from rolecall_models.transcript import NOBODY

MOST_SPANS = 300_000  # that one classifier is fitted to
LEAST_SPANS = 20  # with a trait, and without it
PENALTY = 40.0  # on the squared weights, beside a loss of about 1 for each span
ADJUSTING_PENALTY = 100.0
LEAST_CORPORA = 3  # of each genre, for the words of a language to tell the genre with full weight
_UNPROVEN = 0.7

_ENDING_TOKENS = 20  # what lies further back has decayed
# AMI's kinds of response, and MRDA's tags for accepting and rejecting.
_STANCES = frozenset(("POS", "NEG", "PART", "aa", "aap", "am", "ar", "arp", "na", "nd", "ng"))


class LabelledSpans(NamedTuple):
    """Spans by their first token and their end, with the label of each and the speaker whom that is about."""

    starts: Array
    stops: Array
    labels: Array
    speakers: Array


def fit_ngrams(
    talks: Sequence[TokenisedExample],
    start: NgramModel,
    included: Array,
    random: np.random.Generator,
    *,
    adjusting: bool = False,
) -> list[NgramModel]:
    """A model for each column of `included`, which marks the talks that it may read.

    Each classifier that has enough labels is fitted as a correction to `start`, so a few labels do not replace it.
    """
    rows = np.concatenate([talk.rows(start) for talk in talks])
    offsets = np.cumsum([0, *(len(talk.tokens) for talk in talks)])
    corpus_of = np.unique([talk.example.corpus for talk in talks], return_inverse=True)[1]
    penalty = ADJUSTING_PENALTY if adjusting else PENALTY
    models = [start._replace(weights=start.weights.copy(), biases=start.biases.copy()) for _ in included.T]
    for column, classifier in enumerate(SPAN_CLASSIFIERS.values()):
        if not classifier.trait:
            continue
        spans, sources = _sample([spans_of(talk, classifier) for talk in talks], corpus_of, random)
        if np.bincount(spans.labels, minlength=2).min() < LEAST_SPANS:
            continue
        first, decay = offsets[sources], DECAY if classifier.span == ENDING else 1.0
        worth = _balance(spans.labels, corpus_of[sources], included[sources], classifier)
        labelled = Spans(rows, first + spans.starts, first + spans.stops, decay, spans.labels, worth)
        weights, biases = fit_regressions(labelled, start.weights[:, column], start.biases[column], penalty, random)
        if classifier.trait == "meeting" and not adjusting:
            weights *= _trust(talks, rows, len(weights))[:, None]
        for model, own, bias in zip(models, weights.T, biases, strict=True):
            model.weights[:, column], model.biases[column] = own, bias
    return models


def _trust(talks: Sequence[TokenisedExample], rows: Array, width: int) -> Array:
    """How much of its weight for the genre each phrase keeps. From a corpus or two, it learns their style instead."""
    corpora = Counter(
        (language, genre)
        for language, genre, _ in {(t.example.language, t.example.genre, t.example.corpus) for t in talks}
    )
    proven = [
        min(corpora[talk.example.language, genre] for genre in (BROADCAST, MEETING)) >= LEAST_CORPORA for talk in talks
    ]
    in_proven = np.repeat(proven, [len(talk.tokens) for talk in talks])
    uses, proven_uses = (np.bincount(own.ravel() + 1, minlength=width) for own in (rows, rows[in_proven]))
    trust: Array = np.where(2 * proven_uses >= uses, 1, _UNPROVEN)
    return trust


def invitations(example: Example) -> Array:
    """Whether somebody agreed or disagreed with each utterance, going by the adjacency pairs."""
    labels = np.full(len(example.transcript), UNLABELLED)
    acts = example.acts or {}
    answered = [
        act.responds_to
        for act in acts.values()
        if act.responds_to is not None and not _STANCES.isdisjoint([act.response, *act.tag.split("^")])
    ]
    if answered:
        labels[list(acts)] = 0
        labels[answered] = 1
    return labels


def _has_trait(example: Example, speaker: str | None, trait: str) -> int:
    role = (example.roles or {}).get(speaker or "") if example.genre == BROADCAST else None
    if trait == "meeting":
        return example.genre == MEETING if example.genre else UNLABELLED
    if trait == "leader":
        return speaker in example.leaders if speaker and example.genre == MEETING and example.leaders else UNLABELLED
    return UNLABELLED if role is None or (trait, role) == ("soundbite", "host") else role == trait


def spans_of(talk: TokenisedExample, classifier: SpanClassifier) -> LabelledSpans:
    if classifier.span == UTTERANCE:
        bounds = talk.utterance_bounds
        return LabelledSpans(bounds[:-1], bounds[1:], invitations(talk.example), np.zeros(len(bounds) - 1, np.int64))
    starts, stops = talk.turn_bounds[:-1], talk.turn_bounds[1:]
    whose = np.pad(talk.turn_speakers, 1, constant_values=NOBODY)[1 + classifier.whose :][: len(starts)] - NOBODY
    if classifier.span == BODY:
        chunks = -((starts - stops) // CHUNK)
        within = np.arange(chunks.sum()) - np.repeat(chunks.cumsum() - chunks, chunks)
        starts, stops, whose = (np.repeat(column, chunks) for column in (starts, stops, whose))
        starts = starts + within * CHUNK
    if classifier.span in (BODY, OPENING):
        stops = np.minimum(stops, starts + CHUNK)
    else:
        starts = np.maximum(starts, stops - _ENDING_TOKENS)
    speakers = [None, *talk.example.transcript.labels]
    labels = np.array([_has_trait(talk.example, who, classifier.trait) for who in speakers], int)[whose]
    kept = _ranks(whose) < classifier.most_spans if classifier.most_spans < len(whose) else slice(None)
    return LabelledSpans(starts[kept], stops[kept], labels[kept], whose[kept])


def _ranks(groups: Array) -> Array:
    """How many earlier items each item's group has."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return ranks


def _sample(
    by_talk: Sequence[LabelledSpans], corpus_of: Array, random: np.random.Generator
) -> tuple[LabelledSpans, Array]:
    """Some labelled spans, and the talk of each. Small corpora, rare traits and quiet speakers are favoured."""
    spans = LabelledSpans(*map(np.concatenate, zip(*by_talk, strict=True)))
    sources = np.repeat(np.arange(len(by_talk)), [len(own.starts) for own in by_talk])
    odds = np.concatenate([np.bincount(own.speakers)[own.speakers] ** -0.5 for own in by_talk])
    kinds = corpus_of[sources] * 3 + spans.labels + 1
    odds /= np.bincount(kinds, odds)[kinds]
    usable = np.flatnonzero((spans.labels != UNLABELLED) & (spans.stops > spans.starts))
    chosen = np.sort(usable[np.argsort(random.exponential(1 / odds[usable]))[:MOST_SPANS]])
    return LabelledSpans(*(field[chosen] for field in spans)), sources[chosen]


def _balance(labels: Array, corpora: Array, included: Array, classifier: SpanClassifier) -> Array:
    """Weights under which a trait is as common as its absence in every corpus, so that no word gains by naming one."""
    kinds = corpora * 2 + labels
    sizes = np.bincount(kinds, minlength=2 * corpora.max() + 2).reshape(-1, 2)
    worth = (np.sqrt(sizes.prod(axis=1, keepdims=True)) / np.maximum(sizes, 1)).ravel()[kinds]
    if classifier.trait == "meeting" or not worth.any():
        worth = np.ones(len(labels))
    weights: Array = (included * worth[:, None]).astype(np.float32)
    totals = np.array([weights[labels == label].sum(axis=0) for label in (0, 1)])
    scales = totals.all(axis=0) * included.sum(axis=0) / np.maximum(2 * totals, 1e-9)
    weights *= scales.astype(np.float32)[labels]
    return weights
