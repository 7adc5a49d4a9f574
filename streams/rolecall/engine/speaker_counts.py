"""The counted fields of a `Speaker`: words, turns, times, overlaps and phrases."""

from collections import Counter
from typing import Any

import numpy as np

from rolecall_models.speakers.labeller import Evidence
from rolecall_models.structure import COUNTS, SHARES, SUMMARY, summarise
from rolecall_models.tracker import Tracker

_TOTALS = ("words", "utterances", "turns", "questions")
_OVERLAPS = ("overlaps_made", "overlaps_suffered", "interruptions_made", "interruptions_suffered")
_COUNTED, _SUMMARISED = COUNTS.names or (), SUMMARY.names or ()
_ROUNDING = np.array([1e4 if name in SHARES else 1e3 for name in _SUMMARISED])


def describe_counts(tracker: Tracker, evidence: Evidence) -> list[dict[str, Any]]:
    """For each speaker, those fields by name. Each table is converted whole, since calls to numpy cost most here."""
    ids = tracker.reader.speakers
    if not ids:
        return []
    counts = dict(zip(_COUNTED, zip(*evidence.counts.tolist(), strict=True), strict=True))
    summary = np.rint(summarise(evidence.counts).view(float).reshape(len(ids), -1) * _ROUNDING) / _ROUNDING
    columns: dict[str, Any] = dict(zip(_SUMMARISED, summary.T.tolist(), strict=True))
    columns |= {name: counts[name] for name in (*_TOTALS, *_OVERLAPS)}
    numbers, unknown = range(len(ids)), [None] * len(ids)
    if not any(counts["questions"]) and sum(counts["stops"]) * 10 < sum(counts["utterances"]):
        columns["questions"] = unknown
    if not any(counts["overlaps_made"]):
        columns |= dict.fromkeys(_OVERLAPS, unknown)
    paces = zip(columns["words_per_minute"], counts["measured_time"], strict=True)
    columns["words_per_minute"] = [pace if measured > 0 else None for pace, measured in paces]
    columns["times_estimated"] = [estimated > 0 for estimated in counts["estimated"]]
    columns["follows"] = [
        {ids[before]: turns for before, turns in evidence.follows.get(number, {}).items()} for number in numbers
    ]
    openings = [0, *(shift.position for shift in evidence.shifts)]
    opened = Counter(evidence.utterances["speaker"][openings].tolist())
    columns["topics_opened"] = [opened.get(number, 0) for number in numbers]
    columns["signature_score"] = evidence.phrases["signature"].round(3).tolist()
    columns["conversational_score"] = evidence.phrases["conversational"].round(3).tolist()
    columns["signature_phrases"] = tracker.phrases.signature_phrases(len(ids))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
