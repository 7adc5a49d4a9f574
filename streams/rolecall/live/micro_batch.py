"""Turns some of a partition's records into its next write to Redis, with no I/O."""

import logging
import time
from collections.abc import Iterable, Sequence

from rolecall.errors import EventError
from rolecall.events import Close, Utterance
from rolecall.live.layout import decode_frames, encode_frame
from rolecall.live.partition import Partition
from rolecall.live.records import Erase, Record, Request, Unreadable
from rolecall.live.store import Message, PartitionWrite, StoredConversation
from rolecall.results import Result, encode_result, rejection

logger = logging.getLogger(__name__)

_GONE = {
    "erased": "the conversation has been erased, so its id cannot be used again",
    "expired": "the conversation closed longer ago than the retention time, so its id cannot be used again",
}


class MicroBatch:
    """Builds one partition's next write. It must end in `commit` or `abandon`."""

    def __init__(self, partition: Partition, conversation_ids: set[str]) -> None:
        self.partition = partition
        self.missing = partition.hold(conversation_ids)
        self.write = PartitionWrite(partition.number, partition.token, partition.offset, partition.timestamp)
        self._conversation_ids = conversation_ids
        self._engine = partition.engine
        self._refusals: dict[str, str] = {}
        self._unknown: set[str] = set()
        self._elsewhere: set[str] = set()

    def admit(self, conversation_id: str, stored: StoredConversation) -> None:
        """Take in one of the `missing` conversations, or learn why its events must be refused."""
        if stored.gone:
            self._refusals[conversation_id] = _GONE[stored.gone]
        elif stored.home is None:
            self._unknown.add(conversation_id)
        elif stored.home != self.partition.number:
            self._elsewhere.add(conversation_id)
            self._refusals[conversation_id] = (
                f"the conversation's home is partition {stored.home}, but this came on partition "
                f"{self.partition.number}: its producers must all use the same key and partitioner"
            )
        else:
            try:
                self._engine.restore(conversation_id, *decode_frames(conversation_id, stored.frames))
                self.partition.note_growth(conversation_id, sum(map(len, stored.frames)))
            except Exception as error:
                logger.exception("conversation %r cannot be restored", conversation_id)
                self._refusals[conversation_id] = f"the stored conversation cannot be restored: {error!r}"

    def read(self, records: Sequence[Record], requests: Sequence[Request], deadline: float) -> int:
        """Apply records until all are done, the deadline has passed or one has caused a fault. Returns how many."""
        accept, refusals, count = self._engine.accept, self._refusals, 0
        for count, request in enumerate(requests, 1):
            try:
                if type(request) is Utterance and request.conversation_id not in refusals:
                    accept(request)
                    continue
                self._apply(request)
            except EventError as error:
                self._reject(records[count - 1], request, str(error))
            except Exception as error:
                self._reject(records[count - 1], request, self._contain(request.conversation_id, error))
                break
            # Utterances are cheap, but any other event can cost a whole analysis and a large result.
            if time.monotonic() > deadline:
                break
        if count:
            last = records[count - 1]
            self.write.offset, self.write.timestamp = last.offset + 1, str(last.timestamp)
        return count

    def close_idle(self, conversation_ids: Iterable[str], deadline: float) -> None:
        for conversation_id in conversation_ids:
            try:
                self._apply(Close(conversation_id, "idle"))
            except Exception as error:
                reason = str(error) if isinstance(error, EventError) else self._contain(conversation_id, error)
                self._send([rejection(reason, "idle close", conversation_id=conversation_id)])
            self._collect()
            # Even one that cannot be closed must leave the open ones, or it would be tried for ever.
            self.write.changes.append((conversation_id, "", True))
            if time.monotonic() > deadline:
                break

    def finish(self, most_snapshots: int) -> None:
        awaiting = self.partition.awaiting_snapshot
        self._send(self._engine.due_snapshots([awaiting.pop() for _ in range(min(most_snapshots, len(awaiting)))]))
        self._collect()

    def commit(self, token: str) -> None:
        partition, write = self.partition, self.write
        if write.offset != partition.offset:
            partition.position = write.offset
        partition.token, partition.outbox = token, write.outbox
        partition.offset, partition.timestamp = write.offset, write.timestamp
        for conversation_id, frame, _ in write.changes:
            partition.note_growth(conversation_id, len(frame))

    def abandon(self) -> None:
        """Forget whatever may not have been stored. The next claim shows whether it was."""
        changed = self._conversation_ids.union(name for name, _, _ in self.write.changes)
        self.partition.forget(changed)
        self.partition.awaiting_snapshot |= changed
        self.partition.is_claimed = False

    def _apply(self, request: Request) -> None:
        conversation_id = request.conversation_id
        if isinstance(request, Unreadable):
            raise EventError(request.reason)
        if isinstance(request, Erase) and conversation_id not in self._elsewhere:
            self._collect()
            self._engine.forget(conversation_id)
            self._refusals[conversation_id] = _GONE["erased"]
            self._note_created([conversation_id])
            self.write.erased.append(conversation_id)
        elif isinstance(request, Erase) or conversation_id in self._refusals:
            raise EventError(self._refusals[conversation_id])
        else:
            self._engine.accept(request)

    def _contain(self, conversation_id: str, error: Exception) -> str:
        """Keep what came before a fault, and drop the cache that it may have left half changed."""
        logger.error("an event of conversation %r caused a fault", conversation_id, exc_info=error)
        self._collect()
        self._engine.forget(conversation_id)
        return f"the event caused a fault in rolecall: {error!r}"

    def _reject(self, record: Record, request: Request, reason: str) -> None:
        source = f"{self.partition.name}@{record.offset}"
        self._send([rejection(reason, source, record.value or b"", request.conversation_id or None)])

    def _collect(self) -> None:
        self._send(self._engine.results())
        changes = self._engine.changes()
        self.write.changes += [
            (change.conversation_id, encode_frame(change.entries, change.sent), change.closed) for change in changes
        ]
        if self._unknown:
            self._note_created(change.conversation_id for change in changes)

    def _note_created(self, conversation_ids: Iterable[str]) -> None:
        created = self._unknown.intersection(conversation_ids)
        self._unknown -= created
        self.write.created += created

    def _send(self, results: Iterable[Result]) -> None:
        self.write.outbox += map(to_message, results)


def to_message(result: Result) -> Message:
    return Message(str(result.__struct_config__.tag), result.conversation_id or "", encode_result(result).decode())
