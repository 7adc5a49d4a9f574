"""A conversation's row in the monitor's overview, in the index of a folder of reports, or in an archive's list."""

from collections.abc import Sequence
from itertools import zip_longest

from msgspec import Struct, structs

from rolecall.engine.part_ids import part_number
from rolecall.events import Genre, Role
from rolecall.results import Labels, Mention, Snapshot, Speaker, Topic, TopicShift
from rolecall.web.quotes import QuotedMention, quote_mention

MOST_SHARES = 12
MOST_KEYWORDS = 100
MOST_LATEST_MENTIONS = 5


class SpeakerShare(Struct, frozen=True, gc=False):
    """A speaker's part in the balance of talk."""

    speaker: str
    name: str | None
    role: Role
    talk_share: float


class Summary(Struct, frozen=True, kw_only=True):
    """`keywords` are the present topic's while the conversation is open, and then all topics', the best first."""

    conversation_id: str
    channel: str | None = None
    part: int = 1
    title: str | None = None
    programme: str | None = None
    date: str | None = None
    source: str | None = None
    closed: bool = False
    heard_at: float | None = None
    closed_at: float | None = None
    genre: Genre | None = None
    language: str | None = None
    leader: SpeakerShare | None = None
    speakers: int = 0
    voices: list[SpeakerShare] = []
    keywords: list[str] = []
    topic_titles: list[str] = []
    search_terms: list[str] = []
    """Every speaker's label, name and title, and every topic's keywords."""
    mentions: int = 0
    latest_mentions: list[QuotedMention] = []


def summarise(
    latest: Snapshot | Labels, open_topics: Sequence[Topic | TopicShift] | None = None, mentions: Sequence[Mention] = ()
) -> Summary:
    """The row for a result, which is of an open conversation if `open_topics` gives the topics so far."""
    closed = open_topics is None
    topics = latest.topics if closed and isinstance(latest, Labels) else open_topics or ()
    talkers = sorted(latest.speakers, key=lambda speaker: (speaker.speaker != latest.leader, -speaker.talk_time))
    total = sum(speaker.talk_time for speaker in talkers)
    shares = [_share(speaker, total) for speaker in talkers[:MOST_SHARES]]
    keywords = _best_first(topics)
    people = [word for speaker in talkers for word in (speaker.speaker, speaker.name, speaker.title) if word]
    return Summary(
        conversation_id=latest.conversation_id,
        channel=latest.channel,
        part=part_number(latest.conversation_id),
        title=latest.title,
        programme=latest.programme,
        date=latest.date,
        source=latest.source,
        closed=closed,
        genre=latest.genre,
        language=latest.language,
        leader=None if latest.leader is None else shares[0],
        speakers=len(talkers),
        voices=shares,
        keywords=keywords[:MOST_KEYWORDS] if closed else _best_first(topics[-1:]),
        topic_titles=[topic.title for topic in topics if topic.title],
        search_terms=list(dict.fromkeys([*people, *keywords, *(mention.term for mention in mentions)])),
        mentions=len(mentions),
        latest_mentions=[quote_mention(mention) for mention in mentions[-MOST_LATEST_MENTIONS:]],
    )


def with_clock_times(summary: Summary, before: Summary | None, heard_at: float | None, changed_at: float) -> Summary:
    """A close or a mention that was not in the row `before` is taken to have come at `changed_at`."""
    before = before or Summary(conversation_id=summary.conversation_id)
    known = {(mention.seq, mention.term): mention.heard_at for mention in before.latest_mentions}
    return structs.replace(
        summary,
        heard_at=heard_at and round(heard_at, 1),
        closed_at=(before.closed_at or changed_at) if summary.closed else None,
        latest_mentions=[
            structs.replace(mention, heard_at=known.get((mention.seq, mention.term), changed_at))
            for mention in summary.latest_mentions
        ],
    )


def _share(speaker: Speaker, total: float) -> SpeakerShare:
    share = round(speaker.talk_time / total, 3) if total else 0.0
    return SpeakerShare(speaker.speaker, speaker.name, speaker.role, share)


def _best_first(topics: Sequence[Topic | TopicShift]) -> list[str]:
    """Each topic's first keyword, then each one's second, and so on."""
    ranks = zip_longest(*(topic.keywords for topic in topics))
    return list(dict.fromkeys(word for rank in ranks for word in rank if word))
