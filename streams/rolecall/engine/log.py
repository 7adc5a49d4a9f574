"""What must be stored so that a conversation outlives the process."""

from msgspec import Struct

from rolecall.events import Event


class Sent(Struct, frozen=True, gc=False):
    """The mark of what has been sent. All else, the revision included, follows from the log."""

    last_shift_seq: int = -1
    utterances_at_snapshot: int = 0


class Change(Struct, frozen=True):
    """The entries to append to a conversation's log, and the mark that replaces its last."""

    conversation_id: str
    entries: list[Event]
    sent: Sent
    closed: bool
