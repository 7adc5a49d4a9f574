"""Times as formats write them, in seconds. The unit comes from the format, never from the size of the number."""

import re
from typing import Any

from rolecall.limits import MAX_SECONDS

TICKS = 10_000_000
MILLISECONDS = 1_000

_CLOCK = re.compile(r"(-?)(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+)")


def seconds(value: Any, per_second: int = 1) -> float | None:
    """A number, or a number in a string, of units that come `per_second`; or else a clock."""
    if value is None or value == "":
        return None
    try:
        time = float(value) / per_second
    except ValueError:
        return clock(value)
    if -MAX_SECONDS <= time <= MAX_SECONDS:
        return time
    if time != time:  # pandas and WhisperX write NaN for a time that they lack
        return None
    raise ValueError(f"the time {str(value)[:30]} is out of range")


def span(start: Any, duration: Any, per_second: int = 1) -> tuple[float | None, float | None]:
    """The start and end of what a format gives as a start and a duration."""
    begins, lasts = seconds(start, per_second), seconds(duration, per_second)
    return begins, None if begins is None or lasts is None else begins + lasts


def clock(text: str) -> float:
    """`1:02:03.5`, `62:03,5` or `3723.5`."""
    match = _CLOCK.fullmatch(text)
    if match is None:
        raise ValueError(f"{text[:30]!r} is not a time")
    sign, hours, minutes, rest = match.groups()
    time = float(hours or 0) * 3600 + float(minutes or 0) * 60 + float(rest.replace(",", "."))
    if time > MAX_SECONDS:
        raise ValueError(f"the time {text[:30]} is out of range")
    return -time if sign else time
