"""Gives requests to an engine, and turns what comes of them into a write for Redis. It does no I/O."""

import logging
from collections.abc import Iterable, MutableMapping

import msgspec

from rolecall.engine import Engine
from rolecall.engine.channel import Channel
from rolecall.engine.conversation import Conversation
from rolecall.engine.gaps import is_incomplete
from rolecall.engine.inheritance import compact_log
from rolecall.engine.part_ids import canonical_id, channel_of, exact_id, part_id, part_number
from rolecall.errors import EventError
from rolecall.events import Close, Event, Open
from rolecall.live.channels import CachedChannel, StoredChannel, begins_again
from rolecall.live.erasures import ERASED
from rolecall.live.history import History
from rolecall.live.journal_writer import JournalWriter
from rolecall.live.layout import encode_frame
from rolecall.live.rebuilding import accept_as_before, follow_history, idle_closes_before, note_lost_start
from rolecall.live.records import Erase, Item, Position, Unreadable
from rolecall.live.restoring import restore_channel, restore_parts
from rolecall.live.writes import LogWrite, PartitionWrite, to_message
from rolecall.results import Labels, Result, rejection

logger = logging.getLogger(__name__)

IDLE = "idle close"


class Applier:
    """`channels` has an entry for each channel that the engine holds."""

    def __init__(
        self, engine: Engine, channels: MutableMapping[str, CachedChannel], write: PartitionWrite, gap_until: int | None
    ) -> None:
        self.engine, self.channels, self.write = engine, channels, write
        self.refusals: dict[str, str] = {}
        """Why each of these channels' events must be rejected."""
        self.rewritten: set[str] = set()
        """Channels that must be restored afresh before their next event."""
        self.incomplete_labels = 0
        self.last_loss = range(0)
        """A stray with one of these timestamps may have had neighbours among the events that were lost."""
        self.position = Position(int(write.timestamp or 0), write.offset, write.number)
        self._gap_until = gap_until
        self._journal = JournalWriter(write)
        self._erased_at: dict[str, int] = {}
        self._restated: set[str] = set()

    def admit(self, name: str, stored: StoredChannel) -> None:
        """Restore a channel, or more parts of one that is held, or learn why its events must be refused."""
        try:
            if name in self.channels:
                restore_parts(self._channel(name), self.channels[name], stored)
            else:
                self.channels[name] = restore_channel(self.engine.channels.add(name), stored)
                if "gap" in stored.record and not self.channels[name].has_lost_log:
                    self._restated.add(name)
        except Exception as error:
            logger.error("conversation %r cannot be restored", name, exc_info=error)
            self._drop(name)
            self.refusals[name] = f"the stored conversation cannot be restored: {error!r}"

    def apply(self, item: Item) -> bool:
        """Carry out a request, or reject it. False means that its channel can take no more until it is restored."""
        self.position, is_sound = item.position, True
        try:
            self._apply(item)
        except EventError as error:
            self.reject(item, str(error))
        except Exception as error:
            self.contain(item, error)
            is_sound = False
        if item.source == IDLE:
            # Even one that cannot be closed must leave the open ones, or it would be tried for ever.
            self.collect()
            self.write.changes.append(LogWrite(canonical_id(item.request.conversation_id), "", is_closed=True))
        return is_sound and channel_of(item.request.conversation_id) not in self.rewritten

    def note_event(self, part: Conversation, event: Event, position: Position) -> None:
        self._journal.note_event(part, event, position, self.channels[part.channel].state.redelivery_from)

    def note_erased(self, name: str, timestamp: int) -> None:
        self.refusals[name], self._erased_at[name] = ERASED, timestamp

    def resume_if_new(self, name: str, stored: StoredChannel, item: Item) -> bool:
        """Let an erased channel go on if the request is surely new, and tell whether it is."""
        erasure = stored.erasure
        if not (erasure and erasure.is_followed_by(item.request) and item.position.timestamp >= erasure.timestamp):
            return False
        del self.refusals[name]
        self.write.resumed[name] = str(erasure.timestamp)
        return True

    def erase_channel(self, name: str, position: Position, last_date: str) -> None:
        self.collect()
        self._drop(name)
        self.note_erased(name, position.timestamp)
        self.write.erased_channels[name] = (str(position.timestamp), last_date)
        self._withdraw(
            [message.conversation_id for message in self.write.outbox if channel_of(message.conversation_id) == name]
        )
        self._journal.erased_channel(name, position, last_date)

    def rewrite(self, conversation_id: str) -> None:
        """Replace a part's log by one that has only what the part now holds."""
        if conversation_id in self.engine:
            self.rewritten.add(channel_of(conversation_id))
            part = self._channel(channel_of(conversation_id)).parts[conversation_id]
            part.finish_sentences()
            self.collect()
            frame = encode_frame(compact_log(part), part.mark())
            self.write.changes.append(
                LogWrite(part.id, frame, not part.awaits_close, True, not self._is_erased(part.id))
            )

    def reject(self, item: Item, reason: str) -> None:
        """What is said to an erased conversation is not copied, and a rebuild passes over what was said before."""
        name = item.request.conversation_id
        cached = self.channels.get(channel_of(name))
        is_read_again = cached and cached.precedes_erased_part(item.position)
        if is_read_again or self._precedes_erasure(channel_of(name), item.position):
            return
        is_erased = ERASED in (reason, self.refusals.get(channel_of(name))) or (
            bool(cached and cached.is_shut) if name == channel_of(name) else self._is_erased(name)
        )
        rejected = rejection(
            ERASED if is_erased else reason, item.source, b"" if is_erased else item.value, name or None
        )
        self.write.outbox.append(to_message(rejected))

    def contain(self, item: Item, error: Exception) -> None:
        """Keep what came before a fault, and drop the cache that it may have left half changed."""
        name = item.request.conversation_id
        logger.error("an event of conversation %r caused a fault", name, exc_info=error)
        self.collect()
        self._drop(channel_of(name))
        self.reject(item, f"the event caused a fault in rolecall: {error!r}")

    def collect(self, snapshots_of: Iterable[str] = ()) -> None:
        """Move the engine's results and changes into the write."""
        results, write = self.engine.due_snapshots(snapshots_of), self.write
        for change in self.engine.changes():
            name, frame = change.conversation_id, encode_frame(change.entries, change.sent)
            cached = self.channels[channel_of(name)]
            cached.sizes[name] = cached.sizes.get(name, 0) + len(frame)
            is_listed = not (cached.erased_at and self._is_erased(name))
            write.changes.append(LogWrite(name, frame, change.closed, change.is_new, is_listed))
            if change.is_new:
                self._note_birth(name, cached)
        for result in results:
            self._send(result)
        for name in self._restated:
            cached = self.channels[name]
            if not cached.has_home:
                cached.has_home = True
                write.created.append(name)
            number = 0 if cached.awaits_placing else self._channel(name).number
            write.channels.append((name, number, msgspec.json.encode(cached.state).decode()))
        self._restated.clear()

    def _drop(self, name: str) -> None:
        self.engine.channels.remove(name)
        self.channels.pop(name, None)
        self._restated.discard(name)

    def _apply(self, item: Item) -> None:
        request, name = item.request, channel_of(item.request.conversation_id)
        if isinstance(request, Unreadable):
            raise EventError(request.reason)
        if name in self.refusals:
            raise EventError(self.refusals[name])
        channel, cached = self._channel(name), self.channels[name]
        if item.source == IDLE:
            self._close_idle(channel, cached, request.conversation_id, item.position)
            return
        if cached.history:
            self._follow_history(channel, cached, cached.history, item)
        if cached.erasure and (isinstance(request, Open | Close) or begins_again(request, channel)):
            self._restated.add(name)
        if cached.erasure and (
            self._precedes_erasure(name, item.position) or not cached.passes_erasure(request, channel)
        ):
            raise EventError(ERASED)
        if isinstance(request, Erase):
            self._erase_part(channel, canonical_id(request.conversation_id), item.position)
        elif not (item.upload and cached.is_repeat(item.upload, item.position, channel.number)):
            self._accept(channel, cached, request, item)

    def _precedes_erasure(self, name: str, position: Position) -> bool:
        cached = self.channels.get(name)
        erased_at = cached.erasure.timestamp if cached and cached.erasure else self._erased_at.get(name)
        return erased_at is not None and position.timestamp < erased_at

    def _follow_history(self, channel: Channel, cached: CachedChannel, history: History, item: Item) -> None:
        for position, number in idle_closes_before(cached, history, item.position):
            cached.state.idled_at = position
            if (name := part_id(channel.id, number)) in channel.parts:
                self._take(channel, cached, Close(exact_id(name), "idle"), position)
                self._restated.add(channel.id)
        if not isinstance(item.request, Erase):
            if cached.is_muted and not cached.precedes_erased_part(item.position):
                self.collect()
            follow_history(cached, history, item.position)

    def _accept(self, channel: Channel, cached: CachedChannel, event: Event, item: Item) -> None:
        position = item.position
        if event.conversation_id == channel.id:
            self._note_losses(channel, cached, event, item)
        if cached.state.note(event, position, channel) or item.upload or item.is_stray:
            self._restated.add(channel.id)
        part = self._take(channel, cached, event, position)
        if channel.has_redelivery:
            self._restated.add(channel.id)
        if item.is_stray and part and cached.state.note_stray(position):
            self._journal.strayed(part.id, position)
        if item.upload and part:
            received = cached.note_upload(item.upload, channel)
            if isinstance(event, Close):
                self._journal.uploaded(part.id, position, item.upload.digest, received)

    def _take(self, channel: Channel, cached: CachedChannel, event: Event, position: Position) -> Conversation | None:
        if part := accept_as_before(channel, cached, event, position):
            self.note_event(part, event, position)
        return part

    def _close_idle(self, channel: Channel, cached: CachedChannel, conversation_id: str, position: Position) -> None:
        position = cached.state.idled_at = max(position, cached.state.strays_until or position)
        self._restated.add(channel.id)
        closed = channel.parts.get(canonical_id(conversation_id))
        self._take(channel, cached, Close(conversation_id, "idle"), position)
        if closed:
            self._journal.idled(closed, position)

    def _note_losses(self, channel: Channel, cached: CachedChannel, event: Event, item: Item) -> None:
        is_near_loss = item.is_stray and item.position.timestamp in self.last_loss
        if cached.awaits_speech:
            gap_until = self.last_loss.stop if is_near_loss else self._gap_until
            note_lost_start(channel, cached, event, item.position, gap_until)
        part = channel.current
        if is_near_loss and part and not part.closed_by and part.reporter.lost_after_seq is None:
            channel.note_gap()

    def _erase_part(self, channel: Channel, conversation_id: str, position: Position) -> None:
        """Its neighbours' logs are rewritten, since they hold the few utterances that moved between them."""
        number, cached = part_number(conversation_id), self.channels[channel.id]
        if number > channel.number and conversation_id not in channel.parts:
            raise EventError(f"there is no part {conversation_id} to erase")
        ranges = msgspec.json.encode(cached.ranges_in(number)).decode()
        self.collect()
        cached.erased_at[number] = position.timestamp
        self._withdraw([conversation_id])
        for neighbour in (number - 2, number - 1, number + 1):
            if neighbour > 0:
                self.rewrite(part_id(channel.id, neighbour))
        self.write.erased_parts[conversation_id] = str(position.timestamp), ranges
        self._journal.erased_part(conversation_id, position, ranges)
        self.rewritten.add(channel.id)

    def _withdraw(self, conversation_ids: Iterable[str]) -> None:
        erased = set(conversation_ids)
        self.write.outbox = [message for message in self.write.outbox if message.conversation_id not in erased]

    def _note_birth(self, conversation_id: str, cached: CachedChannel) -> None:
        name, number = channel_of(conversation_id), part_number(conversation_id)
        self._restated.add(name)
        if number > self._channel(name).number:
            cached.state.other_parts.append(number)
        else:
            self._journal.began(conversation_id, self.position)

    def _send(self, result: Result) -> None:
        name = result.conversation_id or ""
        cached = self.channels.get(channel_of(name))
        if self._is_erased(name) or (cached and cached.is_muted and type(result) is not Labels):
            return
        if type(result) is Labels:
            self._journal.labelled(result, self.position)
            self.write.revisions[name] = result.revision
            self.incomplete_labels += is_incomplete(result)
        self.write.outbox.append(to_message(result))

    def _is_erased(self, conversation_id: str) -> bool:
        """After Redis was lost, an erased part is read again up to its erasure, but nothing of it is shown."""
        cached = self.channels.get(channel_of(conversation_id))
        number = part_number(conversation_id)
        return cached is not None and (number in cached.erased_at or number <= cached.erased_parts)

    def _channel(self, name: str) -> Channel:
        channel = self.engine.channel(name)
        assert channel is not None
        return channel
