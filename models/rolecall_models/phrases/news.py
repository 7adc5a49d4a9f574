"""How often each bigram occurs in news: the contrast that shows which phrases are conversational."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array

MOST_BIGRAMS = 50_000


class NewsCounts(NamedTuple):
    """The commonest bigrams of one language's news, out of `total`, by the sorted upper halves of their hashes."""

    language: str
    hashes: Array
    counts: Array
    total: int

    @classmethod
    def of(cls, language: str, bigrams: Array) -> "NewsCounts":
        """Count a text, given the hash of each of its bigrams."""
        hashes, counts = np.unique(_shortened(bigrams), return_counts=True)
        kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_BIGRAMS])
        return cls(language, hashes[kept], counts[kept].astype(np.uint32), len(bigrams))

    def frequency(self, bigrams: Array) -> Array:
        """Each bigram's share of the text. One that was not kept counts half as much as the rarest that was."""
        wanted = _shortened(bigrams)
        rows = self.hashes.searchsorted(wanted).clip(max=len(self.hashes) - 1)
        counts: Array = np.where(self.hashes[rows] == wanted, self.counts[rows], self.counts.min() / 2)
        return counts / self.total


def _shortened(hashes: Array) -> Array:
    return (hashes >> np.uint64(32)).astype(np.uint32)
