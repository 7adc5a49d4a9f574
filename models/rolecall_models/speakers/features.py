"""The numbers that the classifiers read, for each speaker and for the conversation.

Each of a speaker's measures comes in several views: as it is, less the highest among the other speakers, and less the
mean of the speaker's partners in conversation.
"""

import math
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel
from rolecall_models.speakers.around_shifts import SHIFT_FEATURES, AroundShifts
from rolecall_models.speakers.labeller import Evidence
from rolecall_models.speakers.role_phrases import MEETING_CUE, SPEAKER_CUES, STOCK_CUE, CueModel, CueScores
from rolecall_models.speakers.turns import PARTNERS, TurnTaking
from rolecall_models.token_blocks import TokenBlock

_AMOUNTS = ("words", "word_share", "utterance_share", "talk_share", "longest_turn", "span", "entry", "exit")
_QUESTIONS = ("question_rate", "asks", "answers")
_TURN_MEASURES = (
    *("turns", "turn_share", "turn_length", "longest", "long_turns", "presence", "visits", "met", "top_partner"),
    *("bridges", "bridge_rate", "return_rate", "introduces", "recalls", "before_long", "after_long", "opens"),
)
_POOLINGS = ("mean", "above", "below", "highest")

GROUPS = {
    "amounts": _AMOUNTS,
    "questions": _QUESTIONS,
    "turns": _TURN_MEASURES,
    "phrases": ("signature", "conversational"),
    "shifts": SHIFT_FEATURES,
    "cues": tuple(f"{cue}_{pooling}" for cue in SPEAKER_CUES for pooling in _POOLINGS),
}
MEASURES = [name for names in GROUPS.values() for name in names]
VIEWS = ("own", "lead", "partners")
SETTING = (
    "all_words",
    "speakers",
    "voices",
    "all_turn_length",
    "punctuated",
    "meeting_mean",
    "meeting_phrases",
    "broadcast_phrases",
)

SPEAKER_FEATURES = [f"{name}:{view}" for view in VIEWS for name in MEASURES] + list(SETTING)
CONVERSATION_FEATURES = [f"{name}:{view}" for view in ("highest", "mean") for name in MEASURES] + list(SETTING)

_MEASURES, _SETTING = len(MEASURES), len(VIEWS) * len(MEASURES)
_QUESTIONS_AT, _TURNS_AT, _PHRASES_AT, _SHIFTS_AT, _CUES_AT, _ = np.cumsum([*map(len, GROUPS.values())]).tolist()
_SHIFT_WIDTH, _WIDTH = len(SHIFT_FEATURES), len(SPEAKER_FEATURES)


class Features(NamedTuple):
    speakers: Array
    """A row of SPEAKER_FEATURES for each speaker."""
    conversation: Array
    """One row of CONVERSATION_FEATURES."""


class FeatureTracker:
    """Follows one conversation, for serving and for training alike."""

    __slots__ = ("_around_shifts", "_cues", "_turns")

    def __init__(self, cues: CueModel) -> None:
        self._cues = CueScores(cues)
        self._turns = TurnTaking()
        self._around_shifts = AroundShifts()

    def read(self, block: TokenBlock) -> None:
        self._cues.read(block)

    def features(self, evidence: Evidence) -> Features:
        utterances, speakers = evidence.utterances, len(evidence.counts)
        pools, turns = self._cues.pools(speakers), self._turns.count(utterances, speakers)
        shifts = self._around_shifts.features(utterances, self._cues.invites, evidence.shifts, speakers)
        rows, setting = np.empty((speakers, _WIDTH), np.float32), np.empty((1, len(SETTING)), np.float32)
        _measure(evidence.counts, turns, evidence.phrases, shifts, pools, rows)
        _describe_setting(evidence.counts, pools, setting)
        _compare(turns, setting, rows)
        conversation = np.zeros((1, len(CONVERSATION_FEATURES)), np.float32)
        _summarise(rows, setting, conversation)
        return Features(rows, conversation)


@inlined
def _write(rows: Array, row: int, first: int, values: tuple[float, ...]) -> None:
    for offset in range(len(values)):
        rows[row, first + offset] = values[offset]


@inlined
def _log(count: float) -> float:
    return np.float64(np.log(np.float32(1 + count)))


@inlined
def _bits(mask: np.uint64) -> int:
    count = 0
    while mask:
        mask &= mask - np.uint64(1)
        count += 1
    return count


@kernel
def _measure(counts: Array, turns: Array, phrases: Array, shifts: Array, pools: Array, rows: Array) -> None:
    words = utterances = time = 1e-9
    length = 1
    for speaker in range(len(rows)):
        words += counts[speaker]["words"]
        utterances += counts[speaker]["utterances"]
        time += counts[speaker]["talk_time"]
        length = max(length, turns[speaker]["last_word"])
    for speaker in range(len(rows)):
        own, taken = counts[speaker], turns[speaker]
        amounts = (
            _log(own["words"]),
            math.sqrt(own["words"] / words),
            math.sqrt(own["utterances"] / utterances),
            math.sqrt(own["talk_time"] / time),
            math.sqrt(own["longest_turn"] / time),
            (taken["last_word"] - taken["first_word"]) / length,
            math.sqrt(taken["first_word"] / length),
            math.sqrt((length - taken["last_word"]) / length),
            _log(100 * own["questions"] / (own["words"] + 30)),
            taken["asks"] / (taken["turns"] + 2),
            taken["answers"] / (taken["turns"] + 2),
        )
        _write(rows, speaker, 0, amounts)
        rows[speaker, _PHRASES_AT] = _log(phrases[speaker]["signature"])
        rows[speaker, _PHRASES_AT + 1] = _log(100 * phrases[speaker]["conversational"] / (own["words"] + 30))
        for column in range(_SHIFT_WIDTH):
            rows[speaker, _SHIFTS_AT + column] = _log(shifts[speaker, column])
        for cue in range(MEETING_CUE):
            pool = pools[speaker + 1, cue]
            mean = pool["total"] / (pool["spans"] + 2.0)
            pooled = (mean, _log(pool["above"]), _log(pool["below"]), pool["highest"] * 1.0)
            _write(rows, speaker, _CUES_AT + len(pooled) * cue, pooled)
    _measure_turns(turns, length, rows)


@inlined
def _measure_turns(turns: Array, length: int, rows: Array) -> None:
    total = 1e-9
    for speaker in range(len(rows)):
        total += turns[speaker]["turns"]
    for speaker in range(len(rows)):
        own = turns[speaker]
        most, taken = 0, own["turns"] + 2.0
        for place in range(PARTNERS):
            most = max(most, own["exchanges"][place])
        measures = (
            _log(own["turns"]),
            math.sqrt(own["turns"] / total),
            own["log_lengths"] / max(own["turns"], 1.0),
            _log(own["longest"]),
            own["long_turns"] / taken,
            own["present"] / length,
            _log(own["visits"]),
            _log(_bits(own["met"])),
            most / taken,
            _log(own["bridges"]),
            own["bridges"] / taken,
            own["returns"] / taken,
            _log(own["introduces"]),
            _log(own["recalls"]),
            own["before_long"] / taken,
            own["after_long"] / taken,
            1.0 * (speaker == 0),
        )
        _write(rows, speaker, _TURNS_AT, measures)


@kernel
def _describe_setting(counts: Array, pools: Array, setting: Array) -> None:
    words = squares = turns = marks = spans = total = meeting = broadcast = 0.0
    for speaker in range(len(counts)):
        own = counts[speaker]
        words += own["words"]
        squares += own["words"] * own["words"]
        turns += own["turns"]
        marks += own["questions"]
    for row in range(len(pools)):
        pool = pools[row, MEETING_CUE]
        spans += pool["spans"]
        total += pool["total"]
        meeting += pools[row, STOCK_CUE]["above"]
        broadcast += pools[row, STOCK_CUE]["below"]
    described = (
        _log(words),
        _log(len(counts)),
        _log(words * words / max(squares, 1.0)),
        _log(words / max(turns, 1.0)),
        1.0 * (marks > 0),
        total / (spans + 5),
        _log(meeting * 100 / (spans + 30)),
        _log(broadcast * 100 / (spans + 30)),
    )
    _write(setting, 0, 0, described)


@kernel
def _compare(turns: Array, setting: Array, rows: Array) -> None:
    for column in range(_MEASURES):
        best = second = np.float32(-np.inf)
        for speaker in range(len(rows)):
            second = max(second, min(best, rows[speaker, column]))
            best = max(best, rows[speaker, column])
        for speaker in range(len(rows)):
            value = rows[speaker, column]
            rival = best if value < best or len(rows) == 1 else second
            rows[speaker, _MEASURES + column], rows[speaker, 2 * _MEASURES + column] = value - rival, 0
    for speaker in range(len(rows)):
        own, total = turns[speaker], 0
        for place in range(PARTNERS):
            total += own["exchanges"][place]
        for place in range(PARTNERS):
            if own["exchanges"][place]:
                partner, share = np.uint64(own["partners"][place]), np.float32(own["exchanges"][place] / total)
                for column in range(_MEASURES):
                    rows[speaker, 2 * _MEASURES + column] += share * (rows[speaker, column] - rows[partner, column])
        for column in range(setting.shape[1]):
            rows[speaker, _SETTING + column] = setting[0, column]


@kernel
def _summarise(rows: Array, setting: Array, conversation: Array) -> None:
    for speaker in range(len(rows)):
        share = rows[speaker, 1] * rows[speaker, 1]
        for column in range(_MEASURES):
            value = rows[speaker, column]
            conversation[0, column] = max(conversation[0, column], value) if speaker else value
            conversation[0, _MEASURES + column] += share * value
    for column in range(setting.shape[1]):
        conversation[0, 2 * _MEASURES + column] = setting[0, column]
