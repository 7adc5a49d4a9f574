"""What is kept of a recogniser's connection, so that its words can be revised later."""

from collections import deque

from msgspec import Struct, field

from rolecall.events import Utterance
from rolecall.readers.live.updates import Final
from rolecall.readers.recording import Piece
from rolecall.readers.regroup import Regrouper
from rolecall.readers.sentences import find_words
from rolecall.readers.vendors.channels import channel_label

CLOCK_SLACK = 1.0  # seconds by which consecutive finals may overlap
_LONGEST_OVERLAP = 30.0  # seconds by which a final may begin before the end of another person's


def extent(pieces: list[Piece]) -> tuple[float, float] | None:
    times = [time for piece in pieces for time in (piece.start, piece.end) if time is not None]
    return (min(times), max(times)) if times else None


class FinalGroup(Struct, eq=False):
    """Consecutive finals that begin and end between utterances, and so can be regrouped again by themselves."""

    channel: str | None
    regrouper: Regrouper
    diarized: bool
    finals: list[Final] = field(default_factory=list)
    sent: list[Utterance] = field(default_factory=list)
    seqs: list[int] = field(default_factory=list)
    """The numbers that its utterances take, in order."""


class Track(Struct):
    """One audio channel."""

    open_group: FinalGroup | None = None
    finals: dict[str, tuple[Final, FinalGroup]] = field(default_factory=dict)
    recent: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=32))
    spoken_until: float = float("-inf")
    last_word: Piece | None = None

    def replaced_by(self, final: Final) -> tuple[Final, FinalGroup] | None:
        """After a reconnect, new speech can come under an old key, so a new version must resemble the old."""
        known = self.finals.get(final.key)
        if known is None or final.has_unique_key:
            return known
        if final.is_cumulative:
            kept = sum(old.text == new.text for old, new in zip(known[0].pieces, final.pieces, strict=False))
            return known if kept >= 0.6 * len(known[0].pieces) else None
        before, after = extent(known[0].pieces), extent(final.pieces)
        if before and after and abs(before[0] - after[0]) > CLOCK_SLACK:
            return None
        old, new = (find_words(" ".join(piece.text for piece in f.pieces).lower()) for f in (known[0], final))
        if old == new or (known[0].is_draft and not final.is_draft):
            return known
        is_newest = before is None or before[1] == self.spoken_until
        return known if is_newest and len({*old} & {*new}) >= 0.75 * max(len({*old}), len({*new})) else None

    def new_pieces(self, pieces: list[Piece]) -> list[Piece]:
        """Some servers send a whole utterance again, after its parts."""
        last = self.last_word
        return pieces[pieces.index(last) + 1 :] if last and last.start and last in pieces else pieces

    def clock_went_back(self, start: float, end: float, speaker: str | None) -> bool:
        """Not so where people speak at once, nor for a late final that fits a gap between recent ones."""
        if start >= min(self.spoken_until - CLOCK_SLACK, max(self.spoken_until - _LONGEST_OVERLAP, _LONGEST_OVERLAP)):
            return False
        if self.last_word and self.last_word.speaker != speaker and start > self.recent[-1][0] + CLOCK_SLACK:
            return False
        is_clear = all(min(end, ended) - max(start, began) < 0.05 for began, ended in self.recent)
        return not (is_clear and start > self.recent[0][0])


class Session(Struct, eq=False):
    """One connection: its labels and its clock mean nothing on any other."""

    number: int = 0
    """From 1, in the order in which connections first bring speech."""
    offset: float = 0.0
    tracks: dict[str | None, Track] = field(default_factory=dict)
    groups: list[FinalGroup] = field(default_factory=list)
    has_names: bool = False
    counts_digests: bool = False

    def speaker(self, channel: str | None, label: str | None) -> str | None:
        is_role = label is not None and label == channel and label.isalpha()
        if len(self.tracks) > 1 and not is_role:
            label = channel_label(channel, label)
        if label is None or self.number == 1 or self.has_names:
            return label
        return f"{label} (connection {self.number})"
