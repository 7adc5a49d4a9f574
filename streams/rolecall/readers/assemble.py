"""Turns a transcript's pieces into events."""

from typing import cast, get_args

from rolecall.errors import InputError
from rolecall.events import Event, Open, Role, SpeakerUpdate, Utterance
from rolecall.limits import MAX_LABEL_LENGTH, MAX_SPEAKERS
from rolecall.readers.diarization import absorb_stray_labels, diarization_warnings, distinct_tracks
from rolecall.readers.labels import person_behind
from rolecall.readers.regroup import regroup
from rolecall.readers.speech import Person, Piece, Transcript


def assemble(transcript: Transcript, conversation_id: str) -> list[Event]:
    """An `open`, what is known of the speakers, and the utterances; or nothing, if there is no speech."""
    tracks = [regroup(track, diarized=transcript.diarized, overlaps=transcript.overlaps) for track in transcript.tracks]
    tracks, warnings = distinct_tracks([track for track in tracks if track])
    speech = _in_time_order(tracks)
    if not speech:
        return []
    if transcript.diarized:
        absorb_stray_labels(speech)
    speakers = [speaker for speaker in dict.fromkeys(piece.speaker for piece in speech) if speaker is not None]
    _check_labels([conversation_id, *speakers])
    if transcript.diarized:
        warnings += diarization_warnings(speech)
    title = transcript.title and _valid(transcript.title[:MAX_LABEL_LENGTH])
    events: list[Event] = [Open(conversation_id, title=title, warnings=(*transcript.warnings, *warnings))]
    for speaker in speakers:
        person = person_behind(speaker, display_names=transcript.display_names)
        if stated := transcript.people.get(speaker):
            person = Person(stated.name or person.name, stated.title or person.title)
        events += introduce(conversation_id, speaker, person)
    events += [
        Utterance(conversation_id, _valid(piece.text), seq, piece.speaker, piece.start, piece.end)
        for seq, piece in enumerate(speech)
    ]
    return events


def introduce(conversation_id: str, speaker: str, person: Person) -> list[Event]:
    """The `speaker` event that says what is known of a person, if anything is."""
    if not (person.name or person.title):
        return []
    name, title = (text and _valid(text[:MAX_LABEL_LENGTH]) for text in (person.name, person.title))
    role = cast("Role", title.lower()) if title and title.lower() in get_args(Role) else None
    return [SpeakerUpdate(conversation_id, speaker, name=name, role=role, title=title)]


def _in_time_order(tracks: list[list[Piece]]) -> list[Piece]:
    """Sort stably. An utterance with no start stays behind the one before it."""
    speech, starts = [], []
    for track in tracks:
        start = float("-inf")
        for piece in track:
            start = start if piece.start is None else piece.start
            starts.append(start)
        speech += track
    return [speech[index] for index in sorted(range(len(speech)), key=starts.__getitem__)]


def _check_labels(labels: list[str]) -> None:
    if len(labels) - 1 > MAX_SPEAKERS:
        raise InputError(f"the conversation has {len(labels) - 1:,} speakers, and the limit is {MAX_SPEAKERS:,}")
    for text in labels:
        if len(text) > MAX_LABEL_LENGTH or _valid(text) != text:
            raise InputError(f"the label {text[:30]!a} is not valid text of at most {MAX_LABEL_LENGTH} characters")


def _valid(text: str) -> str:
    """JSON can hold half of a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
