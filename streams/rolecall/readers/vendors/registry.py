"""The formats of JSON."""

from rolecall.readers import json_records
from rolecall.readers.captions import other_formats
from rolecall.readers.json_shapes import ROW_LISTS, json_format
from rolecall.readers.vendors import (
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

# The first that fits is taken, so the particular come before the general.
JSON_FORMATS = (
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
)
