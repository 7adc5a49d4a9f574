"""Joining and parting people. Each is kept as a rule, so that it holds for what is added or replaced later."""

import json
import secrets
from collections.abc import Iterable
from typing import NamedTuple

from rolecall.archive.database import ArchiveError, Database
from rolecall.person_names import folded
from rolecall_models.names.labels import name_in_label

_COLUMNS = "found_person, folded_name, programme, conversation_id, speaker, person"
_LAST_NUMBER = "SELECT max(coalesce(max(number), 0), 0) FROM person_rules"
_APPLY = """
    UPDATE speakers SET person = coalesce((
        SELECT r.person FROM person_rules r JOIN conversations c ON c.conversation_id = speakers.conversation_id
        WHERE r.found_person = speakers.found_person AND r.folded_name IN ('', speakers.folded_name)
            AND r.programme IN ('', c.programme) AND r.conversation_id IN ('', speakers.conversation_id)
            AND r.speaker IN ('', speakers.speaker)
        ORDER BY r.number DESC LIMIT 1), found_person)
    WHERE found_person IN (SELECT found_person FROM person_rules) AND """


class RuledSpeaker(NamedTuple):
    """A speaker whose person has been joined or parted."""

    speaker: str
    folded_name: str
    person: str


def apply_rules(database: Database, conversation_id: str) -> None:
    database.run(f"{_APPLY} conversation_id = ?", [conversation_id])


def take_people(database: Database, conversation_id: str) -> list[RuledSpeaker]:
    """Who the rules made of a conversation's speakers. Those that name its id are removed, since that will change."""
    sql = """SELECT speaker, folded_name, person FROM speakers
        WHERE conversation_id = ? AND person IN (SELECT person FROM person_rules)"""
    speakers = [RuledSpeaker(*row) for row in database.rows(sql, [conversation_id])]
    database.run("DELETE FROM person_rules WHERE conversation_id = ?", [conversation_id])
    return speakers


def keep_people(database: Database, conversation_id: str, speakers: Iterable[RuledSpeaker]) -> None:
    """Make these speakers the people that they were under an earlier id, if they still have the same names."""
    sql = f"""INSERT INTO person_rules (number, {_COLUMNS})
        SELECT ({_LAST_NUMBER}) + 1, found_person, folded_name, '', conversation_id, speaker, :person FROM speakers
        WHERE conversation_id = :id AND speaker = :speaker AND folded_name = :folded_name AND person != :person"""
    for speaker in speakers:
        database.run(sql, speaker._asdict() | {"id": conversation_id})
    apply_rules(database, conversation_id)


def join(database: Database, kept: str, other: str) -> None:
    """Make `other` the same person as `kept`, whose id and name both then have."""
    with database.writing():
        for person in (kept, other):
            if not database.value("SELECT 1 FROM speakers WHERE person = ? LIMIT 1", [person]):
                raise ArchiveError(f"the archive has no person {person!r}")
        if kept == other:
            raise ArchiveError("those are one person already")
        database.run("UPDATE person_rules SET person = ? WHERE person = ?", [kept, other])
        # Of the rules that fit a speaker the newest wins, and this one must not undo an earlier parting.
        first = database.value("SELECT min(coalesce(min(number), 0), 0) - 1 FROM person_rules")
        database.insert("person_rules", f"number, {_COLUMNS}", [(first, other, "", "", "", "", kept)])
        database.run("UPDATE speakers SET person = ? WHERE person = ?", [kept, other])


def part(
    database: Database,
    person: str,
    name: str | None = None,
    programme: str | None = None,
    conversation_id: str | None = None,
    speaker: str | None = None,
) -> str:
    """Make another person of those of `person`'s appearances that fit all that is given. Returns the new id."""
    own_name = folded(name_in_label(name).name or name) if name else ""
    scope = (programme or "", conversation_id or "", speaker or "")
    fitting = """
        SELECT found_person FROM speakers JOIN conversations USING (conversation_id)
        WHERE person = ? AND ? IN ('', folded_name) AND ? COLLATE NOCASE IN ('', programme)
            AND ? IN ('', conversation_id) AND ? IN ('', speaker)"""
    with database.writing():
        moved = database.column(fitting, [person, own_name, *scope])
        if not moved:
            raise ArchiveError("nothing was parted, since none of that person's appearances fits")
        if len(moved) == database.value("SELECT count(*) FROM speakers WHERE person = ?", [person]):
            raise ArchiveError("nothing was parted, since all of that person's appearances fit")
        # Appearances that were parted from this person before stay whose they are.
        earlier = database.rows(
            f"SELECT {_COLUMNS} FROM person_rules WHERE person != ? AND number > 0 AND found_person IN "
            "(SELECT value FROM json_each(?)) ORDER BY number",
            [person, json.dumps(moved)],
        )
        new = secrets.token_hex(8)
        new_rules = [(found, own_name, *scope, new) for found in sorted(set(moved))]
        last = database.value(_LAST_NUMBER)
        numbered = [(number, *rule) for number, rule in enumerate((*new_rules, *earlier), last + 1)]
        database.insert("person_rules", f"number, {_COLUMNS}", numbered)
        database.run(f"{_APPLY} person = ?", [person])
    return new
