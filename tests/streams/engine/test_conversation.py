from collections import Counter
from dataclasses import replace as replace_field

import pytest
from msgspec.structs import replace

from rolecall import (
    Close,
    Engine,
    Labels,
    Open,
    Rejected,
    RolecallError,
    Snapshot,
    SpeakerUpdate,
    TopicShift,
    Utterance,
)
from rolecall.engine import Sent, conversation, speech
from rolecall.engine.analysis import Analysis
from rolecall.events import RoleVerdict, Verdict
from rolecall_models.speakers.rule import Rule
from rolecall_models.transcript import Transcript
from tests.support import MEETING, SHOW, labels_of, only, results_of, utterances_of


def say(seq, speaker="A", text="Some words here.", start=None, end=None):
    return Utterance("talk", text, seq, speaker, start, end)


def fed(*events, **settings):
    engine = Engine(**settings)
    for event in events:
        engine.feed(event)
    return engine


def texts(engine):
    return [said.text for said in engine.transcript("talk")]


def test_without_seq_arrival_order_counts_and_equal_text_is_kept():
    engine = fed(*({"conversation_id": "talk", "text": text} for text in ("Here.", "Here.", " ", "Absent.")))
    assert [(said.seq, said.text) for said in engine.transcript("talk")] == [(0, "Here."), (1, "Here."), (2, "Absent.")]


def test_the_same_seq_corrects_and_empty_text_retracts():
    engine = fed(say(0, text="One"), say(5, text="Too"), say(9, text="Er"), say(5, text="Two"), say(9, text=""))
    assert texts(engine) == ["One", "Two"]


def test_a_restarted_numbering_cannot_overwrite_earlier_speech():
    engine = fed(say(0, text="Early", start=0, end=2), say(1, text="Late", start=600, end=602))
    [rejected] = engine.feed(say(0, text="", start=610, end=612))
    assert "number new speech from 2" in rejected.reason
    [labels] = engine.feed(say(0, text="After the restart", start=610, end=612))
    assert (labels.closed_by, texts(engine)) == ("split", ["Early", "Late"])
    assert [said.text for said in engine.transcript("talk~part2")] == ["After the restart"]


def test_only_new_speech_reopens_and_each_close_has_the_next_revision():
    engine = fed(say(0))
    assert [labels.revision for labels in engine.feed(Close("talk"))] == [1]
    assert engine.feed(say(0)) == engine.feed(Close("talk")) == engine.close_all() == []
    engine.feed(say(0, text="Corrected."))
    [labels] = engine.close_all("idle")
    assert (labels.revision, labels.closed_by, labels.status) == (2, "idle", "provisional")


def test_a_speaker_event_on_a_closed_conversation_gives_the_next_revision_at_once():
    engine = fed(say(0), Close("talk"))
    [labels] = engine.feed(SpeakerUpdate("talk", "A", name="Ada"))
    assert (labels.revision, labels.speakers[0].name, labels.speakers[0].name_evidence.kind) == (2, "Ada", "stated")
    assert engine.feed(SpeakerUpdate("talk", "A", name="Ada")) == []
    assert engine.feed(SpeakerUpdate("talk", "A", name=""))[0].speakers[0].name is None


def test_a_merge_gives_the_labels_of_a_transcript_that_never_split_the_speaker():
    talk = utterances_of(SHOW)
    host = talk[0].speaker
    split = [replace(said, speaker="twin") if said.speaker == host and said.seq > 100 else said for said in talk]
    merged = labels_of([*split, SpeakerUpdate("talk", "twin", same_as=host)])
    assert merged.speakers == labels_of(talk).speakers


@pytest.mark.parametrize(
    ("merges", "expected"),
    [
        (["AB", "BC"], {"C": 3}),
        (["BC", "AB"], {"C": 3}),
        (["AB", "BA"], {"B": 2, "C": 1}),
        (["AB", "AA"], {"A": 1, "B": 1, "C": 1}),
    ],
)
def test_merges_chain_never_loop_and_can_be_undone(merges, expected):
    events = [say(0, "A"), say(1, "B"), say(2, "C"), *(SpeakerUpdate("talk", a, same_as=b) for a, b in merges)]
    assert {speaker.speaker: speaker.utterances for speaker in labels_of(events).speakers} == expected


def test_the_evidence_for_a_name_quotes_the_part_of_a_long_utterance_that_has_it():
    text = ("the rain went on and on " * 40 + "good evening, my name is nora vance, and this is the news").upper()
    [speaker] = labels_of([say(0, text=text)]).speakers
    assert speaker.name == "Nora Vance"
    assert "NORA VANCE" in speaker.name_evidence.text
    assert len(speaker.name_evidence.text) <= 300


def test_a_merged_label_brings_its_name():
    events = [say(0, "A"), say(1, "B"), SpeakerUpdate("talk", "B", name="Ada"), SpeakerUpdate("talk", "B", same_as="A")]
    assert [speaker.name for speaker in labels_of(events).speakers] == ["Ada"]


def test_a_stated_leader_wins_and_a_stated_participant_cannot_lead():
    talk = utterances_of(MEETING)
    inferred = labels_of(talk, genre="meeting")
    quietest = min(inferred.speakers, key=lambda speaker: speaker.leader_score).speaker
    appointed = labels_of([*talk, SpeakerUpdate("talk", quietest, role="leader")])
    assert (appointed.genre, appointed.leader) == ("meeting", quietest)
    assert [(s.speaker, s.confidence, s.role_stated) for s in appointed.speakers if s.role == "leader"] == [
        (quietest, 1, True)
    ]
    assert labels_of([*talk, SpeakerUpdate("talk", inferred.leader, role="participant")]).leader != inferred.leader


def test_an_empty_role_withdraws_the_one_stated():
    talk = utterances_of(MEETING)
    statements = [SpeakerUpdate("talk", talk[-1].speaker, role=role) for role in ("soundbite", "")]
    assert labels_of([*talk, *statements]) == labels_of(talk)


def test_what_open_states_wins_over_the_engines_settings():
    labels = labels_of([Open("talk", "Title", "meeting", "en-GB"), *utterances_of(SHOW)], genre="broadcast")
    assert (labels.title, labels.genre, labels.language) == ("Title", "meeting", "en-GB")
    assert {speaker.role for speaker in labels.speakers} == {"leader", "participant"}


def test_a_verdict_revises_only_its_own_revision_and_yields_to_what_was_stated():
    roles = {"A": RoleVerdict("soundbite", 0.7), "B": RoleVerdict("soundbite", 0.8)}
    engine = fed(say(0, "A"), say(1, "B"), SpeakerUpdate("talk", "A", role="host"), Close("talk"))
    assert engine.feed(Verdict("talk", 7, roles)) == []
    [labels] = engine.feed(Verdict("talk", 1, roles))
    assert (labels.status, labels.revision) == ("revised", 2)
    assert [(speaker.role, speaker.confidence) for speaker in labels.speakers] == [("host", 1), ("soundbite", 0.8)]
    engine.feed(say(2))
    assert engine.close_all()[0].status == "provisional"


@pytest.mark.parametrize(
    ("events", "speakers", "topics", "warning"),
    [
        ([Open("talk")], 0, 0, "no speech"),
        ([say(0), say(0, text="")], 0, 0, "no speech"),
        ([say(0, None), say(1, "")], 0, 1, "no speaker labels"),
        ([say(0, text="...")], 1, 1, "Only one speaker"),
    ],
)
def test_thin_input_gets_labels_that_say_what_is_missing(events, speakers, topics, warning):
    labels = labels_of(events)
    assert (len(labels.speakers), len(labels.topics)) == (speakers, topics)
    assert warning in labels.warnings[0]
    assert speakers or labels.leader is None


def test_what_the_input_cannot_show_is_null():
    labels = labels_of([say(0, "A", "NO MARKS HERE"), say(1, "B", "NOR TIMES")])
    speaker = labels.speakers[0]
    assert speaker.questions is speaker.words_per_minute is speaker.interruptions_made is labels.topics[0].start is None
    assert (speaker.talk_time, speaker.times_estimated) == (0.99, True)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Welcome back.", "en"),
        ("我们今天来谈一谈这个问题，你觉得怎么样？", "zh"),
        ("会议强调，各地区各部门要加强组织领导，完善工作机制，推动经济高质量发展，保障改善民生。", "zh"),
        ("Buenas noches a todos, hoy vamos a hablar de la economía y no de los impuestos. " * 5, "und"),
        ("今日は経済について話しましょう。よろしくお願いします。" * 3, "und"),
    ],
)
def test_the_language_is_inferred(text, language):
    assert labels_of([say(0, text=text)]).language == language


def test_snapshots_come_after_every_n_utterances():
    snapshots = only(Snapshot, results_of(utterances_of(SHOW), snapshot_every=100))
    assert [snapshot.seq for snapshot in snapshots] == [99, 199]
    assert sum(speaker.utterances for speaker in snapshots[0].speakers) == 100
    assert sum(snapshots[0].topic_mixture) == pytest.approx(1, abs=0.01)


def test_a_live_snapshot_needs_ten_more_utterances_and_is_the_newest():
    engine = fed(*map(say, range(9)))
    assert engine.due_snapshots(["talk"]) == []
    for seq in range(9, 35):
        engine.accept(say(seq))
    assert [snapshot.seq for snapshot in only(Snapshot, engine.due_snapshots(["talk"]))] == [34]
    assert engine.due_snapshots(["talk"]) == []


def test_a_new_method_sends_only_shifts_past_the_last_one_sent():
    talk = utterances_of(SHOW)
    engine = Engine(granularity=4)
    engine.restore("talk", talk[:150], Sent(last_shift_seq=120))
    results = [result for said in talk[150:] for result in engine.feed(said)] + engine.close_all()
    assert min(shift.seq for shift in only(TopicShift, results)) > 120
    assert any(0 < topic.seq < 120 for topic in only(Labels, results)[0].topics)


@pytest.mark.parametrize(
    ("module", "limit", "what"),
    [
        (speech, "MAX_UTTERANCES", "3 utterances"),
        (speech, "MAX_SPEAKERS", "3 speakers"),
        (speech, "MAX_CHARACTERS", "3 characters"),
        (conversation, "MAX_LOG_ENTRIES", "3 events"),
    ],
)
def test_a_late_utterance_past_a_limit_is_refused_and_the_rest_is_labelled(monkeypatch, module, limit, what):
    monkeypatch.setattr(module, limit, 3)
    rejected, labels = results_of(say(seq, f"S{seq}", "a") for seq in (0, 2, 4, 1))
    assert f"at most {what}" in rejected.reason
    assert labels.utterances == 3


@pytest.fixture
def reads(monkeypatch):
    """Counts the analyses that are started, and the transcripts that are built."""
    counts = Counter()

    def count(kind):
        init = kind.__init__
        monkeypatch.setattr(kind, "__init__", lambda *given: counts.update([kind]) or init(*given))

    count(Analysis)
    count(Transcript)
    return counts


@pytest.mark.parametrize("closes", [[], [Close("talk")]], ids=["open", "closed"])
def test_a_rename_needs_no_new_analysis(reads, closes):
    talk = utterances_of(SHOW)
    engine = fed(*talk, *closes)
    reads.clear()
    for said in talk[100:105]:
        if not closes:
            engine.feed(replace(said, text=f"{said.text} Yes."))
        engine.feed(SpeakerUpdate("talk", talk[0].speaker, name=f"Ada {said.seq}"))
        assert (engine.labels("talk") or engine.snapshot("talk")).speakers[0].name == f"Ada {said.seq}"
    assert not reads


def test_a_restore_costs_one_pass_however_often_the_log_was_corrected_and_closed(reads):
    talk = utterances_of(SHOW)
    log = talk + [event for said in talk[100:150] for event in (replace(said, text="Er."), Close("talk"))]
    engine = Engine()
    reads.clear()
    engine.restore("talk", log, Sent())
    assert (engine.labels("talk").revision, texts(engine).count("Er.")) == (50, 50)
    assert reads == {Analysis: 1, Transcript: 2}


def test_a_statement_that_a_release_logged_still_counts_as_a_revision():
    engine, renamed = Engine(), SpeakerUpdate("talk", "A", name="Bob")
    engine.restore("talk", [say(0), Close("talk"), renamed, renamed], Sent())
    assert engine.state("talk").revision == 3


@pytest.mark.parametrize(
    ("before", "after", "warning"),
    [
        ([0, 1], [3, 4], "and 1 utterance is absent"),
        ([0, 1], [5, 6], "about 3 utterances are absent"),
        ([], [850, 851], "about 850 utterances are absent"),
        ([0, 1], [], "may be missing"),
        ([None], [None], "may be missing"),
        ([0, 1], [2, 3], None),
        ([], [1, 2], None),
        ([0, 1], [4, 2, 3], None),
    ],
)
def test_labels_say_that_speech_is_missing_unless_the_numbers_show_it_whole(before, after, warning):
    engine = Engine()
    engine.channels.add("talk")
    for seq in before:
        engine.feed(say(seq))
    engine.channel("talk").note_gap()
    for seq in after:
        engine.feed(say(seq))
    found = [each for each in engine.close_all()[-1].warnings if "missing" in each]
    assert [warning in each for each in found] == [True] * bool(warning)


def test_a_fault_in_one_analysis_is_reported_once_and_spares_the_others(model):
    class Faulty:
        def start(self):
            return self

        def read(self, heard):
            if heard.speakers > 1:
                raise ZeroDivisionError

        def judge(self, evidence, genre):
            return Rule().judge(evidence, genre)

    events = [say(seq, f"S{seq}") for seq in range(40)] + [Utterance("calm", "Hello.", 0, "A")]
    during, at_close, labels = results_of(events, model=replace_field(model, speakers=Faulty()))
    assert all(isinstance(result, Rejected) and "analysis failed" in result.reason for result in (during, at_close))
    assert labels.conversation_id == "calm"


@pytest.mark.parametrize("settings", [{"genre": "opera"}, {"granularity": 0}, {"detector": "guess"}, {"model": "."}])
def test_bad_settings_raise(settings):
    with pytest.raises(RolecallError):
        Engine(**settings)
