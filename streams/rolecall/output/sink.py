"""The sink that writes results in the format that the user chose."""

from collections import Counter
from collections.abc import Sequence

from rolecall.errors import RolecallError
from rolecall.output.formats import Format
from rolecall.output.streams import emit, tell
from rolecall.results import Labels, Rejected, Result
from rolecall.sinks import Prepared
from rolecall.transcripts import known_as

_SAME_WARNINGS = 5  # shown with their conversations, before the rest are only counted


class Output:
    """Sends results to standard output, and warnings and the reasons for rejections to standard error."""

    def __init__(self, chosen: Format | str, live: bool = False) -> None:
        self.rejections = 0
        self._warned: Counter[str] = Counter()
        from rolecall.output.formatters import formatter_for

        self._formatter = formatter_for(Format(chosen), live)
        self.prepare = self._formatter.prepare

    def write(self, results: Sequence[Result], prepared: Prepared | None = None) -> None:
        if self.prepare and prepared is None:
            raise RolecallError("this format holds the transcript, which only replay can write")
        closed = (
            prepared or () if self.prepare else [(result, None) for result in results if isinstance(result, Labels)]
        )
        emit(self._formatter.format(results, closed))
        for result in results:
            if isinstance(result, Rejected):
                self.rejections += 1
                tell(f"{result.source}: {result.reason}")
            elif isinstance(result, Labels):
                for warning in result.warnings:
                    self._warned[warning] += 1
                    if self._warned[warning] <= _SAME_WARNINGS:
                        tell(f"{known_as(result)}: {warning}")

    def finish(self) -> None:
        emit(self._formatter.finish())
        for warning, count in self._warned.items():
            if count > _SAME_WARNINGS:
                tell(f"{count - _SAME_WARNINGS:,} more: {warning}")
