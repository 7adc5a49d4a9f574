"""Whisper and its descendants: WhisperX, OpenAI's diarized output, whisper.cpp and insanely-fast-whisper."""

from rolecall.readers.labels import label
from rolecall.readers.recording import Piece, Recording
from rolecall.readers.sentences import has_word
from rolecall.readers.text.notes import spoken_by, without_notes
from rolecall.readers.times import MILLISECONDS, seconds
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import glued


def read_segments(document: Json) -> list[Recording]:
    segments = document.get("segments") or [{"words": document.get("word_segments")}]
    return [Recording([[piece for segment in segments for piece in segment_pieces(segment)]], diarized=True)]


def segment_pieces(segment: Json) -> list[Piece]:
    """The words, where they have speakers and none is missing. Else the text, which some variants alone punctuate."""
    start, end = seconds(segment.get("start")), seconds(segment.get("end"))
    speaker = label(segment.get("speaker", segment.get("speaker_id", segment.get("speaker_label"))))
    words = segment.get("words") or ()
    speakers = {word.get("speaker") for word in words} - {None}
    if speaker and "text" in segment and speaker not in map(label, speakers):
        speakers = set()  # editors rename or correct a segment's speaker, and leave its words as they were
    is_partial = len(speakers) == 1 and len(words) < len((segment.get("text") or "").split())
    if not words or is_partial or (not speakers and "text" in segment):
        speaker, text = spoken_by(label(speakers.pop()) if speakers else speaker, segment.get("text") or "")
        return [Piece(text, start, end, speaker)]
    pieces = []
    for word in words:
        # WhisperX leaves numerals with no time or speaker, so they follow the word before.
        if word.get("speaker") is not None:
            speaker = label(word["speaker"])
        text = without_notes(word["word"] if "word" in word else word["text"])
        pieces.append(Piece(text, seconds(word.get("start")), seconds(word.get("end")), speaker))
    if sum(piece.text.startswith(" ") for piece in pieces) > len(pieces) / 4:  # Whisper's own " co", "-founder"
        pieces = glued(pieces) or pieces
    if pieces[0].start is None:
        pieces[0].start = start
    if pieces[-1].end is None:
        pieces[-1].end = end
    return _respaced(pieces, segment.get("text") or "")


def _respaced(pieces: list[Piece], text: str) -> list[Piece]:
    """In Chinese and Japanese, WhisperX aligns single characters, even those of a Latin word or a number."""
    if text.isascii() or len(pieces) <= len(text.split()):
        return pieces
    joined = pieces[:1]
    for piece in pieces[1:]:
        last = joined[-1]
        both = last.text + piece.text
        if both.isascii() and has_word(piece.text) and len(both) < 40 and both in text:
            last.text, last.end = both, piece.end or last.end
        else:
            joined.append(piece)
    return joined


def read_chunks(document: Json) -> list[Recording]:
    """`speakers` repeats `chunks` with labels, and is empty without diarization."""
    pieces = []
    for chunk in document.get("speakers") or document["chunks"]:
        start, end = chunk["timestamp"]
        pieces.append(Piece(without_notes(chunk["text"]), seconds(start), seconds(end), label(chunk.get("speaker"))))
    return [Recording([pieces], diarized=True)]


def read_whisper_cpp(document: Json) -> list[Recording]:
    pieces = [
        Piece(
            without_notes(segment["text"]),
            seconds(segment["offsets"]["from"], MILLISECONDS),
            seconds(segment["offsets"]["to"], MILLISECONDS),
            label(segment.get("speaker")),
        )
        for segment in document["transcription"]
    ]
    return [Recording([pieces], diarized=True)]
