"""Notes what a rebuild could not work out from the input alone, and puts it in a write's outbox for the journal."""

import msgspec

from rolecall.engine.conversation import Conversation
from rolecall.engine.retracing import beginning_of
from rolecall.events import Event, RecogniserMessage, Utterance
from rolecall.live.history import Cut
from rolecall.live.journal import Began, Entry, Erased, Idled, Labelled, Strayed, Uploaded, journal_message
from rolecall.live.records import Position
from rolecall.live.uploads import Received
from rolecall.live.writes import PartitionWrite
from rolecall.results import Labels


class JournalWriter:
    def __init__(self, write: PartitionWrite) -> None:
        self._write = write
        self._first_events: dict[str, tuple[Position, Cut]] = {}
        self._last_timestamps: dict[str, int] = {}

    def note_event(
        self, part: Conversation, event: Event, position: Position, redelivery_from: Position | None
    ) -> None:
        """Learn of an event that a part has just taken. Of plain speech, only a part's first is needed."""
        if part.id not in self._first_events:
            beginning = beginning_of(part, event)
            first = redelivery_from if redelivery_from and beginning.kind in ("next", "restart") else position
            self._first_events[part.id] = first, Cut(position, beginning)
        if not isinstance(event, Utterance | RecogniserMessage):
            self._last_timestamps[part.id] = position.timestamp

    def began(self, conversation_id: str, position: Position) -> None:
        first, cut = self._first_events.get(conversation_id, (position, None))
        self._add(Began(conversation_id, *_as_text(first), self._write.number, _json(cut) if cut else ""))

    def idled(self, part: Conversation, position: Position) -> None:
        self._add(Idled(part.id, *_as_text(position), part.reporter.revision))

    def strayed(self, conversation_id: str, position: Position) -> None:
        self._add(Strayed(conversation_id, *_as_text(position)))

    def uploaded(self, conversation_id: str, position: Position, digest: str, received: Received) -> None:
        self._add(Uploaded(conversation_id, *_as_text(position), digest, _json(received)))

    def labelled(self, labels: Labels, position: Position) -> None:
        timestamp = self._last_timestamps.get(labels.conversation_id, position.timestamp)
        self._add(Labelled(labels.conversation_id, str(timestamp), labels.revision, labels.id))

    def erased_channel(self, name: str, position: Position, last_date: str) -> None:
        self._add(Erased(name, str(position.timestamp), True, last_date))

    def erased_part(self, conversation_id: str, position: Position, ranges: str) -> None:
        self._add(Erased(conversation_id, str(position.timestamp), False, ranges=ranges))

    def _add(self, entry: Entry) -> None:
        self._write.outbox.append(journal_message(entry))


def _as_text(position: Position) -> tuple[str, str]:
    return str(position.timestamp), f"{position.offset}:{position.partition}"


def _json(value: Cut | Received) -> str:
    return msgspec.json.encode(value).decode()
