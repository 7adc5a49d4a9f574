"""Finding what was said, and counting it."""

from collections.abc import Generator, Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import msgspec
from msgspec import Struct

from rolecall.archive.database import Database
from rolecall.archive.people import People
from rolecall.archive.row_ids import POSITION_BITS, speech_ids
from rolecall.archive.scope import EVERYTHING, IN_SCOPE, Scope
from rolecall.archive.search_terms import match_expression
from rolecall.events import Role

_PAGE = 2_000
_WORTH_SKIPPING = 200  # unwanted matches in a row, which cost about as much as asking the index again

_MATCHES = "SELECT rowid FROM speech_index WHERE speech_index MATCH :match AND rowid BETWEEN :first_id AND :last_id"
_HITS = f"""
    SELECT u.conversation_id, u.seq, u.name, u.role, u.start, u.text, u.speaker, u.person, u.topic, u.advert,
        c.title, c.programme, c.date, c.source
    FROM json_each(?) chosen CROSS JOIN utterances u ON u.id = chosen.value
    JOIN conversations c ON c.number = u.id >> {POSITION_BITS} ORDER BY u.id"""


class Hit(Struct, frozen=True, gc=False):
    """An utterance that matches. `title` is the conversation's, and `topic` the title of the topic that it is in."""

    conversation_id: str
    seq: int
    name: str | None
    role: Role | None
    start: float | None
    text: str
    speaker: str | None
    person: str | None
    topic: str | None
    advert: bool
    title: str | None
    programme: str | None
    date: str | None
    source: str | None


class DateCount(Struct, frozen=True, gc=False):
    """How many utterances matched on a date and in how many conversations, beside all that there are on that date."""

    date: str | None
    utterances: int
    conversations: int
    all_utterances: int
    all_conversations: int


class PersonCount(Struct, frozen=True, gc=False):
    """How many of a person's utterances matched, and in how many conversations."""

    name: str
    utterances: int
    conversations: int
    person: str


class Search:
    def __init__(self, database: Database) -> None:
        self._database = database

    def hits(
        self, query: str, scope: Scope = EVERYTHING, person: str | None = None, limit: int = 50, offset: int = 0
    ) -> list[Hit]:
        """A page of the matches: the newest conversation first, and each in spoken order."""
        with self._database.reading():
            ids = self._matching_ids(query, scope, person)
            return self._hits(list(islice(ids, offset, offset + limit)))

    def all_hits(
        self, query: str, scope: Scope = EVERYTHING, person: str | None = None
    ) -> Generator[list[Hit], None, None]:
        """All the matches, a page at a time."""
        with self._database.reading():
            ids = self._matching_ids(query, scope, person)
            while page := list(islice(ids, _PAGE)):
                yield self._hits(page)

    def count_by_date(self, query: str, scope: Scope = EVERYTHING) -> list[DateCount]:
        """A row for each date that has a conversation, earliest first. Those with no date come last, together."""
        parameters = _parameters(query, scope)
        by_conversation = f"SELECT rowid >> {POSITION_BITS}, count(*) FROM ({_MATCHES}) GROUP BY 1"
        in_scope = f"SELECT date, number, utterances FROM conversations c WHERE {IN_SCOPE} ORDER BY date IS NULL, date"
        with self._database.reading():
            said = dict(self._database.rows(by_conversation, parameters))
            conversations = self._database.rows(in_scope, parameters)
        counts = []
        for date, rows in groupby(conversations, itemgetter(0)):
            _, numbers, lengths = zip(*rows, strict=True)
            matches = [said[number] for number in numbers if number in said]
            counts.append(DateCount(date, sum(matches), len(matches), sum(lengths), len(numbers)))
        return counts

    def count_by_person(self, query: str, scope: Scope = EVERYTHING, limit: int | None = None) -> list[PersonCount]:
        """Who said it most. Speakers with no name are left out."""
        sql = f"""
            SELECT sum(said), count(DISTINCT number), person FROM (
                SELECT id >> {POSITION_BITS} AS number, speaker, count(*) AS said FROM speech
                WHERE id IN ({_MATCHES}) GROUP BY 1, 2)
            JOIN conversations c USING (number) JOIN speakers USING (conversation_id, speaker)
            WHERE person IS NOT NULL AND {IN_SCOPE} GROUP BY person ORDER BY 1 DESC, 2 DESC, 3 LIMIT :limit"""
        with self._database.reading():
            rows = self._database.rows(sql, _parameters(query, scope) | {"limit": -1 if limit is None else limit})
            return [PersonCount(People(self._database).name_of(row[-1]), *row) for row in rows]

    def _hits(self, ids: list[int]) -> list[Hit]:
        rows = [dict(zip(Hit.__struct_fields__, row, strict=True)) for row in self._database.rows(_HITS, [str(ids)])]
        return msgspec.convert(rows, list[Hit], strict=False)

    def _matching_ids(self, query: str, scope: Scope, person: str | None) -> Iterator[int]:
        parameters = _parameters(query, scope) | {"person": person}
        connection = self._database.connection
        if person:
            wanted = f"""SELECT c.number FROM speakers JOIN conversations c USING (conversation_id)
                WHERE person = :person AND {IN_SCOPE}"""
            is_theirs = "SELECT 1 FROM utterances WHERE id = ? AND person = ?"
            ids = self._among(self._database.column(wanted, parameters), parameters)
            return (found for found in ids if connection.execute(is_theirs, (found, person)).fetchone())
        if scope.programme:
            wanted = f"SELECT number FROM conversations c WHERE programme = :programme AND {IN_SCOPE}"
            return self._among(self._database.column(wanted, parameters), parameters)
        return (found for (found,) in connection.execute(f"{_MATCHES} ORDER BY rowid", parameters))

    def _among(self, numbers: list[int], parameters: dict[str, Any]) -> Iterator[int]:
        """The matches in these conversations. Where many others lie between two of them, the index is asked anew."""
        wanted, ahead = set(numbers), sorted(set(numbers), reverse=True)
        while ahead:
            first_id, last_id = speech_ids(ahead[-1], ahead[0])
            bounds = {"first_id": first_id, "last_id": last_id}
            passed = 0
            for (found,) in self._database.connection.execute(f"{_MATCHES} ORDER BY rowid", parameters | bounds):
                number = found >> POSITION_BITS
                if number in wanted:
                    passed = 0
                    yield found
                elif (passed := passed + 1) > _WORTH_SKIPPING:
                    break
            else:
                return
            while ahead and ahead[-1] < number:
                ahead.pop()


def _parameters(query: str, scope: Scope) -> dict[str, Any]:
    first_id, last_id = speech_ids(*scope.numbers())
    return scope.parameters(match=match_expression(query), first_id=first_id, last_id=last_id)
