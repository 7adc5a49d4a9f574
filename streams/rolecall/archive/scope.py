"""The part of an archive that a question is about."""

import datetime
from dataclasses import dataclass
from typing import Any

from rolecall.archive.database import ArchiveError
from rolecall.archive.row_ids import numbers_on

IN_SCOPE = "c.number BETWEEN :first_number AND :last_number AND (:programme IS NULL OR c.programme = :programme)"
"""A condition on `conversations c`, which takes a scope's `parameters`."""


@dataclass(frozen=True)
class Scope:
    """Both dates are ISO dates, and are included. Either leaves out the conversations that have no date."""

    programme: str | None = None
    since: str | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        for date in filter(None, (self.since, self.until)):
            try:
                datetime.date.fromisoformat(date)
            except ValueError:
                raise ArchiveError(f"{date!r} is not a date of the form 2026-03-31") from None

    def numbers(self) -> tuple[int, int]:
        """The least and greatest number of a conversation on these dates."""
        earliest = self.since or (self.until and datetime.date.min.isoformat())
        return numbers_on(self.until or datetime.date.max.isoformat())[0], numbers_on(earliest)[1]

    def parameters(self, **others: Any) -> dict[str, Any]:
        first, last = self.numbers()
        return {"first_number": first, "last_number": last, "programme": self.programme or None, **others}


EVERYTHING = Scope()
