"""A recogniser's messages as the utterances of one part."""

from collections import deque
from collections.abc import Sequence

from msgspec.structs import replace

from rolecall.engine.message_reader import MessageReader
from rolecall.events import RecogniserMessage, Utterance

MESSAGES_REMEMBERED = 8


class RecognisedSpeech:
    """Each part has a reader of its own, so that memory stays flat.

    A later part's reader first reads the last messages of the part before, since rolling captions and a producer's
    retries repeat them. Its utterances are then numbered from `from_seq`.
    """

    def __init__(self, reader: MessageReader, earlier: Sequence[RecogniserMessage] = (), from_seq: int = 0) -> None:
        self._reader = reader
        self.last_messages = deque(earlier, MESSAGES_REMEMBERED)
        known = [utterance for message in earlier for utterance in reader.accept(message) or ()]
        known += reader.flush() if earlier else ()
        self._first_new = max((utterance.seq or 0 for utterance in known), default=-1) + 1
        self._offset = from_seq - self._first_new

    def accept(self, message: RecogniserMessage) -> list[Utterance] | None:
        utterances = self._reader.accept(message)
        if utterances is None:
            return None
        self.last_messages.append(message)
        return self._renumbered(utterances)

    def flush(self) -> list[Utterance]:
        return self._renumbered(self._reader.flush())

    def _renumbered(self, utterances: list[Utterance]) -> list[Utterance]:
        if not self._offset and not self._first_new:
            return utterances
        new = [(each, each.seq) for each in utterances if each.seq is not None and each.seq >= self._first_new]
        return [replace(each, seq=seq + self._offset) for each, seq in new]
