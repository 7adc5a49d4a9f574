"""What users and sources have stated about a conversation. It always wins over what is inferred."""

from dataclasses import dataclass, field, replace

from rolecall.errors import EventError
from rolecall.events import Genre, Open, Role, SpeakerUpdate
from rolecall.limits import MAX_SPEAKERS

MOST_WARNINGS = 100


@dataclass(frozen=True, slots=True)
class Stated:
    name: str | None = None
    role: Role | None = None
    title: str | None = None


@dataclass(slots=True)
class Statements:
    genre: Genre | None = None
    language: str | None = None
    title: str | None = None
    programme: str | None = None
    date: str | None = None
    source: str | None = None
    roster: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    merges: dict[str, str] = field(default_factory=dict)
    """Maps each merged label straight to the speaker whom it stands for. A change replaces the dictionary."""
    _by_label: dict[str, Stated] = field(default_factory=dict)

    def open(self, event: Open) -> bool:
        """Take what the event says, and tell whether any of it is new."""
        before = replace(self)
        self.genre = event.genre or self.genre
        self.language = event.language or self.language
        self.title = event.title or self.title
        self.programme = event.programme or self.programme
        self.date = event.date or self.date
        self.source = event.source or self.source
        self.roster = event.roster or self.roster
        self.warnings = tuple(dict.fromkeys(self.warnings + event.warnings))[:MOST_WARNINGS]
        return self != before

    def update(self, event: SpeakerUpdate) -> bool:
        """Take what the event says, and tell whether any of it is new."""
        label = event.speaker
        if not label or event.same_as == "":
            raise EventError("a speaker event needs a speaker label that is not empty")
        if label not in self._by_label and len(self._by_label) >= MAX_SPEAKERS:
            raise EventError(f"a conversation may have at most {MAX_SPEAKERS:,} speakers")
        self._by_label.setdefault(label, Stated())
        merged = event.same_as is not None and self._merge(label, event.same_as)
        speaker = self.merges.get(label, label)
        before = self._by_label.get(speaker, Stated())
        after = self._by_label[speaker] = Stated(
            before.name if event.name is None else event.name.strip() or None,
            before.role if event.role is None else event.role or None,
            before.title if event.title is None else event.title.strip() or None,
        )
        return merged or after != before

    def by_speaker(self) -> dict[str, Stated]:
        """What is stated of each speaker. A label merged into one fills in only what that one lacks."""
        stated = dict(self._by_label)
        for label, speaker in self.merges.items():
            own, other = stated.get(speaker, Stated()), stated.pop(label, Stated())
            stated[speaker] = Stated(own.name or other.name, own.role or other.role, own.title or other.title)
        return stated

    def _merge(self, label: str, same_as: str) -> bool:
        old, new = self.merges.get(label, label), self.merges.get(same_as, same_as)
        if same_as == label:
            merges = {other: speaker for other, speaker in self.merges.items() if other != label}
        elif old == new:
            return False
        else:
            merges = {other: new if speaker == label else speaker for other, speaker in self.merges.items()}
            merges[label] = new
        if merges == self.merges:
            return False
        self.merges = merges
        return True
