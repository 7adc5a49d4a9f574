"""Writes a made-up conversation in every format, for the round-trip tests and the benchmark."""

import json

from tests.streams.readers.writers.documents import JSON_WRITERS, deepgram_channel, speechmatics_results
from tests.streams.readers.writers.live import LIVE_WRITERS, aws_live, azure_live
from tests.streams.readers.writers.speech import Word, clock, conversation, json_lines, words_of
from tests.streams.readers.writers.text import TIMED_TEXT_WRITERS, UNTIMED_WRITERS

__all__ = [
    "FORMATS",
    "JSON_WRITERS",
    "LIVE_WRITERS",
    "TIMED_TEXT_WRITERS",
    "UNTIMED_WRITERS",
    "Word",
    "aws_live",
    "azure_live",
    "clock",
    "conversation",
    "deepgram_channel",
    "json_lines",
    "speechmatics_results",
    "words_of",
    "write",
]

FORMATS = (*JSON_WRITERS, *LIVE_WRITERS, *TIMED_TEXT_WRITERS, *UNTIMED_WRITERS)


def write(name, said):
    if name in JSON_WRITERS:
        return json.dumps(JSON_WRITERS[name](said), ensure_ascii=False)
    if name in LIVE_WRITERS:
        return json_lines(LIVE_WRITERS[name](said))
    return (TIMED_TEXT_WRITERS | UNTIMED_WRITERS)[name](said)
