"""Limits on files, each well above real use. Event JSON Lines and live captures stream, so their size is free."""

from itertools import accumulate

from rolecall.errors import InputError

MAX_FILE_BYTES = 200_000_000  # after unpacking
MAX_DOCX_BYTES = 50_000_000  # of XML, which takes many times its size once parsed
MAX_NESTING = 100  # levels of JSON

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def check_nesting(json: str) -> None:
    """Refuse JSON that is too deep. A parser's own limit depends on Python's version and on the caller's depth."""
    if len(json) < 10_000 and json.count("[") + json.count("{") <= MAX_NESTING:
        return
    data = json.encode(errors="replace")
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    # Dropping each pair of adjacent quotation marks leaves only the few strings that hold brackets.
    steps = b"".join(data.translate(_STEPS, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')[::2])
    if any(map(MAX_NESTING.__lt__, accumulate(memoryview(steps).cast("b")))):
        raise InputError(f"the JSON is nested too deeply: the limit is {MAX_NESTING} levels")
