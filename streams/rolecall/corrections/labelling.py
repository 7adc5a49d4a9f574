"""What a user has said about one conversation, in whichever kind of file."""

from pathlib import Path, PurePosixPath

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
        """What `later` says of a speaker replaces what was said of that speaker, and leaves the others alone."""
        given = {name: value for name, value in msgspec.structs.asdict(later).items() if value is not None}
        for name in ("roles", "people", "speaker_titles", "merges"):
            if name in given:
                given[name] = (getattr(self, name) or {}) | given[name]
        if later.topic_starts is not None:
            given["topic_titles"] = later.topic_titles
        return msgspec.structs.replace(self, **given)


def names_of_file(path: Path) -> list[str]:
    """What a person may call a file: its path from any folder above it, with or without its ending."""
    parts = path.absolute().parts
    paths = [PurePosixPath(*parts[at:]) for at in reversed(range(len(parts)))]
    names = [name for each in paths for name in (str(each.parent / each.stem), str(each))]
    return list(dict.fromkeys([*names, *(name.replace("/", "\\") for name in names), f"./{path}"]))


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
