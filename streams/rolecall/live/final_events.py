"""Turns archived transcripts into events that can be sent any number of times to the same effect."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rolecall.engine import Engine
from rolecall.engine.statements import Statements
from rolecall.errors import EventError
from rolecall.events import Close, Event, Open, RecogniserMessage, SpeakerUpdate, Utterance
from rolecall.readers import read
from rolecall.results import Rejected


class FinalEvents:
    """Reads files into their conversations' final form: what is stated, the clean transcript, and a close.

    A correction or a change of name, sent twice, would be undone and done again. So only its outcome is kept.
    """

    def __init__(self, input_format: str | None, on_rejected: Callable[[Rejected], None]) -> None:
        self._input_format, self._on_rejected = input_format, on_rejected
        self._engine = Engine()
        self._statements: dict[str, Statements] = {}
        self._recognised: set[str] = set()

    def conversations(self, paths: Iterable[Path]) -> dict[str, list[Event]]:
        for path in paths:
            for batch in read(path, self._input_format):
                for rejected in batch.rejected:
                    self._on_rejected(rejected)
                for index, event in enumerate(batch.events):
                    try:
                        self._accept(event)
                    except EventError as error:
                        self._on_rejected(batch.reject(index, str(error)))
        for conversation_id in list(self._recognised):
            self._accept(Close(conversation_id))
        for result in self._engine.results() if self._recognised else ():
            if isinstance(result, Rejected):
                self._on_rejected(result)
        final = {name: list(self._final_events(name)) for name in self._statements}
        self._engine.forget_all()
        self._statements.clear()
        self._recognised.clear()
        return final

    def _accept(self, event: Event) -> None:
        """Only speech goes to the engine, and a close only if it ends a recogniser's sentence: it costs an analysis."""
        name = event.conversation_id
        statements = self._statements.get(name) or Statements()
        if isinstance(event, Utterance | RecogniserMessage) or (isinstance(event, Close) and name in self._recognised):
            self._engine.accept(event)
            if isinstance(event, RecogniserMessage):
                self._recognised.add(name)
        elif isinstance(event, Open):
            statements.open(event)
        elif isinstance(event, SpeakerUpdate):
            statements.update(event)
        self._statements[name] = statements

    def _final_events(self, name: str) -> Iterator[Event]:
        said = self._statements[name]
        yield Open(name, said.title, said.genre, said.language, said.roster, said.warnings)
        for label, speaker in said.merges.items():
            yield SpeakerUpdate(name, label, same_as=speaker)
        for speaker, stated in said.by_speaker().items():
            if stated.name or stated.role or stated.title:
                yield SpeakerUpdate(name, speaker, stated.name, stated.role, stated.title)
        if name in self._engine:
            yield from self._engine.transcript(name)
        yield Close(name)
