"""The conversations that a model is fitted to, or scored on."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rolecall_models.transcript import Transcript


class Act(NamedTuple):
    """A dialogue act. `responds_to` is the position of the first part of its adjacency pair."""

    tag: str
    responds_to: int | None
    response: str | None


@dataclass(frozen=True)
class Example:
    """A transcript and whatever labels it has. None means not labelled. Utterances are named by position."""

    name: str
    transcript: Transcript
    corpus: str
    group: str
    """Conversations that share people, such as one programme's. They stay together in cross-validation."""
    language: str
    """A primary code, such as `en`, so that dialects are fitted together."""
    genre: str | None = None
    roles: dict[str, str] | None = None
    """Host, guest or soundbite, for those speakers of a broadcast whose role is known."""
    leaders: list[str] | None = None
    people: dict[str, str] = field(default_factory=dict)
    topic_starts: list[int] | None = None
    topic_titles: dict[int, str] | None = None
    """The published title of a topic, by the position at which it starts. An empty one only marks the start."""
    advert_spans: list[tuple[int, int]] | None = None
    """The first position of each advert, and the one after its last. An empty list means that there is none."""
    acts: dict[int, Act] | None = None

    @property
    def is_labelled(self) -> bool:
        return bool(self.roles or self.leaders or self.topic_starts)
