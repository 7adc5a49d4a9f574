"""SubStation Alpha and YouTube's json3."""

import re
import warnings

from rolecall.errors import InputError
from rolecall.readers.captions.subtitles import recording_of_cues
from rolecall.readers.document import Document
from rolecall.readers.recording import Cue, Recording
from rolecall.readers.times import MILLISECONDS, span
from rolecall.readers.vendors import Json

_has_section = re.compile(r"^\s*\[(?:Script Info|V4\+? Styles)\]|^Dialogue: *(?:Marked=)?\d+,\d+:", re.M | re.I).search


def is_substation(document: Document) -> bool:
    return bool(_has_section(document.head[:2000]))


def read_substation(document: Document) -> list[Recording]:
    import pysubs2

    try:
        with warnings.catch_warnings(action="ignore"):  # of margins and styles
            script = pysubs2.SSAFile.from_string(document.text, format_="ass")
    except pysubs2.exceptions.Pysubs2Error as error:
        raise InputError(f"not valid SubStation Alpha: {error}") from None
    # An event may be drawn several times over, once for each layer of its style.
    events = sorted(script.get_text_events(), key=lambda event: event.start)
    shown = dict.fromkeys((event.start, event.end, event.plaintext.strip(), event.name.strip()) for event in events)
    recording = recording_of_cues(
        [Cue(start / MILLISECONDS, end / MILLISECONDS, text, name or None) for start, end, text, name in shown if text]
    )
    title = script.info.get("Title", "")
    recording.details.title = None if title.startswith(("Default ", "<untitled")) else title or None
    return [recording]


def read_json3(document: Json) -> list[Recording]:
    cues = [
        Cue(*span(event.get("tStartMs", 0), event.get("dDurationMs"), MILLISECONDS), text)
        for event in document["events"]
        if (text := "".join(segment.get("utf8", "") for segment in event.get("segs") or ()).strip())
    ]
    return [recording_of_cues(cues)]
