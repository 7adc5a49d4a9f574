"""Where turns begin. A turn is a run of utterances by one speaker, or by nobody who is labelled."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.transcript import NOBODY, Line


def turn_openings(speakers: Array) -> Array:
    """Whether each utterance opens a turn, given each one's speaker. The first does."""
    opens: Array = np.diff(speakers, prepend=NOBODY - 1) != 0
    return opens


@inlined
def opens_turn(utterances: Array, position: int) -> bool:
    """The same for one utterance, inside a kernel."""
    return bool(position == 0 or utterances[position - 1]["speaker"] != utterances[position]["speaker"])


def turns_of(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """The lines of each turn."""
    return (list(turn) for _, turn in itertools.groupby(lines, lambda line: line.speaker))
