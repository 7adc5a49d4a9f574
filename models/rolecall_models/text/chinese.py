"""Traditional Chinese characters are read as their simplified forms, so that one model serves both scripts."""

from functools import cache
from pathlib import Path

import numpy as np

from rolecall_models.kernels import inlined

_FIRST, _STOP = 0x4E00, 0xA000  # the block of common ideographs

_PAIRS = "".join(Path(__file__).with_name("simplified.txt").read_text("utf-8").partition("\n")[2].split())
TRADITIONAL, SIMPLIFIED = np.frombuffer(_PAIRS.encode("utf-16-le"), "<u2").reshape(-1, 2).T

_FOLDED = np.arange(_FIRST, _STOP, dtype=np.uint16)
_FOLDED[TRADITIONAL - _FIRST] = SIMPLIFIED


@inlined
def fold_ideograph(code: int) -> int:
    return int(_FOLDED[np.uint64(code - _FIRST)]) if _FIRST <= code < _STOP else code


def simplified(text: str) -> str:
    """The text with each traditional character replaced. Its length stays the same."""
    return text.translate(_translation())


def has_traditional(text: str) -> bool:
    codes = np.frombuffer(text.encode("utf-16-le"), "<u2")
    common = codes[(codes >= _FIRST) & (codes < _STOP)]
    return bool((_FOLDED[common - _FIRST] != common).any())


@cache
def _translation() -> dict[int, int]:
    return dict(zip(TRADITIONAL.tolist(), SIMPLIFIED.tolist(), strict=True))
