"""The people of an archive, across its conversations."""

import json
from collections import Counter, defaultdict

from msgspec import Struct

from rolecall.archive.database import ArchiveError, Database
from rolecall.archive.scope import EVERYTHING, IN_SCOPE, Scope
from rolecall.events import Role
from rolecall.person_names import folded, is_full_name
from rolecall_models.names.labels import name_in_label

_EPISODES_FOR_REGULARS = 20
_MOST_REGULARS = 12
_MOST_CHOICES = 10


class Person(Struct, frozen=True):
    """`person` is an id that lasts. `roles` counts the conversations in each role, the commonest first."""

    name: str
    conversations: int
    talk_time: float
    roles: dict[str, int]
    first_date: str | None
    last_date: str | None
    person: str


class Appearance(Struct, frozen=True, gc=False):
    """A person as a speaker of one conversation. `name` is as it was found there, and `title` is the conversation's."""

    conversation_id: str
    title: str | None
    programme: str | None
    date: str | None
    speaker: str
    name: str | None
    role: Role
    talk_time: float
    first_seq: int | None


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ranked(
        self, scope: Scope = EVERYTHING, words: str = "", limit: int | None = None, offset: int = 0
    ) -> list[Person]:
        """Those who appear most come first. With `words`, only those who have each of them in one of their names."""
        sql = f"""
            SELECT person FROM speakers WHERE person IS NOT NULL
                AND (:everything OR conversation_id IN (SELECT conversation_id FROM conversations c WHERE {IN_SCOPE}))
                AND (:named IS NULL OR person IN (SELECT value FROM json_each(:named)))
            GROUP BY person ORDER BY count(DISTINCT conversation_id) DESC, sum(talk_time) DESC, person
            LIMIT :limit OFFSET :offset"""
        with self._database.reading():
            named = json.dumps(list(self._with_words(words))) if words.strip() else None
            parameters = scope.parameters(
                everything=scope == EVERYTHING, named=named, limit=-1 if limit is None else limit, offset=offset
            )
            people = (self.get(person, scope) for person in self._database.column(sql, parameters))
            return [person for person in people if person]

    def get(self, person: str, scope: Scope = EVERYTHING) -> Person | None:
        sql = f"""SELECT conversation_id, role, talk_time, date
            FROM speakers JOIN conversations c USING (conversation_id) WHERE person = :person AND {IN_SCOPE}"""
        with self._database.reading():
            rows = self._database.rows(sql, scope.parameters(person=person))
            name = self.name_of(person)
        if not rows:
            return None
        ids, roles, talk_times, dates = zip(*rows, strict=True)
        in_role = Counter(sorted(role for _, role in set(zip(ids, roles, strict=True))))
        known = sorted(filter(None, dates)) or [None]
        return Person(
            name, len(set(ids)), round(sum(talk_times), 2), dict(in_role.most_common()), known[0], known[-1], person
        )

    def name_of(self, person: str) -> str:
        return str(self._database.value("SELECT name FROM people WHERE person = ?", [person]))

    def spellings(self, person: str) -> list[str]:
        """The names under which a person was found, the commonest first."""
        sql = "SELECT coalesce(name, speaker) FROM speakers WHERE person = ? GROUP BY 1 ORDER BY count(*) DESC, 1"
        return self._database.column(sql, [person])

    def appearances(
        self, person: str, scope: Scope = EVERYTHING, limit: int | None = None, offset: int = 0
    ) -> list[Appearance]:
        """The newest first."""
        sql = f"""
            SELECT conversation_id, c.title, programme, date, speaker, name, role, talk_time, first_seq
            FROM speakers JOIN conversations c USING (conversation_id)
            WHERE person = :person AND {IN_SCOPE} ORDER BY c.number, first_seq LIMIT :limit OFFSET :offset"""
        parameters = scope.parameters(person=person, limit=-1 if limit is None else limit, offset=offset)
        return [Appearance(*row) for row in self._database.rows(sql, parameters)]

    def called(self, name: str) -> str:
        """The id of the one person who has this id or name, or else these words in a name. Raises `ArchiveError`."""
        with self._database.reading():
            if self._database.value("SELECT 1 FROM speakers WHERE person = ? LIMIT 1", [name]):
                return name
            names = self._with_words(name) or self._with_words(name_in_label(name).name or name)
            exact = [person for person, theirs in names.items() if folded(name_in_label(name).name or name) in theirs]
            choices = exact or list(names)
            if len(choices) == 1:
                return choices[0]
            if not choices:
                raise ArchiveError(f"nobody in the archive is called {name!r}")
            shown = filter(None, map(self.get, choices[:_MOST_CHOICES]))
            listed = ", ".join(f"{person.name} ({person.person})" for person in shown)
        raise ArchiveError(f"{name!r} may be {len(choices):,} people, so give a fuller name or an id: {listed}")

    def regulars(self, programme: str) -> tuple[str, ...]:
        """The hosts or leaders of a programme's newest episodes, by their full names, the most frequent first."""
        sql = """
            SELECT max(plain_name)
            FROM (SELECT conversation_id FROM conversations WHERE programme = ? ORDER BY number LIMIT ?)
            CROSS JOIN speakers USING (conversation_id)
            WHERE role IN ('host', 'leader') AND person IS NOT NULL
            GROUP BY found_person ORDER BY count(*) DESC, 1"""
        names = self._database.column(sql, [programme, _EPISODES_FOR_REGULARS])
        return tuple(dict.fromkeys(filter(is_full_name, names)))[:_MOST_REGULARS]

    def _with_words(self, words: str) -> dict[str, set[str]]:
        """The people who have all of these words in one of their names, each with those names, folded."""
        wanted, found = folded(words).split()[:20], defaultdict(set)
        has_all = " AND ".join(["instr(folded_name, ?)"] * len(wanted)) or "0"
        sql = f"SELECT DISTINCT person, folded_name FROM speakers WHERE person IS NOT NULL AND {has_all}"
        for person, name in self._database.rows(sql, wanted):
            found[person].add(name)
        return found
