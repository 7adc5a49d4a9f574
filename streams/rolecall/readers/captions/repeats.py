"""Captions that show the same words again: roll-up, cues that grow, and cues that span two segments of a stream."""

from collections import deque

from rolecall.readers.recording import Cue

_ROLL_UP_GAP = 1.0  # seconds; a line shown again after a longer gap was said again
_ROLLING_SHARE = 0.1  # of cues that go on from the one before, above which the captions roll or grow
_ALL_COMPARED = 100  # cues; after those, one in every few is enough
_LONGEST_SCREEN = 400  # characters
_MPEG_CLOCK_PERIOD = 2**33 / 90_000  # seconds


class RollUp:
    """Learns whether a source's cues repeat the end of the one before, and if so takes the repeats out."""

    def __init__(self) -> None:
        self._compared = self._repeating = 0
        self._last_surveyed = ""
        self._shown = Cue(None, None, "")

    def survey(self, cues: list[Cue]) -> None:
        step = 1 if len(cues) < _ALL_COMPARED else 7
        for index in range(0, len(cues), step):
            cue = cues[index]
            repeated = _shown_again(cues[index - 1].text if index else self._last_surveyed, cue.text)
            self._compared += 1
            self._repeating += 0 < repeated < len(cue.text) or (repeated > 0 and _is_flash(cue))
        self._last_surveyed = cues[-1].text

    def new_texts(self, cues: list[Cue]) -> list[str]:
        if self._repeating <= _ROLLING_SHARE * self._compared:
            self._shown = cues[-1]
            return [cue.text for cue in cues]
        return [self._new_text(cue) for cue in cues]

    def _new_text(self, cue: Cue) -> str:
        before, self._shown = self._shown, cue
        repeated = _shown_again(before.text, cue.text) if before.voice == cue.voice else 0
        if repeated == len(cue.text):  # people do say "Aye." twice
            is_later = cue.start is None or before.end is None or cue.start - before.end > _ROLL_UP_GAP
            return cue.text if is_later else ""
        return cue.text[repeated:].lstrip()


def _shown_again(before: str, text: str) -> int:
    """How many characters at the start of a cue were the end of the one before: whole lines, or several words."""
    old = before[-_LONGEST_SCREEN:].lower().replace("\n", " ")
    new = text.lower().replace("\n", " ")
    stem, place = old.rstrip(".,?!…。"), -1
    while (place := stem.find(new[:1], place + 1)) >= 0:
        is_line = place == 0 or before[place - 1 - len(old)] == "\n"
        if (is_line or (old[place - 1] == " " and stem.count(" ", place) > 1)) and new.startswith(stem[place:]):
            end = len(stem) - place
            if not stem.isascii() and " " not in new:
                return end + new.startswith(old[place:]) * (len(old) - len(stem))
            word_end = new.find(" ", end) % (len(new) + 1)
            # A recogniser takes back the full stop that it guessed, but "No." and "No way." are two sentences.
            is_revised = not new.startswith(old[place:]) or new[end:word_end].strip(".,?!…")
            if not is_revised or stem.count(" ", place) > 1:
                return min(word_end, len(text))
    return 0


def _is_flash(cue: Cue) -> bool:
    """YouTube holds each finished line for a hundredth of a second, before it scrolls."""
    return cue.start is not None and cue.end is not None and 0 < cue.end - cue.start < 0.02


class SegmentJoiner:
    """Puts the cues of an HLS stream's segments on the clock of the first segment (RFC 8216, section 3.5)."""

    def __init__(self) -> None:
        self._first_offset: float | None = None
        self._recent: deque[Cue] = deque(maxlen=8)

    def place(self, cue: Cue) -> bool:
        """Move the cue to that clock. False if the segment before had it too."""
        if cue.offset is None or cue.start is None or cue.end is None:
            return True
        self._first_offset = cue.offset if self._first_offset is None else self._first_offset
        moved = cue.offset - self._first_offset
        moved += _MPEG_CLOCK_PERIOD if moved < -_MPEG_CLOCK_PERIOD / 2 else 0
        cue.start, cue.end, cue.offset = round(cue.start + moved, 3), round(cue.end + moved, 3), None
        for earlier in self._recent:
            if earlier.text == cue.text and earlier.voice == cue.voice and earlier.end and earlier.start is not None:
                # Some packagers cut the cue in two at the boundary.
                is_rest = cue.start == earlier.end and cue.text.count(" ") > 2
                if earlier.start <= cue.start < earlier.end or is_rest:
                    earlier.end = max(earlier.end, cue.end)
                    return False
        self._recent.append(cue)
        return True
