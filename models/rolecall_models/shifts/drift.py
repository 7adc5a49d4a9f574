"""How far the sliding window's topic mixture moves across a position.

Unlike a count of repeated words, this sees that "doctor" and "hospital" belong together. Mixtures are compared by how
they depart from the conversation's own mean, so a show that is all about medicine is not one long topic. Only angles
are used, so the detector works with any fitted topics, in any number.
"""

import math

import numpy as np

from rolecall_models.kernels import Array, inlined

LIKENESSES = 4

_LAG = 8  # utterances by which a mixture trails the talk, with the usual window and smoothing
_SIDE = 4  # utterances from the position to the middle of the nearest window that lies on one side of it
_RING = 16
# Rows that follow the ring: the conversation's mean, and fading means of what came before the position.
_USUAL, _RECENT, _EARLIER = range(_RING, _RING + 3)
_FADING = np.array([1 / 8, 1 / 40], np.float32)


def no_drift(topics: int) -> Array:
    return np.zeros((_EARLIER + 1, topics), np.float32)


@inlined
def follow_mixture(mixture: Array, newest: int, drift: Array) -> None:
    rate, place = np.float32(1 / min(newest + 1, 500)), np.uint64(newest % _RING)
    for topic in range(len(mixture)):
        drift[place, topic] = math.sqrt(mixture[topic])
        drift[_USUAL, topic] += rate * (drift[place, topic] - drift[_USUAL, topic])


@inlined
def compare_mixtures(position: int, newest: int, drift: Array, likenesses: Array) -> None:
    """Set the mixtures just after the position, and the newest, against those before it."""
    before, after = min(position + _LAG - _SIDE, newest) % _RING, min(position + _LAG + _SIDE, newest) % _RING
    for row in range(_RECENT, _EARLIER + 1):
        rate = max(_FADING[row - _RECENT], np.float32(1 / (position + 1)))
        for topic in range(drift.shape[1]):
            drift[row, topic] += rate * (drift[before, topic] - drift[row, topic])
    likenesses[0], likenesses[1] = _cosine(drift, before, after), _cosine(drift, _RECENT, after)
    likenesses[2], likenesses[3] = _cosine(drift, _RECENT, newest % _RING), _cosine(drift, _EARLIER, newest % _RING)


@inlined
def _cosine(drift: Array, one: int, other: int) -> np.float32:
    """Near 0 if either hardly departs from the mean, as in a language that has no topics."""
    shared, own, others = np.float32(0), np.float32(0.02), np.float32(0.02)
    for topic in range(drift.shape[1]):
        first, second = drift[one, topic] - drift[_USUAL, topic], drift[other, topic] - drift[_USUAL, topic]
        shared, own, others = shared + first * second, own + first * first, others + second * second
    return shared / np.float32(math.sqrt(own * others))
