"""The command line. Each command has a module, which imports what is slow to load only when it runs."""

import sys

import typer

from rolecall.cli.convert import convert
from rolecall.errors import RolecallError

app = typer.Typer(
    help="Speaker roles, leaders and topic shifts for talk shows and meetings.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(convert)


def main() -> None:
    try:
        app()
    except RolecallError as error:
        sys.exit(f"rolecall: {error}")
