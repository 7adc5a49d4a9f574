"""Speechmatics, in its current format and its first."""

from rolecall.readers.labels import label
from rolecall.readers.speech import Piece, Transcript
from rolecall.readers.times import seconds, span
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import assign_speakers, from_channels


def read_speechmatics(document: Json) -> list[Transcript]:
    if "results" not in document:
        return _read_first_format(document)
    return from_channels((result.get("channel"), result_pieces(result)) for result in document["results"])


def result_pieces(result: Json) -> list[Piece]:
    """An `entity` is a word too: its nested spoken and written forms are copies."""
    if not result.get("alternatives"):
        return []
    best = result["alternatives"][0]
    start, end = seconds(result.get("start_time")), seconds(result.get("end_time"))
    return [Piece(best["content"], start, end, label(best.get("speaker")))]


def _read_first_format(document: Json) -> list[Transcript]:
    words = [Piece(word["name"], *span(word["time"], word["duration"])) for word in document["words"]]
    turns = [
        (float(turn["time"]), float(turn["time"]) + float(turn["duration"]), label(turn["name"]))
        for turn in document.get("speakers") or ()
    ]
    assign_speakers(words, turns)
    return [Transcript([words], diarized=True)]
