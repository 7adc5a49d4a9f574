"""Erasing conversations, so that none of their words is left in the archive's files."""

import re
import time
from collections.abc import Iterable, Mapping

from rolecall.archive.analyses import analysis_of
from rolecall.archive.database import ArchiveError, Database, digest
from rolecall.archive.records import Record
from rolecall.archive.tables import Tables
from rolecall.engine.gaps import is_incomplete
from rolecall.engine.part_ids import canonical_id, channel_of, exact_id, part_id, part_number
from rolecall.events import latest_date_at
from rolecall.results import Labels

_REFUSE_FILES = """INSERT OR IGNORE INTO erased (id_digest)
    SELECT content_digest FROM analyses WHERE conversation_id = :id AND content_digest IS NOT NULL
    UNION SELECT content_digest FROM other_files WHERE conversation_id = :id"""
_REFUSE_ID = """INSERT INTO erased VALUES (?, ?)
    ON CONFLICT (id_digest) DO UPDATE SET last_date = max(last_date, excluded.last_date)"""


def is_erased(database: Database, record: Record) -> bool:
    """By its channel, its own id or its file's content. A first part is named alone as `CHANNEL~part1`."""
    labels = record.labels
    own, channel = labels.conversation_id, labels.channel
    digests = [digest(channel), digest(exact_id(own) if own == channel else own), record.content_digest]
    erasures = database.rows("SELECT id_digest, last_date FROM erased WHERE id_digest IN (?, ?, ?)", digests)
    return any(
        not (last_date and (labels.date or "") > last_date)
        and not (erased == digests[0] and _goes_on(database, labels))
        for erased, last_date in erasures
    )


def _goes_on(database: Database, labels: Labels) -> bool:
    """Whether it was split from a part that is kept, which is how a channel's date comes to be left out."""
    before = analysis_of(database, part_id(labels.channel, part_number(labels.conversation_id) - 1))
    return labels.date is None and before is not None and before.labels.closed_by == "split"


def has_erased_part(database: Database, last: Labels) -> bool:
    """Whether a part before this one was erased, or the one in which it goes on."""
    numbers = range(1, part_number(last.conversation_id) + 1 + (last.closed_by == "split"))
    digests = (digest(exact_id(part_id(last.channel, number))) for number in numbers)
    return any(database.value("SELECT 1 FROM erased WHERE id_digest = ?", [each]) for each in digests)


def erase(database: Database, ids: Iterable[str], last_dates: Mapping[str, str]) -> set[str]:
    """Erase these conversations, or all the parts of these channels, and refuse them from now on.

    Only talk with a later date than what was erased may use such an id again. The workers may know `last_dates`.
    Returns those ids that were there, or had been erased before. For the latter the files are cleaned again, which
    finishes an erasure that was interrupted.
    """
    found = set()
    with database.writing():
        tables = Tables(database)
        for given in ids:
            dates = _dates_of_named(database, given)
            for key in dates:
                database.run(_REFUSE_FILES, {"id": key})
                tables.delete(key)
                for table in ("corrections", "person_rules", "other_files"):
                    database.run(f"DELETE FROM {table} WHERE conversation_id = ?", [key])
            if dates:
                last_date = max(filter(None, (*dates.values(), last_dates.get(given))), default=None)
                database.run(_REFUSE_ID, [digest(given), last_date or latest_date_at(time.time())])
            if database.value("SELECT 1 FROM erased WHERE id_digest = ?", [digest(given)]):
                found.add(given)
        if found:
            _forget_absent_names(database)
    if found:
        _clean_files(database)
    return found


def _dates_of_named(database: Database, given: str) -> dict[str, str | None]:
    """A part goes with any revision of it that lacks some speech, and so was kept beside it as ID~HASH."""
    key = canonical_id(given)
    sql = "SELECT conversation_id, date FROM conversations WHERE channel = ? OR conversation_id = ?"
    return {
        other: date
        for other, date in list(database.rows(sql, [channel_of(given), key]))
        if given == channel_of(given) or other == key or _is_lesser_copy(database, other, key)
    }


def _is_lesser_copy(database: Database, other: str, key: str) -> bool:
    copy = analysis_of(database, other) if re.fullmatch(rf"{re.escape(key)}~[0-9a-f]{{8}}", other) else None
    return copy is not None and is_incomplete(copy.labels)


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
