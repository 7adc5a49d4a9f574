"""What must be stored so that a conversation outlives the process."""

from msgspec import Struct

from rolecall.events import Event, Open, RecogniserMessage, SpeakerUpdate, Utterance


class _Marker(Struct, tag_field="type", frozen=True, omit_defaults=True):
    """A decision of the engine's own. It is logged, so that a restore need not analyse anything to repeat it."""


class PartStart(_Marker, tag="part_start", frozen=True):
    """Begins a part with what it takes over from the one before, or from a log that has been rewritten."""

    inherited: tuple[Open | SpeakerUpdate | Utterance, ...] = ()
    from_seq: int = 0
    """Lower numbers belong to earlier parts. It is 0 if the numbering starts afresh."""
    last_messages: tuple[RecogniserMessage, ...] = ()
    """The recogniser's last messages, which the next ones may repeat."""
    last_recognised: Utterance | None = None
    """The last utterance that those gave."""
    seconds_since_date: float = 0.0
    """How much had been said since the `date` was stated."""
    lost_after_seq: int | None = None
    """Where events were lost, among the utterances that it takes over."""
    names_first: bool = False
    """Whether the producer begins its meetings with `speaker` events, and no `open`."""


class PartEnd(_Marker, tag="part_end", frozen=True):
    """Ends a part, which gives up whatever has turned out to belong to the next."""

    before_seq: int | None = None
    undo_overwrites: bool = False
    undo_announcement: bool = False


class Gap(_Marker, tag="gap", frozen=True):
    """Events may have been lost at this point."""


class StepOver(_Marker, tag="step_over", frozen=True):
    """From here on, a recogniser's numbers step over other utterances'. In the first release's logs they never did."""


LogEntry = Event | PartStart | PartEnd | Gap | StepOver


class Sent(Struct, frozen=True, gc=False):
    """The mark of what has been sent. All else follows from the log."""

    last_shift_seq: int = -1
    utterances_at_snapshot: int = 0
    revision: int = 0
    """Of the last labels. Left at 0, it is counted from the log."""
    resent_through: int = -1
    """The `seq` up to which the conversation is being delivered again from its start. Repeats are not logged."""
    is_withheld: bool = False
    """Whether labels wait for the next close, since what was last stated may be about the next part."""


class Change(Struct, frozen=True):
    """The entries to append to a conversation's log, and the mark that replaces its last."""

    conversation_id: str
    entries: list[LogEntry]
    sent: Sent
    closed: bool
    is_new: bool = False
    """Whether these are the first entries of its log."""
