"""`Engine`, which routes events to their conversations and collects the results."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from rolecall.engine.analysis import Method
from rolecall.engine.conversation import Conversation, ConversationState
from rolecall.engine.log import Change, Sent
from rolecall.engine.mentions import TermSpotter
from rolecall.engine.message_reader import MessageReader, default_message_reader
from rolecall.engine.model_choice import choose_model
from rolecall.engine.statements import Statements
from rolecall.engine.times import UtteranceTime, times_of
from rolecall.errors import EventError, RolecallError
from rolecall.events import Close, ClosedBy, Event, Genre, Utterance, decode_event, event_from_fields
from rolecall.results import Mention, Result, Snapshot, Topic, rejection
from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.topics.mixtures import mixture_series
from rolecall_models.watch_list import WatchList

LIVE_SNAPSHOT_EVERY = 10


class Timeline(NamedTuple):
    """A conversation laid out for display. `mixtures` and `times` have a row for each of `utterances`."""

    utterances: list[Utterance]
    topics: list[Topic]
    mixtures: Array
    times: list[UtteranceTime]


class Engine:
    """Analyses any number of interleaved conversations. It is not thread-safe.

    `feed` takes one event and returns its results. For a batch it is faster to `accept` each event and then take the
    `results`, which are the same.

    Args:
        model: A model or its folder. The default is the bundled one.
        genre: For conversations whose `open` event states none. By default it is inferred.
        language: Likewise.
        snapshot_every: Give a snapshot each time that a conversation has this many more utterances.
        granularity: Above 1 gives finer topics, and below 1 coarser ones.
        detector: `margin` finds topic shifts by the rule of Hadsell et al. instead of the model's own detector.
        margin: With `least_length` and `smoothing`, that rule's settings. By default they are the model's.
        watch: Words, phrases or names that give a `Mention` when they are said.
        keep_log: Collect what must be stored to `restore` conversations, which `changes` then hands over.
        message_reader: Makes, for a conversation's id, what turns its `recogniser` events into utterances.
    """

    def __init__(
        self,
        model: Model | Path | str | None = None,
        *,
        genre: Genre | None = None,
        language: str | None = None,
        snapshot_every: int | None = None,
        granularity: float = 1.0,
        detector: str | None = None,
        margin: float | None = None,
        least_length: int | None = None,
        smoothing: float | None = None,
        watch: Iterable[str] = (),
        keep_log: bool = False,
        message_reader: Callable[[str], MessageReader] = default_message_reader,
    ) -> None:
        if genre not in (None, "broadcast", "meeting"):
            raise RolecallError(f"the genre must be broadcast or meeting, not {genre!r}")
        if not granularity > 0 or (snapshot_every is not None and snapshot_every < 1):
            raise RolecallError("granularity and snapshot_every must be above 0")
        self.model = choose_model(model, detector, margin=margin, least_length=least_length, smoothing=smoothing)
        self.watch_list = _watch_list(watch)
        self._method = Method(self.model, granularity, message_reader, self.watch_list)
        self.snapshot_every = snapshot_every
        self._genre, self._language = genre, language
        self._conversations: dict[str, Conversation] = {}
        self._results: list[Result] = []
        self._shifts_due: dict[str, Conversation] = {}
        self._unsaved: dict[str, list[Event]] | None = {} if keep_log else None

    def feed(self, event: Event | Mapping[str, Any] | bytes | str) -> list[Result]:
        """Take an event, its fields or its JSON, and return the results now due. A bad event gives `Rejected`."""
        try:
            if isinstance(event, msgspec.Struct):
                self.accept(event)
            else:
                self.accept(decode_event(event) if isinstance(event, bytes | str) else event_from_fields(event))
        except EventError as error:
            original = event if isinstance(event, bytes) else str(event).encode(errors="backslashreplace")
            self._results.append(rejection(str(error), "feed", original))
        return self.results() if self._shifts_due or self._results else []

    def accept(self, event: Event) -> None:
        """Take an event, or raise `EventError` having changed nothing."""
        conversation_id = event.conversation_id
        known = self._conversations.get(conversation_id)
        conversation = known or self._new_conversation(conversation_id)
        if not conversation.accept(event):
            return
        if known is None:
            self._conversations[conversation_id] = conversation
        if conversation.shifts_due:
            self._shifts_due[conversation_id] = conversation
        if self._unsaved is not None:
            self._unsaved.setdefault(conversation_id, []).append(event)

    def results(self) -> list[Result]:
        """The results of the events accepted since the last call. Each conversation's are in order."""
        for conversation in self._shifts_due.values():
            conversation.send_shifts()
        self._shifts_due.clear()
        results = self._results.copy()
        self._results.clear()
        return results

    def close_all(self, closed_by: ClosedBy = "end_of_input") -> list[Result]:
        """Close every open conversation, and return the results."""
        for conversation_id in self.open_conversations():
            self.accept(Close(conversation_id, closed_by))
        return self.results()

    def due_snapshots(self, conversation_ids: Iterable[str]) -> list[Result]:
        """Like `results`, with a snapshot of each of these conversations that has grown by ten utterances."""
        for conversation_id in conversation_ids:
            conversation = self._conversations.get(conversation_id)
            if conversation is not None:
                before = conversation.utterances_at_snapshot
                conversation.send_snapshot_after(LIVE_SNAPSHOT_EVERY)
                if self._unsaved is not None and conversation.utterances_at_snapshot != before:
                    self._unsaved.setdefault(conversation_id, [])
        return self.results()

    def state(self, conversation_id: str) -> ConversationState:
        """What has been stated about a conversation, and whether it is closed. This analyses nothing."""
        return self._conversations[conversation_id].state()

    def snapshot(self, conversation_id: str) -> Snapshot | None:
        """How a conversation stands now, or None if it has no speech. Asking changes no later result."""
        conversation = self._conversations[conversation_id]
        return conversation.analysis().snapshot() if len(conversation.speech.transcript) else None

    def transcript(self, conversation_id: str, *, merged: bool = False) -> list[Utterance]:
        """A conversation's utterances, in order and corrected. With `merged`, labels give way to their speakers."""
        conversation = self._conversations[conversation_id]
        merges = conversation.statements.merges if merged else {}
        return [
            Utterance(conversation_id, text, seq, speaker and merges.get(speaker, speaker), start, end, opens)
            for seq, speaker, start, end, text, opens in conversation.speech.settled()
        ]

    def timeline(self, conversation_id: str) -> Timeline:
        """A conversation as it stands, with merged labels resolved. This reads all of it, so it costs its length."""
        conversation = self._conversations[conversation_id]
        analysis = conversation.settled_analysis()
        topics, reader = analysis.topics(), analysis.tracker.reader
        mixtures = mixture_series(self.model.topics, self.model.lexicon, reader.transcript)
        return Timeline(self.transcript(conversation_id, merged=True), topics, mixtures, times_of(reader.utterances))

    def mentions(self, conversation_id: str) -> list[Mention]:
        """The watched terms in a conversation as it stands, with its speakers as they are known now."""
        if not self.watch_list:
            return []
        analysis, spotter = self._conversations[conversation_id].settled_analysis(), TermSpotter(self.watch_list)
        lines = analysis.tracker.reader.transcript
        found = [(line, terms) for line in lines if (terms := spotter.in_next(line.speaker, line.text))]
        return analysis.mentions(found) if found else []

    def open_conversations(self) -> list[str]:
        return [key for key, conversation in self._conversations.items() if not conversation.closed_by]

    def __contains__(self, conversation_id: str) -> bool:
        return conversation_id in self._conversations

    def __iter__(self) -> Iterator[str]:
        """The ids of all its conversations, open or closed, in order of arrival."""
        return iter(self._conversations)

    def changes(self) -> list[Change]:
        """What to store for the events accepted since the last call. Take the `results` first, and store both."""
        if self._unsaved is None or self._shifts_due:
            raise RuntimeError("changes() needs keep_log=True, and comes after results()")
        changes = []
        for conversation_id, entries in self._unsaved.items():
            conversation = self._conversations[conversation_id]
            sent = Sent(conversation.last_shift_seq, conversation.utterances_at_snapshot)
            changes.append(Change(conversation_id, entries, sent, conversation.closed_by is not None))
        self._unsaved.clear()
        return changes

    def restore(self, conversation_id: str, log: Iterable[Event], sent: Sent) -> None:
        """Bring back a conversation from its stored entries and mark. This gives no results."""
        self.forget(conversation_id)
        conversation = self._new_conversation(conversation_id)
        conversation.restore(log, sent)
        self._conversations[conversation_id] = conversation

    def forget(self, conversation_id: str) -> None:
        """Free a conversation's memory. A later event under that id starts afresh, unless it is restored first."""
        self._conversations.pop(conversation_id, None)
        self._shifts_due.pop(conversation_id, None)
        if self._unsaved is not None:
            self._unsaved.pop(conversation_id, None)

    def forget_all(self) -> None:
        for conversation_id in list(self._conversations):
            self.forget(conversation_id)

    def _new_conversation(self, conversation_id: str) -> Conversation:
        statements = Statements(self._genre, self._language)
        return Conversation(conversation_id, self._method, statements, self._results, self.snapshot_every)


def _watch_list(terms: Iterable[str]) -> WatchList | None:
    listed = [terms] if isinstance(terms, str) else list(terms)
    try:
        return WatchList(listed) or None if listed else None
    except ValueError as error:
        raise RolecallError(f"cannot watch for every term: {error}") from None
