"""All that the conversation page shows, as the API sends it and a report embeds it."""

import math

import numpy as np
from msgspec import Struct, structs

from rolecall.engine import Timeline
from rolecall.events import Genre
from rolecall.results import Labels, Snapshot, Speaker, Topic
from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.text.lexicon import primary_code
from rolecall_models.topics.keywords import keywords_by_segment
from rolecall_models.transcript import Transcript

MOST_COMPONENTS = 6
MOST_MIXTURE_POINTS = 160


class ViewUtterance(Struct, frozen=True, gc=False):
    """An utterance, under the speaker whom its label stands for."""

    seq: int | None
    speaker: str | None
    start: float | None
    end: float | None
    text: str


class MixtureComponent(Struct, frozen=True):
    """One component of the topic mixture. Each of its weights is the mean over `View.theme_step` utterances."""

    component: int
    words: list[str]
    weights: list[float]


class View(Struct, frozen=True, kw_only=True):
    """A conversation as it stands. `revision` is that of its labels, and None while it is open."""

    conversation_id: str
    title: str | None = None
    genre: Genre | None = None
    language: str | None = None
    leader: str | None = None
    revision: int | None = None
    warnings: list[str] = []
    speakers: list[Speaker] = []
    merges: dict[str, str] = {}
    topics: list[Topic] = []
    themes: list[MixtureComponent] = []
    theme_step: int = 1
    kept: int = 0
    """How many utterances of the view sent before come ahead of these."""
    utterances: list[ViewUtterance] = []

    def after(self, earlier: "View") -> "View":
        """This view without the opening utterances that a reader of `earlier` already has."""
        pairs = enumerate(zip(earlier.utterances, self.utterances, strict=False))
        shared = min(len(earlier.utterances), len(self.utterances))
        kept = next((position for position, (old, new) in pairs if old != new), shared)
        return structs.replace(self, kept=kept, utterances=self.utterances[kept:])


def build_view(latest: Snapshot | Labels, timeline: Timeline, topic_words: list[list[str]]) -> View:
    step = max(1, math.ceil(len(timeline.utterances) / MOST_MIXTURE_POINTS))
    return View(
        conversation_id=latest.conversation_id,
        title=latest.title,
        genre=latest.genre,
        language=latest.language,
        leader=latest.leader,
        revision=latest.revision if isinstance(latest, Labels) else None,
        warnings=latest.warnings if isinstance(latest, Labels) else [],
        speakers=latest.speakers,
        topics=latest.topics if isinstance(latest, Labels) else timeline.topics,
        themes=_strongest_components(timeline.mixtures, topic_words, step),
        theme_step=step,
        utterances=[
            ViewUtterance(said.seq, said.speaker, said.start, said.end, said.text) for said in timeline.utterances
        ],
    )


def mixture_words(model: Model, timeline: Timeline, latest: Snapshot | Labels) -> list[list[str]]:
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
