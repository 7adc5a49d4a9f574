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
from rolecall_models.speakers.ngram_scores import NgramModel, NgramScores
from rolecall_models.speakers.span_classifiers import COLUMN, SPEAKER_CLASSIFIERS
from rolecall_models.speakers.turns import OPENING, PARTNERS, TurnTaking
from rolecall_models.token_blocks import TokenBlock

_AMOUNTS = ("words", "word_share", "utterance_share", "talk_share", "longest_turn", "span", "entry", "exit")
_QUESTIONS = ("question_rate", "asks", "answers")
_TURN_MEASURES = (
    *("turns", "turn_share", "turn_length", "longest", "long_turns", "presence", "visits", "met", "top_partner"),
    *("bridges", "bridge_rate", "return_rate", "introduces", "recalls", "before_long", "after_long", "opens"),
)
_FLOOR = (
    *("first_turn", "opening_share", "length_spread", "short_turns", "before_short"),
    *("floor_share", "floor_bridges", "question_share", "asks_long"),
    *("longest_exchange", "turns_a_visit", "with_busiest", "with_busiest_share"),
)
_POOLINGS = ("mean", "above", "below", "highest")

GROUPS = {
    "amounts": _AMOUNTS,
    "questions": _QUESTIONS,
    "turns": _TURN_MEASURES,
    "phrases": ("signature", "conversational"),
    "shifts": SHIFT_FEATURES,
    "ngrams": tuple(f"{name}_{pooling}" for name in SPEAKER_CLASSIFIERS for pooling in _POOLINGS),
    "floor": _FLOOR,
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
    "chunks",
    "labelled",
    "meeting_above",
    "meeting_below",
    "meeting_phrase_count",
    "broadcast_phrase_count",
    "hosting_phrases",
    "visiting_phrases",
    "guest_phrases",
    "co_host_phrases",
    "chairing_phrases",
    "addressing_phrases",
)

SPEAKER_FEATURES = [f"{name}:{view}" for view in VIEWS for name in MEASURES] + list(SETTING)
CONVERSATION_FEATURES = [f"{name}:{view}" for view in ("highest", "mean") for name in MEASURES] + list(SETTING)

_MEASURES, _SETTING = len(MEASURES), len(VIEWS) * len(MEASURES)
_WORD_SHARE = MEASURES.index("word_share")

# A speaker's row, as the kernels that fill it see it. The other views follow these fields.
_SPEAKER = np.dtype(
    [(name, "f4") for group in ("amounts", "questions", "turns", "phrases") for name in GROUPS[group]]
    + [("shifts", "f4", (len(SHIFT_FEATURES),))]
    + [("ngrams", "f4", (len(GROUPS["ngrams"]),))]
    + [(name, "f4") for name in _FLOOR]
    + [("views", "f4", (len(SPEAKER_FEATURES) - len(MEASURES),))]
)
_SETTING_RECORD = np.dtype([(name, "f4") for name in SETTING])
_SPEAKER_COLUMNS = np.array([COLUMN[name] for name in SPEAKER_CLASSIFIERS])
_MEETING, _GENRE, _HOST, _PRESENTS, _CHAIR = (
    COLUMN[name] for name in ("meeting", "stock_genre", "stock_host", "stock_presents", "stock_chair")
)
_SHIFT_WIDTH = len(SHIFT_FEATURES)


class _Tallies(NamedTuple):
    """What each tracker has counted, with a row for each speaker. `pools` has one more before them, for NOBODY."""

    counts: Array
    turns: Array
    phrases: Array
    shifts: Array
    pools: Array


class Features(NamedTuple):
    speakers: Array
    """A row of SPEAKER_FEATURES for each speaker."""
    conversation: Array
    """One row of CONVERSATION_FEATURES."""


class FeatureTracker:
    """Follows one conversation, for serving and for training alike."""

    __slots__ = ("_around_shifts", "_ngrams", "_turns")

    def __init__(self, ngrams: NgramModel) -> None:
        self._ngrams = NgramScores(ngrams)
        self._turns = TurnTaking()
        self._around_shifts = AroundShifts()

    def read(self, block: TokenBlock) -> None:
        self._ngrams.read(block)

    def features(self, evidence: Evidence) -> Features:
        utterances, speakers = evidence.utterances, len(evidence.counts)
        pools, turns = self._ngrams.pools(speakers), self._turns.count(utterances, speakers)
        shifts = self._around_shifts.features(utterances, self._ngrams.invites, evidence.shifts, speakers)
        rows, setting = np.empty((speakers, len(SPEAKER_FEATURES)), np.float32), np.empty((1, len(SETTING)), np.float32)
        _measure(_Tallies(evidence.counts, turns, evidence.phrases, shifts, pools), rows.view(_SPEAKER)[:, 0])
        _describe_setting(evidence.counts, pools, setting.view(_SETTING_RECORD)[0])
        _compare(turns, setting, rows)
        conversation = np.zeros((1, len(CONVERSATION_FEATURES)), np.float32)
        _summarise(rows, setting, conversation)
        return Features(rows, conversation)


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
def _measure(tallies: _Tallies, rows: Array) -> None:
    counts, turns, phrases, shifts, pools = tallies
    words = utterances = time = 1e-9
    length = 1
    for speaker in range(len(rows)):
        words += counts[speaker]["words"]
        utterances += counts[speaker]["utterances"]
        time += counts[speaker]["talk_time"]
        length = max(length, turns[speaker]["last_word"])
    for speaker in range(len(rows)):
        own, taken, row = counts[speaker], turns[speaker], rows[speaker]
        row["words"] = _log(own["words"])
        row["word_share"] = math.sqrt(own["words"] / words)
        row["utterance_share"] = math.sqrt(own["utterances"] / utterances)
        row["talk_share"] = math.sqrt(own["talk_time"] / time)
        row["longest_turn"] = math.sqrt(own["longest_turn"] / time)
        row["span"] = (taken["last_word"] - taken["first_word"]) / length
        row["entry"] = math.sqrt(taken["first_word"] / length)
        row["exit"] = math.sqrt((length - taken["last_word"]) / length)
        row["question_rate"] = _log(100 * own["questions"] / (own["words"] + 30))
        row["asks"] = taken["asks"] / (taken["turns"] + 2)
        row["answers"] = taken["answers"] / (taken["turns"] + 2)
        row["signature"] = _log(phrases[speaker]["signature"])
        row["conversational"] = _log(100 * phrases[speaker]["conversational"] / (own["words"] + 30))
        for column in range(_SHIFT_WIDTH):
            row["shifts"][column] = _log(shifts[speaker, column])
        for classifier in range(len(_SPEAKER_COLUMNS)):
            pool = pools[speaker + 1, _SPEAKER_COLUMNS[classifier]]
            mean = pool["total"] / (pool["spans"] + 2.0)
            pooled = (mean, _log(pool["above"]), _log(pool["below"]), pool["highest"] * 1.0)
            for pooling in range(len(pooled)):
                row["ngrams"][len(pooled) * classifier + pooling] = pooled[pooling]
    _measure_turns(turns, length, rows)
    _measure_floor(counts, turns, length, rows)


@inlined
def _measure_floor(counts: Array, turns: Array, length: int, rows: Array) -> None:
    floor_turns = questions = 1.0
    busiest = 0
    for speaker in range(len(rows)):
        floor_turns += turns[speaker]["floor_turns"]
        questions += counts[speaker]["questions"]
        busiest = speaker if turns[speaker]["turns"] > turns[busiest]["turns"] else busiest
    for speaker in range(len(rows)):
        own, row = turns[speaker], rows[speaker]
        taken = own["turns"] + 2.0
        row["first_turn"] = _log(own["first_turn"])
        row["opening_share"] = math.sqrt(own["opening_words"] / min(length, OPENING))
        row["length_spread"] = math.sqrt(
            max(own["log_length_squares"] - own["log_lengths"] * row["turn_length"], 0) / taken
        )
        row["short_turns"] = own["short_turns"] / taken
        row["before_short"] = own["before_short"] / taken
        row["floor_share"] = math.sqrt(own["floor_turns"] / floor_turns)
        row["floor_bridges"] = math.sqrt(own["floor_bridges"] / floor_turns)
        row["question_share"] = counts[speaker]["questions"] / questions
        row["asks_long"] = own["asks_long"] / taken
        row["longest_exchange"] = _log(own["longest_exchange"])
        row["turns_a_visit"] = _log(own["turns"] / max(own["visits"], 1))
        exchanges = 0
        for place in range(PARTNERS):
            exchanges += own["exchanges"][place] * (own["partners"][place] == busiest or speaker == busiest)
        row["with_busiest"], row["with_busiest_share"] = _log(exchanges), exchanges / (2 * taken)


@inlined
def _measure_turns(turns: Array, length: int, rows: Array) -> None:
    total = 1e-9
    for speaker in range(len(rows)):
        total += turns[speaker]["turns"]
    for speaker in range(len(rows)):
        own, row = turns[speaker], rows[speaker]
        most, taken = 0, own["turns"] + 2.0
        for place in range(PARTNERS):
            most = max(most, own["exchanges"][place])
        row["turns"] = _log(own["turns"])
        row["turn_share"] = math.sqrt(own["turns"] / total)
        row["turn_length"] = own["log_lengths"] / max(own["turns"], 1.0)
        row["longest"] = _log(own["longest"])
        row["long_turns"] = own["long_turns"] / taken
        row["presence"] = own["present"] / length
        row["visits"] = _log(own["visits"])
        row["met"] = _log(_bits(own["met"]))
        row["top_partner"] = most / taken
        row["bridges"] = _log(own["bridges"])
        row["bridge_rate"] = own["bridges"] / taken
        row["return_rate"] = own["returns"] / taken
        row["introduces"] = _log(own["introduces"])
        row["recalls"] = _log(own["recalls"])
        row["before_long"] = own["before_long"] / taken
        row["after_long"] = own["after_long"] / taken
        row["opens"] = 1.0 * (speaker == 0)


@kernel
def _describe_setting(counts: Array, pools: Array, settings: Array) -> None:
    setting = settings[0]
    words = squares = turns = marks = 0.0
    for speaker in range(len(counts)):
        own = counts[speaker]
        words += own["words"]
        squares += own["words"] * own["words"]
        turns += own["turns"]
        marks += own["questions"]
    spans, total, above, below = _summed(pools, _MEETING)
    _, _, meeting, broadcast = _summed(pools, _GENRE)
    per_hundred = 100 / (spans + 30)
    setting["all_words"] = _log(words)
    setting["speakers"] = _log(len(counts))
    setting["voices"] = _log(words * words / max(squares, 1.0))
    setting["all_turn_length"] = _log(words / max(turns, 1.0))
    setting["punctuated"] = 1.0 * (marks > 0)
    setting["meeting_mean"] = total / (spans + 5)
    setting["meeting_phrases"], setting["broadcast_phrases"] = (
        _log(meeting * per_hundred),
        _log(broadcast * per_hundred),
    )
    setting["chunks"] = _log(spans)
    setting["labelled"] = 1 - pools[0, _MEETING]["spans"] / max(spans, 1.0)
    setting["meeting_above"], setting["meeting_below"] = _log(above * per_hundred), _log(below * per_hundred)
    setting["meeting_phrase_count"], setting["broadcast_phrase_count"] = _log(meeting), _log(broadcast)
    _, _, above, below = _summed(pools, _HOST)
    setting["hosting_phrases"], setting["visiting_phrases"] = _log(above * per_hundred), _log(below * per_hundred)
    _, _, above, below = _summed(pools, _PRESENTS)
    setting["guest_phrases"], setting["co_host_phrases"] = _log(above), _log(below)
    _, _, above, below = _summed(pools, _CHAIR)
    setting["chairing_phrases"], setting["addressing_phrases"] = _log(above * per_hundred), _log(below * per_hundred)


@inlined
def _summed(pools: Array, column: int) -> tuple[float, float, float, float]:
    """One classifier's spans, total, above and below, over everybody."""
    spans = total = above = below = 0.0
    for row in range(len(pools)):
        pool = pools[row, column]
        spans, total = spans + pool["spans"], total + pool["total"]
        above, below = above + pool["above"], below + pool["below"]
    return spans, total, above, below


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
        share = rows[speaker, _WORD_SHARE] * rows[speaker, _WORD_SHARE]
        for column in range(_MEASURES):
            value = rows[speaker, column]
            conversation[0, column] = max(conversation[0, column], value) if speaker else value
            conversation[0, _MEASURES + column] += share * value
    for column in range(setting.shape[1]):
        conversation[0, 2 * _MEASURES + column] = setting[0, column]
