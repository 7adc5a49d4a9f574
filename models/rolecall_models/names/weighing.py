"""The claims of one conversation, and the two networks' judgement of them."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.names.claims import CLAIM, FEATURE_ROW, FEATURES, Cast, gather_claims
from rolecall_models.names.rivals import compare_claims
from rolecall_models.network import Network

_USUAL_MOST = 256  # claims


class Claims(NamedTuple):
    claims: Array
    rows: Array
    """The FEATURE_ROW of each."""

    @classmethod
    def of(cls, mentions: Array, cast: Cast) -> "Claims":
        room = min(4 * len(mentions), _USUAL_MOST)
        while True:
            claims, rows = np.empty(room, CLAIM), np.zeros(room, FEATURE_ROW)
            if (count := gather_claims(mentions, cast, claims, rows)) <= room:
                return cls(claims[:count], rows[:count])
            room = count

    def inputs(self) -> Array:
        """What the networks read. The logarithm tames the counts, and hardly changes the probabilities."""
        inputs: Array = np.log1p(self.rows.view(np.float32).reshape(-1, len(FEATURES)))
        return inputs

    def chances(self, network: Network) -> Array:
        chances: Array = 0.5 + 0.5 * np.tanh(network.logits(self.inputs())[:, 0] / 2)
        return chances

    def contenders(self, network: Network, cast: Cast) -> "Claims":
        """The claims that have some chance by that network, with what each says against the others."""
        count = compare_claims(self.claims, self.chances(network), cast.roles, self.rows)
        return Claims(self.claims[:count], self.rows[:count])
