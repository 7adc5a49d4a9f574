"""A progress bar for long work, on a terminal only."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE = 0.5  # seconds of work before the bar appears


class ProgressBar:
    """Fills as `total` units are done. With no total it only shows that the work goes on."""

    def __init__(self, total: int | None, enabled: bool = True) -> None:
        self._total = total
        self._due = time.monotonic() + PATIENCE if enabled and sys.stderr.isatty() else float("inf")
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def show(self, done: int, description: str) -> None:
        if self._bar is None and time.monotonic() >= self._due:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task("", total=self._total)
            self._bar.start()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, description=description)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Clear the bar while results are written to the same terminal."""
        bar = self._bar if sys.stdout.isatty() else None
        if bar:
            bar.stop()
        yield
        if bar:
            bar.start()
