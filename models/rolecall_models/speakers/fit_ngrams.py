"""Fitting the cues: choosing the phrases, and a logistic regression for each cue."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from rolecall_models.kernels import Array
from rolecall_models.speakers.labeller import BROADCAST, MEETING, UNLABELLED
from rolecall_models.speakers.ngram_scores import (
    BODY,
    CHUNK,
    DECAY,
    ENDING,
    OPENING,
    PLACEHOLDERS,
    SPAN_CLASSIFIERS,
    STOCK_SCORE,
    STRONG,
    UTTERANCE,
    WIDTH,
    NgramModel,
    SpanClassifier,
    phrase_rows,
)
from rolecall_models.text.fit import least_groups
from rolecall_models.text.lexicon import Lexicon
from rolecall_models.text.lists import read_lists
from rolecall_models.text.table import ABSENT, PhraseTable
from rolecall_models.text.tokens import KNOWN, NUMERIC, hash_phrases, spell
from rolecall_models.token_blocks import read_as_block
from rolecall_models.training.examples import Example
from rolecall_models.training.languages import by_language
from rolecall_models.transcript import NOBODY
from rolecall_models.turn_boundaries import turn_openings

MOST_WORDS = 1_500  # in each language
MOST_PHRASES = 24_000  # pairs and triples, in the main language
MOST_SPANS = 80_000  # that one cue is fitted to
LEAST_SPANS = 20  # with a trait, and without it
STRENGTH = 0.05

_ENDING_TOKENS = 20  # what lies further back has faded
# AMI's kinds of response, and MRDA's tags for accepting and rejecting.
_STANCES = frozenset(("POS", "NEG", "PART", "aa", "aap", "am", "ar", "arp", "na", "nd", "ng"))


class TokenisedExample(NamedTuple):
    """An example's tokens, with where its turns and utterances start among them. The last bound is the end."""

    example: Example
    tokens: Array
    utterance_bounds: Array
    turn_bounds: Array
    turn_speakers: Array

    @classmethod
    def of(cls, example: Example, lexicon: Lexicon) -> "TokenisedExample":
        block = read_as_block(lexicon, example.transcript)
        speakers = block.utterances["speaker"]
        opening = np.flatnonzero(turn_openings(speakers))
        return cls(example, block.tokens, block.bounds, block.bounds[np.append(opening, -1)], speakers[opening])

    def rows(self, model: NgramModel) -> Array:
        opens_turn = np.zeros(len(self.tokens) + 1, np.bool_)
        opens_turn[self.turn_bounds] = True
        return phrase_rows(model, self.tokens, opens_turn)


class Spans(NamedTuple):
    """What one cue is fitted to. A row of `counts` is a span, and `sources` numbers its example."""

    counts: Any
    labels: Array
    sources: Array
    corpora: Array


def blank_ngrams(phrases: Iterable[str]) -> NgramModel:
    listed = list(dict.fromkeys([*PLACEHOLDERS, *phrases]))
    weights, biases = np.zeros((len(listed) + 1, WIDTH), np.float32), np.zeros(WIDTH, np.float32)
    return NgramModel(PhraseTable.of(listed), hash_phrases(list(PLACEHOLDERS)), weights, biases)


def starting_ngrams(talks: Sequence[TokenisedExample], base: NgramModel | None) -> NgramModel:
    """The phrases that the cues may weigh, with the weights of the base and of the stock phrases."""
    stock = stock_phrases()
    parts = [part for phrase in stock for part in _parts(phrase)]
    model = blank_ngrams([*(base.phrases.phrases() if base else ()), *choose_phrases(talks), *parts])
    if base:
        model.weights[: len(base.weights)], model.biases[:] = base.weights, base.biases
    model.weights[1:, STOCK_SCORE] = [stock.get(phrase, 0) for phrase in model.phrases.phrases()]
    return model


def stock_phrases() -> dict[str, float]:
    """Each with a weight by which one use counts as 1 in a pool, above zero for a meeting."""
    lists = read_lists(Path(__file__).with_name("stock_phrases.txt"))
    return dict.fromkeys(lists[MEETING], STRONG + 1) | dict.fromkeys(lists[BROADCAST], -STRONG - 1)


def _parts(phrase: str) -> list[str]:
    """A phrase is looked up only once its words and its last pair have been found."""
    words = phrase.split()
    return [*words, " ".join(words[-2:]), phrase]


def choose_phrases(talks: Sequence[TokenisedExample]) -> list[str]:
    """The words, pairs and triples that are most widely used, of tokens that the lexicon knows."""
    of_example = {id(talk.example): talk for talk in talks}
    languages = [[of_example[id(each)] for each in own] for own in by_language(talk.example for talk in talks).values()]
    phrases: list[str] = []
    for spoken in languages:
        words = _choose_words(spoken)
        share = len(spoken) / len(languages[0])
        phrases += words + _choose_runs(spoken, words, int(MOST_PHRASES * share))
    return phrases


def _most_widespread(talks: Sequence[TokenisedExample], codes: Sequence[Array], most: int) -> Array:
    """Of each talk's codes, those used in enough groups. The root favours a code of many corpora over one of few."""
    sizes = Counter(talk.example.corpus for talk in talks)
    used = [np.unique(own) for own in codes]
    distinct, which = np.unique(np.concatenate(used), return_inverse=True)
    by_corpus, by_group = defaultdict(list), defaultdict(list)
    for talk, own in zip(talks, np.split(which, np.cumsum([len(own) for own in used])), strict=False):
        by_corpus[talk.example.corpus].append(own)
        by_group[talk.example.group].append(own)
    groups = np.bincount(np.concatenate([np.unique(np.concatenate(own)) for own in by_group.values()]))
    spread = np.zeros(len(distinct))
    for corpus, owns in by_corpus.items():
        spread += np.sqrt(np.bincount(np.concatenate(owns), minlength=len(distinct)) / sizes[corpus])
    recurring = np.flatnonzero((groups >= least_groups([talk.example for talk in talks])) & (np.bincount(which) > 2))
    chosen: Array = distinct[recurring[np.argsort(-spread[recurring], kind="stable")[:most]]]
    return chosen


def _choose_words(talks: Sequence[TokenisedExample]) -> list[str]:
    known = [talk.tokens["hash"][talk.tokens["marks"] & (KNOWN | NUMERIC) == KNOWN] for talk in talks]
    unspelt, words = _most_widespread(talks, known, MOST_WORDS), []
    for talk in talks:
        if len(unspelt):
            _, found, places = np.intersect1d(unspelt, talk.tokens["hash"], return_indices=True)
            words += [spell(talk.example.transcript.text, talk.tokens[at : at + 1]) for at in places]
            unspelt = np.delete(unspelt, found)
    return words


def _choose_runs(talks: Sequence[TokenisedExample], words: list[str], most: int) -> list[str]:
    """A run is coded as a number whose digits are its words' rows, plus one."""
    model = blank_ngrams(words)
    spellings = ["", *model.phrases.phrases()]
    base, codes = len(spellings), []
    for talk in talks:
        digits = np.insert(talk.rows(model)[:, 0].astype(np.int64) + 1, talk.turn_bounds[:-1], 1)
        pairs, inside = digits[:-1] * base + digits[1:], digits[1:] > 1
        triples = pairs[:-1] * base + digits[2:]
        codes.append(np.concatenate([pairs[inside], triples[inside[:-1] & inside[1:]]]))
    runs = np.column_stack(np.unravel_index(_most_widespread(talks, codes, most), (base,) * 3))
    return [" ".join(spellings[digit] for digit in run if digit) for run in runs.tolist()]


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
    if trait == "stock":
        return UNLABELLED
    if trait == "meeting":
        return example.genre == MEETING if example.genre else UNLABELLED
    if trait == "leader":
        return speaker in example.leaders if speaker and example.genre == MEETING and example.leaders else UNLABELLED
    return UNLABELLED if role is None or (trait, role) == ("soundbite", "host") else role == trait


def _spans_of(talk: TokenisedExample, cue: SpanClassifier) -> tuple[Array, Array, Array, Array]:
    """Each span's first token, its end, its label, and the speaker whom that is about."""
    if cue.span == UTTERANCE:
        bounds = talk.utterance_bounds
        return bounds[:-1], bounds[1:], invitations(talk.example), np.zeros(len(bounds) - 1, np.int64)
    starts, stops = talk.turn_bounds[:-1], talk.turn_bounds[1:]
    whose = np.pad(talk.turn_speakers, 1, constant_values=NOBODY)[1 + cue.whose :][: len(starts)] - NOBODY
    if cue.span == BODY:
        pieces = -((starts - stops) // CHUNK)
        within = np.arange(pieces.sum()) - np.repeat(pieces.cumsum() - pieces, pieces)
        starts, stops, whose = (np.repeat(column, pieces) for column in (starts, stops, whose))
        starts = starts + within * CHUNK
    if cue.span in (BODY, OPENING):
        stops = np.minimum(stops, starts + CHUNK)
    else:
        starts = np.maximum(starts, stops - _ENDING_TOKENS)
    speakers = [None, *talk.example.transcript.labels]
    return starts, stops, np.array([_has_trait(talk.example, who, cue.trait) for who in speakers], int)[whose], whose


def gather_spans(talks: Sequence[TokenisedExample], model: NgramModel, random: np.random.Generator) -> list[Spans]:
    """A sample of labelled spans for each cue. Small corpora, rare traits and quiet speakers count for more."""
    rows = np.concatenate([talk.rows(model) for talk in talks])
    offsets = np.cumsum([0, *(len(talk.tokens) for talk in talks)])
    corpus_of = np.unique([talk.example.corpus for talk in talks], return_inverse=True)[1]
    gathered = []
    for cue in SPAN_CLASSIFIERS.values():
        starts, stops, labels, whose = zip(*(_spans_of(talk, cue) for talk in talks), strict=True)
        sources = np.repeat(np.arange(len(talks)), [len(own) for own in starts])
        start, stop = (np.concatenate(column) + offsets[sources] for column in (starts, stops))
        label, odds = np.concatenate(labels), np.concatenate([np.bincount(own)[own] ** -0.5 for own in whose])
        kinds = corpus_of[sources] * 3 + label + 1
        odds /= np.bincount(kinds, odds)[kinds]
        usable = np.flatnonzero((label != UNLABELLED) & (stop > start))
        chosen = np.sort(usable[np.argsort(random.exponential(1 / odds[usable]))[:MOST_SPANS]])
        counts = _count_phrases(rows, start[chosen], stop[chosen], DECAY if cue.span == ENDING else 1, model)
        gathered.append(Spans(counts, label[chosen], sources[chosen], corpus_of[sources[chosen]]))
    return gathered


def _count_phrases(rows: Array, starts: Array, stops: Array, fade: float, model: NgramModel) -> Any:
    sizes = stops - starts
    span = np.repeat(np.arange(len(sizes)), sizes)
    from_end = np.repeat(sizes.cumsum(), sizes) - np.arange(len(span)) - 1
    found = rows[stops[span] - 1 - from_end]
    token = np.nonzero(found != ABSENT)[0]
    values = (fade**from_end).astype(np.float32)[token]
    return sparse.csr_matrix((values, (span[token], found[found != ABSENT] + 1)), (len(sizes), len(model.weights)))


def can_fit(spans: Spans) -> bool:
    return bool(np.bincount(spans.labels, minlength=2).min() >= LEAST_SPANS)


def fit_ngrams(gathered: Sequence[Spans], start: NgramModel, included: Array) -> NgramModel:
    """`start`, with each cue fitted anew for which the examples marked as `included` have enough labels."""
    weights, biases = start.weights.copy(), start.biases.copy()
    for column, (cue, every) in enumerate(zip(SPAN_CLASSIFIERS.values(), gathered, strict=True)):
        spans = Spans(*(field[included[every.sources]] for field in every))
        if can_fit(spans):
            # The score so far is one more input, so that a few labels adjust a cue and do not replace it.
            inputs = sparse.hstack([spans.counts, (spans.counts @ weights[:, column])[:, None]], "csr")
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                regression = LogisticRegression(C=STRENGTH, max_iter=40, tol=1e-4)
                regression.fit(inputs, spans.labels, _balance(spans, cue))
            weights[:, column] = weights[:, column] * regression.coef_[0, -1] + regression.coef_[0, :-1]
            biases[column] = regression.intercept_[0]
    return start._replace(weights=weights, biases=biases)


def _balance(spans: Spans, cue: SpanClassifier) -> Array:
    """Weights under which a trait is as common as its absence in every corpus, so that no word gains by naming one."""
    kinds = spans.corpora * 2 + spans.labels
    sizes = np.bincount(kinds, minlength=2 * spans.corpora.max() + 2).reshape(-1, 2)
    worth = np.sqrt(sizes.prod(axis=1, keepdims=True))
    weights: Array = (worth / np.maximum(sizes, 1)).ravel()[kinds]
    if cue.trait == "meeting" or not weights.any():
        weights = 1 / np.bincount(spans.labels)[spans.labels]
    return np.asarray(weights / weights.mean(), np.float32)
