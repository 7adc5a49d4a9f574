"""The command line. Each command has a module, which imports what is slow to load only when it runs."""

import atexit
import gc
import sys
from pkgutil import resolve_name

import typer

from rolecall.errors import RolecallError
from rolecall.output import tell

COMMANDS = (
    "demo",
    "replay",
    "search",
    "people",
    "corrections",
    "convert",
    "monitor",
    "worker",
    "send",
    "collect",
    "erase",
    "recluster",
    "train",
    "evaluate",
    "phrases",
    "schema",
)


def build_app(arguments: list[str]) -> typer.Typer:
    """The application, with only the command that `arguments` name, if they name one."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_rolecall)
    for command in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        app.command()(resolve_name(f"rolecall.cli.{command}:{command}"))
    return app


def main() -> None:
    # By default the collector takes a fifth of a short run, combing through modules as they load and at exit.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    try:
        build_app(sys.argv[1:])()
    except RolecallError as error:
        tell(str(error))
        sys.exit(1)
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"rolecall {version('rolecall')}")
        raise typer.Exit


def _rolecall(
    _: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version and exit."
    ),
) -> None:
    """Speaker roles, leaders and topic shifts for talk shows and meetings."""
