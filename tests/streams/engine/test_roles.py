import numpy as np
import pytest

from rolecall import SpeakerUpdate
from rolecall_models.adverts.finder import AdvertFinder
from rolecall_models.speakers.labeller import BROADCAST_ROLES, Judgement
from rolecall_models.speakers.stated_titles import heed_titles
from tests.support import MEETING, SHOW, labels_of, utterances_of

HOST, GUEST, CLIP = [0.98, 0.01, 0.01], [0.001, 0.989, 0.01], [0.01, 0.04, 0.95]


def meeting_with(*stated):
    said = utterances_of(MEETING)
    return labels_of([*said, *(SpeakerUpdate(said[0].conversation_id, who, role=role) for who, role in stated)])


def others(labels):
    return [speaker for speaker in labels.speakers if speaker.speaker != labels.leader]


def test_a_guest_in_a_meeting_changes_one_row():
    before = meeting_with()
    visitor = others(before)[0].speaker
    after = meeting_with((visitor, "guest"))
    assert (after.genre, after.leader) == ("meeting", before.leader)
    assert {s.speaker: s.role for s in after.speakers} == {s.speaker: s.role for s in before.speakers} | {
        visitor: "guest"
    }


def test_a_host_or_a_whole_cast_implies_the_genre():
    everybody = [speaker.speaker for speaker in meeting_with().speakers]
    assert meeting_with((everybody[1], "host")).genre == "broadcast"
    assert meeting_with(*((who, "guest") for who in everybody)).genre == "broadcast"


def test_a_stated_leader_leaves_no_doubt_about_the_others():
    after = meeting_with((others(meeting_with())[0].speaker, "leader"))
    assert {(speaker.role, speaker.confidence, speaker.leader_score) for speaker in others(after)} == {
        ("participant", 1, 0)
    }


def test_the_chances_of_a_demoted_leader_pass_to_the_others():
    before = meeting_with()
    after = meeting_with((before.leader, "participant"))
    assert after.leader != before.leader
    assert max(s.leader_score for s in after.speakers) > 2 * max(s.leader_score for s in others(before))


@pytest.mark.parametrize(
    ("title", "chances", "role"),
    [
        ("CNN CO-HOST", GUEST, "host"),
        ("Moderator", GUEST, "host"),
        ("CO-HOST, THE VIEW", CLIP, "soundbite"),
        ("CNN ANCHOR", GUEST, "guest"),
        ("CNN ANCHOR", [0.2, 0.79, 0.01], "host"),
        ("FORMER CO-HOST", GUEST, "guest"),
        ("SENIOR CORRESPONDENT", [0.8, 0.19, 0.01], "guest"),
        ("UNIDENTIFIED MALE", HOST, "soundbite"),
        ("Unknown Speaker 2", HOST, "host"),
        ("Ghostwriter", [0.2, 0.79, 0.01], "guest"),
    ],
)
def test_a_title_shifts_the_odds_of_a_role(title, chances, role):
    judged = heed_titles(Judgement("broadcast", np.array([HOST, chances]), np.ones(2) / 2, ""), ["Ada", title])
    assert BROADCAST_ROLES[judged.roles[1].argmax()] == role
    assert judged.roles.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("titles", "leader"),
    [(["THE CLERK", "Ada", "Bo"], 1), (["Ada", "Bo", "THE COURT"], 2), (["Ada", "Vice Chair", "Mayor"], 0)],
)
def test_a_title_shifts_the_odds_of_leading(titles, leader):
    scores = heed_titles(Judgement("meeting", None, np.array([0.85, 0.1, 0.01]), ""), titles).leader_scores
    assert (scores.argmax(), scores.sum() <= 1) == (leader, True)


def test_a_voice_that_is_heard_only_in_adverts_is_a_soundbite(model, monkeypatch):
    said = utterances_of(SHOW)
    guest = next(speaker.speaker for speaker in labels_of(said).speakers if speaker.role == "guest")
    spans = [(at, at + 1) for at, utterance in enumerate(said) if utterance.speaker == guest]
    for adverts, role in ((spans, "soundbite"), (spans[1:], "guest")):
        monkeypatch.setattr(AdvertFinder, "spans", lambda _, adverts=adverts: adverts)
        assert {speaker.speaker: speaker.role for speaker in labels_of(said).speakers}[guest] == role
