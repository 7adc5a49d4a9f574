"""The formats of whole documents: how each is recognised, and which function reads it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from rolecall.readers.speech import Transcript
from rolecall.readers.vendors import Json


class Format(NamedTuple):
    reader: str
    """`module:function`, imported when first needed."""
    signs: tuple[str, ...] = ()
    """For JSON: paths of keys, any one of which marks the format; `+` joins two. A list stands for its first items."""

    def load(self) -> Callable[[Any], list[Transcript]]:
        module, _, function = self.reader.partition(":")
        reader: Callable[[Any], list[Transcript]] = getattr(import_module(f"rolecall.readers.{module}"), function)
        return reader


ROW_LISTS = (
    "segments",
    "utterances",
    "transcript",
    "turns",
    "sentences",
    "entries",
    "dialogue",
    "audio_segments",
    "words",
)

# The first that fits is taken, so the particular come before the general.
JSON_FORMATS = {
    "aws-transcribe": Format("vendors.aws:read_transcribe", ("results.items", "results.channel_labels")),
    "aws-call-analytics": Format("vendors.aws:read_call_analytics", ("Transcript.Content",)),
    "aws-healthscribe": Format("vendors.aws:read_healthscribe", ("Conversation.TranscriptSegments",)),
    "aws-data-automation": Format(
        "vendors.aws:read_data_automation", ("audio_segments.start_timestamp_millis", "chapters.audio_segments")
    ),
    "deepgram": Format("vendors.deepgram:read_deepgram", ("channels.alternatives",)),
    "speechmatics": Format("vendors.speechmatics:read_speechmatics", ("results.alternatives.content", "words.name")),
    "google": Format(
        "vendors.google:read_google",
        ("results.alternatives", "results.*.transcript", "results.*.inlineResult", "results.*.inline_result"),
    ),
    "azure": Format("vendors.azure:read_azure", ("recognizedPhrases", "combinedPhrases", "phrases.offsetMilliseconds")),
    "revai": Format("vendors.revai:read_revai", ("monologues",)),
    "assemblyai": Format(
        "vendors.assemblyai:read_assemblyai",
        ("acoustic_model", "audio_url+status", "audio_duration+confidence", "audio_duration+words.text"),
    ),
    "elevenlabs": Format("vendors.elevenlabs:read_elevenlabs", ("words.type", "words.speaker_id", "transcripts.words")),
    "podcast-json": Format("records:read_podcast", ("segments.body",)),
    "seglst": Format("records:read_records", ("segments.session_id",)),
    "whisper-chunks": Format("vendors.whisper:read_chunks", ("speakers.timestamp", "chunks.timestamp")),
    "whisper-cpp": Format("vendors.whisper:read_whisper_cpp", ("transcription.offsets",)),
    "whisperx": Format(
        "vendors.whisper:read_segments",
        ("segments.words.word", "segments.avg_logprob", "segments.tokens", "word_segments"),
    ),
    "records": Format("records:read_records", tuple(f"{key}.*" for key in ROW_LISTS)),
}
TEXT_FORMATS = {
    "vtt": Format("text.subtitles:read_subtitles"),
    "srt": Format("text.subtitles:read_subtitles"),
    "scc": Format("text.scc:read_scc"),
    "teams": Format("text.teams:read_teams"),
    "stm": Format("text.nist:read_stm"),
    "csv": Format("text.table:read_table"),
    "tsv": Format("text.table:read_table"),
    "text": Format("text.prose:read_prose"),
}
NAMES = ("events", "live", *JSON_FORMATS, *TEXT_FORMATS, "ctm", "docx")

# Other names for the same readers.
ALIASES = {
    "jsonl": "events",
    "webvtt": "vtt",
    "whisper": "whisperx",
    "openai": "whisperx",
    "aws": "aws-transcribe",
    **dict.fromkeys(("plain", "txt", "otter", "meet"), "text"),
}

_ITEMS_TRIED = 20
_DEEPEST_ENVELOPE = 3
# These mark one segment, which may have a list of words too.
_ROW_FIELDS = ("speaker", "participant", "start", "start_time", "seq")
_ENVELOPES = ("response", "result", "output", "data", "transcription", "transcript", "results")


def find_json_format(document: Json, wanted: str | None = None) -> tuple[str, Json] | None:
    """A document's format, and the document without the envelopes that APIs put round it."""
    if not document.keys().isdisjoint(_ROW_FIELDS) and not any(
        isinstance(document.get(key), list | dict) for key in (*ROW_LISTS, *_ENVELOPES) if key != "words"
    ):
        return None
    layers = [document]
    for depth in range(_DEEPEST_ENVELOPE):
        layers += [
            inner for key in _ENVELOPES if depth < len(layers) and isinstance(inner := layers[depth].get(key), dict)
        ]
    for name, candidate in JSON_FORMATS.items():
        for layer in layers if wanted in (None, name) else ():
            if any(all(_has(layer, path.split(".")) for path in sign.split("+")) for sign in candidate.signs):
                return name, layer
    return None


def _has(value: Any, path: list[str]) -> bool:
    if not path:
        return True
    if isinstance(value, list):
        return any(isinstance(item, dict) and _has(item, path) for item in value[:_ITEMS_TRIED])
    if not isinstance(value, dict):
        return False
    if path[0] == "*":
        return _has(list(value.values()), path[1:])
    return path[0] in value and _has(value[path[0]], path[1:])
