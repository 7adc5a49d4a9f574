import pytest

from rolecall.errors import EventError
from rolecall.events import Close, RecogniserMessage, Utterance
from rolecall.readers.live import decode_message


def test_the_key_names_the_conversation_of_our_own_events():
    assert decode_message("talk", b'{"text": "Hi."}', None) == Utterance("talk", "Hi.")
    assert decode_message("talk", b'{"type": "close"}', None) == Close("talk")


@pytest.mark.parametrize("text", ['{"type": "Begin", "id": "1"}', "1\n00:00:01,000 --> 00:00:02,000\nHi."])
def test_a_recogniser_message_is_kept_as_it_came(text):
    assert decode_message("talk", text.encode(), "socket-2") == RecogniserMessage("talk", text, "socket-2")


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        (None, b'{"type": "Begin", "id": "1"}', "message key"),
        (None, b'{"text": "Hi."}', "conversation_id"),
        ("talk", b'{"conversation_id": "talk", "text": 5}', r"\$.text"),
        ("talk", b'{"hello": 1}', "neither an event"),
        pytest.param("talk", b'{"type": "Begin", "id": "%s"}' % (b"\\n" * 400_000), "too long", id="long"),
        ("talk", b"hello", "not valid JSON"),
        ("talk", b"\xff", "not UTF-8"),
    ],
)
def test_the_cause_is_named(key, value, cause):
    with pytest.raises(EventError, match=cause):
        decode_message(key, value, None)
