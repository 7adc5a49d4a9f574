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


def aws_item(text, start, **fields):
    return {"start_time": start, "end_time": start + 1, "alternatives": [{"content": text}]} | fields


def sentence(text, start, **fields):
    return {"text": text, "start": start, "end": start + 1} | fields


AWS_TURNS = [{"start_time": n, "end_time": n + 1, "speaker_label": f"spk_{n}"} for n in range(2)]
OTHER_SHAPES = {
    "AWS, channels on the items alone": {
        "results": {"items": [aws_item("Hi.", 0, channel_label="ch_0"), aws_item("Oh.", 1, channel_label="ch_1")]}
    },
    "AWS, a list of speaker labels": {
        "results": {"items": [aws_item("Hi.", 0), aws_item("Oh.", 1)], "speaker_labels": [{"segments": AWS_TURNS}]}
    },
    "AWS, audio segments alone": {
        "results": {"audio_segments": [AWS_TURNS[0] | {"transcript": "Hi."}, AWS_TURNS[1] | {"transcript": "Oh."}]}
    },
    "Data Automation for a video": {
        "chapters": [
            {"audio_segments": [{"start_timestamp_millis": n * 1000, "text": text, "speaker": {"speaker_label": n}}]}
            for n, text in enumerate(["Hi.", "Oh."])
        ]
    },
    "AssemblyAI, sentences": {
        "audio_duration": 2,
        "sentences": [sentence("Hi.", 0, speaker="A"), sentence("Oh.", 1000, speaker="B")],
    },
    "Azure, ISO durations alone": {
        "recognizedPhrases": [
            {"speaker": n + 1, "offset": f"PT{n}S", "duration": "PT1S", "nBest": [{"display": text}]}
            for n, text in enumerate(["Hi.", "Oh."])
        ]
    },
    "Deepgram, paragraphs without words": {
        "channels": [
            {
                "alternatives": [
                    {
                        "paragraphs": {
                            "paragraphs": [
                                {"speaker": n, "sentences": [sentence(text, n)]}
                                for n, text in enumerate(["Hi.", "Oh."])
                            ]
                        }
                    }
                ]
            }
        ]
    },
    "Whisper, labels in the text": {
        "segments": [sentence("[SPEAKER_00]: Hi.", 0, tokens=[]), sentence("[SPEAKER_01]: Oh.", 1, tokens=[])]
    },
    "a list of words": {"words": [sentence("Hi.", 0, speaker=0), sentence("Oh.", 1, speaker=1)]},
}


@pytest.mark.parametrize("document", OTHER_SHAPES.values(), ids=OTHER_SHAPES)
def test_a_vendors_less_usual_shapes(reading, document):
    first, second = reading(document).utterances
    assert [(u.text, u.start) for u in (first, second)] == [("Hi.", 0), ("Oh.", 1)]
    assert None is not first.speaker != second.speaker is not None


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
