"""Decoding UTF-8, and the classes of character that the tokeniser tells apart."""

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.text.chinese import SIMPLIFIED, TRADITIONAL

# A LETTER joins its neighbours into a token. An IDEOGRAPH, of a script without spaces, is a token alone.
LETTER, DIGIT, IDEOGRAPH, APOSTROPHE, SPACE, PAUSE, STOP, QUERY, OTHER = range(9)

_TABLE_SIZE = 0x700  # Latin, Greek, Cyrillic, Armenian, Hebrew and Arabic
_PUNCTUATION = {"'ʼ": APOSTROPHE, ",;:،": PAUSE, ".!۔": STOP, "?؟": QUERY}


def _class_of(character: str) -> int:
    for marks, kind in _PUNCTUATION.items():
        if character in marks:
            return kind
    if character.isdigit():
        return DIGIT
    if character.isspace():
        return SPACE
    return LETTER if character.isalpha() or character >= "\u0300" else OTHER


_CLASSES = np.array([_class_of(chr(code)) for code in range(_TABLE_SIZE)], np.uint8)
_LOWER = np.array([ord(chr(code).lower()[0]) for code in range(_TABLE_SIZE)], np.uint16)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint64)


_IDEOGRAPHS_STOP = 0xA000  # the end of the block of common ones
_FOLDED = np.arange(_IDEOGRAPHS_STOP, dtype=np.uint16)
_FOLDED[code_points(TRADITIONAL)] = code_points(SIMPLIFIED)


def has_traditional(text: str) -> bool:
    codes = code_points(text)
    common = codes[codes < _IDEOGRAPHS_STOP]
    return bool((_FOLDED[common] != common).any())


@inlined
def fold_ideograph(code: int) -> int:
    return int(_FOLDED[np.uint64(code)]) if code < _IDEOGRAPHS_STOP else code


@inlined
def decode(text: Array, at: int) -> tuple[int, int]:
    """The code point at a byte offset of valid UTF-8, and its size in bytes."""
    code = np.int64(text[np.uint64(at)])
    if code < 0x80:
        return int(code), 1
    size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0xFF >> (size + 1)
    for offset in range(1, size):
        code = code << 6 | text[at + offset] & 0x3F
    return int(code), size


@inlined
def classify(code: int) -> int:
    if code < _TABLE_SIZE:
        return int(_CLASSES[np.uint64(code)])
    if 0x3040 <= code < 0xA000 or 0xF900 <= code < 0xFB00 or 0x20000 <= code < 0x32000:
        return IDEOGRAPH
    if code == 0x2019:
        return APOSTROPHE
    if code in (0x3001, 0xFF0C, 0xFF1A, 0xFF1B, 0x2013, 0x2014):
        return PAUSE
    if code in (0x3002, 0xFF01, 0x2026, 0x0964):
        return STOP
    if code == 0xFF1F:
        return QUERY
    if 0x2000 <= code <= 0x200B or code in (0x2028, 0x2029, 0x202F, 0x3000):
        return SPACE
    return OTHER if 0x2000 <= code < 0x3040 or 0xFE00 <= code <= 0xFF0F or code >= 0xFFE0 else LETTER


@inlined
def lower(code: int) -> int:
    return int(_LOWER[np.uint64(code)]) if code < _TABLE_SIZE else code
