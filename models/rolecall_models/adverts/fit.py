"""Fitting the finder of adverts to labelled spans."""

from collections.abc import Iterator, Sequence

import numpy as np

from rolecall_models.adverts.finder import ENTERS, FEATURES, LEAVES, STAYS, STEPS, AdvertModel, features_near_hints
from rolecall_models.adverts.fit_cues import CueFitter, advert_mask
from rolecall_models.adverts.signals import (
    MIXED_CASE,
    PAUSE,
    SIGNALS,
    SLOWNESS,
    TIMED,
    UNIT,
    AdvertCues,
    read_signals,
)
from rolecall_models.fit_network import Cases, Shape, fit_network
from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from rolecall_models.speakers.labeller import MEETING
from rolecall_models.token_blocks import TokenBlock, read_as_block
from rolecall_models.training.examples import Example
from rolecall_models.training.folds import FOLDS

LEAST_ADVERTS = 40
SHAPE = Shape(units=24, passes=12, dropout=0.1, decay=0.3)
# Added to the log odds of staying in an advert, whose middle often sounds like any other talk.
STAYING_BONUS = 0.8


def fit_adverts(examples: Sequence[Example], model: Model, seed: int) -> AdvertModel:
    """Learns from the conversations whose adverts are labelled, and from meetings, which have none."""
    with_adverts = [example for example in examples if example.advert_spans]
    if sum(len(example.advert_spans or ()) for example in with_adverts) < LEAST_ADVERTS or len(with_adverts) < FOLDS:
        raise ModelError(f"it takes {LEAST_ADVERTS} labelled adverts, in at least {FOLDS} conversations")
    known = [example for example in examples if example.advert_spans is not None or example.genre == MEETING]
    random = np.random.default_rng(seed)
    blocks = [read_as_block(model.lexicon, example.transcript) for example in known]
    fitter, folds = CueFitter(known, blocks, random), _folds(known)
    # The network must see cues as wrong as they are on a programme that they have not met.
    unmet = [fitter.fit(folds != fold) for fold in range(FOLDS)]
    cases = [
        _steps(signals, advert_mask(example))
        for example, block, fold in zip(known, blocks, folds, strict=True)
        for signals in _variants(_signals(unmet[fold], block), advert_mask(example), random)
    ]
    rows, targets = map(np.concatenate, zip(*cases, strict=True))
    network = fit_network(Cases.of_rows(rows, targets, np.ones(len(rows))), range(FEATURES), SHAPE, random)
    network.output[STAYS, -1] += STAYING_BONUS
    return AdvertModel(fitter.fit(np.ones(len(known), bool)), network)


def _folds(examples: Sequence[Example]) -> Array:
    """Groups are dealt out in order of their adverts. With too few groups, conversations are."""
    grouped = len({example.group for example in examples if example.advert_spans}) >= FOLDS
    keys = [example.group if grouped else example.name for example in examples]
    names, numbers = np.unique(keys, return_inverse=True)
    adverts = np.bincount(numbers, [len(example.advert_spans or ()) for example in examples], len(names))
    folds: Array = np.argsort(np.argsort(-adverts, kind="stable"))[numbers] % FOLDS
    return folds


def _signals(cues: AdvertCues, block: TokenBlock) -> Array:
    signals = np.zeros((len(block.utterances), SIGNALS), np.int8)
    read_signals(cues, block, np.zeros(1, np.int64), signals)
    return signals


def _variants(signals: Array, inside: Array, random: np.random.Generator) -> Iterator[Array]:
    """The conversation as it is and, if it is timed, without times and with the case that raw captions have."""
    yield signals
    if signals[:, TIMED].any() and inside.any():
        untimed = signals.copy()
        untimed[:, [TIMED, PAUSE, SLOWNESS]] = 0
        yield untimed
        # Some adverts are in capitals, and some recorded reports are not.
        stretches = np.cumsum(np.diff(inside, prepend=False) | (random.random(len(inside)) < 0.05))
        cased = signals.copy()
        cased[:, MIXED_CASE] = UNIT * (random.random(stretches[-1] + 1)[stretches] < np.where(inside, 0.9, 0.02))
        yield cased


def _steps(signals: Array, inside: Array) -> tuple[Array, Array]:
    positions, features = features_near_hints(signals, 0)
    now, before = inside[positions], np.append(False, inside)[positions]
    targets = np.zeros((len(positions), len(STEPS)), np.float32)
    targets[:, ENTERS], targets[:, STAYS], targets[:, LEAVES] = now & ~before, now & before, before & ~now
    return features, targets
