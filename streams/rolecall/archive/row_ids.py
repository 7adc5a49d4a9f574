"""How conversations and utterances are numbered.

The full-text index gives its matches in the order of their row ids, and skips quickly to a range of them. So the ids
hold the date: ascending order is the newest conversation first, with each in spoken order. A search then stops at its
first page of matches, however common the word, and a span of dates is a range of ids.

    | 22 bits: days before the last date | 22 bits: counts down within the day | 18 bits: position |
    |<------------------ a conversation's number ------------------------------>|
"""

import datetime

POSITION_BITS = 18
_DAY_BITS = 22
_NO_DATE = datetime.date.max.toordinal()


def numbers_on(date: str | None) -> tuple[int, int]:
    """The least and greatest number of a conversation on this date. Those with no date come after all others."""
    try:
        day = _NO_DATE - datetime.date.fromisoformat(date or "").toordinal()
    except ValueError:
        day = _NO_DATE
    return day << _DAY_BITS, ((day + 1) << _DAY_BITS) - 1


def speech_ids(first_number: int, last_number: int | None = None) -> tuple[int, int]:
    """The least and greatest id of an utterance in this conversation, or in these."""
    last_number = first_number if last_number is None else last_number
    return first_number << POSITION_BITS, ((last_number + 1) << POSITION_BITS) - 1
