"""The registry of formats that are read as whole documents."""

from pathlib import Path

from rolecall.errors import InputError
from rolecall.readers import json_records
from rolecall.readers.captions import other_formats, scc, subtitles, ttml
from rolecall.readers.document import Document, Format
from rolecall.readers.json_shapes import ROW_LISTS, json_format
from rolecall.readers.recording import Recording
from rolecall.readers.text import nist, not_speech, own_exports, table, teams
from rolecall.readers.vendors import (
    Json,
    assemblyai,
    aws,
    azure,
    deepgram,
    elevenlabs,
    funasr,
    google,
    podcast,
    revai,
    speechmatics,
    whisper,
)


def _read_prose(document: Document) -> list[Recording]:
    """Imported when needed, since its patterns take as long to compile as all the other readers'."""
    from rolecall.readers.text.prose import read_prose

    return read_prose(document)


# The first that fits is taken, so the particular come before the general.
FORMATS = (
    json_format("aws-transcribe", aws.read_transcribe, "results.items", "results.channel_labels"),
    json_format("aws-call-analytics", aws.read_call_analytics, "Transcript.Content", "Segments.Transcript.Content"),
    json_format("aws-healthscribe", aws.read_healthscribe, "Conversation.TranscriptSegments"),
    json_format(
        "aws-data-automation",
        aws.read_data_automation,
        "audio_segments.start_timestamp_millis",
        "chapters.audio_segments",
    ),
    json_format("deepgram", deepgram.read_deepgram, "channels.alternatives"),
    json_format("speechmatics", speechmatics.read_speechmatics, "results.alternatives.content", "words.name"),
    json_format(
        "google",
        google.read_google,
        "results.alternatives",
        "results.*.transcript",
        "results.*.error",
        "results.*.inlineResult",
        "results.*.inline_result",
    ),
    json_format("azure", azure.read_azure, "recognizedPhrases", "combinedPhrases", "phrases.offsetMilliseconds"),
    json_format("revai", revai.read_revai, "monologues"),
    json_format(
        "assemblyai",
        assemblyai.read_assemblyai,
        "acoustic_model",
        "audio_url+status",
        "audio_duration+confidence",
        "audio_duration+words.text",
    ),
    json_format("elevenlabs", elevenlabs.read_elevenlabs, "words.type", "words.speaker_id", "transcripts.words"),
    json_format("podcast-json", podcast.read_podcast_json, "segments.body"),
    json_format("funasr", funasr.read_funasr, "sentence_info", "key+text+timestamp"),
    json_format("json3", other_formats.read_json3, "wireMagic", "events.segs", "events.tStartMs"),
    json_format("fireflies", json_records.read_fireflies, "sentences.speaker_name"),
    json_format("seglst", json_records.read_records, "segments.session_id"),
    json_format("whisper-chunks", whisper.read_chunks, "speakers.timestamp", "chunks.timestamp"),
    json_format("whisper-cpp", whisper.read_whisper_cpp, "transcription.offsets"),
    json_format(
        "whisperx",
        whisper.read_segments,
        "segments.words.word",
        "segments.avg_logprob",
        "segments.tokens",
        "word_segments",
    ),
    json_format("records", json_records.read_records, *(f"{key}.*" for key in ROW_LISTS)),
    Format("rolecall", own_exports.is_own_export, own_exports.read_own_export),
    Format("ttml", ttml.is_ttml, ttml.read_ttml),
    Format("podcast-html", podcast.is_podcast_html, podcast.read_podcast_html),
    Format("ass", other_formats.is_substation, other_formats.read_substation),
    Format("scc", scc.is_scc, scc.read_scc),
    Format("teams", teams.is_teams, teams.read_teams),
    Format("vtt", subtitles.is_webvtt, subtitles.read_subtitles),
    Format("srt", subtitles.is_srt, subtitles.read_subtitles),
    Format("csv", table.is_table, table.read_table),
    Format("ctm", nist.is_ctm, nist.read_ctm),
    Format("stm", nist.is_stm, nist.read_stm),
    Format("text", not_speech.is_speech, _read_prose),
)

# Other names for the same readers.
_ALIASES = {
    "webvtt": "vtt",
    "whisper": "whisperx",
    "openai": "whisperx",
    "aws": "aws-transcribe",
    "tsv": "csv",
    "ssa": "ass",
    "dfxp": "ttml",
    **dict.fromkeys(("plain", "txt", "otter", "meet"), "text"),
}
_BY_NAME = {entry.name: entry for entry in FORMATS}


def format_called(name: str) -> Format:
    if entry := _BY_NAME.get(_ALIASES.get(name, name)):
        return entry
    raise InputError(f"unknown input format {name!r}: use one of events, live, {', '.join(_BY_NAME)}, tsv, docx, xlsx")


def detect_format(document: Document) -> Format | None:
    is_json = document.json is not None
    return next((entry for entry in FORMATS if entry.is_json == is_json and entry.detect(document)), None)


def detect_json_format(value: Json) -> Format | None:
    return detect_format(Document(Path(), json=value))
