"""What the formats that hold one conversation have in common."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from rolecall.errors import RolecallError
from rolecall.output.text import one_line
from rolecall.results import Labels, Result
from rolecall.sinks import Prepare, Prepared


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
