"""The counted fields of a `Speaker`: words, turns, times, overlaps and phrases."""

from collections import Counter
from typing import Any

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.speakers.labeller import Evidence
from rolecall_models.structure import SHARES, shares
from rolecall_models.tracker import Tracker

_TOTALS = ("words", "utterances", "turns", "questions")
_OVERLAPS = ("overlaps_made", "overlaps_suffered", "interruptions_made", "interruptions_suffered")


def describe_counts(tracker: Tracker, evidence: Evidence) -> list[dict[str, Any]]:
    """For each speaker, those fields by name."""
    ids, counts = tracker.reader.speakers, evidence.counts
    if not ids:
        return []
    numbers, unknown = range(len(ids)), [None] * len(ids)
    columns: dict[str, list[Any]] = {name: counts[name].tolist() for name in (*_TOTALS, *_OVERLAPS)}
    if not any(columns["questions"]) and counts["stops"].sum() * 10 < sum(columns["utterances"]):
        columns["questions"] = unknown
    if not any(columns["overlaps_made"]):
        columns |= dict.fromkeys(_OVERLAPS, unknown)
    columns |= _rounded(
        talk_time=counts["talk_time"],
        longest_turn=counts["longest_turn"],
        span=counts["last_end"] - counts["first_start"],
        words_per_minute=60 * counts["measured_words"] / np.maximum(counts["measured_time"], 1e-9),
        signature_score=evidence.phrases["signature"],
        conversational_score=evidence.phrases["conversational"],
    )
    paces = zip(columns["words_per_minute"], counts["measured_time"].tolist(), strict=True)
    columns["words_per_minute"] = [pace if measured > 0 else None for pace, measured in paces]
    columns["times_estimated"] = (counts["estimated"] > 0).tolist()
    columns |= zip(SHARES, shares(counts).round(4).T.tolist(), strict=True)
    columns["follows"] = [
        {ids[before]: turns for before, turns in evidence.follows.get(number, {}).items()} for number in numbers
    ]
    openings = [0, *(shift.position for shift in evidence.shifts)]
    opened = Counter(evidence.utterances["speaker"][openings].tolist())
    columns["topics_opened"] = [opened.get(number, 0) for number in numbers]
    columns["signature_phrases"] = tracker.phrases.signature_phrases(len(ids))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _rounded(**columns: Array) -> dict[str, list[float]]:
    return dict(zip(columns, np.array(list(columns.values())).round(3).tolist(), strict=True))
