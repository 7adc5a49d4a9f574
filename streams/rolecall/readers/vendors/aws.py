"""Amazon Transcribe, its Call Analytics, Contact Lens, HealthScribe and Bedrock Data Automation."""

from rolecall.readers.labels import label
from rolecall.readers.recording import Person, Piece, Recording
from rolecall.readers.times import MILLISECONDS, seconds
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import assign_speakers, by_channel, from_channels
from rolecall.readers.vendors.words import word_pieces


def read_transcribe(document: Json) -> list[Recording]:
    results = document["results"]
    channels = (results.get("channel_labels") or {}).get("channels") or [results]
    diarized = results.get("speaker_labels") or {}
    turns = [
        (float(turn["start_time"]), float(turn["end_time"]), label(turn.get("speaker_label")))
        for part in (diarized if isinstance(diarized, list) else [diarized])
        for turn in part.get("segments") or ()
    ]
    tracks = [
        (name or channel.get("channel_label"), _items(items))
        for channel in channels
        for name, items in by_channel(channel["items"], "channel_label")
    ]
    if turns and len(tracks) == 1 and not any(word.speaker for word in tracks[0][1]):
        assign_speakers(tracks[0][1], turns)
    return from_channels(tracks)


def _items(items: list[Json]) -> list[Piece]:
    texts = [item["alternatives"][0]["content"] for item in items]
    return word_pieces(items, texts, "start_time", "end_time", "speaker_label")


def read_call_analytics(document: Json) -> list[Recording]:
    pieces = []
    # Contact Lens's real-time API pages its turns, among segments of other kinds.
    paged = [segment["Transcript"] for segment in document.get("Segments") or () if "Transcript" in segment]
    for turn in paged or document["Transcript"]:
        speaker = label(turn.get("ParticipantId") or turn.get("ParticipantRole"))
        start, end = (seconds(turn.get(key), MILLISECONDS) for key in ("BeginOffsetMillis", "EndOffsetMillis"))
        pieces.append(Piece(turn.get("Content") or "", start, end, speaker, is_new=True))
    people = {
        participant["ParticipantId"]: Person(title=participant.get("ParticipantRole"))
        for participant in document.get("Participants") or ()
        if "ParticipantId" in participant
    }
    return [Recording([pieces], people=people, overlaps=True)]


def read_healthscribe(document: Json) -> list[Recording]:
    pieces = [
        Piece(
            segment["Content"],
            seconds(segment.get("BeginAudioTime")),
            seconds(segment.get("EndAudioTime")),
            label((segment.get("ParticipantDetails") or {}).get("ParticipantRole")),
        )
        for segment in document["Conversation"]["TranscriptSegments"]
    ]
    return [Recording([pieces], overlaps=True)]


def read_data_automation(document: Json) -> list[Recording]:
    """For a video, each chapter has its own segments."""
    segments = []
    parts = [document] if "audio_segments" in document else document["chapters"]
    for segment in (segment for part in parts for segment in part.get("audio_segments") or ()):
        start, end = (seconds(segment.get(f"{key}_timestamp_millis"), MILLISECONDS) for key in ("start", "end"))
        speaker = label((segment.get("speaker") or {}).get("speaker_label"))
        channel = (segment.get("channel") or {}).get("channel_label")
        segments.append((channel, [Piece(segment.get("text") or "", start, end, speaker)]))
    return from_channels(segments, shared_labels=True)
