import pytest

from rolecall.engine import Engine
from tests.services import wait_until
from tests.streams.web.harness import event, next_event, show


def test_a_closed_conversation_shows_the_labels_of_a_replay(monitor, talk, model):
    engine = Engine(model)
    for utterance in show(talk):
        engine.feed(utterance)
    labels = engine.close_all()[-1]
    monitor.say(*show(talk), event("close", talk))

    view = monitor.view(talk, lambda view: view["revision"] == 1)

    assert view["leader"] == labels.leader
    assert [(each["speaker"], each["role"]) for each in view["speakers"]] == [
        (s.speaker, s.role) for s in labels.speakers
    ]
    assert [topic["seq"] for topic in view["topics"]] == [topic.seq for topic in labels.topics]
    assert [line["text"] for line in view["utterances"]] == [line["text"] for line in show(talk)]


def test_a_row_has_the_topic_leader_and_balance(monitor, talk):
    monitor.say(event("open", talk, title="Floods"), *show(talk)[:50])

    row = wait_until(lambda: (row := monitor.rows().get(talk)) and row["speakers"] == 3 and row)

    assert (row["title"], row["closed"]) == ("Floods", False)
    assert "levee" in row["keywords"]
    assert row["leader"]["speaker"] == monitor.view(talk)["leader"]
    assert sum(voice["talk_share"] for voice in row["voices"]) == pytest.approx(1, abs=0.01)


def test_events_carry_only_what_changed(monitor, talk):
    lines = show(talk)
    with monitor.open(f"/api/conversation/events?id={talk}") as stream:
        assert stream.headers["Content-Type"] == "text/event-stream"
        assert next_event(stream, "missing", "conversation") == {"conversation_id": talk}
        for said, kept, sent in [(0, 0, 1), (1, 1, 1), (2, 2, 1)]:
            monitor.say(lines[said])
            view = next_event(stream, "conversation")
            assert (view["kept"], len(view["utterances"])) == (kept, sent)
        monitor.say(lines[1] | {"text": "Corrected."})
        view = next_event(stream, "conversation")
        assert (view["kept"], [line["text"] for line in view["utterances"]]) == (1, ["Corrected.", lines[2]["text"]])


def test_the_overview_comes_whole_and_then_as_changes(monitor, talk):
    with monitor.open("/api/conversations/events") as stream:
        assert next_event(stream, "status")["problem"] is None
        assert next_event(stream, "conversations")["whole"]
        monitor.say(show(talk)[0])
        change = wait_until(lambda: talk in str(data := next_event(stream, "conversations")) and data)
        assert not change["whole"]


def test_new_speech_reopens_a_conversation_and_a_repeat_does_not(monitor, talk):
    lines = show(talk)
    monitor.say(*lines[:5], event("close", talk), lines[0], event("open", talk, title="Later"))
    assert monitor.view(talk, lambda view: view["title"] == "Later")["revision"] == 2
    monitor.say(lines[5])
    assert monitor.view(talk, lambda view: len(view["utterances"]) == 6)["revision"] is None


def test_a_conversation_whose_speech_is_all_retracted_is_empty(monitor, talk):
    first = show(talk)[0]
    monitor.say(first, first | {"text": ""}, event("open", talk, title="Nothing"))
    assert monitor.view(talk, lambda view: view["title"])["utterances"] == []
    monitor.say(event("close", talk))
    assert monitor.view(talk, lambda view: view["revision"])["warnings"]
    wait_until(lambda: monitor.rows().get(talk, {}).get("closed"))


@pytest.mark.parametrize(
    ("changes", "status", "reason"),
    [
        ({"role": "king"}, 400, "role"),
        ({"nmae": "Ada"}, 400, "no field 'nmae'"),
        ({"speaker": "nobody"}, 400, "no speaker 'nobody'"),
        ({"same_as": "nobody"}, 400, "no speaker 'nobody'"),
        ({"type": "utterance", "text": "Forged."}, 400, "only events"),
        ({"conversation_id": "unheard of"}, 404, "no such conversation"),
        ({"name": "x" * 100_000}, 413, "size"),
    ],
)
def test_a_bad_speaker_event_is_refused_with_its_reason(monitor, talk, changes, status, reason):
    monitor.say(show(talk)[0])
    before = monitor.view(talk)
    code, answer = monitor.ask("/api/speaker", event("speaker", talk, speaker="SPEAKER_00") | changes)
    assert (code, monitor.view(talk)) == (status, before)
    assert reason in answer["error"]


def test_bad_requests_get_json_errors(monitor):
    assert monitor.ask("/api/conversation")[0] == 400
    assert monitor.ask("/api/speaker", b"{not json")[0] == 400
    assert monitor.ask("/api/speaker", b"{}", {"Content-Type": "text/plain"})[0] == 415
    assert monitor.ask("/static/../server.py")[0] == 404


@pytest.mark.parametrize(
    "headers",
    [{"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_other_sites_can_neither_read_nor_write(monitor, talk, headers):
    monitor.say(show(talk)[0])
    monitor.view(talk)
    for path in ("conversations", "conversations/events", f"conversation?id={talk}", f"conversation/events?id={talk}"):
        assert monitor.ask(f"/api/{path}", headers=headers)[0] == 403
    assert monitor.ask("/api/speaker", event("speaker", talk, speaker="SPEAKER_00", name="X"), headers)[0] == 403


def test_every_answer_forbids_remote_content_framing_and_caching(monitor):
    for path in ("/", "/static/monitor.js", "/api/conversations", "/api/conversations/events", "/health", "/none"):
        with monitor.open(path) as response:
            policy = response.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy
            assert "frame-ancestors 'none'" in policy
            assert "unsafe" not in policy
            assert response.headers["Cache-Control"] == "no-store"
