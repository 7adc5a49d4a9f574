"""`rolecall convert`: prints any transcript as events."""

import sys
from typing import Annotated

import typer

from rolecall.cli.options import Files, InputFormat

Include = Annotated[
    list[str] | None,
    typer.Option(metavar="GLOB", help="In a folder, read only the files that match, such as '*.vtt'. May be repeated."),
]


def convert(files: Files, input_format: InputFormat = None, include: Include = None) -> None:
    """Print transcripts as events, one JSON object a line."""
    import msgspec

    from rolecall.errors import InputError
    from rolecall.events import Open
    from rolecall.readers import find_files, read

    encode_lines = msgspec.json.Encoder().encode_lines
    has_input = has_failed = False
    folders = {path for path in files if path.is_dir()}
    for path in find_files(files, include or ()):
        has_input = True
        for batch in read(path, input_format, folders):
            if batch.is_added:
                continue
            sys.stdout.buffer.write(encode_lines(batch.events))
            sys.stdout.buffer.flush()
            for warning in (warning for event in batch.events if type(event) is Open for warning in event.warnings):
                typer.echo(f"rolecall: {batch.source}: warning: {warning}", err=True)
            for rejected in batch.rejected:
                has_failed = True
                typer.echo(f"rolecall: {rejected.source}: {rejected.reason}", err=True)
    if not has_input:
        raise InputError(f"no transcripts in {', '.join(map(str, files))}")
    if has_failed:
        raise typer.Exit(1)
