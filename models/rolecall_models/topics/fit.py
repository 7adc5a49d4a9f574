"""Fitting the topic model with gensim."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from gensim.models import LdaModel

from rolecall_models.kernels import Array
from rolecall_models.text.lexicon import LEAST_WEIGHT, Lexicon
from rolecall_models.text.table import PhraseTable
from rolecall_models.text.tokens import hash_phrases
from rolecall_models.token_blocks import tokens_of
from rolecall_models.topics.mixtures import MOST_WORDS, TopicModel, TopicSettings
from rolecall_models.training.examples import Example
from rolecall_models.training.languages import by_language
from rolecall_models.transcript import Transcript

MOST_VOCABULARY = 8_000
MOST_WINDOWS = 40_000
_UPDATES = 120


class Vocabulary:
    """The lexicon's topical words, numbered for gensim."""

    def __init__(self, lexicon: Lexicon, words: list[str]) -> None:
        self.words = words
        self._lexicon = lexicon
        self._numbers = dict(zip(hash_phrases(words).tolist(), itertools.count(), strict=False))

    def windows(self, transcript: Transcript, settings: TopicSettings) -> list[list[int]]:
        """The words of the window that ends at each utterance of at least `least_tokens` tokens."""
        tokens, bounds = tokens_of(self._lexicon, transcript, 0, len(transcript))
        terms = np.where(tokens["weight"] >= LEAST_WEIGHT, tokens["term"], 0).tolist()
        numbers = self._numbers
        spoken = [
            [numbers[term] for term in terms[first:stop] if term in numbers][:MOST_WORDS]
            for first, stop in itertools.pairwise(bounds.tolist())
            if stop - first >= settings.least_tokens
        ]
        return [
            list(itertools.chain(*spoken[max(0, stop - settings.window) : stop])) for stop in range(1, len(spoken) + 1)
        ]


def fit_topics(examples: Sequence[Example], lexicon: Lexicon, settings: TopicSettings, seed: int) -> TopicModel:
    unclaimed = [
        word for word, weight in zip(lexicon.words.phrases(), lexicon.weights, strict=True) if weight >= LEAST_WEIGHT
    ]
    words: list[str] = []
    weights, languages = [np.zeros((0, settings.count), np.float32)], []
    for language, spoken in by_language(examples).items():
        candidates = Vocabulary(lexicon, unclaimed)
        windows = _sample_windows(spoken, candidates, settings, np.random.default_rng(seed))
        kept = [word for word, uses in Counter(itertools.chain(*windows)).most_common(MOST_VOCABULARY) if uses > 2]
        if len(kept) < settings.count:
            continue
        numbers = {word: number for number, word in enumerate(kept)}
        spellings = [unclaimed[word] for word in kept]
        lda = fit_lda([[numbers[w] for w in window if w in numbers] for window in windows], spellings, settings, seed)
        words += spellings
        weights.append(word_weights(lda))
        languages.append(language)
        unclaimed = sorted(set(unclaimed) - set(spellings))
    return TopicModel(settings, PhraseTable.of(words), np.vstack(weights), np.array(languages, str))


def fit_lda(windows: list[list[int]], words: list[str], settings: TopicSettings, seed: int) -> Any:
    corpus = [sorted(Counter(window).items()) for window in windows if window]
    chunk = max(64, min(1000, len(corpus) // 10))
    passes = max(2, _UPDATES * chunk // len(corpus))
    names = dict(enumerate(words))
    return LdaModel(corpus, settings.count, names, chunksize=chunk, passes=passes, eval_every=None, random_state=seed)


def word_weights(lda: Any) -> Array:
    """Scaling a word's row changes no mixture, and keeps single precision clear of slow, denormal numbers."""
    weights = lda.expElogbeta.T.astype(np.float64) + 1e-300
    scaled: Array = np.maximum(weights / weights.max(axis=1, keepdims=True), 1e-8).astype(np.float32, order="C")
    return scaled


def _sample_windows(
    examples: Sequence[Example], vocabulary: Vocabulary, settings: TopicSettings, random: np.random.Generator
) -> list[list[int]]:
    """About as many windows from each conversation, so that the longest do not take all the topics."""
    each = -(-MOST_WINDOWS // len(examples))
    sample = []
    for example in examples:
        windows = vocabulary.windows(example.transcript, settings)
        sample += [windows[at] for at in random.permutation(len(windows))[:each]]
    return [sample[at] for at in random.permutation(len(sample))[:MOST_WINDOWS]]
