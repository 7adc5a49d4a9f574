import base64

import pytest

from rolecall import Close, EventError, Open, Utterance
from rolecall.events import decode_event, encode_event
from rolecall.results import decode_result, encode_result, rejection


@pytest.mark.parametrize(
    ("data", "event"),
    [
        ('{"conversation_id": "c", "text": "Hi", "mood": "fine"}', Utterance("c", "Hi")),
        (
            '{"conversation_id": 17, "text": "Hi", "speaker": 0, "seq": "3", "end": "1.5"}',
            Utterance("17", "Hi", 3, "0", end=1.5),
        ),
        ('{"type": "open", "conversation_id": "c", "roster": null}', Open("c")),
        ('{"type": "close", "conversation_id": "c", "text": "bye"}', Close("c")),
    ],
)
def test_events_are_read_as_producers_write_them(data, event):
    assert decode_event(data) == event == decode_event(encode_event(event))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"{", "not valid JSON"),
        (b'{"conversation_id": "c", "text": "\xff"}', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[]", "JSON object"),
        (b'{"text": "Hi"}', "conversation_id"),
        (b'{"conversation_id": "c"}', "text"),
        (b'{"conversation_id": "c", "type": "pause"}', "unknown event type 'pause'"),
        (b'{"conversation_id": "c", "text": "Hi", "seq": -1}', "seq"),
        (b'{"conversation_id": "c", "text": "Hi", "start": "nan"}', "start"),
        (b'{"conversation_id": "c", "type": "speaker", "speaker": "A", "role": "boss"}', "role"),
        (b" " * 1_000_001, "limit"),
    ],
    ids=range(11),
)
def test_a_bad_event_is_refused_with_its_cause(data, cause):
    with pytest.raises(EventError, match=cause):
        decode_event(data)


def test_a_rejection_keeps_any_bytes_and_fits_a_kafka_message():
    assert rejection("why", "here", "naïve".encode()).original == "naïve"
    binary = decode_result(encode_result(rejection("why", "here", b"\xff\x00")))
    assert base64.b64decode(binary.original) == b"\xff\x00"
    huge = rejection("why", "here", b"\x01" * 2_000_000)
    assert huge.truncated
    assert len(encode_result(huge)) < 1_000_000


def test_an_id_depends_on_every_other_field():
    assert rejection("why", "here").id == rejection("why", "here").id != rejection("why", "there").id


def test_a_producers_own_fields_under_our_names_cost_it_nothing():
    opened = decode_event('{"type": "open", "conversation_id": "a", "title": "T", "date": "4 Jan", "source": {"x": 1}}')
    assert (opened.title, opened.date, opened.source, len(opened.warnings)) == ("T", None, None, 2)
    assert decode_event('{"type": "open", "conversation_id": "a", "date": "2026-03-31T20:00:00Z"}').date == "2026-03-31"
    assert decode_event('{"conversation_id": "a", "text": "Hi.", "opens": true}').opens is None
