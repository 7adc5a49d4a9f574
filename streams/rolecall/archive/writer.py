"""Adding conversations to an archive, and correcting them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from rolecall.archive.conversations import Conversations, decode_correction, decode_labels, decode_statements
from rolecall.archive.database import ArchiveError, Database, digest
from rolecall.archive.erasing import is_erased
from rolecall.archive.likeness import Likeness, is_edit, likeness_of
from rolecall.archive.people import People
from rolecall.archive.records import Record, Statement
from rolecall.archive.relabelling import relabelled, stated_by
from rolecall.archive.tables import Tables
from rolecall.engine import Engine
from rolecall.engine.gaps import is_incomplete
from rolecall.engine.statements import Stated, Statements
from rolecall.errors import EventError
from rolecall.events import Open, SpeakerUpdate, encode_event
from rolecall.limits import MAX_ROSTER
from rolecall.person_names import is_full_name
from rolecall.results import Labels, identified

_DETAILS = ("title", "programme", "date")


class Outcome(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    OUTDATED = "passed over for a later revision"
    ERASED = "passed over since erased"
    EMPTY = "passed over for want of speech"
    RENAMED = "added under another id"


def summary(outcomes: Counter[Outcome], path: Path) -> str:
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items())
    return f"conversations for {path}: {counts or 'none'}"


class _Stored(NamedTuple):
    added_revision: int
    fingerprint: str
    file_digest: str | None
    statements: list[Statement]
    labels: Labels


class Writer:
    """`engine` labels conversations again, and is for this writer alone. By default it has the bundled model."""

    def __init__(self, database: Database, engine: Engine | None = None) -> None:
        self._database = database
        self._conversations = Conversations(database)
        self._engine = engine

    def add(self, records: Iterable[Record]) -> list[tuple[str, Outcome]]:
        """Add all of these or none. Returns the id under which each is kept, and what became of it."""
        with self._changing() as tables:
            return [self._add(tables, record) for record in records]

    def has(self, labels: Labels) -> bool:
        """Whether these very labels are kept, so that their conversation need not be fetched."""
        sql = "SELECT json_extract(labels, '$.id') FROM analyses WHERE conversation_id = ?"
        return bool(self._database.value(sql, [labels.conversation_id]) == labels.id)

    def correct(self, *corrections: SpeakerUpdate) -> Labels:
        """Keep these statements about one conversation, and return its next labels. May raise `EventError`."""
        [key] = {correction.conversation_id for correction in corrections}
        with self._changing() as tables:
            stored = self._stored(key)
            if stored is None:
                raise ArchiveError(f"the archive has no conversation {key!r}")
            return self._correct(tables, stored, corrections)

    def _correct(self, tables: Tables, stored: _Stored, corrections: Sequence[SpeakerUpdate]) -> Labels:
        key = stored.labels.conversation_id
        utterances = self._conversations.utterances(key)
        labels = {said.speaker for said in utterances}
        if unknown := {label for c in corrections for label in (c.speaker, c.same_as) if label} - labels:
            raise EventError(f"the conversation has no speaker {min(unknown)!r}")
        before = [*stored.statements, *self._conversations.corrections(key)]
        after = [*before, *corrections]
        if _of_speakers(stated_by(after)) == _of_speakers(stated_by(before)):
            return stored.labels
        self._keep(corrections, from_labels_file=False)
        record = Record(stored.labels, stored.statements, utterances, stored.fingerprint, [], stored.file_digest)
        record.labels = self._relabelled(record, after, stored.labels.revision + 1)
        tables.insert(record, stated_by(after).merges, stored.added_revision, tables.delete(key))
        return record.labels

    def _take_statements(self, tables: Tables, record: Record, stored: _Stored) -> Outcome:
        """Events with no speech, such as a file of `speaker` events by itself, correct what is kept."""
        heard = {None, *(said.speaker for said in self._conversations.utterances(stored.labels.conversation_id))}
        updates = [e for e in record.statements if isinstance(e, SpeakerUpdate) and {e.speaker, e.same_as} <= heard]
        return Outcome.UNCHANGED if self._correct(tables, stored, updates) is stored.labels else Outcome.REPLACED

    @contextmanager
    def _changing(self) -> Iterator[Tables]:
        with self._database.writing():
            tables = Tables(self._database)
            yield tables
            tables.update_index()

    def _add(self, tables: Tables, record: Record) -> tuple[str, Outcome]:
        key = record.labels.conversation_id
        if is_erased(self._database, record.labels):
            return key, Outcome.ERASED
        stored = self._stored(key)
        if not record.utterances and (not stored or record.labels.revision == 1):
            return key, self._take_statements(tables, record, stored) if stored else Outcome.EMPTY
        likeness = self._likeness(record, stored) if stored else None
        if stored is None:
            stored = self._earlier_file(record)
        elif likeness is Likeness.UNRELATED:
            opening = digest("\n".join(said.text for said in record.utterances[:10]))[:8]
            key, outcome = self._add(tables, _renamed(record, f"{key}~{opening}"))
            return key, Outcome.RENAMED if outcome is Outcome.ADDED else outcome
        elif record.labels.revision < stored.added_revision or likeness is Likeness.BEGINNING:
            return key, Outcome.OUTDATED
        has_new_labels = self._keep_labels_file(record)
        corrections = self._conversations.corrections(key)
        if stored and not has_new_labels and _says_nothing_new(record, stored, corrections):
            return key, Outcome.UNCHANGED
        self._store(tables, record, stored, corrections)
        return key, Outcome.REPLACED if stored else Outcome.ADDED

    def _store(self, tables: Tables, record: Record, stored: _Stored | None, corrections: list[SpeakerUpdate]) -> None:
        record, added_revision = replace(record), record.labels.revision
        if stored:
            known = {
                name: getattr(record.labels, name) or getattr(stored.labels, name) for name in (*_DETAILS, "source")
            }
            record.labels = identified(replace(record.labels, **known))
        key, analysed = record.labels.conversation_id, stated_by(record.statements)
        regulars = [name for name in self._helpful_regulars(record.labels) if name not in analysed.roster]
        roster = (*analysed.roster, *regulars)[:MAX_ROSTER]
        statements = [*record.statements, Open(key, roster=roster), *corrections]
        stated = stated_by(statements)
        if regulars or _of_speakers(stated) != _of_speakers(analysed):
            revision = max(added_revision, stored.labels.revision + 1) if stored else added_revision
            record.labels = self._relabelled(record, statements, revision)
        # A regular who does not speak here is not kept here, or erasing their own episodes would leave the name.
        absent = {*regulars, *record.regulars} - {speaker.name for speaker in record.labels.speakers}
        analysed.roster = tuple(name for name in roster if name not in absent)
        record.statements = analysed.events(key)
        tables.insert(record, stated.merges, added_revision, stored and tables.delete(stored.labels.conversation_id))

    def _helpful_regulars(self, labels: Labels) -> tuple[str, ...]:
        """A second analysis is worth its cost only where a host has a part of a name, or none."""
        hosts = [speaker for speaker in labels.speakers if speaker.role in ("host", "leader")]
        if not labels.programme or all(is_full_name(host.name or host.speaker) for host in hosts):
            return ()
        return People(self._database).regulars(labels.programme)

    def _likeness(self, record: Record, stored: _Stored) -> Likeness:
        if record.fingerprint == stored.fingerprint:
            return Likeness.VERSION
        kept = self._conversations.utterances(stored.labels.conversation_id)
        if is_incomplete(record.labels) and not is_incomplete(stored.labels) and not {*kept} <= {*record.utterances}:
            return Likeness.UNRELATED  # Redis has lost speech that the archive has, so both are kept
        return likeness_of(record.utterances, kept, is_later=record.labels.revision > stored.added_revision)

    def _earlier_file(self, record: Record) -> _Stored | None:
        """An edit gives a file's conversation a new id. Its corrections move to that id."""
        sql = "SELECT conversation_id FROM analyses WHERE file_digest = ? ORDER BY rowid DESC LIMIT 1"
        earlier = record.file_digest and self._database.value(sql, [record.file_digest])
        stored = self._stored(earlier) if earlier else None
        if not stored or len({record.labels.date, stored.labels.date} - {None}) > 1:
            return None
        if not is_edit(record.utterances, self._conversations.utterances(stored.labels.conversation_id)):
            return None
        for table in ("corrections", "person_rules"):
            move = f"UPDATE {table} SET conversation_id = ? WHERE conversation_id = ?"
            self._database.run(move, [record.labels.conversation_id, earlier])
        return stored

    def _keep_labels_file(self, record: Record) -> bool:
        """Only rows that have changed since last time are kept anew, so that the rest undo no later correction."""
        key, rows = record.labels.conversation_id, record.from_labels_file
        sql = "SELECT number, event FROM corrections WHERE conversation_id = ? AND from_labels_file"
        kept = (
            {number: decode_correction(event, key) for number, event in self._database.rows(sql, [key])} if rows else {}
        )
        withdrawn, added = [n for n in kept if kept[n] not in rows], [row for row in rows if row not in kept.values()]
        for number in withdrawn:
            self._database.run("DELETE FROM corrections WHERE number = ?", [number])
        self._keep(added, from_labels_file=True)
        return bool(withdrawn or added)

    def _keep(self, corrections: Iterable[SpeakerUpdate], from_labels_file: bool) -> None:
        rows = [(event.conversation_id, from_labels_file, encode_event(event).decode()) for event in corrections]
        self._database.insert("corrections", "conversation_id, from_labels_file, event", rows)

    def _stored(self, conversation_id: str) -> _Stored | None:
        sql = f"SELECT {', '.join(_Stored._fields)} FROM analyses WHERE conversation_id = ?"
        for revision, fingerprint, file, statements, labels in self._database.rows(sql, [conversation_id]):
            return _Stored(revision, fingerprint, file, decode_statements(statements), decode_labels(labels))
        return None

    def _relabelled(self, record: Record, statements: list[Statement], revision: int) -> Labels:
        self._engine = self._engine or Engine()
        return relabelled(self._engine, record, statements, revision)


def _says_nothing_new(record: Record, stored: _Stored, corrections: list[SpeakerUpdate]) -> bool:
    """What the record merely lacks, such as the programme when its file is named without its folder, is no news."""
    labels, old = record.labels, stored.labels
    is_same_revision = labels.conversation_id == old.conversation_id and labels.revision == stored.added_revision
    if not is_same_revision or record.fingerprint != stored.fingerprint:
        return False
    now, before = stated_by([*record.statements, *corrections]), stated_by([*stored.statements, *corrections])
    return (
        all(getattr(labels, name) in (None, getattr(old, name)) for name in _DETAILS)
        and set(now.roster) <= {*before.roster, *record.regulars}
        and _of_speakers(now) == _of_speakers(before)
    )


def _of_speakers(statements: Statements) -> object:
    return {label: said for label, said in statements.by_speaker().items() if said != Stated()}, statements.merges


def _renamed(record: Record, key: str) -> Record:
    return replace(
        record,
        labels=identified(replace(record.labels, conversation_id=key)),
        from_labels_file=[replace(event, conversation_id=key) for event in record.from_labels_file],
    )
