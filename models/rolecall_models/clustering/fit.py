"""Fitting a labeller to an archive that has no role labels."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from rolecall_models.clustering.features import measures_of
from rolecall_models.clustering.labeller import RoleClusters, describe
from rolecall_models.clustering.pools import LEAST_SHOWS, Show, cluster_shows
from rolecall_models.clustering.settings import ClusterSettings
from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.parts import ModelError
from rolecall_models.phrases.counts import PhraseCounts
from rolecall_models.speakers.labeller import BROADCAST_ROLES, MEETING
from rolecall_models.speakers.rule import rule_roles
from rolecall_models.structure import Structure
from rolecall_models.token_blocks import BlockReader
from rolecall_models.training.examples import Example

STAGES = (0.05, 0.15, 0.3, 0.6, 1.0)  # shares of a show heard, so that snapshots are learnt too
HIDDEN_UNITS = 24
MOST_ROWS = 50_000


def fit_clusters(examples: Sequence[Example], model: Model, seed: int = 0) -> RoleClusters:
    """Cluster the speakers of the broadcasts, by `model`'s lexicon and phrases. No role label is read.

    Raises `ModelError`, with the reasons, unless most of the broadcasts can be clustered.
    """
    broadcasts = [example for example in examples if example.genre != MEETING and len(example.transcript.labels) > 1]
    if not broadcasts:
        raise ModelError(f"clustering roles takes {LEAST_SHOWS} broadcasts with speaker labels, and there are none")
    stages = [list(_stages(example, model)) for example in broadcasts]
    shows = [Show(example.language, measures_of(*block[-1])) for example, block in zip(broadcasts, stages, strict=True)]
    found, refusals = cluster_shows(shows, ClusterSettings(seed=seed))
    if 2 * len(found) <= len(shows):
        raise ModelError("cannot cluster roles: " + "; ".join(f"{pool}: {reason}" for pool, reason in refusals))
    # More shows like those that could not be clustered will come, so the network learns the rule for them.
    final = [found[at].roles if at in found else rule_roles(block[-1][0]) for at, block in enumerate(stages)]
    taught = [(own, *stage) for own, block in zip(final, stages, strict=True) for stage in block if len(stage[0])]
    inputs = np.concatenate([describe(counts, phrases) for _, counts, phrases in taught])
    roles = np.concatenate([own[: len(counts)] for own, counts, _ in taught])
    sample = np.random.default_rng(seed).permutation(len(roles))[:MOST_ROWS]
    return _learn(inputs[sample], roles[sample], seed)


def _stages(example: Example, model: Model) -> Iterator[tuple[Array, Array]]:
    """The counts and phrase scores of those who have spoken by each of STAGES."""
    reader, structure, phrases = (
        BlockReader(model.lexicon, example.transcript),
        Structure(),
        PhraseCounts(model.phrases),
    )
    for share in STAGES:
        block = reader.read_until(round(share * len(example.transcript)))
        phrases.read(block)
        counts = structure.count(block.utterances, block.speakers)
        spoken = np.count_nonzero(counts["utterances"])
        yield counts[:spoken].copy(), phrases.rows[:spoken].copy()


def _learn(inputs: Array, roles: Array, seed: int) -> RoleClusters:
    scaler = StandardScaler().fit(inputs)
    network = MLPClassifier((HIDDEN_UNITS,), solver="lbfgs", alpha=10, max_iter=150, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.fit(scaler.transform(inputs), roles)
    (hidden, output), (hidden_biases, output_biases) = network.coefs_, network.intercepts_
    weights, biases = np.zeros((HIDDEN_UNITS, len(BROADCAST_ROLES))), np.full(len(BROADCAST_ROLES), -np.inf)
    # Of two classes scikit-learn scores only the second. A role that the archive lacks is never given.
    scored = network.classes_[-output.shape[1] :]
    biases[network.classes_] = 0
    weights[:, scored], biases[scored] = output, output_biases
    hidden = hidden / scaler.scale_[:, None]
    return RoleClusters(hidden, hidden_biases - scaler.mean_ @ hidden, weights, biases)
