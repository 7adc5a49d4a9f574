"""Scenarist closed captions, which pycaption decodes."""

import re

from rolecall.errors import InputError
from rolecall.readers.document import Document
from rolecall.readers.recording import Cue, Recording
from rolecall.readers.text.subtitles import recording_of_cues

_MICROSECONDS = 1_000_000
_WORD = re.compile(r"(?<=[ \t])[\da-fA-F]{4}(?!\S)")
_WITH_PARITY = bytes((byte & 0x7F) | 0x80 * ((byte & 0x7F).bit_count() % 2 == 0) for byte in range(256))
_CHANNEL_BIT = 0x08
_FILLER = "8080"


def is_scc(document: Document) -> bool:
    return document.head.lstrip().startswith("Scenarist_SCC")


def read_scc(document: Document) -> list[Recording]:
    from pycaption import SCCReader
    from pycaption.exceptions import CaptionReadError

    reader = SCCReader()
    # pycaption would refuse a whole programme for one row that is too wide or too brief to display.
    reader._validate_captions = lambda *_: None
    try:
        captions = reader.read(_first_channel(document.text.lstrip()), lang="any").get_captions("any")
    except CaptionReadError as error:
        raise InputError(f"not valid SCC: {error}") from None
    cues = [
        Cue(caption.start / _MICROSECONDS, caption.end / _MICROSECONDS, caption.get_text().strip())
        for caption in captions
    ]
    return [recording_of_cues(cues)]


def _first_channel(text: str) -> str:
    """pycaption mixes in the other channel, often a translation, and drops any character whose parity bit is wrong."""
    first = current = None

    def kept(word: re.Match[str]) -> str:
        nonlocal first, current
        high, low = bytes.fromhex(word[0])
        if 0x10 <= high & 0x7F < 0x20:  # a command, which also says whose the next characters are
            current = high & _CHANNEL_BIT
            first = current if first is None else first
            high &= ~_CHANNEL_BIT
        if current != first or (high & 0x7F == 0x10 and low & 0x70 == 0x20):  # for a background, it eats a space
            return _FILLER
        return bytes((high, low)).translate(_WITH_PARITY).hex()

    return _WORD.sub(kept, text)
