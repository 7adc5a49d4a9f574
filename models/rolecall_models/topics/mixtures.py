"""Topic mixtures over a sliding window, after Hadsell, Kira, Wang and Precoda.

A window holds the last `window` utterances that have at least `least_tokens` tokens. Its mixture comes from the
variational updates of latent Dirichlet allocation, as in gensim, and the series is smoothed with a Gaussian kernel.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, pinned_kernel
from rolecall_models.text.lexicon import LEAST_WEIGHT, Lexicon
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.token_blocks import TokenBlock, read_as_block
from rolecall_models.transcript import Transcript

MOST_WORDS = 64  # kept of one utterance, so that a window's cost has a ceiling
MOST_RADIUS = 6
_MOST_UPDATES = 20
_SETTLED = 0.02  # the mean change of a topic's expected word count at which the updates stop


class TopicSettings(NamedTuple):
    """The paper's N_t, k, p_min and sigma (in utterances), and its margin and length rules for segments."""

    count: int = 16  # type: ignore[assignment]
    window: int = 5
    least_tokens: int = 5
    smoothing: float = 3.0
    margin: float = 0.02
    least_length: int = 8

    @property
    def radius(self) -> int:
        return min(math.ceil(2 * self.smoothing), MOST_RADIUS)

    @property
    def lag(self) -> int:
        """How many utterances the newest smoothed mixture trails the newest utterance."""
        return self.radius + self.window // 2


class TopicModel(NamedTuple):
    """`weights[word, topic]` is exp(E[log beta]), scaled by word. Each language has its own topics in those columns."""

    settings: TopicSettings
    words: PhraseTable
    weights: Array
    languages: Array


class _Window(NamedTuple):
    """One conversation's sliding window, and the parts of the model that move it."""

    slots: Array
    weights: Array
    least_tokens: int
    gaussian: Array
    words: Array
    """A row for each utterance in the window, oldest first, which ends in ABSENT."""
    recent: Array
    """The mixtures that the Gaussian still reaches, as a ring."""


class Mixtures:
    """Follows one conversation's topic mixture."""

    __slots__ = ("_window", "current")

    def __init__(self, model: TopicModel) -> None:
        settings = model.settings
        self._window = _Window(
            slots=model.words.slots,
            weights=model.weights,
            least_tokens=settings.least_tokens,
            gaussian=_gaussian(settings.smoothing, settings.radius),
            words=np.full((settings.window, MOST_WORDS + 1), ABSENT, np.int32),
            recent=np.full((2 * settings.radius + 1, settings.count), 1 / settings.count, np.float32),
        )
        self.current: Array = self._window.recent[0].copy()

    def read(self, block: TokenBlock) -> Array:
        """A smoothed mixture for each new utterance, which describes the talk `lag` utterances earlier."""
        smoothed = np.empty((len(block.bounds) - 1, len(self.current)), np.float32)
        _follow(block, self._window, smoothed)
        self.current = smoothed[-1].copy()
        return smoothed


def mixture_series(model: TopicModel, lexicon: Lexicon, transcript: Transcript) -> Array:
    """The smoothed mixture centred on each utterance. The last few repeat the newest that is known."""
    if not len(transcript):
        return np.zeros((0, model.settings.count), np.float32)
    smoothed = Mixtures(model).read(read_as_block(lexicon, transcript))
    return smoothed.take(np.arange(len(smoothed)) + model.settings.lag, axis=0, mode="clip")


@cache
def _gaussian(sigma: float, radius: int) -> Array:
    curve = np.exp(-0.5 * (np.arange(-radius, radius + 1) / max(sigma, 1e-3)) ** 2)
    weights: Array = (curve / curve.sum()).astype(np.float32)
    return weights


@pinned_kernel
def _follow(block: TokenBlock, window: _Window, smoothed: Array) -> None:
    tokens, bounds, weights, gaussian, recent = (
        block.tokens,
        block.bounds,
        window.weights,
        window.gaussian,
        window.recent,
    )
    topics, span = weights.shape[1], len(recent)
    words = np.empty(window.words.size, np.int32)
    scratch = np.empty((3, topics), np.float32)
    for index in range(len(smoothed)):
        newest = (block.first + index) % span
        count = 0
        if bounds[index + 1] - bounds[index] >= window.least_tokens:
            count = _slide(window.words, tokens[bounds[index] : bounds[index + 1]], window.slots, words)
        if count:
            infer(words[:count], weights, scratch, recent[newest])
        else:
            for topic in range(topics):
                recent[newest, topic] = recent[newest - 1, topic]
        smoothed[index] = 0
        for age in range(span):
            for topic in range(topics):
                smoothed[index, topic] += gaussian[age] * recent[newest - age, topic]


@inlined
def _slide(window: Array, tokens: Array, slots: Array, words: Array) -> int:
    """Push an utterance into the window, whose rows end in ABSENT, and list the window's words."""
    count = 0
    for row in range(len(window) - 1):
        size = 0
        while window[row + 1, size] != ABSENT:
            words[count] = window[row, size] = window[row + 1, size]
            size, count = size + 1, count + 1
        window[row, size] = ABSENT
    size = 0
    for token in tokens:
        word = find(slots, token["term"]) if token["weight"] >= LEAST_WEIGHT else ABSENT
        if word != ABSENT and size < MOST_WORDS:
            words[count] = window[-1, size] = word
            size, count = size + 1, count + 1
    window[-1, size] = ABSENT
    return count


@inlined
def infer(words: Array, weights: Array, scratch: Array, mixture: Array) -> None:
    """Write the topic mixture of a bag of words. The prior is symmetric and sums to 1, as is gensim's default."""
    topics = len(mixture)
    prior = np.float32(1 / topics)
    gamma, expected, gathered = scratch[0], scratch[1], scratch[2]
    gamma[:] = 1
    expected[:] = 1
    for _ in range(_MOST_UPDATES):
        gathered[:] = 0
        for word in words:
            row, total = np.uint32(word), np.float32(1e-30)
            for topic in range(topics):
                total += expected[topic] * weights[row, topic]
            share = np.float32(1) / total
            for topic in range(topics):
                gathered[topic] += share * weights[row, topic]
        change = np.float32(0)
        for topic in range(topics):
            updated = prior + expected[topic] * gathered[topic]
            change += abs(updated - gamma[topic])
            gamma[topic], expected[topic] = updated, _exp_digamma(updated)
        if change < _SETTLED * topics:
            break
    for topic in range(topics):
        mixture[topic] = gamma[topic] / np.float32(len(words) + 1)


@inlined
def _exp_digamma(x: np.float32) -> np.float32:
    """exp(digamma(x)) by arithmetic alone, which vectorises: digamma(x) = digamma(x + 2) - 1/x - 1/(x + 1)."""
    one = np.float32(1)
    sixteenth = (x + x + one) / (x * (x + one) * np.float32(16))
    root = one / (one + sixteenth * (one + sixteenth * (np.float32(1 / 2) + sixteenth * np.float32(1 / 6))))
    for _ in range(4):
        root *= root
    shifted = x + np.float32(1.5)
    return (shifted + np.float32(1 / 24) / shifted) * root
