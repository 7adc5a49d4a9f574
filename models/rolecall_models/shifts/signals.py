"""What each utterance shows as soon as it is heard: its length, the pause before it, its phrases, and who says it."""

import math

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel, with_room
from rolecall_models.shifts.opening_phrases import OPENS, SCORES
from rolecall_models.text.tokens import IDEOGRAPHIC
from rolecall_models.token_blocks import TokenBlock, end_of, is_measured
from rolecall_models.turn_boundaries import opens_turn

SIGNAL = np.dtype(
    [
        ("length", "f4"),
        ("short", "f4"),
        ("asks", "f4"),
        ("pause", "f4"),
        ("new_turn", "f4"),
        ("absence", "f4"),  # words since this speaker last spoke
        ("turn_so_far", "f4"),
        ("floor_taken", "f4"),  # how long the last speaker had held it
        ("turn_share", "f4"),  # this and the next three set the speaker's habits against the others'
        ("turn_length", "f4"),
        ("opener", "f4"),
        ("asker", "f4"),
        ("first_voice", "f4"),
        ("phrases", "f4", (SCORES,)),  # less their usual scores in this conversation
    ]
)
SIGNALS = SIGNAL.itemsize // 4

MEMORY = 300  # utterances over which the conversation's own averages are taken
_WORDS_AN_IDEOGRAPH = 0.6
_FLOOR_WORDS = 5  # fewer are a nod, which takes the floor from nobody

_TALLY = np.dtype([(name, "f4") for name in ("words", "utterances", "turns", "questions", "openings", "last_heard")])
_TALK = np.dtype(
    [("most_turns", "f4"), ("turn", "f4"), ("held", "f4"), ("holder", "i4"), ("usual_scores", "f4", (SCORES,))]
)
_EVERYONE = 0
_FIRST_SPEAKER = 2  # the row between them is NOBODY's


class Signals:
    """Follows one conversation's turns."""

    __slots__ = ("_talk", "_tallies")

    def __init__(self) -> None:
        self._talk = np.zeros(1, _TALK)
        self._tallies = np.zeros(_FIRST_SPEAKER, _TALLY)

    def read(self, block: TokenBlock, scores: Array) -> Array:
        """A SIGNAL for each new utterance, given the scores of its phrases."""
        self._tallies = with_room(self._tallies, _FIRST_SPEAKER + block.speakers)
        signals = np.zeros(len(scores), SIGNAL)
        _describe(block, scores, self._talk, self._tallies, signals)
        return signals


@inlined
def words_among(tokens: Array, first: int, stop: int) -> np.float32:
    """A length that means about the same in scripts with spaces and without."""
    ideographs = 0
    for at in range(first, stop):
        ideographs += tokens[np.uint64(at)]["marks"] & IDEOGRAPHIC != 0
    return np.float32(stop - first - ideographs * (1 - _WORDS_AN_IDEOGRAPH))


@inlined
def log(value: float | np.float32) -> np.float32:
    """In single precision, which is twice as quick."""
    return np.float32(math.log(np.float32(value)))


@kernel
def _describe(block: TokenBlock, scores: Array, state: Array, tallies: Array, signals: Array) -> None:
    utterances, tokens, bounds = block.utterances, block.tokens, block.bounds
    talk, everyone = state[0], tallies[_EVERYONE]
    usual = talk["usual_scores"]
    for index in range(len(signals)):
        position = block.first + index
        utterance, row = utterances[position], signals[index]
        speaker = utterance["speaker"] + _FIRST_SPEAKER
        own, words = tallies[speaker], words_among(tokens, bounds[index], bounds[index + 1])
        new_turn = position > 0 and opens_turn(utterances, position)
        asks = utterance["questions"] > 0
        row["length"], row["short"], row["asks"], row["new_turn"] = log(1 + words), words <= 3, asks, new_turn
        if utterance["floor"] >= 0 and is_measured(utterances, position) and is_measured(utterances, position - 1):
            row["pause"] = log(1 + min(max(utterance["start"] - end_of(utterances, utterance["floor"]), 0), 20))
        for kind in range(SCORES):
            usual[kind] += (scores[index, kind] - usual[kind]) / min(position + 1, MEMORY)
            row["phrases"][kind] = scores[index, kind] - usual[kind]

        absence = min(everyone["words"] - own["last_heard"], 2000) if own["utterances"] else 2000
        for tally in (own, everyone):
            tally["words"] += words
            tally["utterances"] += 1
            tally["turns"] += new_turn
            tally["questions"] += asks
            tally["openings"] += max(scores[index, OPENS], 0) ** 2
        own["last_heard"] = everyone["words"]
        talk["most_turns"] = max(talk["most_turns"], own["turns"])
        talk["turn"] = words if new_turn else talk["turn"] + words
        if words >= _FLOOR_WORDS and speaker != talk["holder"]:
            row["floor_taken"] = log(1 + talk["held"] / 30)
            talk["holder"], talk["held"] = speaker, 0
        talk["held"] += words * (speaker == talk["holder"])

        row["absence"], row["turn_so_far"] = log(1 + absence / 20), log(1 + talk["turn"] / 10)
        row["turn_share"], row["first_voice"] = (own["turns"] + 1) / (talk["most_turns"] + 1), speaker == _FIRST_SPEAKER
        row["turn_length"] = log(_turn_length(own) / _turn_length(everyone))
        row["opener"] = log(_opening_rate(own) / _opening_rate(everyone))
        row["asker"] = _question_rate(own) - _question_rate(everyone)


@inlined
def _turn_length(tally: Array) -> float:
    return float((tally["words"] + 20) / (tally["turns"] + 1))


@inlined
def _opening_rate(tally: Array) -> float:
    return float((tally["openings"] + 1) / (tally["utterances"] + 10))


@inlined
def _question_rate(tally: Array) -> float:
    return float((tally["questions"] + 0.5) / (tally["utterances"] + 5))
