import random

import pytest

from tests.streams.readers import writers


@pytest.mark.parametrize("name", ["srt", "zoom-vtt", "csv"])
def test_the_parts_of_joined_files_are_not_mixed(reading, name):
    said = writers.conversation(0) + writers.conversation(1)
    result = reading(writers.write(name, said))
    assert [u.text for u in result.utterances] == [sentence.text for sentence in said]
    assert result.times[-1][1] == pytest.approx(said[39].end + said[-1].end)
    assert "clock starts again" in result.warnings


@pytest.mark.parametrize("key", [lambda s: s.speaker, lambda s: -s.start, lambda s: random.Random(s.text).random()])
def test_rows_in_any_other_order_are_sorted(reading, key):
    said = writers.conversation(0, sentences=80)
    assert reading(writers.write("csv", sorted(said, key=key))).times == [(s.start, s.end) for s in said]


def test_channels_with_only_end_times_are_merged_by_those(reading):
    results = [
        {"alternatives": [{"transcript": text}], "resultEndTime": f"{end}s", "channelTag": channel}
        for text, end, channel in [("One. Two.", 1, 1), ("Four.", 5, 1), ("Three.", 3, 2)]
    ]
    assert [text for _, text in reading({"results": results}).said] == ["One.", "Two.", "Three.", "Four."]
