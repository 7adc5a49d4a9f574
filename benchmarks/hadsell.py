"""Table 2 of Hadsell, Kira, Wang and Precoda, on excerpts of train splits, and the detector behind their feature 18."""

import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import balanced_accuracy_score, precision_recall_fscore_support
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.corpora import read_split
from benchmarks.timing import print_table
from rolecall import Model
from rolecall_models.kernels import Array
from rolecall_models.shifts.detector import Shift
from rolecall_models.shifts.margin import MarginMethod
from rolecall_models.speakers.around_shifts import AroundShifts
from rolecall_models.speakers.features import SPEAKER_FEATURES
from rolecall_models.speakers.fit_ngrams import invitations
from rolecall_models.speakers.inputs import STRUCTURE
from rolecall_models.speakers.labeller import UNLABELLED
from rolecall_models.speakers.ngram_scores import NgramScores
from rolecall_models.speakers.samples import observe
from rolecall_models.speakers.variants import excerpt
from rolecall_models.token_blocks import TokenBlock, read_as_block
from rolecall_models.topics.fit import fit_topics
from rolecall_models.topics.mixtures import TopicSettings
from rolecall_models.tracker import Tracker
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Transcript

CORPORA = ("icsi", "ami", "congress")
WINDOWS, TOPIC_COUNTS = (3, 5), (5, 8, 12, 20)
EXCERPT, MARGIN = 300, 30  # utterances in one, and left out at each end of a meeting
STUMPS = 100
BASELINE = [at for at, name in enumerate(SPEAKER_FEATURES) if name.partition(":")[0] in STRUCTURE]

Segmenter = Callable[[Example], list[int]]


def excerpts(meetings: Sequence[Example]) -> Iterator[Example]:
    """Those in which the leader and somebody else speak. One professor leads most of `icsi`, so it has no groups."""
    for meeting in meetings:
        for first in range(MARGIN, len(meeting.transcript) - MARGIN - EXCERPT, EXCERPT):
            transcript = Transcript(excerpt(meeting, first, first + EXCERPT))
            starts = [start - first for start in meeting.topic_starts or () if first < start < first + EXCERPT]
            group = meeting.name if meeting.corpus == "icsi" else meeting.group
            if len(transcript.labels) > 1 and set(transcript.labels) & set(meeting.leaders or ()):
                yield replace(meeting, transcript=transcript, topic_starts=starts, group=group)


def detected_by(model: Model) -> Segmenter:
    def starts(example: Example) -> list[int]:
        tracker = Tracker(model, example.transcript)
        tracker.finish()
        return [shift.position for shift in tracker.shifts]

    return starts


def segmenters(examples: Sequence[Example], model: Model) -> Iterator[tuple[str, Segmenter | None]]:
    yield "No topic features", None
    yield "True topics", lambda example: example.topic_starts or []
    for window, count in itertools.product(WINDOWS, TOPIC_COUNTS):
        settings = TopicSettings(count, window)
        topics = fit_topics(examples, model.lexicon, settings, 0)
        yield f"k={window}, t={count}", detected_by(replace(model, topics=topics, shifts=MarginMethod(settings)))
    yield "Our detector", detected_by(model)


def invites(block: TokenBlock, model: Model) -> Array:
    cues = NgramScores(model.speakers.ngrams)
    cues.read(block)
    return cues.invites[: len(block.utterances)]


def shift_features(example: Example, starts: list[int], model: Model) -> Array:
    block, shifts = read_as_block(model.lexicon, example.transcript), [Shift(start, start, 1) for start in starts]
    return AroundShifts().features(block.utterances, invites(block, model), shifts, block.speakers)


def scores(examples: Sequence[Example], model: Model) -> dict[str, str]:
    samples = [next(observe(each, list(each.transcript), [EXCERPT], model, model.speakers.ngrams)) for each in examples]
    baseline = np.concatenate([sample.features.speakers[:, BASELINE] for sample in samples])
    leads = np.concatenate([sample.leads for sample in samples])
    groups = [sample.example.group for sample in samples for _ in sample.leads]
    found = {"Excerpts, speakers": f"{len(examples)}, {len(leads)}"}
    for name, segment in segmenters(examples, model):
        starts = [segment(example) if segment else [] for example in examples]
        around = np.concatenate([shift_features(*pair, model) for pair in zip(examples, starts, strict=True)])
        boosting = AdaBoostClassifier(n_estimators=STUMPS, random_state=0)
        said = cross_val_predict(boosting, np.hstack([baseline, around]), leads, groups=groups, cv=GroupKFold(10))
        measured = precision_recall_fscore_support(leads, said, average="binary")[:3]
        found[name] = " / ".join(f"{value:.3f}" for value in measured) if any(starts) or not segment else ""
    return found


def invitation_row(corpus: str, examples: Sequence[Example], model: Model) -> list[str]:
    truth = np.concatenate([invitations(example) for example in examples])
    said = np.concatenate([invites(read_as_block(model.lexicon, example.transcript), model) for example in examples])
    truth, said = truth[truth != UNLABELLED], said[truth != UNLABELLED]
    precision, recall, *_ = precision_recall_fscore_support(truth, said, average="binary")
    return [
        corpus,
        *(f"{value:.2f}" for value in (truth.mean(), precision, recall, balanced_accuracy_score(truth, said))),
    ]


def main(corpora: Path) -> None:
    model = Model.load()
    columns = [scores(list(excerpts(read_split(corpora, "train", corpus))), model) for corpus in CORPORA]
    print_table(("Precision / recall / F1", *CORPORA), [(name, *(own[name] for own in columns)) for name in columns[0]])
    rows = [invitation_row(corpus, read_split(corpora, "dev", corpus), model) for corpus in CORPORA[:2]]
    print_table(("Invitations, dev", "Share", "Precision", "Recall", "Balanced accuracy"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
