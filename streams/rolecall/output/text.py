"""Laying out text for a terminal."""

from collections.abc import Sequence


def printable(text: str) -> str:
    """Text with no control characters, which could otherwise move the cursor or recolour the screen."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def clock(seconds: float) -> str:
    minutes, second = divmod(max(0, int(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def columns(rows: Sequence[Sequence[str]], alignments: str, indent: str = "  ") -> list[str]:
    """Line up cells, each column to the left (`<`) or right (`>`). A column with only a heading is left out."""
    cells = [[printable(cell) for cell in row] for row in rows]
    kept = [at for at in range(len(alignments)) if any(row[at] for row in cells[1:])]
    widths = {at: max(_width(row[at]) for row in cells) for at in kept}

    def padded(cell: str, at: int) -> str:
        padding = " " * (widths[at] - _width(cell))
        return cell + padding if alignments[at] == "<" else padding + cell

    return [(indent + "  ".join(padded(row[at], at) for at in kept)).rstrip() for row in cells]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
