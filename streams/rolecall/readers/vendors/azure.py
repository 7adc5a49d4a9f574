"""Azure Speech: batch and fast transcription."""

from rolecall.readers.labels import label
from rolecall.readers.speech import Piece, Transcript
from rolecall.readers.times import MILLISECONDS, TICKS, span
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import from_channels


def read_azure(document: Json) -> list[Transcript]:
    phrases = document["recognizedPhrases"] if "recognizedPhrases" in document else document["phrases"]
    return from_channels((phrase.get("channel", 0), [_phrase(phrase)]) for phrase in phrases)


def _phrase(phrase: Json) -> Piece:
    if "offsetInTicks" in phrase:
        start, end = span(phrase["offsetInTicks"], phrase.get("durationInTicks"), TICKS)
    else:
        start, end = span(phrase.get("offsetMilliseconds"), phrase.get("durationMilliseconds"), MILLISECONDS)
    text = phrase["text"] if "text" in phrase else (phrase.get("nBest") or [{"display": ""}])[0]["display"]
    return Piece(text, start, end, label(phrase.get("speaker")))
