"""What the formats that hold one conversation have in common."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from rolecall.errors import RolecallError
from rolecall.results import Labels, Result
from rolecall.sinks import Prepare, Prepared

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")


class OneConversation:
    """Once all input is read, `write` is given the last labels of the only conversation, and what `prepare` made."""

    def __init__(self, write: Callable[[Labels, Any], str], prepare: Prepare | None, instead: str) -> None:
        self.prepare = prepare
        self._write, self._instead = write, instead
        self._last: tuple[Labels, Any] | None = None

    def format(self, results: Sequence[Result], closed: Prepared) -> bytes:
        for labels, made in closed:
            if self._last and self._last[0].conversation_id != labels.conversation_id:
                raise RolecallError(
                    f"this format holds one conversation: give one file at a time, or use --format {self._instead}"
                )
            self._last = labels, made
        return b""

    def finish(self) -> bytes:
        return self._write(*self._last).encode() if self._last else b""


def one_line(text: str) -> str:
    """Text with no line break or other control character, which would end a cue or a heading."""
    return text.strip() if text.isprintable() else " ".join(_CONTROL.sub(" ", text).split())


def timestamp(milliseconds: int, decimal_mark: str = ".") -> str:
    minutes, milliseconds = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{decimal_mark}{milliseconds % 1000:03}"


def voices(labels: Labels) -> dict[str | None, str]:
    """What to call each speaker. Namesakes keep their labels too, or they would be read back as one."""
    names = {speaker.speaker: one_line(speaker.name or speaker.speaker) for speaker in labels.speakers}
    counts = Counter(names.values())
    called: dict[str | None, str] = {
        label: name if counts[name] == 1 or name == label else f"{name} {one_line(label)}"
        for label, name in names.items()
    }
    # Where others are named, speech with no name would seem to continue the last of them.
    return called | {None: "Unknown" if called else ""}
