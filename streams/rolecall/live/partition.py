"""One partition: where its reading stands, and its conversations, cached in an engine."""

import logging
import time
from collections.abc import Callable, Iterable

from rolecall.engine import Engine
from rolecall.live.records import FetchedRange, Record
from rolecall.live.store import Claim, Message

logger = logging.getLogger(__name__)

# What a conversation takes in memory, as measured: a fixed part, and a part for each character of its stored log.
CONVERSATION_BYTES = 40_000
BYTES_A_LOG_CHARACTER = 1.6


class Partition:
    """Between micro-batches, the engine holds nothing that Redis does not.

    `offset` is where the stored state ends, and `timestamp` is that of the record before it. `position` is where to
    fetch from, and `passed` how far offsets are known to hold no record. `outbox` is stored but not yet sent.
    """

    def __init__(self, topic: str, number: int, new_engine: Callable[[], Engine]) -> None:
        self.number = number
        self.name = f"{topic}[{number}]"
        self.is_claimed = False
        self.token = ""
        self.offset = self.position = self.passed = 0
        self.timestamp = ""
        self.jumps: list[range] = []
        self.outbox: list[Message] = []
        self._new_engine = new_engine
        self.engine = new_engine()
        self._held: dict[str, int] = {}
        """The size of each conversation's log, the longest unchanged first."""
        self._recent: set[str] = set()
        self.awaiting_snapshot: set[str] = set()
        self._end_to_reach: tuple[int, float] | None = None
        self._read_until: float | None = None

    @property
    def progress(self) -> int:
        return max(self.position, self.offset)

    @property
    def reached(self) -> int:
        """Each offset before this has been read, or found to hold nothing."""
        return max(self.progress, self.passed)

    def take_over(self, token: str, claim: Claim) -> None:
        if claim.previous_token != self.token:
            self.engine, self._held, self.passed = self._new_engine(), {}, claim.passed
        self.is_claimed, self.token, self.outbox = True, token, claim.outbox
        self.offset, self.timestamp = claim.offset, claim.timestamp
        # Fetching the last record again shows whether this is still the log that the offset counts in.
        self.position = max(0, claim.offset - 1)
        self._end_to_reach = self._read_until = None

    def note_end(self, end: int, asked_at: float) -> None:
        """Learn where the partition ended at some time. Once we pass that end, all that came before then is read."""
        if self._end_to_reach and self.position >= self._end_to_reach[0]:
            self._read_until, self._end_to_reach = self._end_to_reach[1], None
        if self.position >= end:
            self._read_until = asked_at
        else:
            self._end_to_reach = self._end_to_reach or (end, asked_at)

    def seconds_behind(self) -> float | None:
        """How long ago the oldest unread record can have been published, if that is known."""
        return None if self._read_until is None else time.monotonic() - self._read_until

    def unread(self, fetched: FetchedRange) -> list[Record] | None:
        """The fetched records that are new, or None if they are from another log, which must be read from its start."""
        records = fetched.records
        if jump := range(self.reached, records[0].offset if records else fetched.end):
            self.jumps.append(jump)
            self.passed = jump.stop
        if not records or records[0].offset >= self.offset:
            return records
        if (records[0].offset, str(records[0].timestamp)) == (self.offset - 1, self.timestamp):
            return records[1:]
        logger.error("%s has been replaced or cut back since offset %d; reading it afresh", self.name, self.offset)
        self.offset = self.position = self.passed = 0
        return None

    def hold(self, conversation_ids: set[str]) -> list[str]:
        """Note that these conversations are in use, and return those that the engine lacks."""
        self._recent |= conversation_ids
        self.awaiting_snapshot |= conversation_ids
        engine = self.engine
        missing = [name for name in conversation_ids if name not in engine]
        self._held |= dict.fromkeys(missing, 0)
        return missing

    def note_growth(self, conversation_id: str, characters: int) -> None:
        self._held[conversation_id] = self._held.pop(conversation_id, 0) + characters

    def memory(self) -> float:
        """About how many bytes the conversations take."""
        return _memory(len(self._held), sum(self._held.values()))

    def forget(self, conversation_ids: Iterable[str]) -> None:
        for conversation_id in conversation_ids:
            self.engine.forget(conversation_id)

    def free_closed(self) -> None:
        """Forget the closed conversations that have had no record since the last call."""
        self._free((self._held.keys() - self._recent).difference(self.engine.open_conversations()))
        self._recent = set()

    def shed(self, share: float) -> None:
        """Free this share of the memory, from the conversations that have been quiet for longest."""
        excess, quietest = self.memory() * share, set()
        for conversation_id, characters in self._held.items():
            if excess <= 0:
                break
            quietest.add(conversation_id)
            excess -= _memory(1, characters)
        self._free(quietest)

    def _free(self, conversation_ids: set[str]) -> None:
        self.forget(conversation_ids)
        self.awaiting_snapshot -= conversation_ids
        for conversation_id in conversation_ids:
            del self._held[conversation_id]


def _memory(conversations: int, log_characters: int) -> float:
    return conversations * CONVERSATION_BYTES + log_characters * BYTES_A_LOG_CHARACTER
