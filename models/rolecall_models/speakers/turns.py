"""How each speaker takes turns. All is counted in words, so that it needs neither times nor sentences."""

import math

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel, pinned_kernel, with_room
from rolecall_models.transcript import NOBODY

LONG_TURN = 50
SHORT_TURN = 3  # at most, as in "Here." or "Yeah, okay."
FLOOR_TURN = 10  # words that it takes to have the floor
OPENING = 200  # words at the start of a conversation
ABSENCE = 400  # words of silence after which a speaker has been away
PARTNERS = 8

_COUNTED = (
    "turns",
    "long_turns",
    "longest",
    "first_word",
    "last_word",
    "present",  # words said by anyone while the speaker was not away
    "visits",
    "bridges",  # turns between two different speakers
    "returns",  # turns taken back after one other speaker
    "introduces",  # turns before somebody's first
    "recalls",  # turns before that of somebody who was away
    "before_long",
    "after_long",
    "asks",  # turns that end in a question
    "answers",
    "first_turn",
    "opening_words",
    "short_turns",
    "before_short",
    "floor_turns",  # turns that take the floor from somebody else
    "floor_bridges",  # those of them between two different speakers' floors
    "asks_long",  # questions that get a long answer
    "exchange",  # turns taken back in a row, up to now
    "longest_exchange",
)
# `met` has a bit for each neighbour's number, modulo 64. `partners` are the commonest neighbours.
TURN_COUNTS = np.dtype(
    [("met", "u8"), ("log_lengths", "f4"), ("log_length_squares", "f4")]
    + [(name, "i4") for name in _COUNTED]
    + [("partners", "i2", (PARTNERS,)), ("exchanges", "i4", (PARTNERS,))],
    align=True,
)

# The turn in progress, the two before it, and the last two who had the floor.
# Speakers are stored plus one, so that zeros mean NOBODY.
_RECENT = np.dtype(
    [(name, "i4") for name in ("speaker", "start", "words", "asked", "last", "last_words", "last_asked", "earlier")]
    + [("floor", "i4"), ("earlier_floor", "i4")]
)


class TurnTaking:
    """Running counts, brought up to date when they are asked for."""

    __slots__ = ("_counted", "_recent", "_rows")

    def __init__(self) -> None:
        self._rows = np.zeros(1, TURN_COUNTS)
        self._recent = np.zeros(1, _RECENT)
        self._counted = 0

    def count(self, utterances: Array, speakers: int) -> Array:
        """TURN_COUNTS for each speaker, as if the last turn had ended."""
        self._rows = with_room(self._rows, speakers + 1)
        ended = np.empty(speakers + 1, TURN_COUNTS)
        _count(utterances, self._counted, self._recent, self._rows, np.empty(1, _RECENT), ended)
        self._counted = len(utterances)
        return ended[1:]


@pinned_kernel
def _count(utterances: Array, first: int, recent: Array, rows: Array, recent_ended: Array, ended: Array) -> None:
    turn = recent[0]
    for position in range(first, len(utterances)):
        utterance = utterances[position]
        if utterance["speaker"] - NOBODY != turn["speaker"]:
            _end_turn(recent, rows)
            turn["speaker"], turn["start"] = utterance["speaker"] - NOBODY, turn["start"] + turn["words"]
            turn["words"] = 0
        turn["words"] += utterance["words"]
        turn["asked"] = utterance["questions"] > 0
    recent_ended[0] = turn
    for row in range(len(ended)):
        ended[row] = rows[row]
    _end_turn(recent_ended, ended)


@kernel
def _end_turn(recent: Array, rows: Array) -> None:
    turn = recent[0]
    if turn["speaker"] == 0:
        return
    own, last = rows[turn["speaker"]], rows[turn["last"]]
    is_new, silence = own["turns"] == 0, max(turn["start"] - own["last_word"], 0)
    was_away, is_long = is_new or silence > ABSENCE, turn["words"] >= LONG_TURN
    if is_new:
        own["first_word"], own["first_turn"] = turn["start"], turn["words"]
    own["turns"] += 1
    own["long_turns"] += is_long
    own["longest"] = max(own["longest"], turn["words"])
    own["log_lengths"] += math.log(turn["words"] + 1)
    own["log_length_squares"] += math.log(turn["words"] + 1) ** 2
    own["opening_words"] += max(min(turn["words"], OPENING - turn["start"]), 0)
    own["short_turns"] += turn["words"] <= SHORT_TURN
    own["present"] += turn["words"] + (0 if is_new else min(silence, ABSENCE))
    own["last_word"] = turn["start"] + turn["words"]
    own["visits"] += was_away
    own["asks"] += turn["asked"]
    if 0 < turn["last"] != turn["speaker"]:
        own["answers"] += turn["last_asked"]
        own["after_long"] += turn["last_words"] >= LONG_TURN
        own["returns"] += turn["earlier"] == turn["speaker"]
        own["exchange"] = own["exchange"] + 1 if turn["earlier"] == turn["speaker"] else 0
        own["longest_exchange"] = max(own["longest_exchange"], own["exchange"])
        last["bridges"] += 0 < turn["earlier"] != turn["speaker"]
        last["introduces"] += is_new
        last["recalls"] += was_away
        last["before_long"] += is_long
        last["before_short"] += turn["words"] <= SHORT_TURN
        last["asks_long"] += is_long and turn["last_asked"] > 0
        _meet(own, turn["last"] + NOBODY)
        _meet(last, turn["speaker"] + NOBODY)
    if turn["words"] >= FLOOR_TURN and turn["floor"] != turn["speaker"]:
        own["floor_turns"] += 1
        rows[turn["floor"]]["floor_bridges"] += 0 < turn["earlier_floor"] != turn["speaker"]
        turn["earlier_floor"], turn["floor"] = turn["floor"], turn["speaker"]
    turn["earlier"], turn["last"] = turn["last"], turn["speaker"]
    turn["last_words"], turn["last_asked"] = turn["words"], turn["asked"]


@inlined
def _meet(own: Array, other: int) -> None:
    """Count an exchange. A newcomer takes the place of the rarest partner."""
    own["met"] |= np.uint64(1) << np.uint64(other % 64)
    partners, exchanges, rarest = own["partners"], own["exchanges"], 0
    for place in range(PARTNERS):
        if partners[place] == other and exchanges[place]:
            exchanges[place] += 1
            return
        if exchanges[place] < exchanges[rarest]:
            rarest = place
    partners[rarest], exchanges[rarest] = other, 1
