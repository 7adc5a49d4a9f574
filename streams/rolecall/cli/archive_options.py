"""The arguments and options of the commands that read an archive."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import typer

from rolecall.archive import Archive, ArchiveError, Scope
from rolecall.cli.options import option
from rolecall.output.listing import ListFormat

ArchiveFile = Annotated[
    Path, typer.Argument(help="An archive, as replay --archive or collect makes it.", metavar="ARCHIVE")
]

ListFormatOption = Annotated[ListFormat, option("format", "How to write the rows.")]
Programme = Annotated[str | None, option("programme", "Only this programme.", metavar="NAME")]
Since = Annotated[str | None, option("since", "Only from this date on.", metavar="YYYY-MM-DD")]
Until = Annotated[str | None, option("until", "Only up to this date, included.", metavar="YYYY-MM-DD")]


def checked_scope(archive: Archive, programme: str | None, since: str | None, until: str | None) -> Scope:
    """A misspelt programme is an error, or it would pass for one in which nothing was said."""
    if programme and not archive.conversations.count(Scope(programme)):
        names = [known.name for known in archive.conversations.programmes() if known.name]
        nearest = ", ".join(get_close_matches(programme, names, n=10, cutoff=0)) or "none"
        raise ArchiveError(f"the archive has no programme {programme!r}; it has {nearest}")
    return Scope(programme, since, until)
