"""A closed conversation's utterances, set beside its labels."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rolecall.events import Utterance
from rolecall.results import Labels, Topic

if TYPE_CHECKING:
    from rolecall.engine import Engine, Timeline

_TITLE_KEYWORDS = 3


def topic_title(topic: Topic, number: int) -> str:
    """A topic with no title goes by its keywords, or else by its `number`."""
    keywords = ", ".join(topic.keywords[:_TITLE_KEYWORDS])
    return topic.title or keywords[:1].upper() + keywords[1:] or f"Topic {number}"


def merged_transcript(engine: "Engine", labels: Labels) -> list[Utterance]:
    return engine.transcript(labels.conversation_id, merged=True)


def timeline_of(engine: "Engine", labels: Labels) -> "Timeline":
    return engine.timeline(labels.conversation_id)


def in_context(labels: Labels, utterances: Iterable[Utterance]) -> Iterator[tuple[Utterance, Topic | None, bool]]:
    """Each utterance with the topic that it is in, and whether it is part of an advert."""
    topics, adverts = labels.topics[::-1], labels.adverts[::-1]
    topic = None
    for said in utterances:
        seq = said.seq or 0
        while topics and topics[-1].seq <= seq:
            topic = topics.pop()
        while adverts and adverts[-1].last_seq < seq:
            adverts.pop()
        yield said, topic, bool(adverts) and adverts[-1].seq <= seq
