"""The pass over new utterances: each mention of a name votes for its speaker, the one before or the one after."""

from typing import Any, NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel
from rolecall_models.names import mentions as slot
from rolecall_models.names.candidates import UNHEARD, enter, familiarity, note_said, recall, remember
from rolecall_models.names.mentions import describe, end_of_name, is_plain_self_introduction, is_talk_about, scale
from rolecall_models.names.networks import (
    LAST,
    NEXT,
    OWN,
    PRESENT,
    Activations,
    NameModel,
    activate,
    codes,
    probability,
)
from rolecall_models.names.word_classes import (
    CAPITALISED,
    EDGE,
    OTHER,
    THANKS,
    THAT_WAS,
    ClassTable,
    class_at,
    classify_words,
    ends_sentence,
    identify,
    is_cased,
    marks_at,
)
from rolecall_models.network import Network
from rolecall_models.token_blocks import TokenBlock
from rolecall_models.transcript import NOBODY

KINDS = ("self_introduction", "introduced", "thanked", "addressed")
SELF_INTRODUCTION, INTRODUCED, THANKED, ADDRESSED = codes(4)

WAITING = 8  # only the last few names of a turn are considered for the next speaker

# `mentions` counts all so far, and `settled` those of earlier turns. `words` counts the tokens of this turn,
# and `cased` the utterances whose capitals mark names.
PROGRESS = np.dtype(
    [
        (name, "i8")
        for name in ("speaker", "last", "turns", "words", "last_words", "mentions", "settled", "class_before", "cased")
    ]
)

_LEAST_CHANCE = 0.1
_PLAIN_CHANCE = 0.97
_PLAIN_VOTES = 2  # what a plain self-introduction counts for
_LIKELY = 0.3
_HINT = 0.3  # the most that a full name gains from votes for a part of it
_REPLY_WORDS = 6
_FEW = 3  # utterances, too few to show whether a transcript has capitals


class VoteCounts(NamedTuple):
    """What is carried from one block to the next."""

    progress: Array
    """One row of PROGRESS."""
    mentions: Array
    """A ring of the latest MENTIONs. One with room for all of them keeps them for training."""
    full_names: Array
    turns: Array
    """How many turns each speaker has had."""
    candidates: Array
    """Some rows of CANDIDATE for each speaker."""


@kernel
def count_votes(block: TokenBlock, text: Array, table: ClassTable, model: NameModel, counts: VoteCounts) -> None:
    utterances, first, tokens, bounds = block.utterances, block.first, block.tokens, block.bounds
    classes, now, mentions = np.empty(len(tokens), np.uint8), counts.progress[0], counts.mentions
    units = max(len(model.at_once.hidden), len(model.after_turn.hidden))
    activations = Activations(np.empty(slot.SLOTS, np.uint32), np.empty(units, np.float32))
    for index in range(len(bounds) - 1):
        speaker, start, stop = int(np.int64(utterances[first + index]["speaker"])), bounds[index], bounds[index + 1]
        if start == stop:
            continue
        cased = is_cased(tokens, start, stop, now["cased"] * 3 > (first + index + _FEW) * 2)
        now["cased"] += cased
        classify_words(text, tokens, start, stop, cased, table, classes)
        if speaker != now["speaker"]:
            reply = min(OTHER, class_at(classes, start))
            for at in range(start + 1, min(stop, start + _REPLY_WORDS)):
                reply = min(reply, class_at(classes, at))
            _change_turn(counts, speaker, reply, model.after_turn, activations)
        end, strongest = start, OTHER
        for at in range(start, stop):
            word_class = class_at(classes, at)
            if word_class >= CAPITALISED and at >= end:
                end = end_of_name(tokens, classes, at, start, stop, cased)
                if end > at:
                    mention = mentions[now["mentions"] % len(mentions)]
                    now["mentions"] += 1
                    mention["first"] = identify(tokens[at]["hash"], table)
                    mention["last"] = identify(tokens[end - 1]["hash"], table)
                    mention["start"], mention["end"] = tokens[at]["start"], tokens[end - 1]["end"]
                    mention["position"], mention["into_turn"] = first + index, now["words"] + end - start
                    context = mention["context"]
                    context[slot.CASED], context[slot.INTO_TURN] = cased, scale(now["words"] + at - start)
                    describe(tokens, classes, at, end, start, stop, context)
                    _judge_at_once(counts, mention, model.at_once, activations)
            strongest = min(strongest, word_class)
            if at + 1 == stop or ends_sentence(marks_at(tokens, at), word_class):
                now["class_before"], strongest = strongest, OTHER
        now["words"] += stop - start


@inlined
def _change_turn(counts: VoteCounts, speaker: int, reply: int, network: Network, activations: Activations) -> None:
    """Let the names of the turn that has ended vote for the one who speaks next."""
    now, mentions = counts.progress[0], counts.mentions
    if speaker != NOBODY:
        for number in range(max(now["settled"], now["mentions"] - WAITING), now["mentions"]):
            mention = mentions[number % len(mentions)]
            context = mention["context"]
            context[slot.TO_TURN_END] = scale(now["words"] - mention["into_turn"])
            context[slot.NAMES_AFTER], context[slot.REPLY] = now["mentions"] - number, reply
            context[slot.NEXT_SHARE] = _share(counts.turns, speaker, now["turns"])
            context[slot.NEXT_RETURNS] = speaker == now["last"]
            activate(network, context, activations)
            chance = probability(network, NEXT, activations) * (not mention["is_own"])
            _vote(counts, speaker, mention, chance, ADDRESSED if counts.turns[speaker] else INTRODUCED)
        counts.turns[speaker] += 1
    now["last"], now["last_words"], now["speaker"], now["words"] = now["speaker"], now["words"], speaker, 0
    now["settled"], now["class_before"], now["turns"] = now["mentions"], EDGE, now["turns"] + 1


@inlined
def _judge_at_once(counts: VoteCounts, mention: Any, network: Network, activations: Activations) -> None:
    """Let a name vote for the one who says it, and for the one who spoke before."""
    now = counts.progress[0]
    context, speaker, last = mention["context"], now["speaker"], now["last"]
    row = recall(counts.full_names, mention)
    context[slot.FAMILIAR] = 0 if row == UNHEARD else familiarity(counts.full_names[row], mention)
    context[slot.SENTENCE_BEFORE] = now["class_before"]
    context[slot.OWN_SHARE] = _share(counts.turns, speaker, now["turns"])
    context[slot.LAST_SHARE] = _share(counts.turns, last, now["turns"])
    context[slot.LAST_LENGTH] = scale(now["last_words"])
    activate(network, context, activations)
    if mention["first"] != mention["last"]:
        remember(counts.full_names, row, mention, probability(network, PRESENT, activations))
    mention["is_own"] = is_plain_self_introduction(context)
    own = _PLAIN_CHANCE if mention["is_own"] else probability(network, OWN, activations)
    if own < _LIKELY and speaker != NOBODY:
        note_said(counts.candidates, speaker, mention)
    _vote(counts, speaker, mention, own, SELF_INTRODUCTION)
    thanks = THANKS in (context[slot.LEFT + slot.STRONGEST], context[slot.RIGHT + slot.STRONGEST])
    kind = THANKED if thanks else INTRODUCED if context[slot.LEFT + slot.STRONGEST] == THAT_WAS else ADDRESSED
    _vote(counts, last, mention, probability(network, LAST, activations) * (1 - own), kind)


@inlined
def _vote(counts: VoteCounts, speaker: int, mention: Any, chance: float, kind: int) -> None:
    if chance < _LEAST_CHANCE or speaker == NOBODY:
        return
    # Squared, so that many passing mentions of somebody in the news do not add up to one good one.
    candidate, weight = enter(counts.candidates, speaker, mention), chance * chance
    if kind == SELF_INTRODUCTION and mention["is_own"]:
        weight *= _PLAIN_VOTES
    candidate["score"] += weight
    candidate["direct"] += weight * (kind == SELF_INTRODUCTION or not is_talk_about(mention["context"]))
    alone = mention["first"] == mention["last"]
    if weight > candidate["best"]:
        candidate["best"], candidate["position"], candidate["kind"] = weight, mention["position"], kind
        if alone:
            candidate["start"], candidate["end"] = mention["start"], mention["end"]
    row = recall(counts.full_names, mention) if alone and chance > _LIKELY else UNHEARD
    if row != UNHEARD and counts.full_names[row]["presence"] > _LIKELY:
        hint = _HINT * counts.full_names[row]["presence"] * candidate["score"] / (candidate["score"] + 1)
        full = enter(counts.candidates, speaker, counts.full_names[row])
        full["score"] = max(full["score"], hint)


@inlined
def _share(turns: Array, speaker: int, total: int) -> int:
    """How much a speaker has had the floor: by their turns while these are few, and then by their share of all."""
    own = 0 if speaker == NOBODY else np.int64(turns[speaker])
    return int(own + 10 * (total < 6) if own < 4 else 4 + min(own * 10 // total, 4))
