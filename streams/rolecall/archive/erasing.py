"""Erasing conversations, so that none of their words is left in the archive's files."""

from collections.abc import Iterable

from rolecall.archive.database import ArchiveError, Database, digest
from rolecall.archive.records import Record
from rolecall.archive.tables import Tables
from rolecall.engine.part_ids import canonical_id, exact_id, part_id, part_number
from rolecall.results import Labels

_REFUSE_CONTENT = """INSERT OR IGNORE INTO erased
    SELECT content_digest FROM analyses WHERE conversation_id = ? AND content_digest IS NOT NULL"""


def is_erased(database: Database, record: Record) -> bool:
    """By its channel, its own id or its file's content. A first part is named alone as `CHANNEL~part1`."""
    own, channel = record.labels.conversation_id, record.labels.channel
    digests = [digest(channel), digest(exact_id(own) if own == channel else own), record.content_digest]
    return bool(database.value("SELECT 1 FROM erased WHERE id_digest IN (?, ?, ?)", digests))


def has_erased_part(database: Database, last: Labels) -> bool:
    """Whether a part before this one was erased, or the one in which it goes on."""
    numbers = range(1, part_number(last.conversation_id) + 1 + (last.closed_by == "split"))
    digests = (digest(exact_id(part_id(last.channel, number))) for number in numbers)
    return any(database.value("SELECT 1 FROM erased WHERE id_digest = ?", [each]) for each in digests)


def erase(database: Database, ids: Iterable[str]) -> set[str]:
    """Erase these conversations, or all the parts of these channels, and refuse them from now on.

    Returns those ids that were there, or had been erased before. For the latter the files are cleaned again, which
    finishes an erasure that was interrupted.
    """
    found = set()
    with database.writing():
        tables = Tables(database)
        for given in ids:
            sql = "SELECT conversation_id FROM conversations WHERE channel = ? OR conversation_id = ?"
            keys = database.column(sql, [given, canonical_id(given)])
            for key in keys:
                database.run(_REFUSE_CONTENT, [key])
                tables.delete(key)
                database.run("DELETE FROM corrections WHERE conversation_id = ?", [key])
                database.run("DELETE FROM person_rules WHERE conversation_id = ?", [key])
            if keys or database.value("SELECT 1 FROM erased WHERE id_digest = ?", [digest(given)]):
                database.run("INSERT OR IGNORE INTO erased VALUES (?)", [digest(given)])
                found.add(given)
        if found:
            _forget_absent_names(database)
    if found:
        _clean_files(database)
    return found


def _forget_absent_names(database: Database) -> None:
    """A name that only erased conversations had must also leave the rules for parting people."""
    database.run(
        "DELETE FROM person_rules WHERE folded_name != '' AND folded_name NOT IN "
        "(SELECT folded_name FROM speakers WHERE person IS NOT NULL)"
    )


def _clean_files(database: Database) -> None:
    # The index only marks words as deleted until it is merged, and old pages linger in the file and in its log.
    database.run("INSERT INTO speech_index (speech_index) VALUES ('optimize')")
    database.run("VACUUM")
    if database.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise ArchiveError(
            f"erased, but old copies of the words are still in the files of {database.path}, since another program "
            "is in the middle of reading it: erase again when that has finished"
        )
