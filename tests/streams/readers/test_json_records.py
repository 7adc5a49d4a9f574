"""JSON of no known vendor."""

import json

import pytest

SAID = [("0", "We sail at dawn."), ("1", "Why so early?"), ("0", "The tide.")]
TEXT = " ".join(text for _, text in SAID)


def rows(speaker="speaker", start="start", end="end", unit=1):
    return [
        {speaker: int(who), start: 5 * n * unit, end: (5 * n + 3) * unit, "text": text}
        for n, (who, text) in enumerate(SAID)
    ]


def without(row, key):
    return {name: value for name, value in row.items() if name != key}


TURNS = [without(row, "text") for row in rows()]


@pytest.mark.parametrize(
    "document",
    [
        {"data": {"meeting": {"recording": {"lines": rows()}}}},
        {"text": TEXT, "sentence_list": rows()},
        *(
            {"segments": [without(row, "speaker") | more for row in rows()], "turns": TURNS}
            for more in ({}, {"tokens": []})
        ),
        [{"text": TEXT, "parts": rows()}],
        {"summary": [{"speaker": 0, "start": 0, "text": "Sail."}], "talk": rows()},
        {"chapters": [{"title": "One", "lines": rows()[:2]}, {"title": "Two", "lines": rows()[2:]}]},
        {"turns": [{"speaker": row.pop("speaker"), "sentences": [row]} for row in rows()]},
        rows("speaker_index"),
        rows("diarizedSpeaker", "tStartMs", "tEndMs", 1000),
        {"segments": [row | {"tokens": [1]} for row in rows("speaker_index")]},
        [{"timestamp": [row.pop("start"), row.pop("end")], **row} for row in rows()],
        [{"key": "a", "text": TEXT, "sentence_info": rows("spk", unit=1000)}],
    ],
)
def test_the_records_are_found_wherever_they_are(reading, document):
    result = reading(document)
    assert (result.said, result.times, result.warnings) == (SAID, [(0, 3), (5, 8), (10, 13)], "")


def test_names_and_details_beside_the_records(reading):
    people = [{"name": "Ada Li"}, {"name": "Ben Wu"}]
    result = reading(
        {"title": "Ferries", "date": "2025-05-03T09:00Z", "speakers": people, "lines": rows("speaker_index")}
    )
    assert [name for name, _, _ in result.people.values()] == ["Ada Li", "Ben Wu"]
    assert (result.opens[0].title, result.opens[0].date) == ("Ferries", "2025-05-03")


def test_a_list_of_meetings_stays_apart(reading):
    result = reading({"meetings": [{"id": name, "lines": rows()} for name in ("may", "june")]})
    assert [event.title for event in result.opens] == ["may", "june"]


@pytest.mark.parametrize("content", [str, lambda text: [text], lambda text: [{"type": "text", "text": text}]])
def test_a_chats_messages(reading, content):
    turns = [("system", "Be brief."), ("user", "When?"), ("assistant", "At dawn.")]
    assert reading({"items": [{"role": role, "content": content(text)} for role, text in turns]}).said == turns[1:]


def test_bare_words_take_their_punctuation_from_the_text(reading):
    words = [{"word": word.strip(".?"), "start": n, "end": n + 1} for n, word in enumerate(TEXT.split())]
    result = reading({"text": TEXT, "words": words})
    assert ([text for _, text in result.said], result.times[1]) == ([text for _, text in SAID], (4, 7))


def test_parts_of_words_are_joined(reading):
    tokens = [{"text": text, "start": n, "end": n + 1} for n, text in enumerate(["We", " sa", "il", " now", "."])]
    assert reading({"tokens": tokens}).said == [(None, "We sail now.")]


def test_a_text_may_hold_its_own_labels(reading):
    result = reading({"speakers": ["Ada", "Ben"], "transcript": "Ada: We sail.\nBen: When?"})
    assert (result.said, result.warnings) == ([("Ada", "We sail."), ("Ben", "When?")], "")


def test_text_alone_says_how_to_get_speakers(reading):
    result = reading({"text": TEXT})
    assert (len(result.said), "diarized_json" in result.warnings) == (3, True)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"text": TEXT, "diarization": [{"speaker": 0, "start": 0, "end": 9}]}, "'speaker' apart from its text"),
        ({"text": TEXT, "word_timestamps": [[0, 1]]}, "'word_timestamps' apart from its text"),
        ({"data": {"list": [{"blob": "x", "size": 1}]}}, "its fields: 'blob', 'size'"),
        ({"error": {"message": "The key is wrong.", "code": 401}}, "error reply, and not a transcript: 'The key is"),
        ({"err_code": "Bad Request", "err_msg": "No audio."}, "'No audio.'"),
        ({"errors": [{"message": "No such meeting."}], "data": None}, "'No such meeting.'"),
        ([{"level": 1, "message": "The server started."}], "its fields: 'level', 'message'"),
        ({"Ada": [{"start": 0, "text": "We sail."}], "Ben": [{"start": 2, "text": "When?"}]}, "several lists"),
        ({"results": [{"alternatives": [{"transcript": "Hi."}]}], "turns": TURNS}, "'turns' cannot be matched"),
        ({"Message": "The stream timed out."}, "error reply"),
        ({"message": "Unauthorized"}, "error reply"),
        ({"results": {"gs://a/b.wav": {"error": {"message": "Not audio"}}}}, "'Not audio'"),
        ([row | {"final": n > 0} for n, row in enumerate(rows())], "partial"),
        ("\n".join(json.dumps(row | {"type": "interim"}) for row in rows()), "partial"),
    ],
)
def test_when_unsure_it_refuses_and_names_the_cause(reading, document, cause):
    result = reading(document)
    assert (result.events, cause in result.reasons) == ([], True)


@pytest.mark.parametrize(
    "reply",
    [
        {"detail": {"status": "quota_exceeded", "message": "No credit is left."}},
        {"detail": [{"loc": ["body"], "msg": "No credit is left."}]},
        {"success": False, "text": "No credit is left."},
    ],
)
def test_a_services_refusal_is_quoted(reading, reply):
    result = reading(reply)
    assert not result.utterances
    assert "error reply" in result.reasons
    assert "No credit is left." in result.reasons


def test_speakers_may_be_named_outside_the_envelope(reading):
    result = reading({"result": {"utterances": [{"speaker": 0, "text": "We sail."}]}, "speakers": ["Ada Okafor"]})
    assert result.people["0"][0] == "Ada Okafor"


def test_turns_kept_in_a_string_are_not_dropped_for_the_plain_text(reading):
    result = reading({"text": "We sail.", "raw": '[{"speaker": "Ada", "text": "We sail."}]'})
    assert "'raw' apart from its text" in result.reasons
