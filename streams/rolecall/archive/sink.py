"""The sink behind `replay --archive`."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from rolecall.archive import Archive
from rolecall.archive.database import digest
from rolecall.archive.records import Record, record_of
from rolecall.archive.writer import Outcome, summary
from rolecall.corrections import Corrections
from rolecall.engine import Engine
from rolecall.output import tell
from rolecall.results import Labels, Result
from rolecall.sinks import Prepared
from rolecall.transcripts import is_named_after

# Each transaction adds a segment to the full-text index, so small conversations wait for company.
_UTTERANCES_A_TRANSACTION = 30_000
_LONGEST_WAIT = 5  # seconds


class ArchiveSink:
    """It gives `corrections` each programme's regulars. From a `live` stream each conversation is kept as it closes."""

    def __init__(
        self,
        path: Path,
        spare_engine: Engine,
        method: str,
        corrections: Corrections,
        given: Sequence[Path],
        live: bool = False,
    ) -> None:
        self.prepare = partial(record_of, method=method)
        self._archive = archive = Archive(path, create=True)
        self._writer, self._corrections = archive.writer(spare_engine), corrections
        self._folders = [path for path in given if path.is_dir()]
        self._files: dict[str, list[Path]] = defaultdict(list)
        for file in filter(Path.is_file, given):
            self._files[file.name].append(file)
        programmes = (programme.name for programme in archive.conversations.programmes())
        corrections.regulars = {name.lower(): archive.people.regulars(name) for name in programmes if name}
        self._longest_wait = 0 if live else _LONGEST_WAIT
        self._waiting: list[Record] = []
        self._utterances = 0
        self._written_at = time.monotonic()
        self._outcomes: Counter[Outcome] = Counter()

    def write(self, results: Sequence[Result], prepared: Prepared) -> None:
        for labels, record in prepared:
            stated = self._corrections.stated_of(labels.channel)
            record.from_labels_file = [replace(event, conversation_id=labels.conversation_id) for event in stated]
            record.regulars = self._corrections.regulars_of(labels.programme)
            record.file_digest = self._file_digest(labels)
            self._waiting.append(record)
            self._utterances += labels.utterances
        if self._utterances >= _UTTERANCES_A_TRANSACTION or time.monotonic() - self._written_at >= self._longest_wait:
            self._write_waiting()

    def finish(self) -> None:
        self._write_waiting()
        tell(summary(self._outcomes, self._archive.path))

    def close(self) -> None:
        self._archive.close()

    def _file_digest(self, labels: Labels) -> str | None:
        """Of the file that a conversation is named after, where its `source` leaves no doubt which that is."""
        source = labels.source or ""
        if not is_named_after(labels.conversation_id, source):
            return None
        files = [*self._files.get(source, ()), *filter(os.path.isfile, (folder / source for folder in self._folders))]
        return digest(str(files[0].resolve())) if len(files) == 1 else None

    def _write_waiting(self) -> None:
        for record, (key, outcome) in zip(self._waiting, self._writer.add(self._waiting), strict=True):
            self._outcomes[outcome] += 1
            if outcome is Outcome.RENAMED:
                tell(f"{record.labels.conversation_id} is archived as {key}, since other speech has its id")
        self._waiting, self._utterances, self._written_at = [], 0, time.monotonic()
