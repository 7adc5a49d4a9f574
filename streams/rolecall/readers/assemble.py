"""Turns a transcript's pieces into events."""

from rolecall.errors import InputError
from rolecall.events import Event, Open, Utterance
from rolecall.limits import MAX_LABEL_LENGTH, MAX_SPEAKERS
from rolecall.readers.diarization import absorb_stray_labels, diarization_warnings, distinct_tracks
from rolecall.readers.labels import introduce, person_behind, valid_text
from rolecall.readers.order import continue_clock, in_time_order
from rolecall.readers.recording import Person, Recording
from rolecall.readers.regroup import regroup


def assemble(transcript: Recording, conversation_id: str) -> list[Event]:
    """An `open`, what is known of the speakers, and the utterances; or nothing, if there is no speech."""
    tracks = [regroup(track, diarized=transcript.diarized, overlaps=transcript.overlaps) for track in transcript.tracks]
    tracks, warnings = distinct_tracks([track for track in tracks if track])
    if len(tracks) == 1:
        warnings += continue_clock(tracks[0])
    speech = in_time_order(tracks)
    if not speech:
        return []
    if transcript.diarized:
        absorb_stray_labels(speech)
    speakers = [speaker for speaker in dict.fromkeys(piece.speaker for piece in speech) if speaker is not None]
    _check_labels([conversation_id, *speakers])
    if transcript.diarized:
        warnings += diarization_warnings(speech)
    title = valid_text((transcript.title or transcript.name or "")[:MAX_LABEL_LENGTH]) or None
    events: list[Event] = [Open(conversation_id, title=title, warnings=(*transcript.warnings, *warnings))]
    for speaker in speakers:
        person = person_behind(speaker, display_names=transcript.display_names)
        if stated := transcript.people.get(speaker):
            named = person_behind(stated.name, display_names=True) if stated.name else person
            person = Person(named.name or person.name, stated.title or named.title or person.title)
        events += introduce(conversation_id, speaker, person)
    events += [
        Utterance(conversation_id, valid_text(piece.text), seq, piece.speaker, piece.start, piece.end)
        for seq, piece in enumerate(speech)
    ]
    return events


def _check_labels(labels: list[str]) -> None:
    if len(labels) - 1 > MAX_SPEAKERS:
        raise InputError(f"the conversation has {len(labels) - 1:,} speakers, and the limit is {MAX_SPEAKERS:,}")
    for text in labels:
        if len(text) > MAX_LABEL_LENGTH or valid_text(text) != text:
            raise InputError(f"the label {text[:30]!a} is not valid text of at most {MAX_LABEL_LENGTH} characters")
