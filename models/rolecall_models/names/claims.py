"""From the pooled votes to each speaker's claims on a name."""

import math
from typing import Any, NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel
from rolecall_models.names.candidates import CANDIDATES


class Claim(NamedTuple):
    """A name that may be a speaker's. Names are given by their byte offsets in the text."""

    odds: float
    hearsay: float
    """The share of the support that is only talk about the person."""
    speaker: int
    start: int
    end: int
    """With `start`, the fullest name that is safe."""
    said_start: int
    said_end: int
    """With `said_start`, the form of it in the evidence."""
    position: int
    kind: int


CLAIM = np.dtype(list(Claim.__annotations__.items()))

_LEAST_SUPPORT = 0.25
_FIRM_HOLD = 0.9
_LEAST_FOR_FULL_NAME = 0.04

# A claim's log-odds of being right: rounded from a logistic regression on held-out training conversations.
_BIAS, _SUPPORT, _RIVAL, _ELSEWHERE, _SAID, _FULL = -2.3, 2.3, -1.5, -0.95, -1.4, 1.1
_FLOOR = 0.1


@inlined
def _counts_for(part: Any, name: Any) -> bool:
    """Whether votes for `part` count for `name`: it is the same, has the same surname, or is the given name alone."""
    is_first_word = part["first"] == part["last"] and part["first"] == name["first"]
    return bool(is_first_word or (part["last"] == name["last"] and name["first"] != name["last"]))


@kernel
def weigh_claims(candidates: Array, least_odds: float, claims: Array) -> int:
    """Write the claims that have at least those log-odds, and return how many there are."""
    for speaker in range(len(candidates)):
        most = _FLOOR
        for row in range(CANDIDATES):
            name, support = candidates[speaker, row], 0.0
            for other in range(CANDIDATES):
                support += candidates[speaker, other]["score"] * _counts_for(candidates[speaker, other], name)
            name["support"], most = support, max(most, support)
        for row in range(CANDIDATES):
            candidates[speaker, row]["hold"] = candidates[speaker, row]["support"] / most
    count = 0
    for speaker in range(len(candidates)):
        for row in range(CANDIDATES):
            _compare_with_others(candidates, speaker, candidates[speaker, row])
        for row in range(CANDIDATES):
            name = candidates[speaker, row]
            if name["support"] >= _LEAST_SUPPORT and _claim(candidates, speaker, name, claims[count]):
                count += claims[count]["odds"] >= least_odds
    return count


@inlined
def _compare_with_others(candidates: Array, speaker: int, name: Any) -> None:
    """Note the most support that any other speaker has for this name, and for all of it."""
    name["elsewhere"] = name["whole_elsewhere"] = 0
    for another in range(len(candidates) * (name["support"] >= _LEAST_SUPPORT)):
        for row in range(CANDIDATES):
            other = candidates[another, row]
            if (other["first"] == name["first"]) | (other["last"] == name["last"]) and another != speaker:
                if _counts_for(other, name) or _counts_for(name, other):
                    name["elsewhere"] = max(name["elsewhere"], other["support"] * other["hold"])
                if other["first"] == name["first"] and other["last"] == name["last"] and other["hold"] > _FIRM_HOLD:
                    name["whole_elsewhere"] = max(name["whole_elsewhere"], other["score"])


@inlined
def _claim(candidates: Array, speaker: int, name: Any, claim: Any) -> bool:
    """Fill in the claim, unless the speaker has a better supported form of the name."""
    rival, direct, namesake, said, shown = 0.0, 0.0, name["whole_elsewhere"], 0, name
    for row in range(CANDIDATES):
        other = candidates[speaker, row]
        if other["first"] != name["first"] and other["last"] != name["last"]:
            # A rival that is rather somebody else's counts for less.
            rival = max(rival, other["support"] * other["support"] / (other["support"] + other["elsewhere"] + 1e-6))
        elif _counts_for(other, name):
            said, direct = said + other["said"], direct + other["direct"]
            shown = other if other["best"] > shown["best"] else shown
        elif other["support"] > name["support"]:
            return False
        else:
            namesake = max(namesake, other["score"])
    if shown["best"] == 0:
        return False  # only a hint is left, of votes that were crowded out
    claim["odds"] = (
        _BIAS
        + _SUPPORT * math.log(name["support"] + _FLOOR)
        + _RIVAL * math.log(rival + _FLOOR)
        + _ELSEWHERE * math.log(name["elsewhere"] + _FLOOR)
        + _SAID * math.log(1.0 + said)
        + _FULL * (name["first"] != name["last"])
    )
    claim["hearsay"] = 1 - direct / name["support"]
    fullest = name if name["score"] > max(_LEAST_FOR_FULL_NAME, namesake) else shown
    claim["speaker"], claim["start"], claim["end"] = speaker, fullest["start"], fullest["end"]
    claim["said_start"], claim["said_end"] = shown["start"], shown["end"]
    claim["position"], claim["kind"] = shown["position"], shown["kind"]
    return True
