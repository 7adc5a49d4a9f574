"""When corrections and late utterances, which wait beside the transcript, are folded in and analysed."""

from rolecall_models.shifts.detector import STRIDE

NEVER = 2**62


class RebuildSchedule:
    """Follows from the log alone, so that a restored conversation rebuilds at the same points."""

    __slots__ = ("due_at_entry", "rebuilt_at")

    def __init__(self) -> None:
        self.due_at_entry = NEVER
        self.rebuilt_at = 0
        """The position at which shifts that the last rebuild found anew count as decided."""

    def note_edit(self, entries: int, utterances: int) -> None:
        # Rebuilding only each time the log has grown by a quarter keeps the cost linear.
        self.due_at_entry = min(self.due_at_entry, entries + max(STRIDE, utterances // 4))

    def note_rebuild(self, position: int) -> None:
        self.due_at_entry, self.rebuilt_at = NEVER, position
