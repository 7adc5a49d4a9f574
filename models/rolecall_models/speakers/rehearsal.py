"""Features of the talk that a labeller was fitted to, kept so that adjusting it to other talk does not undo that.

They are counts and scores in a byte each, with no text and no label. An adjustment is fitted to the new labels and,
as much, to what the labeller already answers for these rows.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rolecall_models.fit_network import Cases
from rolecall_models.kernels import Array
from rolecall_models.network import Network, chances
from rolecall_models.speakers.feature_names import CONVERSATION_FEATURES, SPEAKER_FEATURES
from rolecall_models.speakers.labeller import MEETING

if TYPE_CHECKING:
    from rolecall_models.speakers.samples import Sample

CONVERSATIONS, SHOWS, MEETINGS = 800, 350, 300


class PackedRows(NamedTuple):
    """Rows of features, each column in 256 steps from its lowest value. `sizes` divides them into cases."""

    codes: Array
    lowest: Array
    steps: Array
    sizes: Array

    @classmethod
    def of(cls, cases: Sequence[Array], width: int) -> "PackedRows":
        rows = np.concatenate([np.zeros((0, width), np.float32), *cases])
        lowest = rows.min(axis=0, initial=0)
        steps = np.maximum(rows.max(axis=0, initial=0) - lowest, 1e-6) / 255
        codes = ((rows - lowest) / steps).round().astype(np.uint8)
        return cls(codes, lowest, steps, np.array([len(case) for case in cases], np.int64))

    def rows(self) -> Array:
        rows: Array = (self.codes * self.steps + self.lowest).astype(np.float32)
        return rows


class Rehearsal(NamedTuple):
    genre: PackedRows
    roles: PackedRows
    leader: PackedRows

    @classmethod
    def of(cls, samples: "Sequence[Sample]", random: np.random.Generator) -> "Rehearsal":
        """Samples of every corpus in turn."""
        by_corpus: dict[str, list[Sample]] = {}
        for number in random.permutation(len(samples)):
            by_corpus.setdefault(samples[number].example.corpus, []).append(samples[number])
        dealt = [own[at] for at in range(CONVERSATIONS) for own in by_corpus.values() if at < len(own)]
        casts = [sample for sample in dealt if len(sample.features.speakers) > 1]
        shows = [sample.features.speakers for sample in casts if sample.example.genre != MEETING]
        meetings = [sample.features.speakers for sample in casts if sample.example.genre == MEETING]
        return cls(
            PackedRows.of([each.features.conversation for each in dealt[:CONVERSATIONS]], len(CONVERSATION_FEATURES)),
            PackedRows.of(shows[:SHOWS], len(SPEAKER_FEATURES)),
            PackedRows.of(meetings[:MEETINGS], len(SPEAKER_FEATURES)),
        )


def rehearsed(rehearsals: Sequence[Rehearsal], task: str, network: Network) -> list[Cases]:
    """The kept rows for one of the `Classifiers`, with the network's own answers as their targets."""
    cases = []
    for packed in (getattr(rehearsal, task) for rehearsal in rehearsals):
        if len(packed.sizes):
            rows = packed.rows()
            logits = network.logits(rows)
            if task == "leader":
                answers = [chances(own[:, 0]) for own in np.split(logits, packed.sizes.cumsum()[:-1])]
                cases.append(Cases(rows, np.concatenate(answers)[:, None], packed.sizes, np.ones(len(answers))))
            else:
                cases.append(Cases.of_rows(rows, chances(logits), np.ones(len(rows))))
    return cases
