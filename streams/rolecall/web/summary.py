"""A conversation's row in the monitor's overview or in the index of a folder of reports."""

from itertools import zip_longest

from msgspec import Struct

from rolecall.events import Genre, Role
from rolecall.results import Labels, Snapshot, Speaker

MOST_SHARES = 12
MOST_KEYWORDS = 100


class SpeakerShare(Struct, frozen=True, gc=False):
    """A speaker's part in the balance of talk."""

    speaker: str
    name: str | None
    role: Role
    talk_share: float


class Summary(Struct, frozen=True, kw_only=True):
    """`keywords` are the present topic's while the conversation is open, and then all topics', the best first."""

    conversation_id: str
    title: str | None = None
    closed: bool = False
    heard_at: float | None = None
    genre: Genre | None = None
    language: str | None = None
    leader: SpeakerShare | None = None
    speakers: int = 0
    voices: list[SpeakerShare] = []
    keywords: list[str] = []


def summarise(latest: Snapshot | Labels, present_topic: list[str] | None = None) -> Summary:
    """The row for a result. `heard_at` is left for the caller, who has the clock."""
    talkers = sorted(latest.speakers, key=lambda speaker: (speaker.speaker != latest.leader, -speaker.talk_time))
    total = sum(speaker.talk_time for speaker in talkers)
    shares = [_share(speaker, total) for speaker in talkers[:MOST_SHARES]]
    return Summary(
        conversation_id=latest.conversation_id,
        title=latest.title,
        closed=isinstance(latest, Labels),
        genre=latest.genre,
        language=latest.language,
        leader=None if latest.leader is None else shares[0],
        speakers=len(talkers),
        voices=shares,
        keywords=_keywords_of_all_topics(latest) if isinstance(latest, Labels) else present_topic or [],
    )


def _share(speaker: Speaker, total: float) -> SpeakerShare:
    return SpeakerShare(
        speaker.speaker, speaker.name, speaker.role, round(speaker.talk_time / total, 3) if total else 0.0
    )


def _keywords_of_all_topics(labels: Labels) -> list[str]:
    ranks = zip_longest(*(topic.keywords for topic in labels.topics))
    return list(dict.fromkeys(word for rank in ranks for word in rank if word))[:MOST_KEYWORDS]
