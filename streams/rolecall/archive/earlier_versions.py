"""Finding a transcript in an archive that has it under other ids, or in other parts.

A file's id is made from its name and its content, so renaming or editing it gives a new one. Another `--split-every`
gives the same ids to other stretches of speech.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rolecall.archive.analyses import Analysis, analyses_with, analysis_of
from rolecall.archive.conversations import Conversations
from rolecall.archive.database import Database
from rolecall.archive.likeness import dates_differ, is_edit
from rolecall.archive.records import Record
from rolecall.engine.gaps import is_incomplete
from rolecall.engine.part_ids import part_id, part_number
from rolecall.events import Utterance
from rolecall.results import Labels

FileCheck = Callable[[Analysis], bool]
"""Tells whether the file that a conversation came from is still where it was."""


def transcripts_among(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Each record in a list with those that follow it and were split from it."""
    parts: list[Record] = []
    for record in records:
        if parts and not _continues(record.labels, parts[-1].labels):
            yield parts
            parts = []
        parts.append(record)
    if parts:
        yield parts


def is_whole(parts: Sequence[Record]) -> bool:
    """Whether these are a transcript from its start to its end, with nothing lost between."""
    first, last = parts[0].labels, parts[-1].labels
    has_both_ends = first.conversation_id == first.channel and last.closed_by != "split"
    return has_both_ends and all(part.utterances and not is_incomplete(part.labels) for part in parts)


def speech_in(parts: Iterable[Record]) -> list[Utterance]:
    return [said for part in parts for said in part.utterances]


class EarlierVersions:
    def __init__(self, database: Database, is_file_there: FileCheck) -> None:
        self._database, self._is_file_there = database, is_file_there
        self._conversations = Conversations(database)

    def parts_of(self, channel: str) -> list[Analysis]:
        """The channel's first conversation, and those that were split from it."""
        ids = self._database.column("SELECT conversation_id FROM conversations WHERE channel = ?", [channel])
        in_order = (key for key in sorted(ids, key=part_number) if key == part_id(channel, part_number(key)))
        parts = []
        for part in filter(None, (analysis_of(self._database, key) for key in in_order)):
            parts.append(part)
            if part.labels.closed_by != "split":
                break
        return parts

    def speech_in(self, parts: Iterable[Analysis]) -> list[Utterance]:
        return [said for part in parts for said in self._conversations.utterances(part.conversation_id)]

    def is_copy(self, parts: Sequence[Record]) -> bool:
        """Whether the archive has this speech from another file that is still there.

        Under a name of its own, and with another date or programme, it is a repeat broadcast and not a copy.
        """
        new = parts[0].labels
        return any(
            old.file_digest != parts[0].file_digest
            and self._is_file_there(old)
            and (old.conversation_id == new.conversation_id or not _is_another_broadcast(new, old.labels))
            and self._has_same_words(parts, old)
            for old in analyses_with(self._database, "content_digest", parts[0].content_digest)
        )

    def before_rename_or_edit(self, parts: Sequence[Record]) -> list[Analysis]:
        first = parts[0]
        for old in analyses_with(self._database, "content_digest", first.content_digest):
            if not self._is_file_there(old) and self._has_same_words(parts, old):
                return self.parts_of(old.labels.channel)
        for old in analyses_with(self._database, "file_digest", first.file_digest)[:1]:
            earlier = self.parts_of(old.labels.channel)
            if not dates_differ(first.labels, old.labels) and is_edit(speech_in(parts), self.speech_in(earlier)):
                return earlier
        return []

    def _has_same_words(self, parts: Sequence[Record], old: Analysis) -> bool:
        """The archive may lack parts that were erased."""
        kept = self.speech_in(self.parts_of(old.labels.channel))
        return {(said.seq, said.text) for said in kept} <= {(said.seq, said.text) for said in speech_in(parts)}


def _continues(labels: Labels, before: Labels) -> bool:
    following = part_id(before.channel, part_number(before.conversation_id) + 1)
    return before.closed_by == "split" and labels.conversation_id == following


def _is_another_broadcast(new: Labels, old: Labels) -> bool:
    return dates_differ(new, old) or len({new.programme, old.programme} - {None}) > 1
