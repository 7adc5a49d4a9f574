"""Reads the terms of `--watch FILE`."""

from pathlib import Path

from rolecall.errors import InputError, RolecallError
from rolecall.limits import MAX_LABEL_LENGTH

MAX_TERMS = 200_000
MAX_FILE_BYTES = 20_000_000


def read_watch_file(path: Path | None) -> list[str]:
    """A term from each line that is not blank. No file means no terms."""
    if path is None:
        return []
    from rolecall.readers.source import to_text

    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise RolecallError(f"{path}: a watch list may have at most {MAX_FILE_BYTES:,} bytes")
    try:
        lines = to_text(data).splitlines()
    except InputError:
        raise RolecallError(f"{path}: a watch list must be plain text, with a term on each line") from None
    terms = []
    for number, line in enumerate(lines, 1):
        # A spreadsheet pads a row with separators, and quotes a cell that holds one.
        term = line.strip().rstrip(",;\t ").strip('"“”').strip()
        if len(term) > MAX_LABEL_LENGTH:
            raise RolecallError(f"{path}:{number}: a term may have at most {MAX_LABEL_LENGTH} characters")
        if term and not any(map(str.isalnum, term)):
            raise RolecallError(f"{path}:{number}: the term {term!r} has no letter or digit, so nobody can say it")
        terms += [term] * bool(term)
    if not 0 < len(terms) <= MAX_TERMS:
        raise RolecallError(f"{path}: a watch list needs from 1 to {MAX_TERMS:,} terms, and this has {len(terms):,}")
    return terms
