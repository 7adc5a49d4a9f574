"""ElevenLabs Scribe."""

from rolecall.readers.labels import label
from rolecall.readers.speech import Piece, Transcript
from rolecall.readers.times import seconds
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import from_channels, glued


def read_elevenlabs(document: Json) -> list[Transcript]:
    channels = document.get("transcripts") or [document]
    return from_channels(enumerate(_words(channel["words"]) for channel in channels), shared_labels=True)


def _words(items: list[Json]) -> list[Piece]:
    pieces = [
        Piece(item["text"], seconds(item.get("start")), seconds(item.get("end")), label(item.get("speaker_id")))
        if item.get("type", "word") == "word"
        else Piece(" ")
        for item in items
    ]
    if any(item.get("type") == "spacing" for item in items):
        return glued(pieces)
    return [piece for piece in pieces if piece.text != " "]
