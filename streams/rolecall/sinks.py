"""Where results go: standard output, a report, an archive."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from rolecall.results import Labels, Result

if TYPE_CHECKING:
    from rolecall.engine import Engine

Prepare = Callable[["Engine", Labels], Any]
Prepared = Sequence[tuple[Labels, Any]]


class Sink(Protocol):
    """Takes the results of a replay in order, in the process that began it."""

    @property
    def prepare(self) -> Prepare | None:
        """Makes what the sink needs of a closed conversation besides its labels, such as its transcript.

        It is called in whichever process has the conversation, so it and its answer must pickle.
        """

    def write(self, results: Sequence[Result], prepared: Prepared) -> None:
        """Take the next results, and what `prepare` made for each conversation that is now ready."""

    def finish(self) -> None:
        """Write what remains, once all results have come."""
