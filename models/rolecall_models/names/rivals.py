"""A cast is named together: a name that is surely one speaker's is not another's, and leaves its bearer no other."""

from typing import Any

import numpy as np

from rolecall_models.kernels import Array, inlined, pinned_kernel
from rolecall_models.names.claims import is_form_of
from rolecall_models.speakers.labeller import GUEST, HOST

_CONTENDS = 0.03


@pinned_kernel
def compare_claims(claims: Array, chances: Array, roles: Array, rows: Array) -> int:
    """Move the claims that have some chance to the front, fill in their rivals' chances, and return their number."""
    count, named = 0, np.empty(len(roles), np.float32)
    for number in range(len(claims)):
        if chances[number] > _CONTENDS:
            claims[count], rows[count] = claims[number], rows[number]
            rows[count]["chance"] = chances[number]
            count += 1
    for number in range(count):
        claim, row = claims[number], rows[number]
        for speaker in range(len(named)):
            named[speaker] = speaker == claim["speaker"]
        for rival in range(count):
            other, chance = claims[rival], rows[rival]["chance"]
            if not is_form_of(other, claim):
                named[other["speaker"]] = max(named[other["speaker"]], chance)
            elif other["speaker"] != claim["speaker"]:
                row["elsewhere"] = max(row["elsewhere"], chance)
                if other["first"] == claim["first"] and other["last"] == claim["last"]:
                    row["same_form_elsewhere"] = max(row["same_form_elsewhere"], chance)
                    row["all_elsewhere"] += chance
            elif rival != number:
                row["other_form"] = max(row["other_form"], chance)
        for speaker in range(len(named)):
            alike = roles[speaker, HOST] * row["host"] + roles[speaker, GUEST] * row["guest"]
            row["unnamed_peers"] += alike * (1 - named[speaker])
    for number in range(count):
        _compare_with_own(claims[:count], rows, claims[number], rows[number])
    return count


@inlined
def _compare_with_own(claims: Array, rows: Array, claim: Any, row: Any) -> None:
    """Note the best of the speaker's claims on other names."""
    for rival in range(len(claims)):
        other, chance = claims[rival], rows[rival]["chance"]
        if other["speaker"] != claim["speaker"] or is_form_of(other, claim):
            continue
        if other["first"] == claim["first"] or other["last"] == claim["last"]:
            row["namesake"] = max(row["namesake"], chance)
        else:
            row["rival"] = max(row["rival"], chance)
            row["free_rival"] = max(row["free_rival"], chance * (1 - rows[rival]["elsewhere"]))
