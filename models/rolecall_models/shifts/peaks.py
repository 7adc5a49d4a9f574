"""Finding the positions at which the chance of a new topic peaks."""

from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, kernel

BEHIND, BEYOND = 8, 6  # positions on each side that a peak must top
# A shift counts when it is nearly in the right place, so neighbours lend their chances.
_SHARES = np.array([0.5, 0.8, 1.0, 0.8, 0.5], np.float32)
LAG = BEYOND + len(_SHARES) // 2
_KEPT = 16
_CHANCES, _HEIGHTS = range(2)


class Peak(NamedTuple):
    position: int
    strength: float


class Peaks:
    """Follows one conversation's chances. A peak is known LAG positions later."""

    __slots__ = ("_count", "_recent")

    def __init__(self) -> None:
        self._count = 0
        self._recent = np.zeros((2, _KEPT), np.float32)

    def read(self, chances: Array) -> list[Peak]:
        """The peaks that the next positions' chances settle. They overwrite `chances`."""
        first = self._count
        self._count += len(chances)
        if not _mark(first, chances, self._recent):
            return []
        return [Peak(at, strength) for at, strength in enumerate(chances.tolist(), first - LAG) if strength]

    def finish(self) -> list[Peak]:
        count = self._count
        return [peak for peak in self.read(np.zeros(LAG, np.float32)) if peak.position < count]


@kernel
def _mark(first: int, chances: Array, recent: Array) -> int:
    found = 0
    for index in range(len(chances)):
        newest = first + index
        recent[_CHANCES, newest % _KEPT] = chances[index] if newest else 0
        centre, height = newest - len(_SHARES) // 2, np.float32(0)
        for offset in range(len(_SHARES)):
            height += _SHARES[offset] * recent[_CHANCES, (newest - offset) % _KEPT]
        recent[_HEIGHTS, centre % _KEPT] = height + recent[_CHANCES, centre % _KEPT] / 2
        position = newest - LAG
        height = recent[_HEIGHTS, position % _KEPT]
        peak = position > 2
        for offset in range(1, BEHIND + 1):
            peak &= height > recent[_HEIGHTS, (position - offset) % _KEPT]
        for offset in range(1, BEYOND + 1):
            peak &= height >= recent[_HEIGHTS, (position + offset) % _KEPT]
        chances[index] = height * peak
        found += peak
    return found
