"""ElevenLabs Scribe."""

from rolecall.readers.recording import Piece, Recording
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import by_channel, from_channels, glued
from rolecall.readers.vendors.words import word_pieces


def read_elevenlabs(document: Json) -> list[Recording]:
    separate = [transcript["words"] for transcript in document.get("transcripts") or ()]
    channels = enumerate(separate) if separate else by_channel(document["words"], "channel_index")
    return from_channels(((name, _words(items)) for name, items in channels), shared_labels=True)


def _words(items: list[Json]) -> list[Piece]:
    texts = [item["text"] if item.get("type", "word") == "word" else " " for item in items]
    pieces = word_pieces(items, texts, "start", "end", "speaker_id")
    if any(item.get("type") == "spacing" for item in items):
        return glued(pieces)
    return [piece for piece in pieces if piece.text != " "]
