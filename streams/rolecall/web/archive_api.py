"""The requests that the monitor answers only over an archive."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from rolecall.archive import Archive, ArchiveError, Hit, Scope, query_terms
from rolecall.web.json_requests import json_body, json_response
from rolecall.web.quotes import excerpt, search_marks
from rolecall.web.summary import summarise

PAGE = 50
MOST_PEOPLE_COUNTED = 10

InThread = Callable[[Callable[[Archive], Any]], Awaitable[Any]]


class Question(Struct, frozen=True):
    """A request's query parameters."""

    q: str = ""
    programme: str | None = None
    since: str | None = None
    until: str | None = None
    person: str | None = None
    offset: Annotated[int, Meta(ge=0, le=10**9)] = 0

    @property
    def scope(self) -> Scope:
        return Scope(self.programme, self.since, self.until)

    def __post_init__(self) -> None:
        try:
            Scope(self.programme, self.since, self.until)
            query_terms(self.q)
        except ArchiveError as error:
            raise web.HTTPBadRequest(text=str(error)) from None


class Joining(Struct, forbid_unknown_fields=True):
    kept: str
    other: str


class Parting(Struct, forbid_unknown_fields=True):
    person: str
    conversation_id: Annotated[str, Meta(min_length=1)]
    speaker: Annotated[str, Meta(min_length=1)]


def archive_routes(ask: InThread, count: InThread, change: InThread) -> list[web.RouteDef]:
    answers = {
        "programmes": _programmes,
        "conversations": _conversations,
        "people": _people,
        "person": _person,
        "search": _search,
    }
    return [
        *(web.get(f"/api/archive/{name}", partial(_answer, ask, answer)) for name, answer in answers.items()),
        web.get("/api/archive/counts", partial(_answer, count, _counts)),
        web.get("/api/archive/corrections.csv", partial(_corrections, ask)),
        web.post("/api/archive/join", partial(_change_people, change, Joining, _join)),
        web.post("/api/archive/part", partial(_change_people, change, Parting, _part)),
    ]


async def _answer(ask: InThread, answer: Callable[[Archive, Question], object], request: web.Request) -> web.Response:
    try:
        question = msgspec.convert(
            {name: value for name, value in request.query.items() if value}, Question, strict=False
        )
    except msgspec.ValidationError:
        raise web.HTTPBadRequest(text="the offset must be a whole number from 0 up") from None
    return json_response(await ask(lambda archive: answer(archive, question)))


def _programmes(archive: Archive, _: Question) -> object:
    return {"programmes": archive.conversations.programmes()}


def _conversations(archive: Archive, asked: Question) -> object:
    found = archive.conversations.newest(asked.scope, asked.q, PAGE + 1, asked.offset)
    total = archive.conversations.count(asked.scope, asked.q)
    return _page("conversations", [summarise(labels) for labels in found]) | {"total": total}


def _people(archive: Archive, asked: Question) -> object:
    return _page("people", archive.people.ranked(asked.scope, asked.q, PAGE + 1, asked.offset))


def _person(archive: Archive, asked: Question) -> object:
    person = archive.people.get(asked.person or "")
    if person is None:
        raise web.HTTPNotFound(text="the archive has no such person: they may have been renamed, or joined to another")
    appearances = archive.people.appearances(person.person, asked.scope, PAGE + 1, asked.offset)
    return _page("appearances", appearances) | {"person": person, "spellings": archive.people.spellings(person.person)}


def _search(archive: Archive, asked: Question) -> object:
    hits = archive.search.hits(asked.q, asked.scope, asked.person, PAGE + 1, asked.offset)
    terms = query_terms(asked.q)
    name = asked.person and archive.people.name_of(asked.person)
    return _page("hits", [_quoted(hit, terms) for hit in hits]) | {"name": name}


def _counts(archive: Archive, asked: Question) -> object:
    return {
        "dates": archive.search.count_by_date(asked.q, asked.scope),
        "people": archive.search.count_by_person(asked.q, asked.scope, MOST_PEOPLE_COUNTED),
    }


def _page(name: str, rows: list[Any]) -> dict[str, object]:
    """One row more than a page was asked for, which tells whether there are more."""
    return {name: rows[:PAGE], "more": len(rows) > PAGE}


def _quoted(hit: Hit, terms: list[str]) -> dict[str, object]:
    text, marks = excerpt(hit.text, search_marks(hit.text, terms))
    return msgspec.structs.asdict(hit) | {"text": text, "marks": marks}


async def _corrections(ask: InThread, _: web.Request) -> web.Response:
    return web.Response(body=await ask(Archive.corrections_as_csv), content_type="text/csv", charset="utf-8")


async def _change_people(
    change: InThread, kind: type[Struct], make: Callable[[Archive, Any], str], request: web.Request
) -> web.Response:
    try:
        wanted = msgspec.json.decode(await json_body(request), type=kind)
        return json_response({"person": await change(lambda archive: make(archive, wanted))})
    except (msgspec.DecodeError, UnicodeError):
        raise web.HTTPBadRequest(text=f"send an object with just {', '.join(kind.__struct_fields__)}") from None
    except ArchiveError as error:
        raise web.HTTPConflict(text=str(error)) from None


def _join(archive: Archive, wanted: Joining) -> str:
    archive.join(wanted.kept, wanted.other)
    return wanted.kept


def _part(archive: Archive, wanted: Parting) -> str:
    return archive.part(wanted.person, conversation_id=wanted.conversation_id, speaker=wanted.speaker)
