"""Deepgram."""

from rolecall.readers.labels import label
from rolecall.readers.recording import Piece, Recording
from rolecall.readers.times import seconds
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import from_channels
from rolecall.readers.vendors.words import word_pieces


def read_deepgram(document: Json) -> list[Recording]:
    return from_channels(enumerate(map(channel_words, document["channels"])))


def channel_words(channel: Json) -> list[Piece]:
    best = (channel["alternatives"] or [{}])[0]
    if not best.get("words") and best.get("paragraphs"):
        return [
            Piece(sentence["text"], seconds(sentence["start"]), seconds(sentence["end"]), label(part.get("speaker")))
            for part in best["paragraphs"]["paragraphs"]
            for sentence in part["sentences"]
        ]
    if not best.get("words"):
        return [Piece(best["transcript"])] if best.get("transcript") else []
    texts = [word.get("punctuated_word") or word["word"] for word in best["words"]]
    return word_pieces(best["words"], texts, "start", "end", "speaker")
