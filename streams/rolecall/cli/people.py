"""`rolecall people`: lists the people of an archive, and joins or parts them."""

from collections.abc import Callable
from typing import Annotated

import typer

from rolecall.archive import Appearance, Archive, Person
from rolecall.cli.archive_options import ArchiveFile, ListFormatOption, Programme, Since, Until, checked_scope
from rolecall.cli.options import option
from rolecall.output import tell
from rolecall.output.listing import flat, write_listing
from rolecall.output.text import clock

_PERSON_COLUMNS: dict[str, Callable[[Person], object]] = {
    "Name": lambda person: person.name,
    ">Conversations": lambda person: person.conversations,
    ">Talk": lambda person: clock(person.talk_time),
    "Roles": lambda person: flat(person.roles),
    "Last seen": lambda person: person.last_date,
    "Id": lambda person: person.person,
}
_APPEARANCE_COLUMNS: dict[str, Callable[[Appearance], object]] = {
    "Date": lambda seen: seen.date,
    "Programme": lambda seen: seen.programme,
    "Conversation": lambda seen: seen.conversation_id,
    "As": lambda seen: seen.name or seen.speaker,
    "Role": lambda seen: seen.role,
    ">Talk": lambda seen: clock(seen.talk_time),
}
_PART_HELP = "Make another person of those of this one's appearances that fit --name, --programme and --conversation."


def people(
    archive_file: ArchiveFile,
    output_format: ListFormatOption = "table",
    programme: Programme = None,
    since: Since = None,
    until: Until = None,
    name: Annotated[str | None, option("name", "Only people with these words in a name.", metavar="WORDS")] = None,
    person: Annotated[str | None, option("person", "List the appearances of this person: a name or an id.")] = None,
    limit: Annotated[int | None, option("limit", "The most rows. [default: all]", min=1)] = None,
    # These change the archive, so no variable stands for them.
    join: Annotated[
        tuple[str, str] | None,
        typer.Option("--join", help="Make the second person the same as the first.", metavar="PERSON OTHER"),
    ] = None,
    part: Annotated[str | None, typer.Option("--part", help=_PART_HELP, metavar="PERSON")] = None,
    conversation: Annotated[
        str | None, typer.Option("--conversation", help="With --part: only in this conversation.", metavar="ID")
    ] = None,
) -> None:
    """List each person across shows, with appearances, roles and airtime."""
    if conversation and not part:
        raise typer.BadParameter("it goes with --part", param_hint="--conversation")
    if part and (join or since or until or not (name or programme or conversation)):
        raise typer.BadParameter(
            "say which appearances with --name, --programme or --conversation alone", param_hint="--part"
        )
    if join and (name or programme or since or until):
        raise typer.BadParameter("it holds in the whole archive, so give no filter", param_hint="--join")
    with Archive(archive_file) as archive:
        scope, called = checked_scope(archive, programme, since, until), archive.people.called
        if join:
            kept, other = map(called, join)
            archive.join(kept, other)
            tell(f"joined, as {archive.people.name_of(kept)} ({kept})")
        elif part:
            new = archive.part(called(part), name=name, programme=programme, conversation_id=conversation)
            tell(f"parted, as {archive.people.name_of(new)} ({new})")
        elif person:
            appearances = archive.people.appearances(called(person), scope, limit)
            write_listing([appearances], Appearance, output_format, _APPEARANCE_COLUMNS)
        elif not write_listing(
            [archive.people.ranked(scope, name or "", limit)], Person, output_format, _PERSON_COLUMNS
        ):
            tell("no speaker there has a name")
