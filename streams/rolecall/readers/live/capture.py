"""Reads live messages from a file or a pipe: JSON a line, server-sent events, or caption cues."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from rolecall.errors import EventError, InputError
from rolecall.events import Event, Open, Utterance
from rolecall.limits import MAX_EVENT_BYTES
from rolecall.readers.assemble import introduce
from rolecall.readers.batch import Batch
from rolecall.readers.labels import person_behind
from rolecall.readers.live.listener import Listener
from rolecall.readers.source import to_text
from rolecall.results import rejection

Message = tuple[int, bytes]
"""With the number of its first line."""

_is_sse_field = re.compile(rb"(?:event|id|retry)?:").match
_ENDS_ON_PARTIAL = "The stream ends on a partial result, whose words were never settled and are not counted."


def message_lines(chunks: Iterable[bytes]) -> Iterator[list[Message]]:
    first_line = 1
    for chunk in chunks:
        lines = [line.strip() for line in chunk.split(b"\n")]
        yield [(number, line) for number, line in enumerate(lines, first_line) if line and not _is_sse_field(line)]
        first_line += len(lines) - 1


def cue_blocks(chunks: Iterable[bytes]) -> Iterator[list[Message]]:
    """Each cue, once the empty line after it has come."""
    block: list[bytes] = []
    number = size = 0
    for chunk in chunks:
        blocks = []
        for line in chunk.split(b"\n")[:-1]:
            number += 1
            if line.rstrip(b"\r") and size <= MAX_EVENT_BYTES:
                block.append(line)
                size += len(line) + 1
            elif block:
                blocks.append((number - len(block), b"\n".join(block)))
                block, size = [], 0
        yield [
            block
            for block in blocks
            if not block[1].startswith((b"WEBVTT", b"NOTE", b"STYLE", b"REGION")) or b"-->" in block[1]
        ]
    if block:
        yield [(number + 1 - len(block), b"\n".join(block))]


def read_capture(
    source: str, runs: Iterable[list[Message]], name: Callable[[bytes], str], *, are_cues: bool = False
) -> Iterator[Batch]:
    """A batch for each run of messages. `name` makes the conversation's id from the first message that counts."""
    listener = Listener("")
    announcer = _Announcer(display_names=are_cues)
    for messages in runs:
        batch, utterances = Batch(source), []
        for number, message in messages:
            try:
                if len(message) > MAX_EVENT_BYTES:
                    raise EventError(f"the message is longer than the limit of {MAX_EVENT_BYTES:,} bytes")
                heard = listener.hear(to_text(message) if are_cues else message.decode(), None)
            except (EventError, InputError, UnicodeError) as error:
                batch.rejected.append(rejection(str(error), f"{source}:{number}", message))
                continue
            if heard is not None:
                announcer.conversation_id = announcer.conversation_id or name(message)
                utterances += heard
        batch.events = announcer.events(utterances)
        yield batch
    last = announcer.events(listener.flush())
    if not announcer.has_opened:
        cause = "only partial results, which never count" if listener.ends_on_partial else "no final words"
        raise InputError(f"no speech found: the stream holds {cause}")
    if listener.ends_on_partial:
        last.append(Open(announcer.conversation_id, warnings=(_ENDS_ON_PARTIAL,)))
    yield Batch(source, last)


class _Announcer:
    """Puts an `open` before the first utterance, and a `speaker` event before each new name."""

    def __init__(self, *, display_names: bool) -> None:
        self.conversation_id = ""
        self.has_opened = False
        self._display_names = display_names
        self._speakers: set[str | None] = {None}

    def events(self, utterances: list[Utterance]) -> list[Event]:
        events: list[Event] = []
        if utterances and not self.has_opened:
            self.has_opened = True
            events.append(Open(self.conversation_id))
        # An utterance that was corrected before anyone saw it is sent once.
        for utterance in {utterance.seq: utterance for utterance in utterances}.values():
            if (speaker := utterance.speaker) and speaker not in self._speakers:
                self._speakers.add(speaker)
                person = person_behind(speaker, display_names=self._display_names)
                events += introduce(self.conversation_id, speaker, person)
            events.append(replace(utterance, conversation_id=self.conversation_id))
        return events
