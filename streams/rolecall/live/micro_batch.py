"""Turns some of a partition's records into its next write to Redis, with no I/O.

Most events are analysed at once. The others are stored for later, in the same write: as strays if their channel comes
on several partitions, or in its queue if analysing them now would hold up other channels.
"""

import time
from collections.abc import Iterable, Sequence

from rolecall.engine.channel import Channel
from rolecall.engine.part_ids import channel_of, exact_id
from rolecall.errors import EventError
from rolecall.events import Close, Utterance, Verdict, encode_event, latest_date_at
from rolecall.live.applier import IDLE, Applier
from rolecall.live.channels import LARGE_CHARACTERS, StoredChannel
from rolecall.live.partition import Partition
from rolecall.live.records import Erase, Item, Position, Record, Request, Unreadable, encode_item, read_upload

# A channel that has taken this long over one fetch goes on in the background.
CHANNEL_SECONDS = 0.25


class MicroBatch:
    """Builds one partition's next write. It must end in `commit` or `abandon`.

    `keys_matter` is false for a topic of one partition, where events without a key cannot be scattered.
    """

    def __init__(self, partition: Partition, names: set[str], *, keys_matter: bool = True) -> None:
        self.partition = partition
        self.missing = [name for name in names if not partition.is_known(name)]
        self.write = partition.new_write()
        self.applier = Applier(partition.engine, partition.channels, self.write, partition.gap_until)
        self._names, self._keys_matter = names, keys_matter
        self._elsewhere: set[str] = set()
        self._too_large: set[str] = set()
        self._erased: dict[str, tuple[StoredChannel, int | None]] = {}
        partition.note_use(names)

    def admit(self, name: str, stored: StoredChannel, home: int | None) -> None:
        """Take in one of the `missing` channels, or learn what to do with its events."""
        if "erased" in stored.record:
            self.applier.note_erased(name, int(stored.record["erased"]))
            self._erased[name] = stored, home
            self._elsewhere |= set() if home in (None, self.partition.number) else {name}
        else:
            self._take_in(name, stored, home)

    def _take_in(self, name: str, stored: StoredChannel, home: int | None) -> None:
        if home not in (None, self.partition.number):
            self._elsewhere.add(name)
        elif stored.is_queued or stored.is_scattered:
            self.partition.queued |= {name: self.partition.queued.get(name, False)} if stored.is_queued else {}
            self.partition.scattered |= {name} if stored.is_scattered else set()
        elif stored.awaits_strays(name):
            self.partition.scattered.add(name)
        elif stored.logs is None or stored.state.other_parts:
            self._too_large.add(name)
        else:
            self.applier.admit(name, stored)

    def read(
        self, records: Sequence[Record], requests: Sequence[Request], spent: dict[str, float], deadline: float
    ) -> int:
        """Apply records until all are done, the deadline has passed or one has caused a fault. Returns how many."""
        count = 0
        plain = {name: channel for name in self._names if (channel := self._plain_channel(name, spent))}
        for record, request in zip(records, requests, strict=False):
            count += 1
            channel = plain.get(name := request.conversation_id)
            is_bare = record.key and not record.headers
            if is_bare and channel and type(request) is Utterance and channel.only_adds(request):
                part = channel.current
                try:
                    if (taker := channel.accept(request)) is not part and taker:
                        self.applier.note_event(taker, request, self._position(record))
                except EventError as error:
                    self.applier.reject(self._item(record, request), str(error))
                except Exception as error:
                    self.applier.contain(self._item(record, request), error)
                    break
                continue
            # Utterances are cheap, but any other event can cost a whole analysis and a large result.
            began, name = time.monotonic(), channel_of(name)
            is_sound = self._route(self._item(record, request), bool(record.key), spent)
            now = time.monotonic()
            if type(request) is not Utterance:
                spent[name] = spent.get(name, 0) + now - began
            plain.pop(name, None)
            if channel := self._plain_channel(name, spent):
                plain[name] = channel
            if not is_sound or now > deadline:
                break
        if count:
            last = records[count - 1]
            self.write.offset, self.write.timestamp = last.offset + 1, str(last.timestamp)
            self.applier.position = self._position(last)
        return count

    def close_idle(self, conversation_ids: Iterable[str], deadline: float) -> None:
        for conversation_id in conversation_ids:
            close = Close(exact_id(conversation_id), "idle")
            is_sound = self._route(Item(close, self.applier.position, IDLE, encode_event(close)), True, {})
            if not is_sound or time.monotonic() > deadline:
                break

    def finish(self, most_snapshots: int = 0) -> None:
        awaiting, queued = self.partition.awaiting_snapshot, self.partition.queued
        names = [awaiting.pop() for _ in range(min(most_snapshots, len(awaiting)))]
        self.applier.collect([name for name in names if name not in queued] if queued else names)

    def commit(self, token: str) -> None:
        partition, write = self.partition, self.write
        if write.offset != partition.offset:
            partition.position = write.offset
        partition.token, partition.outbox = token, write.outbox
        partition.offset, partition.timestamp = write.offset, write.timestamp
        partition.forget(self.applier.rewritten)
        for name, _, _ in write.channels:
            partition.free_old_parts(name)

    def abandon(self) -> None:
        """Forget whatever may not have been stored. The next claim shows whether it was."""
        changed = self._names.union(channel_of(change.conversation_id) for change in self.write.changes)
        self.partition.forget(changed)
        self.partition.awaiting_snapshot |= changed
        for name in changed - self.partition.jobs.keys():
            self.partition.queued.pop(name, None)
        self.partition.is_claimed = False

    def _plain_channel(self, name: str, spent: dict[str, float]) -> Channel | None:
        """The channel, if utterances that only add to it need nothing but the engine."""
        partition = self.partition
        cached, channel = partition.channels.get(name), partition.engine.channel(name)
        if not cached or not channel or not channel.current or cached.awaits_speech or cached.size > LARGE_CHARACTERS:
            return None
        if cached.history:
            return None
        is_diverted = name in partition.queued or name in partition.scattered or spent.get(name, 0) > CHANNEL_SECONDS
        may_be_erased = cached.erasure and (cached.is_shut or channel.current.closed_by)
        return None if is_diverted or may_be_erased else channel

    def _position(self, record: Record) -> Position:
        return Position(record.timestamp, record.offset, self.partition.number)

    def _item(self, record: Record, request: Request) -> Item:
        position, source = self._position(record), f"{self.partition.name}@{record.offset}"
        return Item(request, position, source, record.value or b"", read_upload(record))

    def _route(self, item: Item, has_key: bool, spent: dict[str, float]) -> bool:
        request, partition = item.request, self.partition
        name = channel_of(request.conversation_id)
        if isinstance(request, Erase) and request.conversation_id == name:
            return self._erase(name, item.position)
        lacks_key = self._keys_matter and not has_key
        is_erased = request.conversation_id in self._erased
        if is_erased and not lacks_key and self.applier.resume_if_new(name, self._erased[name][0], item):
            self._take_in(name, *self._erased.pop(name))
        is_refused = name in self.applier.refusals and not (lacks_key and self._may_be_new(name, item.position))
        if isinstance(request, Unreadable) or is_refused:
            return self.applier.apply(item)
        if name in self._elsewhere or name in partition.scattered or lacks_key:
            self._carry_home(name, item)
        elif name in partition.queued or name in self._too_large or self._is_slow(name, request, spent):
            partition.queued.setdefault(name, False)
            self.write.queued.setdefault(name, []).append(encode_item(item))
        else:
            return self.applier.apply(item)
        return True

    def _is_slow(self, name: str, request: Request, spent: dict[str, float]) -> bool:
        """Whether the request may take long, or needs a part that is not in memory."""
        channel = self.partition.engine.channel(name)
        if channel is None or isinstance(request, Erase | Unreadable) or spent.get(name, 0) > CHANNEL_SECONDS:
            return True
        is_addressed = request.conversation_id != name or type(request) is Verdict
        if is_addressed and request.conversation_id not in self.partition.engine:
            return True
        return self.partition.channels[name].size > LARGE_CHARACTERS and not channel.is_quick(request)

    def _carry_home(self, name: str, item: Item) -> None:
        if name not in self._elsewhere:
            self.partition.scattered.add(name)
        self.write.strays.setdefault(name, []).append(encode_item(item._replace(is_stray=True)))

    def _may_be_new(self, name: str, position: Position) -> bool:
        """Whether a stray of an erased channel may follow an `open` with a later date, which only their order shows."""
        erasure = self._erased[name][0].erasure if name in self._erased else None
        return erasure is not None and position.timestamp >= erasure.timestamp

    def _erase(self, name: str, position: Position) -> bool:
        """This does not wait in a queue, so it also frees a worker from a channel that keeps it busy.

        False ends the batch, since only Redis knows in which part the channel would go on.
        """
        partition, cached = self.partition, self.partition.channels.get(name)
        erasure = cached.erasure if cached else self._erased[name][0].erasure if name in self._erased else None
        is_done = position.timestamp <= erasure.timestamp if erasure else name in self._erased
        if is_done:
            return True
        has_all = cached and name not in partition.queued and name not in partition.scattered
        stated = cached.state.last_date if cached and has_all else None
        if erasure and name in self._erased:
            # A rebuild may read this second request after the channel has gone on, so the journal must have it too.
            stated = erasure.last_date
        asked_at = position.timestamp / 1000 if 0 < position.timestamp / 1000 < time.time() else time.time()
        self.applier.erase_channel(name, position, stated or latest_date_at(asked_at))
        partition.scattered.discard(name)
        for waiting in (partition.queued, partition.jobs, self.write.queued, self.write.strays):
            waiting.pop(name, None)
        return False
