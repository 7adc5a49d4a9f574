"""Turns recorded transcripts into events that can be sent any number of times to the same effect."""

from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import blake2b
from itertools import count, filterfalse, pairwise, zip_longest
from pathlib import Path

from rolecall.corrections import Corrections, Corrector
from rolecall.engine import Engine
from rolecall.engine.channel import Channel
from rolecall.engine.part_ids import channel_of
from rolecall.engine.speech import as_utterance
from rolecall.errors import EventError
from rolecall.events import Close, Event, Open, SpeakerUpdate, encode_event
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
        split_every: float | None = None,
    ) -> None:
        self._input_format, self._corrections, self._complain = input_format, corrections, complain
        self._folders, self._split_every = folders, split_every
        self._engine = Engine(analyse=False, keep_parts=True)

    def channels(self, job: Sequence[Path]) -> dict[str, list[Event]]:
        engine = self._engine
        corrector = self._read(job)
        for result in engine.close_all():
            if isinstance(result, Rejected):
                self._reject(result)
        channels = filter(None, map(engine.channel, dict.fromkeys(map(channel_of, engine))))
        final = {channel.id: list(_final_events(channel)) for channel in channels}
        engine.forget_all()
        for name in final.keys() & self._corrections.channels_corrected_by_part:
            final[name] = list(self._with_corrections_of_parts(final[name], corrector))
        self._corrections.note(corrector.applied)
        return final

    def _with_corrections_of_parts(self, events: list[Event], corrector: Corrector) -> Iterator[Event]:
        """Each goes where its part begins, which takes the analysis that the workers will make."""
        engine = Engine(split_every=self._split_every, analyse=self._split_every is not None)
        for event in events:
            yield event
            for stated in corrector.for_part(engine.accept(event)):
                engine.accept(stated)
                yield stated

    def _read(self, job: Sequence[Path]) -> Corrector:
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
        return corrector

    def _reject(self, rejected: Rejected) -> None:
        self._complain(f"{rejected.source}: {rejected.reason}")


def marked(events: Sequence[Event]) -> list[tuple[Event, Upload | None]]:
    """One channel's events, each with the mark by which a worker knows it when it comes again.

    Each meeting is a recording of its own, so it is known whether it is sent alone or with others.
    """
    stops = [place for place, event in enumerate(events, 1) if isinstance(event, Close) or place == len(events)]
    return [pair for first, stop in pairwise([0, *stops]) for pair in _marked_recording(events[first:stop])]


def _marked_recording(events: Sequence[Event]) -> list[tuple[Event, Upload | None]]:
    """A statement that names its part can do no harm twice. It has no mark, so adding one changes no other's."""
    digest = blake2b(encode_event(list(filterfalse(_is_statement_of_part, events))), digest_size=8).hexdigest()
    index = count()
    return [(event, None if _is_statement_of_part(event) else Upload(digest, next(index))) for event in events]


def _is_statement_of_part(event: Event) -> bool:
    return isinstance(event, Open | SpeakerUpdate) and event.conversation_id != channel_of(event.conversation_id)


def _final_events(channel: Channel) -> Iterator[Event]:
    """The worker finds the parts again. One that the input named itself, as an export does, keeps its id."""
    parts = list(channel.parts.values())
    for part, following in zip_longest(parts, parts[1:]):
        name = channel.id if part.start.inherited else part.id
        yield from part.statements.events(name)
        yield from (as_utterance(name, line) for line in part.speech.settled())
        if not (following and following.start.from_seq):
            yield Close(name)
