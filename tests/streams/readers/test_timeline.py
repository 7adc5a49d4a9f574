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


@pytest.mark.parametrize("name", ["zoom-vtt", "csv", "openai"])
@pytest.mark.parametrize("scale", [0, 0.01])
def test_times_that_nobody_could_keep_to_are_left_out(reading, name, scale):
    def squeezed(part):
        return part._replace(start=part.start * scale, end=part.end * scale)

    said = [squeezed(s)._replace(words=list(map(squeezed, s.words))) for s in writers.conversation(0)]
    result = reading(writers.write(name, said))
    assert (set(result.times), len(result.times)) == ({(None, None)}, len(said))
    assert "implausible" in result.warnings


def test_one_endless_cue_loses_only_its_end(reading):
    result = reading("00:01.000 --> 00:02.000\nOne.\n\n00:03.000 --> 99:59:59.000\nTwo.\n")
    assert (result.times, "implausible" in result.warnings) == ([(1, 2), (3, None)], True)


def test_a_mistyped_time_does_not_cost_the_later_ones(reading):
    result = reading("".join(f"[{time}] Ada: Yes.\n" for time in ("00:01", "50:05", "00:09", "00:12")))
    assert [start for start, _ in result.times] == [1, None, 9, 12]


@pytest.mark.parametrize("name", ["srt", "plain", "csv", "openai", "stm"])
def test_any_format_warns_when_one_label_holds_all_the_speech(reading, name):
    said = [s._replace(speaker=0, words=[w._replace(speaker=0) for w in s.words]) for s in writers.conversation(0)]
    assert "one label holds all the speech" in reading(writers.write(name, said)).warnings
