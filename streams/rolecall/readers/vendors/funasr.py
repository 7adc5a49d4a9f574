"""FunASR."""

from rolecall.readers.recording import Piece, Recording
from rolecall.readers.times import MILLISECONDS, seconds
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.words import word_pieces


def read_funasr(document: Json) -> list[Recording]:
    """Without `sentence_info` there is only a time for each token, and the punctuated text does not show which."""
    if sentences := document.get("sentence_info"):
        texts = [sentence["text"] if "text" in sentence else sentence["sentence"] for sentence in sentences]
        return [Recording([word_pieces(sentences, texts, "start", "end", "spk", MILLISECONDS)], diarized=True)]
    times, tokens = document.get("timestamp") or [[None, None]], document["text"].split()
    if len(tokens) != len(times):
        times, tokens = [[times[0][0], times[-1][1]]], [document["text"]]
    pieces = [
        Piece(token, seconds(start, MILLISECONDS), seconds(end, MILLISECONDS))
        for token, (start, end) in zip(tokens, times, strict=True)
    ]
    return [Recording([pieces])]
