"""What a user has said about one conversation, in whichever kind of file."""

import msgspec
from msgspec import Struct

from rolecall.events import Genre


class Labelling(Struct):
    """What is known of one conversation. None means not labelled. Topics start at a `seq`, or at a time."""

    conversation_id: str
    source: str = ""
    group: str | None = None
    language: str | None = None
    genre: Genre | None = None
    roles: dict[str, str | None] | None = None
    leaders: list[str] | None = None
    people: dict[str, str | None] | None = None
    topic_starts: list[int] | None = None
    topic_times: list[float] | None = None
    topic_titles: list[str | None] | None = None
    """One for each of `topic_starts`."""
    advert_spans: list[tuple[int, int]] | None = None
    """The first `seq` of each advert, and the one after its last."""

    def updated(self, later: "Labelling") -> "Labelling":
        given = {name: value for name, value in msgspec.structs.asdict(later).items() if value is not None}
        if later.topic_starts is not None:
            given["topic_titles"] = later.topic_titles
        return msgspec.structs.replace(self, **given)
