import random

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier

from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from rolecall_models.speakers.fit_boosted import AROUND_SHIFTS, BASELINE, STUMPS, fit_boosted, fit_stumps
from rolecall_models.tracker import Tracker
from rolecall_models.training.examples import Example
from tests.support import SHOW, example_transcript, transcript_of

SUBJECTS = [
    "The doctor sent the patient to the hospital for treatment.",
    "The judge and the jury heard the prosecutor in court.",
    "Inflation and interest rates slowed the economy and the markets.",
]


def meeting(number):
    """Everybody talks as much. Only who speaks when the subject changes tells the leader."""
    chance = random.Random(number)
    leader, said = chance.choice("ABCD"), []
    for item in range(8):
        others = chance.sample([name for name in "ABCD" if name != leader] * 8, 24)
        said += [(name, SUBJECTS[item % 3]) for name in [leader] * 4 + others + [leader] * 4]
    return Example(str(number), transcript_of(*said), "made up", str(number), "en", "meeting", leaders=[leader])


def judge(model, transcript, genre):
    tracker = Tracker(model, transcript)
    tracker.finish()
    return tracker.labeller.judge(tracker.evidence(), genre), tracker.reader.speakers


@pytest.fixture(scope="module")
def paper(model, tmp_path_factory):
    margin, folder = model.with_detector("margin"), tmp_path_factory.mktemp("paper")
    margin.with_part("speakers", "boosted", fit_boosted([meeting(n) for n in range(8)], margin, 0)).save(folder)
    return Model.load(folder)


def test_the_stumps_vote_as_scikit_learns_do():
    rows = np.random.default_rng(0).normal(size=(200, len(BASELINE + AROUND_SHIFTS))).astype(np.float32)
    leads = rows[:, 0] + rows[:, -1] > 1
    stumps = fit_stumps(rows[:100], leads[:100], 0)
    boosting = AdaBoostClassifier(n_estimators=STUMPS, random_state=0).fit(rows[:100], leads[:100])
    columns = [(BASELINE + AROUND_SHIFTS).index(name) for name in stumps.features]
    assert np.array_equal(stumps.log_odds(rows[:, columns]) > 0, boosting.predict(rows))


def test_the_papers_method_finds_the_leader_of_a_new_meeting(paper):
    for new in map(meeting, range(100, 104)):
        judgement, speakers = judge(paper, new.transcript, "meeting")
        assert ([speakers[judgement.leader_scores.argmax()]], judgement.method) == (new.leaders, "boosted")
        assert 0.5 < judgement.leader_scores.sum() <= 1


def test_a_broadcast_keeps_the_trained_labellers_roles(paper, model):
    ours, trained = (judge(each, example_transcript(SHOW), None)[0] for each in (paper, model.with_detector("margin")))
    assert np.array_equal(ours.roles, trained.roles)


def test_a_meeting_with_no_speakers_has_no_leader(paper):
    assert judge(paper, transcript_of((None, "Hello.")), "meeting")[0].leader_scores.size == 0


def test_too_few_meetings_are_refused(model):
    with pytest.raises(ModelError, match="at least 4 meetings"):
        fit_boosted([meeting(0)], model, 0)
