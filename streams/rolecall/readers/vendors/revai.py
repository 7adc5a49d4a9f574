"""Rev.ai, and Rev's human transcripts, which have the same shape."""

from rolecall.readers.labels import label
from rolecall.readers.recording import Person, Piece, Recording
from rolecall.readers.times import seconds
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import glued


def read_revai(document: Json) -> list[Recording]:
    transcript = Recording([[]], overlaps=True)
    names = {label(speaker.get("id")): speaker.get("name") for speaker in document.get("speakers") or ()}
    for monologue in document["monologues"]:
        speaker = label(monologue.get("speaker"))
        name = label(monologue.get("speaker_name") or (monologue.get("speaker_info") or {}).get("display_name"))
        if speaker and (name := name or label(names.get(speaker))):
            transcript.people[speaker] = Person(name)
        elements = monologue["elements"]
        pieces = [Piece(" ") if element.get("value") == " " else _element(element, speaker) for element in elements]
        has_spaces = any(" " in (element.get("value") or "") for element in elements)
        transcript.tracks[0] += glued(pieces) if has_spaces else pieces
    transcript.diarized = True
    return [transcript]


def _element(element: Json, speaker: str | None) -> Piece:
    text = element.get("value") or ""
    if element.get("type") in ("unknown", "tag") or (text.startswith("<") and text.endswith(">")):  # <laugh>
        return Piece(" ")
    start, end = element.get("ts", element.get("timestamp")), element.get("end_ts", element.get("end_timestamp"))
    return Piece(text, seconds(start), seconds(end), speaker)
