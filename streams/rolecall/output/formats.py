"""The names of the output formats."""

from enum import StrEnum


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    TOPICS_CSV = "topics-csv"
    UTTERANCES_CSV = "utterances-csv"
    VTT = "vtt"
    SRT = "srt"
    MARKDOWN = "markdown"
    VTT_CHAPTERS = "vtt-chapters"
    JSON_CHAPTERS = "json-chapters"
    YOUTUBE_CHAPTERS = "youtube-chapters"
    NONE = "none"
