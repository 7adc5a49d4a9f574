import gzip
import json

from rolecall.events import Close, Utterance
from rolecall.limits import MAX_EVENT_BYTES


def line(**fields):
    return json.dumps({"conversation_id": "a", "text": "Hello."} | fields).encode() + b"\n"


def test_events_pass_unchanged_with_or_without_a_type(reading):
    result = reading(line(text="One. Two.") + line(conversation_id="b", speaker=0) + line(type="close"))
    assert result.events == [Utterance("a", "One. Two."), Utterance("b", "Hello.", speaker="0"), Close("a")]


def test_bad_lines_are_placed_and_the_rest_is_read(reading):
    result = reading(
        b"oops\n" + line() + b'\n{"text": "Whose?", "seq": 1}\n{"text": "\xff"}\r\n' + line(seq=-1) + line()
    )
    assert [rejected.source.rpartition(":")[2] for rejected in result.rejected] == ["1", "4", "5", "6"]
    assert [rejected.original_encoding for rejected in result.rejected] == ["utf-8", "utf-8", "base64", "utf-8"]
    assert len(result.events) == 2


def test_a_large_file_comes_in_bounded_batches_that_know_their_lines(reading):
    result = reading(gzip.compress(b"".join(line(seq=seq) for seq in range(30_000))))
    assert [event.seq for event in result.events] == list(range(30_000))
    assert max(len(batch.events) for batch in result.batches) < 10_000
    batch = result.batches[-1]
    refused = batch.reject(len(batch.events) - 1, "why")
    assert (refused.source.rpartition(":")[2], refused.original) == ("30000", line(seq=29_999).decode().strip())


def test_a_refusal_allows_for_empty_lines(reading):
    [batch] = reading(line() + b"\n\n" + line(seq=4)).batches
    assert batch.reject(1, "why").source.endswith(":4")


def test_an_overlong_line_is_refused_alone(reading):
    result = reading(line() + line(text="x" * 3 * MAX_EVENT_BYTES) + line())
    assert len(result.events) == 2
    assert "longer than the limit" in result.reasons


def test_a_file_that_names_no_conversation_gets_its_stem_and_a_hash(reading):
    first, second = (
        reading(f'{{"speaker": "A", "text": "{text}"}}\nbad\n', name="talk.jsonl") for text in ("One. Two.", "Three.")
    )
    assert first.said == [("A", "One. Two.")]
    assert first.events[0].conversation_id.startswith("talk-")
    assert first.events[0].conversation_id != second.events[0].conversation_id


def test_events_in_an_array(reading):
    assert reading([{"conversation_id": "a", "text": "One. Two."}]).events == [Utterance("a", "One. Two.")]


def test_what_came_before_a_cut_in_a_gzip_file_is_kept(reading):
    packed = gzip.compress(b"".join(line(seq=seq) for seq in range(30_000)))
    result = reading(packed[: len(packed) // 2])
    assert len(result.events) > 10_000
    assert "cut short" in result.reasons
