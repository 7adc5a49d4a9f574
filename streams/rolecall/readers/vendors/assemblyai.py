"""AssemblyAI."""

from rolecall.errors import InputError
from rolecall.readers.labels import label
from rolecall.readers.recording import Piece, Recording
from rolecall.readers.times import MILLISECONDS
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import from_channels
from rolecall.readers.vendors.words import word_pieces


def read_assemblyai(document: Json) -> list[Recording]:
    if document.get("status") in ("error", "queued", "processing"):
        raise InputError(f"the AssemblyAI job has no transcript: {document.get('error') or document['status']}")
    # Speaker identification puts its names on the utterances, so they come first.
    turns = next(filter(None, map(document.get, ("utterances", "words", "sentences", "paragraphs"))), [document])
    words = [word for turn in turns for word in turn.get("words") or [turn]]
    pieces = timed_words(words)
    channels, first = [], 0
    for turn in turns:
        some = pieces[first : (first := first + len(turn.get("words") or [turn]))]
        channels.append((turn.get("channel"), some))
        if "speaker" in turn and turn["speaker"] != words[first - 1].get("speaker"):
            for piece in some:
                piece.speaker = label(turn["speaker"])
    return from_channels(channels, shared_labels=True)


def timed_words(words: list[Json]) -> list[Piece]:
    return word_pieces(words, [word["text"] or "" for word in words], "start", "end", "speaker", MILLISECONDS)
