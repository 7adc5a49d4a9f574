"""AssemblyAI."""

from rolecall.errors import InputError
from rolecall.readers.labels import label
from rolecall.readers.recording import Piece, Recording
from rolecall.readers.times import MILLISECONDS, seconds
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import from_channels


def read_assemblyai(document: Json) -> list[Recording]:
    if document.get("status") in ("error", "queued", "processing"):
        raise InputError(f"the AssemblyAI job has no transcript: {document.get('error') or document['status']}")
    # Speaker identification puts its names on the utterances, so they come first.
    turns = next(filter(None, map(document.get, ("utterances", "words", "sentences", "paragraphs"))), [document])
    return from_channels(
        (
            (
                turn.get("channel"),
                [word_piece(word, turn.get("speaker", word.get("speaker"))) for word in turn.get("words") or [turn]],
            )
            for turn in turns
        ),
        shared_labels=True,
    )


def word_piece(word: Json, speaker: object) -> Piece:
    start, end = seconds(word.get("start"), MILLISECONDS), seconds(word.get("end"), MILLISECONDS)
    return Piece(word["text"] or "", start, end, label(speaker))
