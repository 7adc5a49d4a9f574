"""What a user has said about one conversation, in whichever kind of file."""

from pathlib import Path

import msgspec
from msgspec import Struct

from rolecall.errors import InputError
from rolecall.events import Genre
from rolecall.results import Labels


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
    speaker_titles: dict[str, str] | None = None
    merges: dict[str, str] | None = None
    """Maps a speaker to the one whom they are the same as."""
    topic_starts: list[int] | None = None
    topic_times: list[float] | None = None
    topic_titles: list[str | None] | None = None
    """One for each of `topic_starts`."""
    title_quotes: list[tuple[int, int, int, int]] | None = None
    """Titles that are quoted by place: the topic's first `seq`, the quoted `seq`, and a slice of its characters."""
    advert_spans: list[tuple[int, int]] | None = None
    """The first `seq` of each advert, and the one after its last."""

    def updated(self, later: "Labelling") -> "Labelling":
        given = {name: value for name, value in msgspec.structs.asdict(later).items() if value is not None}
        if later.topic_starts is not None:
            given["topic_titles"] = later.topic_titles
        return msgspec.structs.replace(self, **given)


def names_of_file(path: Path) -> list[str]:
    """What a person may call a file: its stem, or its path from any folder above it."""
    return [path.stem, *("/".join(path.parts[at:]) for at in reversed(range(len(path.parts))))]


def speaker_called(name: str, labels: Labels, given: Labelling) -> str:
    """The speaker with this label or, whatever its case, this label or name. Raises `InputError` if there is none."""
    ids = {speaker.speaker for speaker in labels.speakers}
    if name in ids:
        return name
    alike = {s.speaker for s in labels.speakers if name.casefold() in (s.speaker.casefold(), (s.name or "").casefold())}
    if len(alike) == 1:
        return alike.pop()
    problem = "several speakers called" if alike else "no speaker"
    listed = ", ".join(sorted(alike or ids)[:20]) or "none"
    raise InputError(f"{given.source}: {labels.conversation_id} has {problem} {name!r}; it has {listed}")
