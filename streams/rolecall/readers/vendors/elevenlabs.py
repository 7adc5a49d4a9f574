"""ElevenLabs Scribe."""

from rolecall.readers.labels import label
from rolecall.readers.recording import Piece, Recording
from rolecall.readers.times import seconds
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import by_channel, from_channels, glued


def read_elevenlabs(document: Json) -> list[Recording]:
    separate = [transcript["words"] for transcript in document.get("transcripts") or ()]
    channels = enumerate(separate) if separate else by_channel(document["words"], "channel_index")
    return from_channels(((name, _words(items)) for name, items in channels), shared_labels=True)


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
