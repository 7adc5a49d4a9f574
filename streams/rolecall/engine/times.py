"""The times that the analysis gives utterances, whether the source measured them or not."""

from typing import NamedTuple

from rolecall_models.kernels import Array
from rolecall_models.token_blocks import ANCHORED, HAS_END, HAS_START


class UtteranceTime(NamedTuple):
    """In seconds. Until the source has given some time, `on_clock` is false, and estimates count from 0."""

    start: float
    end: float
    start_estimated: bool
    end_estimated: bool
    on_clock: bool


def times_of(utterances: Array) -> list[UtteranceTime]:
    """From rows of `token_blocks.UTTERANCE`."""
    start, timed = utterances["start"], utterances["timed"]
    columns = (
        start.round(3),
        (start + utterances["duration"]).round(3),
        timed & HAS_START == 0,
        timed & HAS_END == 0,
        timed & ANCHORED != 0,
    )
    return list(map(UtteranceTime, *(column.tolist() for column in columns)))
