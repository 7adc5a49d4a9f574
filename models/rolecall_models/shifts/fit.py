"""Fitting the trained detector."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from gensim.models import Word2Vec
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from rolecall_models.hearing import Heard, hear_all
from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from rolecall_models.shifts.cohesion import DIMENSIONS, Cohesion, WordVectors
from rolecall_models.shifts.cues import CUES, DAMPING, HEAD, Cues
from rolecall_models.shifts.features import Features, silence_after
from rolecall_models.shifts.fit_network import fit_network
from rolecall_models.shifts.peaks import Peaks
from rolecall_models.shifts.signals import Signals
from rolecall_models.shifts.trained import GRANULARITIES, Scale, ShiftModel
from rolecall_models.text.fit import least_groups
from rolecall_models.text.lexicon import LEAST_WEIGHT, Lexicon
from rolecall_models.text.table import PhraseTable
from rolecall_models.text.tokens import KNOWN, combine_each, hash_phrases, spell
from rolecall_models.training.examples import Example

LEAST_SHIFTS = 100
FOLDS = 4


def fit_shifts(examples: Sequence[Example], model: Model, seed: int) -> ShiftModel:
    labelled = [example for example in examples if example.topic_starts]
    shifts = Counter[str]()
    for example in labelled:
        shifts[example.corpus] += len(example.topic_starts or ())
    if shifts.total() < LEAST_SHIFTS or len(labelled) < FOLDS:
        raise ModelError(f"it takes {LEAST_SHIFTS} labelled topic starts, in at least {FOLDS} conversations")
    random = np.random.default_rng(seed)
    words = _fit_vectors(examples, model.lexicon, seed)
    heard = [hear_all(model.lexicon, example.transcript) for example in labelled]
    sizes = [len(example.transcript) for example in labelled]
    groups = sorted({example.group for example in labelled})
    folds = np.repeat([groups.index(example.group) % FOLDS for example in labelled], sizes)
    weights = np.repeat([(300 / shifts[example.corpus]) ** 0.6 for example in labelled], sizes)

    def near(*offsets: int) -> Array:
        marks = [np.isin(np.arange(len(e.transcript)), np.add.outer(e.topic_starts or [], offsets)) for e in labelled]
        return np.concatenate(marks)

    phrases, counts = _count_phrases(labelled, heard, least_groups(labelled))
    targets = [near(0), near(-1, -2, -3), near(1, 2, 3)]

    def fit_cues(chosen: Array) -> Array:
        columns = []
        for target in targets:
            kept = chosen & (target | (random.random(len(target)) < 0.15))
            regression = LogisticRegression(C=0.5, solver="liblinear", dual=True, tol=0.1, random_state=seed)
            columns.append(regression.fit(counts[kept], target[kept], weights[kept]).coef_[0])
        return np.array(columns, np.float32).T

    scores = np.zeros((len(folds), CUES), np.float32)
    for fold in range(FOLDS):
        scores[folds == fold] = counts[folds == fold] @ fit_cues(folds != fold)
    rows = []
    for talk, cues in zip(heard, np.split(scores, np.cumsum(sizes)[:-1]), strict=True):
        cohesion, assembler = Cohesion(words), Features()
        rows.append(assembler.read(0, Signals().read(talk, cues), cohesion.read(talk)))
        silence, signals = silence_after(talk.utterances, talk.tokens)
        rows.append(assembler.read(silence.first, signals, cohesion.read(silence)))
    features = np.vstack(rows)
    soft = np.maximum.reduce([near(0), 0.3 * near(-1, 1), 0.15 * near(-2, 2)])
    kept = (soft > 0) | (random.random(len(folds)) < 0.3)
    network = fit_network(features[kept], soft[kept], (weights / np.where(soft > 0, 1, 0.3))[kept], random)
    found = Peaks().read(network.chances(features))
    positions, strengths = np.array(found).T
    line = LogisticRegression().fit(np.log(strengths)[:, None], near(-2, -1, 0, 1, 2)[positions.astype(int)])
    thresholds = np.quantile(strengths, np.clip(1 - GRANULARITIES * 0.9 * shifts.total() / len(found), 0, 1))
    cue_weights = fit_cues(folds >= 0).reshape(2, -1, CUES).cumsum(axis=0).transpose(1, 0, 2).copy()
    scale = Scale(thresholds, float(line.coef_[0, 0]), float(line.intercept_[0]))
    return ShiftModel(Cues(PhraseTable.of(phrases), cue_weights), words, network, scale)


def _count_phrases(examples: Sequence[Example], heard: Sequence[Heard], least: int) -> tuple[list[str], Array]:
    found, offset = [], 0
    groups: dict[str, set[int]] = {}
    spellings = {}
    for example, talk in zip(examples, heard, strict=True):
        tokens = talk.tokens
        utterance = np.repeat(np.arange(len(talk.utterances)), np.diff(talk.bounds))
        place = np.arange(len(tokens)) - talk.bounds[utterance]
        usable = (tokens["marks"] & KNOWN > 0) & (place < HEAD)
        pairs = combine_each(tokens["hash"], np.roll(tokens["hash"], -1))
        for size, codes, chosen in (
            (1, tokens["hash"], usable),
            (2, pairs, usable & np.roll(usable & (place > 0), -1)),
        ):
            found.append((codes[chosen], utterance[chosen] + offset, place[chosen] == 0))
            groups.setdefault(example.group, set()).update(codes[chosen].tolist())
            for code, at in zip(codes[chosen].tolist(), np.flatnonzero(chosen).tolist(), strict=True):
                spellings[code] = (example.transcript.text, tokens, at, size)
        offset += len(talk.utterances)
    spread = Counter(code for codes in groups.values() for code in codes)
    kept = np.array(sorted(code for code, count in spread.items() if count >= least), np.uint64)
    codes, rows, opening = map(np.concatenate, zip(*found, strict=True))
    known = np.isin(codes, kept)
    columns, rows, opening = kept.searchsorted(codes[known]), rows[known], opening[known]
    values = (np.bincount(rows)[rows] + 1.0) ** -DAMPING
    parts = [sparse.csr_matrix((values * on, (rows, columns)), (offset, len(kept))) for on in (1, opening)]
    phrases = [
        spell(text, tokens[at : at + size]) for text, tokens, at, size in map(spellings.__getitem__, kept.tolist())
    ]
    return phrases, sparse.hstack(parts, "csr")


def _fit_vectors(examples: Sequence[Example], lexicon: Lexicon, seed: int) -> WordVectors:
    terms = [
        term for term, weight in zip(lexicon.words.phrases(), lexicon.weights, strict=True) if weight >= LEAST_WEIGHT
    ]
    spellings = dict(zip(hash_phrases(terms).tolist(), terms, strict=True))
    passages = []
    for example in examples:
        said = [
            spellings[code]
            for code in hear_all(lexicon, example.transcript).tokens["term"].tolist()
            if code in spellings
        ]
        passages += [said[at : at + 1000] for at in range(0, len(said), 1000)]
    fitted = Word2Vec(
        passages, vector_size=DIMENSIONS, window=20, sample=3e-4, alpha=0.05, epochs=8, workers=1, seed=seed
    ).wv
    vectors = fitted.get_normed_vectors()
    vectors -= vectors[:3000].mean(axis=0)
    vectors *= 127 / np.linalg.norm(vectors, axis=1, keepdims=True)
    return WordVectors(PhraseTable.of(fitted.index_to_key), vectors.round().astype(np.int8))
