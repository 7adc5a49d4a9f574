"""The names part of a model: two small networks that judge, from a mention's context, whose name it is."""

import math
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.names.mentions import SLOTS
from rolecall_models.names.word_classes import CLASSES
from rolecall_models.network import Network, activate_one_hot, logit


def codes(count: int) -> Array:
    """Like `range`, but numba compiles a step anew for each plain constant that it is given, and not for these."""
    return np.arange(count)


# The outputs of `at_once`, and the one of `after_turn`.
OWN, LAST, PRESENT = codes(3)
(NEXT,) = codes(1)


class NameModel(NamedTuple):
    """Each network has an input for every value of every slot of the context."""

    at_once: Network
    """Is the name the speaker's OWN, the LAST speaker's, or that of anyone PRESENT?"""
    after_turn: Network
    """Once the turn has ended: is it the NEXT speaker's?"""


class Activations(NamedTuple):
    """Room for a pass through a network: the inputs that are 1, and the hidden units."""

    ones: Array
    units: Array


@inlined
def activate(network: Network, context: Array, activations: Activations) -> None:
    slots = min(len(network.columns) // CLASSES, SLOTS)
    for slot in range(slots):
        activations.ones[slot] = slot * CLASSES + context[slot]
    activate_one_hot(network, activations.ones[:slots], activations.units)


@inlined
def probability(network: Network, output: int, activations: Activations) -> float:
    return 1 / (1 + math.exp(-logit(network, activations.units, output)))
