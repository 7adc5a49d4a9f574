"""A closed conversation's utterances, set beside its labels, and what to call it and its topics."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, Protocol

from rolecall.events import Utterance
from rolecall.results import Labels, Topic

if TYPE_CHECKING:
    from rolecall.engine import Engine, Timeline

_TITLE_KEYWORDS = 3


class _FromFile(Protocol):
    @property
    def conversation_id(self) -> str: ...
    @property
    def source(self) -> str | None: ...


def is_named_after(conversation_id: str, source: str | None) -> bool:
    """Whether an id is of the kind that a file gets when it names no conversation: its stem, and a hash."""
    match = re.fullmatch(r"(.*)-[0-9a-f]{8}", conversation_id, re.DOTALL)
    return bool(match and source and PurePath(source).name.startswith(match[1]))


def known_as(result: _FromFile) -> str:
    """What a user would call a conversation: by its file, unless they gave it the id themselves."""
    source, key = result.source, result.conversation_id
    return source if source and is_named_after(key, source) else key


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
