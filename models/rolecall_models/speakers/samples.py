"""What the networks are fitted to: the tracker's features of variants of each labelled conversation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.speakers.features import Features, FeatureTracker
from rolecall_models.speakers.labeller import BROADCAST_ROLES, MEETING, UNLABELLED
from rolecall_models.speakers.ngram_scores import NgramModel
from rolecall_models.speakers.rule import Rule, rule_roles
from rolecall_models.speakers.variants import vary
from rolecall_models.token_blocks import TokenBlock
from rolecall_models.tracker import Tracker
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Line, Transcript


class Sample(NamedTuple):
    """A conversation at one moment. `roles` and `by_rule` index BROADCAST_ROLES, a speaker each."""

    example: Example
    features: Features
    roles: Array
    leads: Array | None
    by_rule: Array


class _FeaturesOnly(Rule):
    """Takes the labeller's place in one tracker, before there are networks to judge with."""

    def __init__(self, cues: NgramModel) -> None:
        self.tracker = FeatureTracker(cues)

    def read(self, block: TokenBlock) -> None:
        self.tracker.read(block)


def observe(
    example: Example, lines: Sequence[Line], stops: Sequence[int], model: Model, cues: NgramModel
) -> Iterator[Sample]:
    """A sample after each of `stops` lines, once somebody has spoken."""
    labeller, transcript = _FeaturesOnly(cues), Transcript()
    tracker = Tracker(replace(model, speakers=labeller), transcript)
    for stop in stops:
        for line in lines[len(transcript) : stop]:
            transcript.append(*line)
        tracker.catch_up()
        if speakers := tracker.reader.speakers:
            evidence = tracker.evidence(example.language)
            named = map((example.roles or {}).get, speakers)
            roles = np.array([BROADCAST_ROLES.index(role) if role else UNLABELLED for role in named])
            leads = np.isin(speakers, example.leaders) if example.genre == MEETING and example.leaders else None
            yield Sample(example, labeller.tracker.features(evidence), roles, leads, rule_roles(evidence.counts))


def observe_variant(example: Example, model: Model, cues: NgramModel, random: Random) -> Iterator[Sample]:
    """A random variant, twice on its way and once at its end."""
    varied, lines = vary(example, random)
    stops = {int(len(lines) ** random.uniform(*powers)) for powers in ((0.4, 0.75), (0.65, 1))}
    return observe(varied, lines, sorted({*stops, len(lines)}), model, cues)
