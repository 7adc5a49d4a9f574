"""The traps in recognisers' JSON. The plain cases are in the round-trip tests."""

import pytest

from tests.streams.readers import writers


def test_whisperx_keeps_untimed_words_and_splits_where_word_labels_change(reading):
    words = [
        {"word": "2024", "start": float("nan")},
        {"word": "ended.", "start": 1.5, "end": 2, "speaker": "SPEAKER_00"},
        {"word": "In", "start": 2.2, "end": 2.4, "speaker": "SPEAKER_01"},
        {"word": "12."},
    ]
    result = reading({"segments": [{"start": 1, "end": 3, "text": "", "speaker": "SPEAKER_00", "words": words}]})
    assert result.said == [("SPEAKER_00", "2024 ended."), ("SPEAKER_01", "In 12.")]
    assert result.times == [(1, 2), (2.2, 3)]
    assert result.people == {}


def test_whisperx_spells_latin_words_out_in_chinese(reading):
    words = [{"word": character, "speaker": "SPEAKER_00"} for character in "谈AI吧"]
    assert reading({"segments": [{"text": "谈AI吧", "words": words}]}).said == [("SPEAKER_00", "谈AI吧")]


def test_channels_are_speakers_merged_by_time_and_may_overlap(reading):
    def channel(name, *words):
        items = [{"start_time": t, "end_time": t + 1, "alternatives": [{"content": text}]} for text, t in words]
        return {"channel_label": name, "items": items}

    channels = [channel("ch_0", ("Right.", 1.5)), channel("ch_1", ("We", 0), ("sail", 1), ("today.", 2))]
    result = reading({"results": {"channel_labels": {"channels": channels}, "items": channels[0]["items"]}})
    assert result.said == [("ch_1", "We sail today."), ("ch_0", "Right.")]
    assert result.times == [(0, 3), (1.5, 2.5)]


def test_a_duplicate_channel_is_counted_once(reading):
    said = writers.conversation(0, sentences=4)
    channel = writers.deepgram_channel(writers.words_of(said))
    result = reading({"results": {"channels": [channel, channel]}})
    assert result.said == [(str(sentence.speaker), sentence.text) for sentence in said]
    assert "repeated another" in result.warnings


def test_a_source_role_is_a_title(reading):
    result = reading({"Transcript": [{"Content": "Hello.", "ParticipantRole": "AGENT"}]})
    assert result.people == {"AGENT": (None, "AGENT", None)}


@pytest.mark.parametrize("placeholder", ["UU", "Unknown", "", None])
def test_a_placeholder_is_nobody(reading, placeholder):
    result = reading({"results": [{"alternatives": [{"content": "Hello", "speaker": placeholder}]}]})
    assert result.said == [(None, "Hello")]


def test_the_first_speechmatics_format_joins_speakers_by_time(reading):
    words = [{"name": name, "time": time, "duration": "0.4"} for name, time in (("Hi", "1"), (".", "1.4"), ("Oh", "3"))]
    speakers = [{"name": "F1", "time": "1", "duration": "1"}, {"name": "M2", "time": "3", "duration": "1"}]
    assert reading({"words": words, "speakers": speakers}).said == [("F1", "Hi."), ("M2", "Oh")]


def test_google_times_as_objects_and_a_word_that_swallows_silence(reading):
    word = {"word": "Finally.", "start_time": {}, "end_time": {"seconds": "25", "nanos": 500_000_000}, "speaker_tag": 0}
    result = reading({"results": [{"alternatives": [{"words": [word]}]}]})
    assert (result.said, result.times) == ([(None, "Finally.")], [(23.5, 25.5)])


def test_google_without_times_drops_only_a_real_repeat(reading):
    def result(text, **label):
        return {"alternatives": [{"words": [{"word": word} | label for word in text.split()]}]}

    assert (
        len(reading({"results": [result("Hi all.", speakerLabel="1"), result("Oh hi.", speakerLabel="2")]}).said) == 2
    )
    assert reading({"results": [result("Hi all."), result("Hi all.", speakerTag=1)]}).said == [("1", "Hi all.")]


def test_revai_concatenates_and_keeps_names(reading):
    values = ["My", " ", "co", "-", "founder", " ", "<laugh>", " ", "left", "."]
    monologue = {"speaker": 0, "speaker_name": "Ada", "elements": [{"value": value} for value in values]}
    result = reading({"monologues": [monologue]})
    assert (result.said, result.people) == ([("0", "My co-founder left.")], {"0": ("Ada", None, None)})


def test_elevenlabs_sounds_are_not_speech(reading):
    items = [("(laughter)", "audio_event"), (" ", "spacing"), ("你", "word"), ("好", "word")]
    assert reading({"words": [{"text": text, "type": kind} for text, kind in items]}).said == [(None, "你好")]


def test_each_recording_of_a_file_is_a_conversation(reading):
    result = reading([{"session_id": name, "speaker": "A", "words": "hello there"} for name in "aba"])
    assert [u.conversation_id[:2] for u in result.utterances] == ["a-", "a-", "b-"]
    assert [event.title for event in result.opens] == ["a", "b"]


def test_unknown_json_with_ordinary_field_names(reading):
    rows = [{"speaker": {"id": 7, "name": "Ada"}, "start_time": "0:01.5", "end_time": "0:03", "text": "Hello."}]
    result = reading({"data": {"transcript": rows}})
    assert (result.said, result.times, result.people) == ([("7", "Hello.")], [(1.5, 3)], {"7": ("Ada", None, None)})


def test_a_label_with_two_words_of_anothers_sentence_is_absorbed(reading):
    words = writers.words_of(writers.conversation(0))
    words[2:4] = [word._replace(speaker=9) for word in words[2:4]]
    assert "9" not in dict(reading({"results": {"channels": [writers.deepgram_channel(words)]}}).said)


@pytest.mark.parametrize(
    ("relabel", "sign"),
    [
        (lambda number, word: 0, "one label holds all"),
        (lambda number, word: number // 4 % 2, "inside a sentence"),
        (lambda number, word: None if number > 200 else word.speaker, "has no speaker"),
    ],
)
def test_broken_diarization_brings_a_warning(reading, relabel, sign):
    words = [w._replace(speaker=relabel(n, w)) for n, w in enumerate(writers.words_of(writers.conversation(0)))]
    assert sign in reading({"results": {"channels": [writers.deepgram_channel(words)]}}).warnings


def test_speechmatics_punctuation_joins_the_side_that_it_names(reading):
    parts = [("¿", "next"), ("Es", None), ("franco", None), ("-", "both"), ("suizo", None), ("?", "previous")]
    results = [{"alternatives": [{"content": text}], "attaches_to": side} for text, side in parts]
    assert reading({"results": results}).said == [(None, "¿Es franco-suizo?")]


def test_whispers_own_words_bring_their_spaces(reading):
    words = [{"word": text, "speaker": "A"} for text in (" My", " co", "-founder", " left.")]
    assert reading({"segments": [{"text": " My co-founder left.", "words": words}]}).said == [
        ("A", "My co-founder left.")
    ]


def test_words_that_alignment_lost_come_from_the_text(reading):
    segment = {"text": "It cost 25 pounds.", "words": [{"word": "It", "speaker": "A"}]}
    assert reading({"segments": [segment]}).said == [("A", "It cost 25 pounds.")]


def test_google_results_that_overlap_or_begin_alike_are_no_repeat(reading):
    def result(text, speaker, **times):
        return {"alternatives": [{"words": [{"word": word, "speakerLabel": speaker} | times for word in text.split()]}]}

    overlapping = [result("Hi.", "1", endOffset="1s"), result("Oh.", "2", startOffset="0.5s", endOffset="2s")]
    assert len(reading({"results": overlapping}).said) == 2
    assert len(reading({"results": [result("So we sail.", "1"), result("So it seems to me.", "2")]}).said) == 2


def test_rev_without_spaces_and_with_a_list_of_names(reading):
    monologue = {"speaker": 1, "elements": [{"value": value} for value in ("Good", "morning", ".")]}
    result = reading({"speakers": [{"id": 1, "name": "Ada"}], "monologues": [monologue]})
    assert (result.said, result.people) == ([("1", "Good morning.")], {"1": ("Ada", None, None)})


def test_a_channels_name_is_kept_and_a_placeholder_is_no_name(reading):
    results = [{"channel": name, "alternatives": [{"content": "Hi", "speaker": "UU"}]} for name in ("Agent", "Caller")]
    assert reading({"results": results}).people == {name: (None, name, None) for name in ("Agent", "Caller")}
    assert reading([{"speaker": {"id": 0, "name": "Speaker 0"}, "text": "Hi."}]).people == {}
