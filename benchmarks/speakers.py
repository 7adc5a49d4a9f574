"""Roles, leaders and genre. `dev` scores the bundled model on rough input, and `train` refits it without some data."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import read_split
from benchmarks.timing import print_table
from rolecall import Model
from rolecall.training.evaluation import EARLY
from rolecall_models.speakers.features import GROUPS
from rolecall_models.speakers.fit import WORDED, WORDLESS, fit_classifiers, gather_samples
from rolecall_models.speakers.labeller import BROADCAST, MEETING, UNLABELLED
from rolecall_models.speakers.ngram_scores import NgramModel
from rolecall_models.speakers.samples import Sample, observe
from rolecall_models.speakers.trained import Classifiers
from rolecall_models.speakers.variants import DEGRADATIONS, among_equals, without_leader
from rolecall_models.training.examples import Example
from rolecall_models.training.folds import FOLDS, by_corpus, by_group

MEASURES = ("roles", "early roles", "leader", "middle leader", "genre")


class Answer(NamedTuple):
    corpus: str
    measure: str
    right: bool
    confidence: float


Heard = list[tuple[str, Sample]]


def hear(examples: Iterable[Example], cues: NgramModel, degradation: str = "clean") -> Heard:
    """Each conversation whole, and the start of a show or the middle half of a meeting."""
    heard = []
    for example in examples:
        lines = DEGRADATIONS[degradation](list(example.transcript), Random(0))
        parts = {"": lines}
        if example.genre == MEETING:
            parts["middle "] = lines[len(lines) // 4 : 3 * len(lines) // 4]
        elif len(lines) > EARLY:
            parts["early "] = lines[:EARLY]
        for part, own in parts.items():
            heard += [(part, sample) for sample in observe(example, own, [len(own)], Model.load(), cues)]
    return heard


def answers(classifiers: Classifiers, heard: Heard, *, told_genre: bool = False) -> Iterator[Answer]:
    """In a show that is taken for a meeting, every role is wrong."""
    for part, (example, features, roles, leads, _) in heard:
        judged = classifiers.judge(features, example.genre if told_genre else None, "")
        if not part:
            yield Answer(example.corpus, "genre", judged.genre == example.genre, np.nan)
        if leads is not None and leads.any():
            best = judged.leader_scores.argmax()
            yield Answer(example.corpus, f"{part}leader", leads[best], judged.leader_scores[best])
        for speaker in np.flatnonzero(roles != UNLABELLED):
            chances = judged.roles[speaker] if judged.genre == BROADCAST else np.full(1, np.nan)
            right = judged.genre == BROADCAST and chances.argmax() == roles[speaker]
            yield Answer(example.corpus, f"{part}roles", right, chances.max())


def accuracy(given: Sequence[Answer], measure: str, corpus: str | None = None) -> str:
    own = [answer.right for answer in given if answer.measure == measure and corpus in (None, answer.corpus)]
    return f"{np.mean(own):.3f}" if own else ""


def calibration_error(given: Sequence[Answer], measure: str) -> str:
    """The mean gap between confidence and accuracy, in ten bins of confidence."""
    own = [(each.right, each.confidence) for each in given if each.measure == measure and each.confidence >= 0]
    right, confidence = np.array(own, float).T
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), right - confidence)
    return f"{np.abs(gaps).sum() / len(own):.3f}"


def print_pooled(by_condition: dict[str, list[Answer]]) -> None:
    rows = [(name, *(accuracy(given, measure) for measure in MEASURES)) for name, given in by_condition.items()]
    print_table(("All corpora", *MEASURES), rows)


def print_by_corpus(title: str, given: Sequence[Answer]) -> None:
    corpora = sorted({answer.corpus for answer in given})
    rows = [(corpus, *(accuracy(given, measure, corpus) for measure in MEASURES)) for corpus in corpora]
    errors = ("calibration error", *(calibration_error(given, measure) for measure in MEASURES[:-1]), "")
    print_table((title, *MEASURES), [*rows, errors])


def dev(corpora: Path) -> None:
    examples, (cues, worded, wordless) = read_split(corpora, "dev"), Model.load().speakers
    heard = {name: hear(examples, cues, name) for name in DEGRADATIONS}
    scored = {name: list(answers(worded, own)) for name, own in heard.items()}
    scored["structure alone"] = list(answers(wordless, heard["clean"]))
    scored["and told the genre"] = list(answers(wordless, heard["clean"], told_genre=True))
    print_by_corpus("Dev", scored["clean"])
    print_pooled(scored)
    best = defaultdict(list)
    for example in (example for example in examples if example.genre == MEETING):
        lines = list(example.transcript)
        kinds = {
            "led": lines,
            "the leader's speech removed": without_leader(example, lines),
            "turns dealt at random": among_equals(lines, Random(0)),
        }
        for kind, own in (kinds if example.leaders else {f"{example.corpus}, no leader named": lines}).items():
            for sample in observe(example, own, [len(own)], Model.load(), cues):
                best[kind].append(worded.judge(sample.features, MEETING, "").leader_scores.max())
    print_table(
        ("Meetings", "Count", "Mean best score"), [(k, str(len(v)), f"{np.mean(v):.2f}") for k, v in best.items()]
    )


def train(corpora: Path) -> None:
    examples = [example for example in read_split(corpora, "train") if example.is_labelled]
    ablations = {
        f"without {name}": WORDED._replace(speaker=set(WORDED.speaker) - set(group)) for name, group in GROUPS.items()
    }
    trials = ("Groups left out", by_group(examples), ablations), ("Corpora left out", by_corpus(examples), {})
    for title, folds, variants in trials:
        scored = defaultdict(list)
        for left_out in range(FOLDS):
            others = [examples[number] for number in np.flatnonzero(folds != left_out)]
            cues, samples = gather_samples(others, Model.load(), None, 0)
            heard = hear((examples[number] for number in np.flatnonzero(folds == left_out)), cues)
            for name, inputs in {"everything": WORDED, "structure alone": WORDLESS, **variants}.items():
                scored[name] += answers(fit_classifiers(samples, inputs, None, 0), heard)
        print_by_corpus(title, scored["everything"])
        print_pooled(scored)


if __name__ == "__main__":
    for split in sys.argv[2:] or ("dev", "train"):
        {"dev": dev, "train": train}[split](Path(sys.argv[1]))
