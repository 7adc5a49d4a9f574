"""Each speaker's structural counts: how much, how often and after whom they speak."""

from collections import Counter, defaultdict

import numpy as np

from rolecall_models.kernels import Array, kernel, with_room
from rolecall_models.token_blocks import end_of, is_measured
from rolecall_models.transcript import NOBODY
from rolecall_models.turn_boundaries import opens_turn

COUNTS = np.dtype(
    [(name, "i8") for name in ("words", "utterances", "turns", "questions", "stops", "estimated", "measured_words")]
    + [(f"{what}_{how}", "i8") for what in ("overlaps", "interruptions") for how in ("made", "suffered")]
    + [(name, "f8") for name in ("talk_time", "measured_time", "longest_turn", "this_turn", "first_start", "last_end")]
    + [("covered_from", "f8"), ("covered_to", "f8")]
)

SHARES = ("word_share", "utterance_share", "turn_share", "talk_share", "longest_turn_share", "span_share")


class Structure:
    """Running counts, a row of COUNTS for each speaker. `follows[a][b]` counts a's turns straight after b's."""

    __slots__ = ("_counted", "_rows", "follows")

    def __init__(self) -> None:
        self.follows: defaultdict[int, Counter[int]] = defaultdict(Counter)
        self._rows = np.zeros(0, COUNTS)
        self._counted = 0

    def count(self, utterances: Array, speakers: int) -> Array:
        """Add the utterances that are new since the last call, and return the counts."""
        self._rows = with_room(self._rows, speakers)
        _count(utterances, self._counted, self._rows)
        voices = utterances["speaker"][max(self._counted - 1, 0) :].tolist()
        for (before, after), turns in Counter(zip(voices, voices[1:], strict=False)).items():  # noqa: RUF007
            if before != after and NOBODY not in (before, after):
                self.follows[after][before] += turns
        self._counted = len(utterances)
        return self._rows[:speakers]


def shares(counts: Array) -> Array:
    """The counts normalised for the conversation's length: a row a speaker, and a column for each of SHARES."""
    if not len(counts):
        return np.zeros((0, len(SHARES)))
    sums = [counts[name] for name in ("words", "utterances", "turns", "talk_time")]
    values = np.column_stack([*sums, counts["longest_turn"], counts["last_end"] - counts["first_start"]])
    totals = values.sum(axis=0)
    totals[-2:] = totals[3], counts["last_end"].max() - counts["first_start"].min()
    normalised: Array = values / np.maximum(totals, 1e-9)
    return normalised


@kernel
def _count(utterances: Array, first: int, counts: Array) -> None:
    for position in range(first, len(utterances)):
        utterance = utterances[position]
        if utterance["speaker"] == NOBODY:
            continue
        own = counts[utterance["speaker"]]
        start, end = utterance["start"], end_of(utterances, position)
        if own["utterances"] == 0:
            own["first_start"] = own["last_end"] = start
        spoken = end - start
        if is_measured(utterances, position):
            # Time that the speaker's earlier utterances cover is not counted again, unless the clock was reset.
            covered = own["covered_to"] if own["measured_time"] > 0 and start >= own["covered_from"] else start
            spoken = max(0.0, end - max(start, covered))
            own["covered_from"], own["covered_to"] = start, max(end, covered)
            own["measured_time"] += spoken
            own["measured_words"] += utterance["words"]
        else:
            own["estimated"] += 1
        if opens_turn(utterances, position):
            own["turns"] += 1
            own["this_turn"] = 0.0
        own["utterances"] += 1
        own["words"] += utterance["words"]
        own["questions"] += utterance["questions"]
        own["stops"] += utterance["stops"]
        own["talk_time"] += spoken
        own["this_turn"] += spoken
        own["longest_turn"] = max(own["longest_turn"], own["this_turn"])
        own["first_start"], own["last_end"] = min(own["first_start"], start), max(own["last_end"], end)
        if utterance["overlap"] > 0:
            other = counts[utterances[utterance["floor"]]["speaker"]]
            own["overlaps_made"] += 1
            other["overlaps_suffered"] += 1
            own["interruptions_made"] += utterance["interrupts"]
            other["interruptions_suffered"] += utterance["interrupts"]
