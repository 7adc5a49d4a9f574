"""The tables of Hutchinson, Zhang and Ostendorf on our corpora, and what `rolecall recluster` scores and costs.

python -m benchmarks.hutchinson CORPORA [REPETITIONS]
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from benchmarks.corpora import read_split
from benchmarks.timing import ROLECALL, print_table, write_events
from rolecall import Engine, Labels, Utterance
from rolecall.errors import RolecallError
from rolecall.recluster import find_verdicts
from rolecall.training.evaluation import summarise, tally_all
from rolecall_models.clustering.ensembles import combine
from rolecall_models.clustering.features import measures_of, scaled, standardised, views
from rolecall_models.clustering.fit import fit_clusters
from rolecall_models.clustering.roles import name_clusters
from rolecall_models.clustering.runs import SIGMA_UNIT, partition, spaces
from rolecall_models.clustering.settings import ClusterSettings, Combination, FeatureSet, FirstStage
from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.phrases.counts import PhraseCounts, PhraseLists
from rolecall_models.phrases.fit import fit_phrases
from rolecall_models.speakers.labeller import BROADCAST_ROLES, SOUNDBITE, UNLABELLED
from rolecall_models.speakers.rule import rule_role, rule_roles
from rolecall_models.structure import Structure
from rolecall_models.token_blocks import read_as_block
from rolecall_models.training.examples import Example

SETS = {
    "Mandarin train": ("qiangqiang", "train"),
    "Mandarin dev": ("qiangqiang", "dev"),
    "English dev": ("cable2018", "dev"),
}
BROADCASTS = ("cable2018", "qiangqiang", "changelog", "datatalks", "iq2", "trump_interviews", "npr_stories")
COMBINATIONS = (Combination.ASSIGNMENT, Combination.SVD, Combination.PARTITION_SELECTION)
MANY_SPEAKERS = 100_000

corpora = Path()


@cache
def examples(corpus: str, split: str) -> list[Example]:
    return read_split(corpora, split, corpus)


class Speakers(NamedTuple):
    """One data set: each show's measures, and for all its speakers their true roles and those of the rule."""

    shows: list[Array]
    truth: Array
    by_rule: Array

    @classmethod
    def of(cls, shows: Sequence[Example], lists: PhraseLists) -> "Speakers":
        measures, by_rule = [], []
        for show in shows:
            block, phrases = read_as_block(Model.load().lexicon, show.transcript), PhraseCounts(lists)
            phrases.read(block)
            counts = Structure().count(block.utterances, block.speakers)
            measures.append(measures_of(counts, phrases.rows[: block.speakers]))
            by_rule.append(rule_roles(counts))
        roles = [(show.roles or {}).get(label) for show in shows for label in show.transcript.labels]
        truth = [BROADCAST_ROLES.index(role) if role else UNLABELLED for role in roles]
        return cls(measures, np.array(truth), np.concatenate(by_rule))

    def features(self) -> Array:
        return standardised(np.concatenate(list(map(scaled, self.shows))))

    def accuracy(self, roles: Array) -> float:
        return 100 * float(np.mean((roles == self.truth)[self.truth != UNLABELLED]))

    def scores(self, features: Array, chosen: FeatureSet, stage: FirstStage, repetitions: int) -> Array:
        """For each repetition, the mean accuracy of its single runs, and the accuracy of each combination."""
        soundbites, measures = SOUNDBITE in self.truth, np.concatenate(self.shows)
        count = 2 + soundbites
        points, rows = spaces(views(features, chosen), stage, count), []
        for chance in map(np.random.default_rng, range(repetitions)):
            runs = np.array([partition(each, stage, count, chance) for each in points])
            found = [*runs, *(combine(runs, how, count, chance) for how in COMBINATIONS)]
            right = [self.accuracy(name_clusters(clusters, measures, soundbites)) for clusters in found]
            rows.append([np.mean(right[: len(runs)]), *right[len(runs) :]])
        return np.array(rows)


def cells(scores: Array) -> list[str]:
    return [f"{mean:.1f} ± {spread:.1f}" for mean, spread in zip(scores.mean(axis=0), scores.std(axis=0), strict=True)]


def paper_tables(repetitions: int) -> None:
    names = [how.value for how in COMBINATIONS]
    for title, source in SETS.items():
        speakers = Speakers.of(examples(*source), Model.load().phrases)
        counts = np.bincount(speakers.truth[speakers.truth != UNLABELLED], minlength=3).tolist()
        print(f"{title}: {len(speakers.shows)} shows, {counts} hosts, guests and soundbites")
        print(f"The rule: {speakers.accuracy(speakers.by_rule):.1f}\n")
        features = speakers.features()
        spectral = {each: speakers.scores(features, each, FirstStage.SPECTRAL, repetitions) for each in FeatureSet}
        print_table(("Table 2", "spectral", *names), [(each, *cells(scores)) for each, scores in spectral.items()])
        both = FeatureSet.STRUCT_AND_LEX
        stages = {
            stage: speakers.scores(features, both, stage, repetitions) for stage in (FirstStage.GMM, FirstStage.KMEANS)
        }
        rows = (stages | {FirstStage.SPECTRAL: spectral[both]}).items()
        print_table(("Table 3", "low", *names, "avg"), [(stage, *cells(s), f"{s.mean():.1f}") for stage, s in rows])


def departures(repetitions: int) -> None:
    """What our changes to the paper's scaling and signature list are worth, on the English dev set."""
    model, shows = Model.load(), examples(*SETS["English dev"])
    ours = Speakers.of(shows, model.phrases)
    training = [show for name in BROADCASTS if has_train(name) for show in examples(name, "train")]
    unscreened = Speakers.of(shows, fit_phrases(training, model.lexicon, model.phrases.news, screened=False))
    # Talk time, turns and the longest turn as shares of the show, and sigma in the features' own units.
    shares = np.concatenate([show / [*show[:, [0, 1, 0]].sum(axis=0), 1, 1] for show in ours.shows])
    logarithms = np.log(shares + np.array([1e-3, 1e-3, 1e-3, 1, 1]))
    variants = {
        "shares, unscaled": (ours, shares * SIGMA_UNIT),
        "shares, standardised": (ours, standardised(shares) * SIGMA_UNIT),
        "logarithms of shares, standardised": (ours, standardised(logarithms) * SIGMA_UNIT),
        "ours, signature list not screened": (unscreened, unscreened.features()),
        "ours": (ours, ours.features()),
    }
    rows = [
        (name, *cells(speakers.scores(features, FeatureSet.STRUCT_AND_LEX, FirstStage.SPECTRAL, repetitions)))
        for name, (speakers, features) in variants.items()
    ]
    print_table(("Scaling", "spectral", *(how.value for how in COMBINATIONS)), rows)


def has_train(corpus: str) -> bool:
    return (corpora / corpus / "train.events.jsonl.gz").exists()


def events_of(show: Example, name: str) -> Iterable[Utterance]:
    return (Utterance(name, text, seq, speaker, start, end) for seq, speaker, start, end, text, _ in show.transcript)


def close(model: Model, shows: Sequence[Example]) -> list[Labels]:
    engine = Engine(model)
    for show in shows:
        for event in events_of(show, show.name):
            engine.accept(event)
    return [result for result in engine.close_all() if isinstance(result, Labels)]


def reclustered(model: Model, shows: Sequence[Example]) -> list[str]:
    """How many shows `recluster` revises and, on those, its accuracy, the rule's, and that of the labels at close."""
    closed = close(model, shows)
    try:
        verdicts = find_verdicts(closed, ClusterSettings(), lambda _: None)
    except RolecallError:
        return [f"0 of {len(shows)}", "", "", ""]
    right = []
    for place, verdict in verdicts.items():
        speakers, truth = closed[place].speakers, shows[place].roles or {}
        busiest = max(speakers, key=lambda speaker: speaker.turns)
        for speaker in (speaker for speaker in speakers if speaker.speaker in truth):
            by_rule = BROADCAST_ROLES[rule_role(speaker is busiest, speaker.utterances)]
            said = (verdict.roles[speaker.speaker].role, by_rule, speaker.role)
            right.append([role == truth[speaker.speaker] for role in said])
    return [f"{len(verdicts)} of {len(shows)}", *(f"{share:.3f}" for share in np.mean(right, axis=0))]


def product() -> None:
    bundled = Model.load()
    rows = [(corpus, *reclustered(bundled, examples(corpus, "dev"))) for corpus in BROADCASTS]
    print_table(("Dev split", "Shows revised", "recluster", "Rule", "Bundled classifier"), rows)
    rows = []
    for corpus in ("cable2018", "qiangqiang", "changelog", "datatalks"):
        archive = [replace(show, roles=None, leaders=None) for show in examples(corpus, "train")]
        model = replace(bundled, phrases=fit_phrases(archive, bundled.lexicon, bundled.phrases.news))
        model = replace(model, labeller="clusters", speakers=fit_clusters(archive, model))
        new = examples(corpus, "dev")
        scores = [score for score in summarise(tally_all(model, new)) if score.measure.startswith("roles")]
        figures = [f"{figure:.3f}" for score in scores for figure in (score.model.value, score.baseline)]
        rows.append((corpus, *figures, reclustered(model, new)[1]))
    print_table(("Fitted to train, on dev", "At close", "Rule", "After 100 utterances", "Rule", "Reclustered"), rows)


def scale() -> None:
    """The shows of cable2018, repeated under new ids until they have MANY_SPEAKERS."""
    shows = examples("cable2018", "train")
    copies = -(-MANY_SPEAKERS // sum(len(show.transcript.labels) for show in shows))
    closed = close(Model.load(), shows)
    many = [msgspec.structs.replace(labels, conversation_id=str(n)) for n, labels in enumerate(closed * copies)]
    started = time.process_time()
    find_verdicts(many, ClusterSettings(), lambda _: None)
    rows = [("clustering closed shows, as from Redis", f"{time.process_time() - started:.0f} s", "")]
    with tempfile.TemporaryDirectory() as scratch:
        events = itertools.chain.from_iterable(events_of(show, str(n)) for n, show in enumerate(shows * copies))
        path = write_events(Path(scratch, "shows.jsonl"), events)
        command = subprocess.Popen([*ROLECALL, "recluster", path, "--format", "jsonl"], stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(command.pid, 0)
    assert status == 0, "recluster failed"
    rows.append(("the command, on a file", f"{used.ru_utime + used.ru_stime:.0f} s", f"{used.ru_maxrss / 1e6:.2f} GB"))
    speakers, utterances = sum(len(each.speakers) for each in many), sum(each.utterances for each in many)
    print_table((f"{speakers:,} speakers, {len(many):,} shows, {utterances:,} utterances", "CPU time", "Memory"), rows)


if __name__ == "__main__":
    corpora, repetitions = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10
    paper_tables(repetitions)
    departures(repetitions)
    product()
    scale()
