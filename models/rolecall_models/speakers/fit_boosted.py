"""Fitting the paper's leader classifier with AdaBoost, on the shifts that the model's own detector finds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.ensemble import AdaBoostClassifier

from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from rolecall_models.speakers.boosted import BoostedLeader, Stumps
from rolecall_models.speakers.feature_names import GROUPS, SPEAKER_FEATURES
from rolecall_models.speakers.labeller import MEETING
from rolecall_models.speakers.samples import detected_shifts, observe
from rolecall_models.speakers.trained import SpeakerModel
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Transcript

STUMPS = 100
EXCERPT = 300  # utterances
LEAST_MEETINGS = 4

# The paper's 80 baseline features are not published. These measure talk, questions and turns, and read no word.
BASELINE = [
    name
    for name in SPEAKER_FEATURES
    if name.partition(":")[0] in {*GROUPS["amounts"], *GROUPS["questions"], *GROUPS["turns"]}
]
AROUND_SHIFTS = [f"{name}:own" for name in GROUPS["shifts"]]
_COLUMNS = [SPEAKER_FEATURES.index(name) for name in BASELINE + AROUND_SHIFTS]


def fit_boosted(examples: Sequence[Example], model: Model, seed: int) -> BoostedLeader:
    meetings = [example for example in examples if example.genre == MEETING and example.leaders]
    if len(meetings) < LEAST_MEETINGS:
        raise ModelError(f"it takes at least {LEAST_MEETINGS} meetings whose leaders are labelled")
    trained = trained_labeller(model)
    parts = [part for meeting in meetings for part in (meeting, *excerpts(meeting))]
    described = [describe(part, detected_shifts(part.transcript, model), model, trained) for part in parts]
    rows, leads = map(np.concatenate, zip(*described, strict=True))
    return BoostedLeader(fit_stumps(rows, leads, seed), trained)


def trained_labeller(model: Model) -> SpeakerModel:
    """The model's own if it has one, or else the bundled one."""
    own = model.speakers.trained if isinstance(model.speakers, BoostedLeader) else model.speakers
    return own if isinstance(own, SpeakerModel) else trained_labeller(Model.load())


def excerpts(meeting: Example, margin: int = 0) -> Iterator[Example]:
    """Those in which the leader and somebody else speak, leaving out `margin` utterances at each end."""
    lines = list(meeting.transcript)
    for first in range(margin, len(lines) - margin - EXCERPT, EXCERPT):
        transcript = Transcript(lines[first : first + EXCERPT])
        starts = [start - first for start in meeting.topic_starts or () if first < start < first + EXCERPT]
        if len(transcript.labels) > 1 and set(transcript.labels) & set(meeting.leaders or ()):
            yield replace(meeting, transcript=transcript, topic_starts=starts)


def describe(meeting: Example, shift_seqs: set[int], model: Model, trained: SpeakerModel) -> tuple[Array, Array]:
    """Each speaker's row of BASELINE and AROUND_SHIFTS, and whether they lead."""
    lines = list(meeting.transcript)
    [sample] = observe(meeting, lines, [len(lines)], model, trained.ngrams, shift_seqs)
    return sample.features.speakers[:, _COLUMNS], np.zeros(0, bool) if sample.leads is None else sample.leads


def fit_stumps(rows: Array, leads: Array, seed: int) -> Stumps:
    if leads.all() or not leads.any():
        raise ModelError("it takes both speakers who lead and speakers who do not")
    try:
        boosting = AdaBoostClassifier(n_estimators=STUMPS, random_state=seed).fit(rows, leads)
    except ValueError:
        raise ModelError("no feature tells these leaders from the other speakers") from None
    stumps = []
    for estimator, weight in zip(boosting.estimators_, boosting.estimator_weights_, strict=False):
        # A tree's nodes are its root and then its two leaves, or the root alone if it found nothing to ask.
        tree = estimator.tree_
        votes = weight * (2 * tree.value[:, 0].argmax(axis=1) - 1)
        stumps.append(
            ((BASELINE + AROUND_SHIFTS)[max(tree.feature[0], 0)], tree.threshold[0], votes[len(votes) // 2], votes[-1])
        )
    return Stumps(*map(np.array, zip(*stumps, strict=True)))
