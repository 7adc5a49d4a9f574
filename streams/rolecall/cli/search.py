"""`rolecall search`: finds what was said in an archive."""

from collections.abc import Callable
from contextlib import closing
from typing import Annotated, Literal

import typer

from rolecall.archive import Archive, DateCount, Hit, PersonCount
from rolecall.cli.archive_options import ArchiveFile, ListFormatOption, Programme, Since, Until, checked_scope
from rolecall.cli.options import option
from rolecall.output import tell
from rolecall.output.listing import write_listing
from rolecall.output.text import clock
from rolecall.transcripts import known_as

_TABLE_ROWS = 50
_QUERY_HELP = 'Words that must all be in one utterance. Quote "a phrase", and end a stem with a star: vaccin*.'
_HIT_COLUMNS: dict[str, Callable[[Hit], object]] = {
    "Date": lambda hit: hit.date,
    "Show": lambda hit: hit.title or known_as(hit),
    ">At": lambda hit: f"#{hit.seq}" if hit.start is None else clock(hit.start),
    "Speaker": lambda hit: hit.name or hit.speaker,
    "Topic": lambda hit: "(advert)" if hit.advert else hit.topic,
    "Said": lambda hit: hit.text,
}
_PERSON_COLUMNS: dict[str, Callable[[PersonCount], object]] = {
    "Name": lambda count: count.name,
    ">Utterances": lambda count: count.utterances,
    ">Conversations": lambda count: count.conversations,
}
_DATE_COLUMNS: dict[str, Callable[[DateCount], object]] = {
    "Date": lambda count: count.date or "none",
    ">Utterances": lambda count: f"{count.utterances:,} of {count.all_utterances:,}",
    ">Conversations": lambda count: f"{count.conversations:,} of {count.all_conversations:,}",
}


def search(
    archive_file: ArchiveFile,
    query: Annotated[list[str], typer.Argument(help=_QUERY_HELP, metavar="QUERY")],
    output_format: ListFormatOption = "table",
    programme: Programme = None,
    since: Since = None,
    until: Until = None,
    person: Annotated[str | None, option("person", "Only what this person said: a name or an id.")] = None,
    count_by: Annotated[
        Literal["person", "date"] | None, option("count-by", "Count the matches instead of listing them.")
    ] = None,
    limit: Annotated[
        int | None, option("limit", f"The most rows. [default: {_TABLE_ROWS} in a table, or else all]", min=1)
    ] = None,
) -> None:
    """Find who said something, in which show and topic, and when. The newest show comes first."""
    if person and count_by:
        raise typer.BadParameter("it cannot be given with --count-by", param_hint="--person")
    words = " ".join(query)
    most = limit or (_TABLE_ROWS if output_format == "table" and count_by != "date" else None)
    with Archive(archive_file) as archive:
        scope, has_more = checked_scope(archive, programme, since, until), False
        if count_by == "date":
            dates = archive.search.count_by_date(words, scope)[:most]
            shown = write_listing([dates], DateCount, output_format, _DATE_COLUMNS)
        elif count_by == "person":
            counts = archive.search.count_by_person(words, scope, most and most + 1)
            shown = write_listing([counts[:most]], PersonCount, output_format, _PERSON_COLUMNS)
            has_more = len(counts) > shown
        elif most:
            hits = archive.search.hits(words, scope, person and archive.people.called(person), most + 1)
            shown = write_listing([hits[:most]], Hit, output_format, _HIT_COLUMNS)
            has_more = len(hits) > shown
        else:
            pages = archive.search.all_hits(words, scope, person and archive.people.called(person))
            with closing(pages):
                shown = write_listing(pages, Hit, output_format, _HIT_COLUMNS)
    if has_more and not limit:
        tell(f"these are the first {shown}: for more, give --limit, or --format csv")
    elif not shown:
        tell("nobody with a name said that" if count_by == "person" else "nothing matches")
