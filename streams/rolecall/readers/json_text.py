"""Parses a file's JSON: one value or several, as programs really write it."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from rolecall.errors import InputError
from rolecall.readers.document import HEAD_CHARACTERS
from rolecall.readers.limits import check_json

_decode_values = msgspec.json.Decoder().decode_lines
_is_field = re.compile(r'\s+"\w+": ').match
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|NaN|-?Infinity', re.DOTALL)
_ESCAPE_OR_CONTROL = re.compile(r"(\\ud[89ab]..\\ud[c-f]..|\\[^u])|\\ud[89a-f]..|[\0-\x1f]", re.IGNORECASE)


def is_json(text: str) -> bool:
    """A transcript may open with a bracket too: `[00:01] Ada: ...`. And JSON Lines may open with a bad line."""
    opening = "".join(text[:200].split()) or text.lstrip()[:2]
    if opening.startswith(('{"', "{}", "{'", "[{", "[[", "[]", '["', "data:{")) or opening in ("{", "["):
        return True
    if '":' not in text[:HEAD_CHARACTERS]:
        return False
    lines = [line for line in text[:HEAD_CHARACTERS].split("\n") if line.strip()]
    return (
        sum(line.lstrip().startswith(('{"', '[{"', "data: {")) or bool(_is_field(line)) for line in lines)
        > len(lines) / 3
    )


def parse_values(text: str) -> list[Any]:
    """The values that stand one after another."""
    check_json(text)
    with suppress(msgspec.DecodeError):
        return _decode_values(text)
    data = _STRING_OR_CONSTANT.sub(_standard, text).encode()
    try:
        return _decode_values(data)
    except msgspec.DecodeError as error:
        cause, _, place = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
        lines = data[: int(place[:-1]) if place else None].decode(errors="replace").split("\n")
        raise InputError(f"not valid JSON: {cause.lower()}: line {len(lines)} column {len(lines[-1]) + 1}") from None


def _standard(token: re.Match[str]) -> str:
    """Python programs write NaN and halves of surrogate pairs, and people leave line breaks in strings."""
    if not token[0].startswith('"'):
        return "null"
    return _ESCAPE_OR_CONTROL.sub(lambda match: match[1] or ("?" if len(match[0]) > 1 else " "), token[0])
