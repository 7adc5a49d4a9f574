"""The strongest components of a conversation's topic mixture, thinned and named for drawing."""

import math

import numpy as np
from msgspec import Struct

from rolecall.engine import Timeline
from rolecall.results import Labels, Snapshot
from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.text.lexicon import primary_code
from rolecall_models.topics.keywords import keywords_by_segment
from rolecall_models.transcript import Transcript

MOST_COMPONENTS = 6
MOST_MIXTURE_POINTS = 160


class MixtureComponent(Struct, frozen=True):
    """One component of the topic mixture. Each of its weights is the mean over a step of several utterances."""

    component: int
    words: list[str]
    weights: list[float]


def mixture_plot(model: Model, timeline: Timeline, latest: Snapshot | Labels) -> tuple[list[MixtureComponent], int]:
    """The components to draw, and their step."""
    step = max(1, math.ceil(len(timeline.utterances) / MOST_MIXTURE_POINTS))
    return _strongest_components(timeline.mixtures, _component_words(model, timeline, latest), step), step


def _component_words(model: Model, timeline: Timeline, latest: Snapshot | Labels) -> list[list[str]]:
    """Words for each component of the mixture: the keywords of the utterances in which it is the strongest.

    The model's own words come from other conversations, and would mislead. A language that it lacks gets none.
    """
    words: list[list[str]] = [[] for _ in range(timeline.mixtures.shape[1])]
    if not timeline.utterances or primary_code(latest.language) not in model.topics.languages:
        return words
    strongest = timeline.mixtures.argmax(axis=1)
    order = np.argsort(strongest, kind="stable")
    grouped = Transcript()
    for seq, position in enumerate(order.tolist()):
        grouped.append(seq, None, None, None, timeline.utterances[position].text)
    components, starts = np.unique(strongest[order], return_index=True)
    names = [speaker.name for speaker in latest.speakers if speaker.name]
    found = keywords_by_segment(model.lexicon, grouped, starts.tolist(), names)
    for component, keywords in zip(components.tolist(), found, strict=True):
        words[component] = keywords
    return words


def _strongest_components(mixtures: Array, topic_words: list[list[str]], step: int) -> list[MixtureComponent]:
    """The strongest components among those that have words, in the order in which they peak."""
    if not len(mixtures) or not any(topic_words):
        return []
    starts = np.arange(0, len(mixtures), step)
    means = np.add.reduceat(mixtures.astype(float), starts) / np.diff(starts, append=len(mixtures))[:, None]
    # Squares favour a component that dominates for a while over one that is faintly there throughout.
    strongest = np.argsort(-np.square(means).sum(axis=0), kind="stable").tolist()
    shown = [component for component in strongest if topic_words[component]][:MOST_COMPONENTS]
    shown.sort(key=lambda component: int(means[:, component].argmax()))
    return [
        MixtureComponent(component, topic_words[component], means[:, component].round(2).tolist())
        for component in shown
    ]
