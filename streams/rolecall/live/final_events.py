"""Turns recorded transcripts into events that can be sent any number of times to the same effect."""

from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import blake2b
from itertools import zip_longest
from pathlib import Path

from rolecall.corrections import Corrections, Corrector
from rolecall.engine import Engine
from rolecall.engine.channel import Channel
from rolecall.engine.part_ids import channel_of
from rolecall.engine.speech import as_utterance
from rolecall.errors import EventError
from rolecall.events import Close, Event, encode_event
from rolecall.live.records import Upload
from rolecall.readers import read
from rolecall.results import Rejected
from rolecall.rotated_logs import drop_later_origins


class FinalEvents:
    """Reads files into their conversations' final form: what is stated, the clean transcript, and a close.

    A correction or a change of name, sent twice, would be undone and done again. So only its outcome is kept.
    """

    def __init__(
        self,
        input_format: str | None,
        folders: Collection[Path],
        corrections: Corrections,
        complain: Callable[[str], None],
    ) -> None:
        self._input_format, self._corrections, self._complain = input_format, corrections, complain
        self._folders = folders
        self._engine = Engine(analyse=False, keep_parts=True)

    def channels(self, job: Sequence[Path]) -> dict[str, list[Event]]:
        engine = self._engine
        self._read(job)
        for result in engine.close_all():
            if isinstance(result, Rejected):
                self._reject(result)
        channels = filter(None, map(engine.channel, dict.fromkeys(map(channel_of, engine))))
        final = {channel.id: list(_final_events(channel)) for channel in channels}
        engine.forget_all()
        return final

    def _read(self, job: Sequence[Path]) -> None:
        def read_ahead() -> Iterator[Event]:
            return (
                event
                for path in job
                for batch in read(path, self._input_format, self._folders)
                for event in batch.events
            )

        can_read_again = all(path.is_file() for path in job)
        corrector = Corrector(self._corrections, job[0], read_ahead if can_read_again else None, self._complain)
        for path in job:
            for batch in read(path, self._input_format, self._folders):
                drop_later_origins(batch, self._engine)
                for rejected in batch.rejected:
                    self._reject(rejected)
                for index, event in enumerate(batch.events):
                    try:
                        for corrected in corrector(event) if self._corrections else (event,):
                            self._engine.accept(corrected)
                    except EventError as error:
                        self._reject(batch.reject(index, str(error)))
        self._corrections.note(corrector.applied)

    def _reject(self, rejected: Rejected) -> None:
        self._complain(f"{rejected.source}: {rejected.reason}")


def marked(events: Sequence[Event]) -> list[tuple[Event, Upload]]:
    """One channel's events, each with the mark by which a worker knows it when it comes again."""
    digest = blake2b(encode_event(events), digest_size=8).hexdigest()
    return [(event, Upload(digest, index)) for index, event in enumerate(events)]


def _final_events(channel: Channel) -> Iterator[Event]:
    """The worker finds the parts again. One that the input named itself, as an export does, keeps its id."""
    parts = list(channel.parts.values())
    for part, following in zip_longest(parts, parts[1:]):
        name = channel.id if part.start.inherited else part.id
        yield from part.statements.events(name)
        yield from (as_utterance(name, line) for line in part.speech.settled())
        if not (following and following.start.from_seq):
            yield Close(name)
