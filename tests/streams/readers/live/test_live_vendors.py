"""The less usual shapes of live messages. The usual ones are in the round-trip tests."""

import json

import pytest

from tests.streams.readers import writers


def google(*speakers, is_final=True):
    words = [
        {"word": text, "startTime": f"{n}s", "endTime": f"{n + 1}s", "speakerTag": speaker}
        for n, (text, speaker) in enumerate(zip(["Hi.", "Oh."], speakers, strict=False))
    ]
    return {"results": [{"isFinal": is_final, "alternatives": [{"words": words}]}]}


def speechmatics(kind, text, start):
    message = {"message": kind, "metadata": {"start_time": start, "end_time": start + 1}}
    word = writers.Word(text, start, start + 1, start)
    if kind == "AddTranscript":
        return message | {"results": writers.speechmatics_results([(word, False)])}
    return message | {"segments": [{"speaker_id": f"S{start + 1}", "text": text}]}


def each(message):
    return [message(text, start) for start, text in enumerate(["Hi.", "Oh."])]


SHAPES = {
    "Deepgram Flux": each(
        lambda text, n: (
            {"type": "TurnInfo", "event": "EndOfTurn", "turn_index": n, "transcript": text}
            | {"audio_window_start": n, "audio_window_end": n + 1}
        )
    ),
    "AssemblyAI v2": each(
        lambda text, n: {
            "message_type": "FinalTranscript",
            "text": text,
            "audio_start": n * 1000,
            "audio_end": 2000 * n,
        }
    ),
    "the AWS SDK for Python": each(
        lambda text, n: {
            "transcript": {
                "results": [
                    {"result_id": n, "is_partial": False, "start_time": n, "alternatives": [{"transcript": text}]}
                ]
            }
        }
    ),
    "the Azure SDK for JavaScript": each(
        lambda text, n: {
            "privJson": json.dumps({"RecognitionStatus": "Success", "DisplayText": text, "Offset": n * 10**7})
        }
    ),
    "Azure's events": each(lambda text, n: {"event": "transcribed", "text": text, "offset": n * 10**7}),
    "Speechmatics' segments alone": each(lambda text, n: speechmatics("AddSegment", text, n)),
    "Speechmatics' segments after their words": [
        speechmatics(kind, text, n) for n, text in enumerate(["Hi.", "Oh."]) for kind in ("AddTranscript", "AddSegment")
    ],
    "Google": [google(1, is_final=False), google(1), google(1, 2)],
}


@pytest.mark.parametrize("messages", SHAPES.values(), ids=SHAPES)
def test_each_word_counts_once(reading, messages):
    result = reading(writers.json_lines(messages))
    assert [(u.text, u.start) for u in result.utterances] == [("Hi.", 0), ("Oh.", 1)]
    assert result.reasons == ""


def test_google_relabels_what_it_sends_again(reading):
    assert reading(writers.json_lines([google(1), google(2, 1)])).said == [("2", "Hi."), ("1", "Oh.")]


def test_a_new_google_stream_may_begin_with_the_same_word(reading):
    again = google(1, 1)
    again["results"][0]["alternatives"][0]["words"][1]["word"] = "Fog."
    result = reading(writers.json_lines([google(1), google(1, 2), again]))
    assert [(u.text, u.start) for u in result.utterances] == [("Hi.", 0), ("Oh.", 1), ("Hi.", 2), ("Fog.", 3)]


@pytest.mark.parametrize(
    "message",
    [
        {"type": "Silence"},
        {"type": "ConfigureSuccess"},
        {"speechEventType": "END_OF_SINGLE_UTTERANCE"},
        {"totalBilledTime": "3s"},
        {"CategoryEvent": {}},
        {"context": {"serviceTag": "a"}},
        {"Offset": 5},
    ],
)
def test_housekeeping_is_no_fault(reading, message):
    result = reading(writers.json_lines([google(1), message]))
    assert (len(result.said), result.reasons) == (1, "")


@pytest.mark.parametrize(
    "message",
    [
        {"message": "Error", "type": "job_error", "reason": "Out of credit"},
        {"type": "Error", "description": "Out of credit"},
        {"error": {"code": 8, "message": "Out of credit"}},
        {"LimitExceededException": {"Message": "Out of credit"}},
    ],
)
def test_a_recognisers_error_is_reported_in_its_own_words(reading, message):
    result = reading(writers.json_lines([google(1), message]))
    assert (len(result.said), result.reasons) == (1, "the recogniser reported an error: 'Out of credit'")


def test_flux_words_have_times_of_their_own(reading):
    turn = SHAPES["Deepgram Flux"][0] | {"audio_window_end": 30, "words": [{"word": "Hi.", "start": 20, "end": 21}]}
    assert reading(writers.json_lines([turn])).times == [(20, 21)]


def test_times_that_are_all_zero_are_unknown(reading):
    words = [writers.Word(text, 0, 0, 0) for text in ("We", "sail.")]
    message = {"type": "Results", "is_final": True, "channel": writers.deepgram_channel(words)}
    assert reading(writers.json_lines([message])).times == [(None, None)]


def test_an_envelope_called_message_is_no_error(reading):
    assert reading(writers.json_lines([{"message": google(1)}])).said == [("1", "Hi.")]
