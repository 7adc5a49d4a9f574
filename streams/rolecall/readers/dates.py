"""Finds a date in a header or a path."""

import datetime
import re
from contextlib import suppress

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?<![a-z])(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = (
    rf"(?<!\d){_YEAR}(?P<mark>[-_./ ])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)",
    rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?(?![\da-f]{{3}}|\d)",
    rf"{_YEAR}年(?P<month>\d\d?)月(?P<day>\d\d?)",
    rf"{_MONTH}[-_ ]{_DAY},?[-_ ]{_YEAR}(?!\d)",
    rf"{_DAY}[-_ ](?:of )?{_MONTH},?[-_ ]{_YEAR}(?!\d)",
)
_IN_FIGURES = rf"(?<!\d)(\d\d?)([-./])(\d\d?)\2{_YEAR}(?!\d)"


def find_date(text: str) -> str | None:
    """As `2025-05-03`. A date such as `3/5/2025`, which Europe and America read differently, is not guessed at."""
    text = text.lower()
    if not re.search(r"(?:19|20)\d\d", text):
        return None
    found = [match.group("year", "month", "day") for form in _FORMS for match in re.finditer(form, text)]
    for first, mark, second, year in re.findall(_IN_FIGURES, text):
        if mark == "." or int(first) > 12 or int(first) == int(second):
            found.append((year, second, first))
        elif int(second) > 12:
            found.append((year, first, second))
    for year, month, day in found:
        with suppress(ValueError):
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
            return datetime.date(int(year), number, int(day)).isoformat()
    return None


def has_day_and_month(text: str) -> bool:
    return text[-1].isdigit() and bool(re.search(rf"{_MONTH} \d|\d[-./]\d\d?[-./]\d", text.lower()))
