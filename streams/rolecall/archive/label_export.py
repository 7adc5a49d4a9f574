"""An archive's corrections, as the sheet of labels that `train` and `--labels` read."""

from collections.abc import Iterator

from rolecall.archive.conversations import Conversations, decode_statements
from rolecall.archive.database import Database
from rolecall.archive.relabelling import stated_by
from rolecall.output.cells import csv_lines

_HEADER = ("conversation", "speaker", "role", "name", "speaker_title", "same_as", "group")


def corrections_as_csv(database: Database) -> bytes:
    with database.reading():
        return csv_lines([_HEADER, *_rows(database)], id_columns={0, 1, 5})


def _rows(database: Database) -> Iterator[tuple[str | None, ...]]:
    """All that is stated of each speaker that a user has corrected. A programme's episodes make one group."""
    sql = """SELECT conversation_id, programme, statements FROM conversations JOIN analyses USING (conversation_id)
        WHERE conversation_id IN (SELECT conversation_id FROM corrections) ORDER BY number"""
    for key, programme, statements in database.rows(sql):
        corrections = Conversations(database).corrections(key)
        stated = stated_by([*decode_statements(statements), *corrections])
        by_speaker = stated.by_speaker()
        labels = dict.fromkeys(correction.speaker for correction in corrections)
        for label in dict.fromkeys((*labels, *(stated.merges.get(label, label) for label in labels))):
            if label in stated.merges:
                yield key, label, None, None, None, stated.merges[label], programme
            elif (said := by_speaker.get(label)) and (said.role or said.name or said.title):
                yield key, label, said.role, said.name, said.title, None, programme
