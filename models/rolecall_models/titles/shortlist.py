"""Each topic's likeliest phrases by a rough rule, with their features, so that the ranker has few to judge."""

import numpy as np

from rolecall_models.kernels import Array, inlined, pinned_kernel
from rolecall_models.titles.features import (
    FEATURE,
    OPENING_WORDS,
    describe_context,
    describe_form,
    describe_place,
    describe_terms,
    describe_uses,
    first_question_end,
    log1p,
)
from rolecall_models.titles.fragments import is_fragment
from rolecall_models.titles.phrases import MOST_A_WORD, list_phrases
from rolecall_models.titles.tally import PHRASE, TERM, count_phrases, count_terms, is_term, salience, slot_of
from rolecall_models.titles.word_classes import ASKING

SHORTLIST = 24

# A phrase's first word and the one after its last, and the same as byte offsets in the text.
SPAN = np.dtype([(name, "i4") for name in ("first", "stop", "start", "end", "is_question")])


@pinned_kernel
def shortlist(words: Array, edges: Array, reading: int) -> tuple[Array, Array, Array]:
    """For the topics between `edges`: the phrases' spans, their features, and each topic's bounds among them."""
    topics, longest = len(edges) - 1, 0
    for number in range(topics):
        longest = max(longest, edges[number + 1] - edges[number])
    terms = np.zeros(_table_size(min(len(words), 4000 + len(words) // 8)), TERM)
    for word in words:
        terms[slot_of(word, terms)]["in_talk"] += is_term(word)
    uses, phrases = np.empty((MOST_A_WORD * longest + 1, 2), np.int64), np.empty(MOST_A_WORD * longest, PHRASE)
    slots, best = np.empty(_table_size(len(uses)), np.int64), np.empty(SHORTLIST + 1, np.int64)
    room = min(SHORTLIST * topics, MOST_A_WORD * len(words))
    spans, features, bounds = np.empty(room, SPAN), np.zeros(room, FEATURE), np.zeros(topics + 1, np.int64)
    for number in range(topics):
        topic = edges[number], edges[number + 1]
        count_terms(words, topic[0], topic[1], terms)
        count = list_phrases(words, topic[0], topic[1], reading, uses)
        count = count_phrases(words, uses[:count], slots[: _table_size(count)], phrases)
        question_end = first_question_end(words, topic)
        kept = _keep_best(words, terms, phrases[:count], topic[0], reading, best)
        bounds[number + 1] = bounds[number] + kept
        for rank in range(kept):
            phrase, span, row = phrases[best[rank]], spans[bounds[number] + rank], features[bounds[number] + rank]
            first, stop = phrase["first"], phrase["stop"]
            span["first"], span["stop"], span["is_question"] = first, stop, words[first]["kind"] == ASKING
            span["start"], span["end"] = words[first]["start"], words[stop - 1]["end"]
            describe_form(row, words, first, stop)
            describe_terms(row, words, terms, phrase, topic)
            describe_uses(row, phrase, topic, len(words))
            describe_place(row, phrase, topic, question_end)
            describe_context(row, words, first, stop, topic)
            row["promise"], row["rank"] = phrase["promise"] / phrases[best[0]]["promise"], log1p(np.float64(rank))
    return spans[: bounds[-1]], features[: bounds[-1]], bounds


@inlined
def _table_size(entries: int) -> int:
    size = 16
    while size < 2 * entries:
        size *= 2
    return size


@inlined
def _keep_best(words: Array, terms: Array, phrases: Array, topic_first: int, reading: int, best: Array) -> int:
    """Put in `best` the whole phrases that promise most: those with salient terms that are said early and often."""
    kept = 0
    for index in range(len(phrases)):
        phrase, total, count = phrases[index], np.float32(0), 0
        for at in range(phrase["first"], phrase["stop"]):
            if is_term(words[at]):
                total, count = total + salience(words[at], terms), count + 1
        earliness = 1 + np.float32(5 * OPENING_WORDS) / np.float32(OPENING_WORDS + phrase["first"] - topic_first)
        promise = phrase["promise"] = (
            total * earliness * np.sqrt(np.sqrt(np.float32(phrase["uses"])) / np.float32(count))
        )
        is_outdone = kept == SHORTLIST and promise <= phrases[best[kept - 1]]["promise"]
        if is_outdone or is_fragment(words, phrase, reading):
            continue
        place = kept
        while place and phrases[best[place - 1]]["promise"] < promise:
            best[place] = best[place - 1]
            place -= 1
        best[place], kept = index, min(kept + 1, SHORTLIST)
    return kept
