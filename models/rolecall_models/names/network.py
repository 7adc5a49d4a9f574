"""Two tiny networks that judge, from a mention's context, whose name it is.

Each is a table of weights for each slot of the context, summed into one layer of rectified units.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.names.mentions import SLOTS


def codes(count: int) -> Array:
    """Like `range`, but numba compiles a step anew for each plain constant that it is given, and not for these."""
    return np.arange(count)


# One judges at once: is the name the speaker's OWN, the LAST speaker's, or that of anyone PRESENT?
# The other waits for the turn to end: is it the NEXT speaker's?
AT_ONCE, AFTER_TURN = codes(2)
OWN, LAST, PRESENT = codes(3)
NEXT = OWN

HIDDEN = 16
OUTPUTS = SLOTS  # the table after the slots' holds a row of weights for each output
BIASES = 3  # and then a row of their biases

WEIGHTS = Path(__file__).with_name("weights.npy")


@cache
def bundled_networks() -> Array:
    networks: Array = np.load(WEIGHTS).astype(np.float32)
    return networks


@inlined
def activate(networks: Array, network: int, context: Array, hidden: Array) -> None:
    for unit in range(HIDDEN):
        total = np.float32(0)
        for place in range(SLOTS):
            total += networks[network, place, context[place], unit]
        hidden[unit] = max(total, np.float32(0))


@inlined
def probability(networks: Array, network: int, output: int, hidden: Array) -> float:
    odds = networks[network, OUTPUTS, BIASES, output]
    for unit in range(HIDDEN):
        odds += hidden[unit] * networks[network, OUTPUTS, output, unit]
    return 1 / (1 + math.exp(-odds))
