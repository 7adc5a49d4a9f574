"""Where a long conversation is cut, so that its parts last about as long as was asked."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from rolecall.events import Utterance
from rolecall.results import TopicShift
from rolecall_models.shifts.detector import MOST_DELAY, STRIDE

# A part's length, as a share of that asked for.
SHORTEST, LONGEST = 0.75, 1.33
# About 150 English words or 280 Chinese characters a minute.
BYTES_SPOKEN_A_SECOND = 14
# An utterance that starts this long before the last one shows that the source's clock has been set back.
CLOCK_RESET_SECONDS = 300
NEW_SPEAKER_SECONDS = 1.0


class SplitPoint(NamedTuple):
    """The next part begins at `seq`. If a topic does too, the shift is the next part's first result."""

    seq: int
    shift: TopicShift | None = None


class _Moment(NamedTuple):
    seq: int
    seconds: float
    pause: float


class SplitClock:
    """How long a part has lasted: by its utterances' times, or by their length where they have none."""

    __slots__ = ("_every", "_heard_until", "_recent", "_speaker", "seconds")

    def __init__(self, every: float) -> None:
        self.seconds = 0.0
        self._every = every
        self._heard_until: float | None = None
        self._speaker: str | None = None
        self._recent: deque[_Moment] = deque(maxlen=MOST_DELAY + 2 * STRIDE)

    @property
    def is_near(self) -> bool:
        return self.seconds >= SHORTEST * self._every

    def hear(self, seq: int, utterance: Utterance) -> None:
        start, end, until = utterance.start, utterance.end, self._heard_until
        if start is None or end is None or end < start:
            length = len(utterance.text.encode()) / BYTES_SPOKEN_A_SECOND
        else:
            length = end - start
        if start is None:
            start = until if end is None else end - length
        pause = 0.0
        if start is not None:
            if until is None or start < until - CLOCK_RESET_SECONDS:
                until = start
            pause, self._heard_until = start - until, max(until, start + length)
        began = self.seconds + pause
        self.seconds = max(self.seconds, began + length)
        if self.is_near:
            self._recent.append(_Moment(seq, began, pause + NEW_SPEAKER_SECONDS * (utterance.speaker != self._speaker)))
        self._speaker = utterance.speaker

    def choose(self, breaks: Iterable[int], shifts_so_far: int, after_seq: int) -> int | None:
        """The `seq` to cut at, if it is time: one of these topic shifts and advert breaks, or at last a long pause.

        A break before the time is taken only if the next, at the rate so far, is likely to be further from it.
        """
        earliest = max(SHORTEST * self._every, self._every - self.seconds / (2 * max(1, shifts_so_far)))
        moments = {each.seq: each for each in self._recent if each.seq > after_seq and each.seconds >= earliest}
        if fitting := [moments[seq] for seq in breaks if seq in moments]:
            return min(fitting, key=lambda moment: abs(moment.seconds - self._every)).seq
        if moments and self.seconds >= LONGEST * self._every:
            return max(moments.values(), key=lambda moment: moment.pause).seq
        return None
