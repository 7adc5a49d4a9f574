"""Laying out text for a terminal."""

import re
from collections.abc import Sequence

_NEVER_WRAP = 1_000_000
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text with no control characters, which could otherwise move the cursor or recolour the screen."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def one_line(text: str) -> str:
    """Text with single spaces, and no line break or other control character."""
    return " ".join(_CONTROL.sub(" ", text).split())


def clock(seconds: float) -> str:
    minutes, second = divmod(max(0, int(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def columns(rows: Sequence[Sequence[str]], alignments: str, indent: str = "  ") -> list[str]:
    """Line up cells, each column to the left (`<`) or right (`>`). A column with only a heading is left out."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    # Rich's cost is by the cell, so each column is one cell of many lines.
    table, cells = Table.grid(padding=(0, 2)), []
    for alignment, column in zip(alignments, zip(*rows, strict=True), strict=True):
        if any(column[1:]):
            table.add_column(justify="left" if alignment == "<" else "right", no_wrap=True)
            cells.append(Text("\n".join(map(printable, column))))
    table.add_row(*cells)
    lines = Console(width=_NEVER_WRAP).render_lines(table, pad=False)
    return [(indent + "".join(segment.text for segment in line)).rstrip() for line in lines]
