"""Telling the user about a wait that they would not expect, or about input that was left out."""

from rolecall.output import tell
from rolecall_models.kernels import on_first_compile


def announce_compiling() -> None:
    on_first_compile(lambda: tell("compiling kernels for this machine, which takes up to half a minute, once"))


class Complaints:
    """Tells the user of bad input as it is met, and remembers, so that the command can end with a failure."""

    made = False

    def __call__(self, message: str) -> None:
        self.made = True
        tell(message)
