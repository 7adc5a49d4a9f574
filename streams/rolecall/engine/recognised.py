"""A recogniser's messages as the utterances of one part."""

import re
from bisect import bisect_right
from collections import deque
from operator import itemgetter

from msgspec.structs import replace

from rolecall.engine.log import PartStart
from rolecall.engine.message_reader import MessageReader
from rolecall.engine.speech import Speech
from rolecall.events import RecogniserMessage, Utterance

MESSAGES_REMEMBERED = 8

# A reader tells the speakers of a later connection from those of the first in this way.
_CONNECTION = re.compile(r" \(connection (\d+)\)$")


class RecognisedSpeech:
    """Each part has a reader of its own, so that memory stays flat.

    A later part's reader first reads the last messages of the part before, since rolling captions and a producer's
    retries repeat them. Both readers have then made the same last utterance. What differs between the two is added
    to all later ones, so that their numbers, times and speakers go on from the part before. Their numbers also
    step over any utterances that came as events.
    """

    def __init__(self, reader: MessageReader, start: PartStart, speech: Speech) -> None:
        self._reader, self._speech = reader, speech
        self.last_messages = deque(start.last_messages, MESSAGES_REMEMBERED)
        self.last_utterance = start.last_recognised
        known = [utterance for message in start.last_messages for utterance in reader.accept(message) or ()]
        known += reader.flush() if start.last_messages else ()
        last = max(known, key=_seq, default=None)
        self._first_new = self._next_new = _seq(last) + 1 if last else 0
        self.steps_over = bool(start.last_messages)
        self._more_seqs = [(self._first_new, speech.last_seq + 1 - self._first_new if start.last_messages else 0)]
        """From each of these of the reader's numbers on, how much to add."""
        self._more_seconds, self._more_connections = 0.0, 0
        if last and (before := start.last_recognised):
            self._more_connections = _connection(before.speaker) - _connection(last.speaker)
            if before.end is not None and last.end is not None:
                self._more_seconds = before.end - last.end

    def accept(self, message: RecogniserMessage) -> list[Utterance] | None:
        utterances = self._reader.accept(message)
        if utterances is None:
            return None
        self.last_messages.append(message)
        return self._continued(utterances)

    def flush(self) -> list[Utterance]:
        return self._continued(self._reader.flush())

    def _continued(self, utterances: list[Utterance]) -> list[Utterance]:
        if (highest := max(map(_seq, utterances), default=-1)) >= self._next_new:
            if self.steps_over and (more := self._speech.last_seq + 1 - self._next_new) > self._more_seqs[-1][1]:
                self._more_seqs.append((self._next_new, more))
            self._next_new = highest + 1
        if self._more_seqs[-1] != (0, 0):
            utterances = [self._moved(each) for each in utterances if _seq(each) >= self._first_new]
        for utterance in utterances:
            if utterance.text and (self.last_utterance is None or _seq(utterance) >= _seq(self.last_utterance)):
                self.last_utterance = utterance
        return utterances

    def _moved(self, utterance: Utterance) -> Utterance:
        speaker = utterance.speaker
        if speaker and self._more_connections:
            speaker = f"{_CONNECTION.sub('', speaker)} (connection {_connection(speaker) + self._more_connections})"
        start, end = (
            None if at is None else round(at + self._more_seconds, 3) for at in (utterance.start, utterance.end)
        )
        _, more = self._more_seqs[bisect_right(self._more_seqs, _seq(utterance), key=itemgetter(0)) - 1]
        return replace(utterance, seq=_seq(utterance) + more, speaker=speaker, start=start, end=end)


def _seq(utterance: Utterance) -> int:
    return utterance.seq or 0


def _connection(speaker: str | None) -> int:
    found = _CONNECTION.search(speaker or "")
    return int(found[1]) if found else 1
