"""What is remembered: a few candidate names for each speaker, and the full names heard lately."""

from typing import Any

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.names.mentions import NAME, scale

CANDIDATE = np.dtype(
    [
        *NAME,
        ("score", "f4"),  # the sum of the votes
        ("direct", "f4"),  # and of those that are more than talk about somebody
        ("best", "f4"),  # the strongest vote, whose `position` and `kind` are the evidence
        ("position", "i4"),
        ("kind", "i4"),
        ("said", "i4"),  # times that the speaker used the name for somebody else
        # The rest is worked out afresh whenever claims are weighed.
        ("support", "f4"),  # the score, with those of the name's parts
        ("hold", "f4"),  # that as a share of the speaker's best support
        ("elsewhere", "f4"),  # the most that another speaker has for the name
        ("whole_elsewhere", "f4"),  # and for exactly this form of it
    ]
)
CANDIDATES = 6

# `presence` is the probability that its bearer speaks about then, and `position` is where it was last heard.
FULL_NAME = np.dtype([*NAME, ("presence", "f4"), ("heard", "i4"), ("position", "i4")])
FULL_NAMES = 48

UNHEARD = -1
_FADING = 0.8  # of presence at each mention, so that one doubtful mention does not make a guest of somebody in the news
# How many utterances of recency a sure presence is worth, in keeping a name and in choosing between namesakes.
_MEMORY, _RECALL = 150, 600


@inlined
def _copy_name(source: Any, target: Any) -> None:
    target["first"], target["last"] = source["first"], source["last"]
    target["start"], target["end"] = source["start"], source["end"]


@inlined
def recall(full_names: Array, mention: Any) -> int:
    """The row of the full name that a mention likeliest stands for, or UNHEARD."""
    first, last = mention["first"], mention["last"]
    chosen, best = UNHEARD, -1.0
    for row in range(FULL_NAMES):
        known = full_names[row]
        if (known["first"] == first) + (known["last"] == last) > (first != last):
            claim = known["position"] + known["presence"] * _RECALL
            if claim > best:
                chosen, best = row, claim
    return chosen


@inlined
def remember(full_names: Array, row: int, mention: Any, presence: float) -> None:
    """Note that a full name was heard. One that has no row yet takes the stalest."""
    if row == UNHEARD:
        least = np.inf
        for other in range(FULL_NAMES):
            claim = full_names[other]["position"] + full_names[other]["presence"] * _MEMORY
            if claim < least:
                row, least = other, claim
        _copy_name(mention, full_names[row])
        full_names[row]["presence"], full_names[row]["heard"] = 0, 0
    known = full_names[row]
    known["presence"], known["position"] = max(known["presence"] * _FADING, presence), mention["position"]
    known["heard"] += 1


@inlined
def enter(candidates: Array, speaker: int, name: Any) -> Any:
    """The speaker's candidate with this name. A new one replaces the weakest."""
    weakest = 0
    for row in range(CANDIDATES):
        candidate = candidates[speaker, row]
        if candidate["first"] == name["first"] and candidate["last"] == name["last"]:
            if name["first"] != name["last"] and name["end"] - name["start"] > candidate["end"] - candidate["start"]:
                _copy_name(name, candidate)
            return candidate
        if candidate["score"] < candidates[speaker, weakest]["score"]:
            weakest = row
    candidate = candidates[speaker, weakest]
    _copy_name(name, candidate)
    candidate["score"] = candidate["direct"] = candidate["best"] = candidate["said"] = 0
    return candidate


@inlined
def note_said(candidates: Array, speaker: int, mention: Any) -> None:
    for row in range(CANDIDATES):
        candidates[speaker, row]["said"] += candidates[speaker, row]["last"] == mention["last"]


@inlined
def familiarity(known: Any, mention: Any) -> int:
    """A number from 1 to 27: which part of a known full name is said, how often that was heard, and its presence."""
    part = 0 if mention["first"] != mention["last"] else 1 + (known["last"] == mention["last"])
    return int(1 + part * 9 + min(scale(known["heard"] - 1), 2) * 3 + int(known["presence"] * 2.99))
