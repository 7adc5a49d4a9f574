"""A network judges, from each mention's context, whose name it is. Those that may be of somebody present are kept."""

import math
from typing import Any

import numpy as np

from rolecall_models.kernels import Array, inlined, pinned_kernel
from rolecall_models.names.contexts import BAG_COUNT, SLOT_COUNT
from rolecall_models.names.mentions import CHANCES, GUEST, HOST, LAST, NEXT, OWN, WAITING, Mentions
from rolecall_models.names.word_classes import CLASSES
from rolecall_models.network import Network, activate_one_hot, logit
from rolecall_models.transcript import NOBODY

INPUTS = (BAG_COUNT + SLOT_COUNT) * CLASSES

# Past so many, only likely mentions are kept, and few for each speaker, so that asking for names has a bounded cost.
MOST_KEPT, MOST_LATE = 800, 12
_WORTH_KEEPING, _LIKELY = 0.03, 0.4
_PLAIN_CHANCE = 0.97


@pinned_kernel
def judge_mentions(mentions: Mentions, columns: Array, network: Network, kept: Array) -> int:
    """Add the recent mentions to those `kept`, and return how many they are. `columns` views their contexts.

    Those that are not yet settled come last, and are judged again the next time. Only the last few stay recent.
    """
    now = mentions.progress[0]
    ones, units, count = np.empty(INPUTS, np.uint32), np.empty(len(network.hidden), np.float32), now["kept"]
    for row in range(now["judged"], now["found"]):
        activate_one_hot(network, ones[: _list_inputs(columns[row], ones)], units)
        kept[count] = mentions.recent[row]
        mention = kept[count]
        chances = mention["chances"]
        for output in range(CHANCES):
            chances[output] = 1 / (1 + math.exp(-logit(network, units, output)))
        if mention["plain"]:
            chances[OWN], chances[LAST], chances[NEXT] = _PLAIN_CHANCE, 0, 0
        chances[OWN] *= not mention["quoted"]
        if row >= now["settled"]:
            count += 1
        elif chances[OWN] + chances[HOST] + chances[GUEST] > _WORTH_KEEPING and (
            count < MOST_KEPT or _is_kept_late(mention, mentions.speakers)
        ):
            count = now["kept"] = count + 1
    stale = max(now["found"] - WAITING, 0)
    for row in range(stale, now["found"]):
        mentions.recent[row - stale], columns[row - stale] = mentions.recent[row], columns[row]
    now["found"] -= stale
    now["judged"] = now["settled"] = now["settled"] - stale
    return int(count)


@inlined
def _list_inputs(columns: Any, ones: Array) -> int:
    """List the inputs that are 1 for a context, and return their number."""
    count = 0
    for bag in range(BAG_COUNT):
        classes = int(np.int64(columns["bags"][bag]))
        for word_class in range(CLASSES):
            ones[np.uint64(count)] = bag * CLASSES + word_class
            count += classes >> word_class & 1
    for slot in range(SLOT_COUNT):
        ones[np.uint64(count + slot)] = (BAG_COUNT + slot) * CLASSES + columns["slots"][slot]
    return count + SLOT_COUNT


@inlined
def _is_kept_late(mention: Any, speakers: Array) -> bool:
    for side in range(NEXT + 1):
        if mention["chances"][side] > _LIKELY and mention["speakers"][side] != NOBODY:
            counts = speakers[mention["speakers"][side]]
            counts["late_mentions"] += 1
            return bool(counts["late_mentions"] <= MOST_LATE)
    return False
