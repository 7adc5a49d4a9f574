"""Scenarist closed captions, which pycaption decodes."""

from pycaption import SCCReader
from pycaption.exceptions import CaptionReadError

from rolecall.errors import InputError
from rolecall.readers.speech import Cue, Transcript
from rolecall.readers.text.subtitles import transcript_of_cues

_MICROSECONDS = 1_000_000


class _LenientReader(SCCReader):  # type: ignore[misc]
    def _validate_captions(self, captions: object, lang: str) -> None:
        """pycaption would refuse a whole programme for one row that is too wide or too brief to display."""


def read_scc(text: str) -> list[Transcript]:
    try:
        captions = _LenientReader().read(text.lstrip(), lang="any").get_captions("any")
    except CaptionReadError as error:
        raise InputError(f"not valid SCC: {error}") from None
    cues = [
        Cue(caption.start / _MICROSECONDS, caption.end / _MICROSECONDS, caption.get_text().split("\n"))
        for caption in captions
    ]
    return [transcript_of_cues(cues)]
