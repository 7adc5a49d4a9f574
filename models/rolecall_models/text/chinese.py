"""Traditional Chinese characters are read as their simplified forms, so that one model serves both scripts.

The archive's search imports this, so it loads neither numpy nor numba.
"""

from functools import cache
from pathlib import Path

_PAIRS = "".join(Path(__file__).with_name("simplified.txt").read_text("utf-8").partition("\n")[2].split())
TRADITIONAL, SIMPLIFIED = _PAIRS[::2], _PAIRS[1::2]


def simplified(text: str) -> str:
    """The text with each traditional character replaced. Its length stays the same."""
    return text if text.isascii() else text.translate(_translation())


@cache
def _translation() -> dict[int, int]:
    return str.maketrans(TRADITIONAL, SIMPLIFIED)
