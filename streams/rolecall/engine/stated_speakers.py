"""The names, roles, titles and merges that `speaker` events have stated."""

from dataclasses import dataclass, field, replace
from typing import Any

from rolecall.errors import EventError
from rolecall.events import Role, SpeakerUpdate
from rolecall.limits import MAX_SPEAKERS


@dataclass(frozen=True, slots=True)
class Stated:
    name: str | None = None
    role: Role | None = None
    title: str | None = None


_NOTHING = Stated()


@dataclass(slots=True)
class StatedSpeakers:
    """Undoing a merge leaves everything as if that merge had never been made.

    So each statement is kept under the label that it named, and after an undoing all the others are applied afresh.
    """

    by_speaker: dict[str, Stated] = field(default_factory=dict)
    merges: dict[str, str] = field(default_factory=dict)
    _labels: set[str] = field(default_factory=set, compare=False)
    _history: dict[tuple[str, str], Any] = field(default_factory=dict)
    """The last value of each label's name, role, title and same_as, in the order in which they were stated."""

    def update(self, event: SpeakerUpdate) -> bool:
        """Take what the event says, and tell whether any of it is new."""
        label = event.speaker
        if not label or event.same_as == "":
            raise EventError("a speaker event needs a speaker label that is not empty")
        if label not in self._labels and len(self._labels) >= MAX_SPEAKERS:
            raise EventError(f"a conversation may have at most {MAX_SPEAKERS:,} speakers")
        self._labels.add(label)
        changed = event.same_as is not None and self._state_same_as(label, event.same_as)
        for key, value in (("name", event.name), ("role", event.role), ("title", event.title)):
            if value is not None:
                changed |= self._state(label, key, value.strip() or None)
        return changed

    def events(self, conversation_id: str) -> list[SpeakerUpdate]:
        """Events that state all of this anew, a speaker at a time."""
        merged = self.merges.keys() | self.merges.values()
        return [
            SpeakerUpdate(conversation_id, label, **{key: value or ""})  # type: ignore[arg-type]
            for (label, key), value in sorted(self._history.items(), key=lambda item: self._speaker_of(item[0][0]))
            if value or label in merged
        ]

    def _speaker_of(self, label: str) -> str:
        return self.merges.get(label, label)

    def _state(self, label: str, key: str, value: str | None) -> bool:
        in_force = getattr(self.by_speaker.get(self._speaker_of(label), _NOTHING), key)
        if value == in_force and value in (None, self._history.get((label, key))):
            return False
        self._history.pop((label, key), None)
        self._history[label, key] = value
        self._apply(label, key, value)
        return True

    def _state_same_as(self, label: str, same_as: str) -> bool:
        if same_as == label:
            return self._separate(label)
        if self._speaker_of(label) == self._speaker_of(same_as):
            return False
        self._separate(label)
        self._history[label, "same_as"] = same_as
        self._apply(label, "same_as", same_as)
        return True

    def _separate(self, label: str) -> bool:
        if self._history.pop((label, "same_as"), None) is None:
            return False
        self.by_speaker, self.merges = {}, {}
        for (other, key), value in self._history.items():
            self._apply(other, key, value)
        return True

    def _apply(self, label: str, key: str, value: Any) -> None:
        if key == "same_as":
            self._merge(label, self._speaker_of(value))
        else:
            speaker = self._speaker_of(label)
            self.by_speaker[speaker] = replace(self.by_speaker.get(speaker, _NOTHING), **{key: value})

    def _merge(self, label: str, speaker: str) -> None:
        """The label brings along those that were merged into it, and fills in only what the speaker lacks."""
        self.merges = {other: speaker if into == label else into for other, into in self.merges.items()}
        self.merges[label] = speaker
        own, brought = self.by_speaker.get(speaker, _NOTHING), self.by_speaker.pop(label, _NOTHING)
        self.by_speaker[speaker] = Stated(
            own.name or brought.name, own.role or brought.role, own.title or brought.title
        )
