"""What a format's `detect` and `read` are given."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from rolecall.readers.recording import Recording
from rolecall.readers.vendors import Json

HEAD_CHARACTERS = 20_000


class Document(Struct):
    """A whole file's text, or one of the JSON objects in it."""

    path: Path
    text: str = ""
    json: Json | None = None
    is_docx: bool = False
    warnings: list[str] = field(default_factory=list)
    """What was left out in getting the text."""

    @property
    def head(self) -> str:
        """Enough of the text to recognise its format."""
        return self.text[:HEAD_CHARACTERS]


class Format(NamedTuple):
    name: str
    """As `--input-format` takes it."""
    detect: Callable[[Document], bool]
    """It may raise `InputError`, to name what it recognises and cannot read."""
    read: Callable[[Document], list[Recording]]
    is_json: bool = False
