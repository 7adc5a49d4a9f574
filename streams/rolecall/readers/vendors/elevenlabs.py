"""ElevenLabs Scribe."""

from itertools import compress
from operator import and_

from rolecall.readers.recording import Piece, Recording
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import by_channel, from_channels, glued
from rolecall.readers.vendors.words import column, word_pieces


def read_elevenlabs(document: Json) -> list[Recording]:
    separate = [transcript["words"] for transcript in document.get("transcripts") or ()]
    channels = enumerate(separate) if separate else by_channel(document["words"], "channel_index")
    return from_channels(((name, _words(items)) for name, items in channels), shared_labels=True)


def _words(items: list[Json]) -> list[Piece]:
    """Spaces are items too, so two words with nothing between them are parts of one."""
    are_words = [kind in ("word", None) for kind in column(items, "type")]
    words = list(compress(items, are_words))
    pieces = word_pieces(words, [word["text"] for word in words], "start", "end", "speaker_id")
    if any(map(and_, are_words, are_words[1:])) and "spacing" in column(items, "type"):
        for piece, follows_word in zip(pieces, compress([True, *are_words], are_words), strict=True):
            piece.text = piece.text if follows_word else f" {piece.text}"
        return glued(pieces)
    return pieces
