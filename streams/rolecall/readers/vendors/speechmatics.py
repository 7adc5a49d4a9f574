"""Speechmatics, in its current format and its first."""

from collections.abc import Iterable
from itertools import groupby

from rolecall.readers.labels import label
from rolecall.readers.recording import Piece, Recording
from rolecall.readers.times import seconds, span
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import assign_speakers, from_channels

_LONGEST_COMPOUND = 100  # characters


def read_speechmatics(document: Json) -> list[Recording]:
    if "results" not in document:
        return _read_first_format(document)
    channels = groupby(document["results"], key=lambda result: result.get("channel"))
    return from_channels((channel, result_pieces(results)) for channel, results in channels)


def result_pieces(results: Iterable[Json]) -> list[Piece]:
    """An `entity` is a word too: its nested spoken and written forms are copies."""
    pieces: list[Piece] = []
    opening, joins = "", False
    for result in results:
        if not result.get("alternatives"):
            if result.get("type") == "speaker_change":
                pieces.append(Piece("", is_new=True))
            continue
        best, side = result["alternatives"][0], result.get("attaches_to")
        text, end = opening + best["content"], seconds(result.get("end_time"))
        if side == "next":
            opening = text
            continue
        if pieces and (joins or side == "both") and len(pieces[-1].text) < _LONGEST_COMPOUND:
            pieces[-1].text, pieces[-1].end = pieces[-1].text + text, end
        else:
            pieces.append(Piece(text, seconds(result.get("start_time")), end, label(best.get("speaker"))))
        opening, joins = "", side == "both"
    return pieces


def _read_first_format(document: Json) -> list[Recording]:
    words = [Piece(word["name"], *span(word["time"], word["duration"])) for word in document["words"]]
    turns = [
        (float(turn["time"]), float(turn["time"]) + float(turn["duration"]), label(turn["name"]))
        for turn in document.get("speakers") or ()
    ]
    assign_speakers(words, turns)
    return [Recording([words], diarized=True)]
