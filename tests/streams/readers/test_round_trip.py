"""Write a conversation in a format, and read the same one back."""

import gzip
import json
import random

import pytest

from rolecall.events import decode_event, encode_event
from tests.streams.readers import writers
from tests.streams.readers.readings import numbered

SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "empty lines round it": lambda text: f"\n\n{text}\n\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", writers.FORMATS)
def test_words_speakers_and_times_survive(reading, name, seed):
    said = writers.conversation(seed, begin=(0.0, 3550.0, 990.0, 7300.0)[seed])
    result = reading(writers.write(name, said))
    assert result.reasons == result.warnings == ""
    assert [u.text for u in result.utterances] == [sentence.text for sentence in said]
    assert numbered(u.speaker for u in result.utterances) == numbered(sentence.speaker for sentence in said)
    if name not in writers.UNTIMED_WRITERS:
        assert result.times == [(sentence.start, sentence.end) for sentence in said]


@pytest.mark.parametrize("name", writers.FORMATS)
def test_how_a_file_was_saved_makes_no_difference(reading, name):
    text = writers.write(name, writers.conversation(5, sentences=12))
    clean = reading(text)
    for way, save in SAVED.items():
        result = reading(save(text))
        assert (result.said, result.times, result.reasons) == (clean.said, clean.times, ""), way


@pytest.mark.parametrize("name", ["zoom-vtt", "srt", "csv", "otter", "plain", "stm", "whisperx"])
def test_windows_encoding(reading, name):
    text = writers.write(name, writers.conversation(6))
    assert reading(text.encode("cp1252")).events == reading(text).events


@pytest.mark.parametrize("name", writers.JSON_WRITERS)
def test_indented_json(reading, name):
    document = writers.JSON_WRITERS[name](writers.conversation(7, sentences=12))
    assert reading(json.dumps(document, indent=2)).said == reading(document).said != []


@pytest.mark.parametrize("name", writers.FORMATS)
def test_a_damaged_file_gives_valid_events_or_a_reason(reading, name):
    rng = random.Random(name)
    data = writers.write(name, writers.conversation(8, sentences=9)).encode()
    junk = [b"", b'"', b"null", b"\n", b"[]", b"{", b"-", b":", b"1e999", b"\\ud800", b"\xff", b"9" * 400, b"(", b">>"]
    for _ in range(25):
        place = rng.randrange(len(data))
        result = reading(data[:place] + rng.choice(junk) + data[place + rng.choice([0, 1, 5, len(data)]) :])
        assert result.utterances or result.rejected
        assert [decode_event(encode_event(event)) for event in result.events] == result.events


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@pytest.mark.parametrize("name", [*writers.JSON_WRITERS, *writers.LIVE_WRITERS])
def test_a_field_of_the_wrong_type_gives_valid_events_or_a_reason(reading, name):
    rng = random.Random(name)
    for _ in range(40):
        document = (writers.JSON_WRITERS | writers.LIVE_WRITERS)[name](writers.conversation(9, sentences=2))
        holder, key = rng.choice(list(_places(document)))
        holder[key] = rng.choice([None, 7, -1e300, "", "x" * 600, [], [1], {}, {"a": 1}, True, "\ud800"])
        result = reading(document)
        assert result.utterances or result.rejected
        assert [decode_event(encode_event(event)) for event in result.events] == result.events
