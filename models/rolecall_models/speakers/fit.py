"""Fitting the trained labeller."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.speakers.features import CONVERSATION_FEATURES, GROUPS, SPEAKER_FEATURES, Observer
from rolecall_models.speakers.fit_cues import Talk, blank_cues, choose_phrases, fit_cues, gather_spans
from rolecall_models.speakers.labeller import BROADCAST_ROLES, MEETING
from rolecall_models.speakers.network import Network
from rolecall_models.speakers.trained import Classifiers, SpeakerModel
from rolecall_models.speakers.variants import vary
from rolecall_models.tracker import Tracker
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Transcript

FOLDS = 4


def fit_speakers(examples: Sequence[Example], model: Model, seed: int) -> SpeakerModel:
    talks = [Talk.of(example, model.lexicon) for example in examples]
    blank = blank_cues(choose_phrases(talks))
    spans = gather_spans(talks, blank, np.random.default_rng(seed))
    numbers: dict[str, int] = {}
    folds = np.array([numbers.setdefault(e.group if e.language == "en" else e.name, len(numbers)) for e in examples])
    held_out = [fit_cues(spans, blank, folds % FOLDS != fold) for fold in range(FOLDS)]
    random = Random(seed)
    rows, conversations, roles, leads, corpora, meetings, sizes = [], [], [], [], [], [], []
    for original, fold in zip(examples, folds % FOLDS, strict=True):
        for _ in range(10):
            example, lines, _kind = vary(original, random)
            transcript = Transcript()
            tracker = Tracker(replace(model, speakers=_Observing(held_out[fold])), transcript)  # type: ignore[arg-type]
            for stop in sorted({len(lines), int(len(lines) ** random.uniform(0.4, 1))}):
                for line in lines[len(transcript) : stop]:
                    transcript.append(*line)
                tracker.catch_up()
                if speakers := tracker.hearing.speakers:
                    features = tracker.labeller.features(tracker.evidence(example.language))  # type: ignore[attr-defined]
                    rows.append(features.speakers)
                    conversations.append(features.conversation)
                    named = [(example.roles or {}).get(speaker) for speaker in speakers]
                    roles += [BROADCAST_ROLES.index(role) if role in BROADCAST_ROLES else -1 for role in named]
                    led = example.genre == MEETING and example.leaders
                    leads += [speaker in (example.leaders or ()) if led else -1 for speaker in speakers]
                    corpora.append(example.corpus)
                    meetings.append(example.genre == MEETING)
                    sizes.append(len(speakers))
    _, which, counts = np.unique(corpora, return_inverse=True, return_counts=True)
    weights = np.repeat(counts[which] ** -0.5 * np.array(sizes) ** -0.5, sizes)
    speaker_rows, whole = np.concatenate(rows), np.concatenate(conversations)
    both = []
    for groups in (GROUPS, ("amounts", "questions", "turns", "floor")):
        wanted = {name for group in groups for name in GROUPS[group]} | {"all_words", "speakers", "voices"}
        columns = [at for at, name in enumerate(SPEAKER_FEATURES) if name.split(":")[0] in wanted]
        wanted -= set(GROUPS["shifts"])
        wanted |= {"meeting_mean", "meeting_above", "meeting_below"} if "cues" in groups else set()
        summary = [at for at, name in enumerate(CONVERSATION_FEATURES) if name.split(":")[0] in wanted]
        both.append(
            Classifiers(
                _fit_network(whole, summary, np.array(meetings, int), 1 / counts[which], seed),
                _fit_network(speaker_rows, columns, np.array(roles), weights, seed),
                _fit_network(speaker_rows, columns, np.array(leads), weights, seed),
            )
        )
    return SpeakerModel(fit_cues(spans, blank, folds >= 0), *both)


class _Observing:
    def __init__(self, cues: object) -> None:
        self._cues = cues

    def start(self) -> Observer:
        return Observer(self._cues)  # type: ignore[arg-type]


def _fit_network(rows: Array, columns: list[int], labels: Array, weights: Array, seed: int) -> Network:
    rows, weights, labels = rows[labels >= 0][:, columns], weights[labels >= 0], labels[labels >= 0]
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    fitted = MLPClassifier((32,), alpha=0.2, max_iter=10, batch_size=256, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted.fit((rows - mean) / spread, labels, (weights / weights.mean()).astype(np.float32))
    first = fitted.coefs_[0] / spread[:, None]
    hidden = np.vstack([first, fitted.intercepts_[0] - mean @ first])
    limits = np.column_stack([rows.min(axis=0), rows.max(axis=0)])
    return Network(np.array(columns, np.uint32), limits, hidden, np.vstack([fitted.coefs_[1], fitted.intercepts_[1]]))
