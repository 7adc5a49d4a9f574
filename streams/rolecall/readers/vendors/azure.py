"""Azure Speech: batch and fast transcription."""

from datetime import timedelta

import msgspec

from rolecall.readers.labels import label
from rolecall.readers.recording import Piece, Recording
from rolecall.readers.times import MILLISECONDS, TICKS, span
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import from_channels


def read_azure(document: Json) -> list[Recording]:
    phrases = document["recognizedPhrases"] if "recognizedPhrases" in document else document["phrases"]
    return from_channels((phrase.get("channel", 0), [_phrase(phrase)]) for phrase in phrases)


def _phrase(phrase: Json) -> Piece:
    if "offsetInTicks" in phrase:
        start, end = span(phrase["offsetInTicks"], phrase.get("durationInTicks"), TICKS)
    elif isinstance(phrase.get("offset"), str):
        start, end = span(_iso_seconds(phrase["offset"]), _iso_seconds(phrase.get("duration")))
    else:  # the preview of fast transcription did not name the unit
        offset, duration = (phrase.get(f"{key}Milliseconds", phrase.get(key)) for key in ("offset", "duration"))
        start, end = span(offset, duration, MILLISECONDS)
    text = phrase["text"] if "text" in phrase else (phrase.get("nBest") or [{"display": ""}])[0]["display"]
    return Piece(text, start, end, label(phrase.get("speaker")))


def _iso_seconds(duration: str | None) -> float | None:
    return None if duration is None else msgspec.convert(duration, timedelta).total_seconds()
