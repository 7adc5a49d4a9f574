"""Keeping what users have stated of a conversation's speakers. The caller has a transaction."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rolecall.archive.conversations import decode_correction
from rolecall.archive.database import Database
from rolecall.events import SpeakerUpdate, encode_event

_COLUMNS = "conversation_id, from_labels_file, event"


class StoredCorrection(NamedTuple):
    from_labels_file: bool
    event: str


def keep_corrections(database: Database, corrections: Iterable[SpeakerUpdate], from_labels_file: bool) -> None:
    rows = [(event.conversation_id, from_labels_file, encode_event(event).decode()) for event in corrections]
    database.insert("corrections", _COLUMNS, rows)


def keep_labels_file(database: Database, conversation_id: str, stated: Sequence[SpeakerUpdate]) -> bool:
    """Tells whether any row has changed. Only those are kept anew, so that the rest undo no later correction."""
    if not stated:
        return False
    sql = "SELECT number, event FROM corrections WHERE conversation_id = ? AND from_labels_file"
    kept = {
        number: decode_correction(event, conversation_id) for number, event in database.rows(sql, [conversation_id])
    }
    withdrawn = [number for number, event in kept.items() if event not in stated]
    added = [event for event in stated if event not in kept.values()]
    for number in withdrawn:
        database.run("DELETE FROM corrections WHERE number = ?", [number])
    keep_corrections(database, added, from_labels_file=True)
    return bool(withdrawn or added)


def take_corrections(database: Database, conversation_id: str) -> list[StoredCorrection]:
    """Remove a conversation's corrections, to be put under another id."""
    sql = "SELECT from_labels_file, event FROM corrections WHERE conversation_id = ? ORDER BY number"
    taken = [StoredCorrection(*row) for row in database.rows(sql, [conversation_id])]
    database.run("DELETE FROM corrections WHERE conversation_id = ?", [conversation_id])
    return taken


def put_corrections(database: Database, conversation_id: str, corrections: Iterable[StoredCorrection]) -> None:
    """Parts that are put together again have the same corrections. Only the last of each counts."""
    last_first = dict.fromkeys(reversed(list(corrections)))
    database.insert("corrections", _COLUMNS, [(conversation_id, *correction) for correction in reversed(last_first)])
