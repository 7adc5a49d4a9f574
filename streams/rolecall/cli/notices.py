"""Telling the user about a wait that they would not expect, or about input that was left out."""

from rolecall.compiling import compile_on_two_cores
from rolecall.output import tell
from rolecall_models.kernel_cache import before_first_compile


def announce_compiling() -> None:
    def prepare() -> None:
        tell("compiling kernels for this machine, which takes up to half a minute, once")
        compile_on_two_cores()

    before_first_compile(prepare)


class Complaints:
    """Tells the user of bad input as it is met, and remembers, so that the command can end with a failure."""

    made = False

    def __call__(self, message: str) -> None:
        self.made = True
        tell(message)
