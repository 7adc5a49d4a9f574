"""What speaks for a phrase as its topic's title."""

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.text.tokens import BEFORE_PUNCTUATION, BEFORE_QUERY, BEFORE_STOP, IDEOGRAPHIC
from rolecall_models.titles.tally import is_term, kind_after, kind_before, salience, slot_of
from rolecall_models.titles.word_classes import (
    ADDRESS,
    ADJECTIVE,
    AND,
    ANNOUNCING,
    ARTICLE,
    ASKING,
    AUXILIARY,
    DETERMINER,
    GERUND,
    JOB,
    LIGHT,
    NAME,
    NOUN,
    NUMBER,
    OF,
    OWNER,
    PARTICIPLE,
    PAUSE,
    PREPOSITION,
    QUALIFIER,
    TO,
    UNLISTED,
    VAGUE,
    VERB,
)
from rolecall_models.titles.words import BREAKS, ENDS_IN_S

_FORM = """
    one_term two_terms terms length of preposition conjunction question gerund adjectives participles names unlisted
    numbers owners vague light light_head jobs plural inner_plural doubt ideographic
"""
# How much the phrase's terms say, and how much they belong to this topic.
_TERMS = """
    mean_weight least_weight head_weight total_salience most_salience least_salience mean_uses least_uses mean_share
    first_term_use openers mean_term_reach most_term_reach promise rank
"""
_USES = """
    before_question to_question opening opening_sentence
    uses cohesion whole first_use reach same_before same_after topic_words topic_share
"""
# What surrounds its first use.
_CONTEXT = """
    announced asked jobs_nearby determined after_verb after_link after_name before_verb before_link before_noun
    before_pause set_off unfinished
"""
FEATURE = np.dtype([(name, "f4") for name in (_FORM + _TERMS + _USES + _CONTEXT).split()])
FEATURES = len(FEATURE.names or ())

OPENING_WORDS = 40
_ANNOUNCING_REACH = 5
_SENTENCE_REACH = 16
_QUESTION_REACH = 250


@inlined
def log1p(count: float) -> np.float32:
    return np.float32(np.log(np.float32(count + 1)))


@inlined
def describe_form(row: Array, words: Array, first: int, stop: int) -> None:
    for at in range(first, stop):
        word, kind = words[at], words[at]["kind"]
        row["of"] += kind == OF
        row["preposition"] += kind in (PREPOSITION, TO)
        row["conjunction"] += kind == AND
        row["numbers"] += kind == NUMBER
        row["owners"] += kind == OWNER
        row["vague"] += kind in (VAGUE, QUALIFIER)
        if is_term(word):
            is_plural = word["marks"] & ENDS_IN_S != 0
            row["terms"] += 1
            row["adjectives"] += kind == ADJECTIVE
            row["participles"] += kind == PARTICIPLE
            row["names"] += kind == NAME
            row["unlisted"] += word["traits"] & UNLISTED != 0
            row["jobs"] += word["traits"] & JOB != 0
            row["light"] += word["traits"] & LIGHT != 0
            row["light_head"], row["plural"] = word["traits"] & LIGHT != 0, is_plural
            row["inner_plural"] += kind == NOUN and is_plural and at + 1 < stop and is_term(words[at + 1])
            row["doubt"] += (word["other_kind"] > QUALIFIER) / (1 + word["odds"])
    row["one_term"], row["two_terms"] = row["terms"] == 1, row["terms"] == 2
    row["names"] /= row["terms"]
    row["unlisted"] /= row["terms"]
    row["question"], row["gerund"] = words[first]["kind"] == ASKING, words[first]["kind"] == GERUND
    row["ideographic"] = words[first]["marks"] & IDEOGRAPHIC != 0
    row["length"] = log1p((words[stop - 1]["end"] - words[first]["start"]) / 4)


@inlined
def describe_terms(row: Array, words: Array, terms: Array, phrase: Array, topic: tuple[int, int]) -> None:
    """After `describe_form`. `topic` is its first word and the one after its last."""
    share, size = 1 / row["terms"], topic[1] - topic[0]
    uses, least_uses, first_use = 0, size, phrase["first"]
    row["least_weight"] = row["least_salience"] = 9
    for at in range(phrase["first"], phrase["stop"]):
        word = words[at]
        if is_term(word):
            term, own = terms[slot_of(word, terms)], np.sqrt(salience(word, terms))
            uses, least_uses = uses + term["in_topic"], min(least_uses, term["in_topic"])
            first_use, reach = min(first_use, term["first_use"]), (term["last_use"] - term["first_use"]) / size
            row["mean_weight"] += word["weight"] * share
            row["least_weight"], row["head_weight"] = min(row["least_weight"], word["weight"]), word["weight"]
            row["total_salience"] += own
            row["most_salience"], row["least_salience"] = (
                max(row["most_salience"], own),
                min(row["least_salience"], own),
            )
            row["mean_share"] += term["in_topic"] / term["in_talk"] * share
            row["openers"] += (term["first_use"] - topic[0] < OPENING_WORDS) * share
            row["mean_term_reach"] += reach * share
            row["most_term_reach"] = max(row["most_term_reach"], reach)
    row["mean_uses"], row["least_uses"] = log1p(uses * share), log1p(np.float64(least_uses))
    row["cohesion"], row["first_term_use"] = phrase["uses"] / (least_uses + 1), log1p((first_use - topic[0]) / 8)


@inlined
def describe_uses(row: Array, phrase: Array, topic: tuple[int, int], all_words: int) -> None:
    size, recurs = topic[1] - topic[0], phrase["uses"] > 1
    row["uses"], row["whole"] = log1p(phrase["uses"] - 1.0), phrase["whole"] / phrase["uses"]
    row["first_use"] = log1p((phrase["first"] - topic[0]) / 8)
    row["reach"] = (phrase["last_use"] - phrase["first"]) / size
    row["same_before"], row["same_after"] = recurs and phrase["same_before"], recurs and phrase["same_after"]
    row["topic_words"], row["topic_share"] = log1p(np.float64(size)), size / all_words


@inlined
def first_question_end(words: Array, topic: tuple[int, int]) -> int:
    """The last word of the question that opens the topic, or else -1."""
    for at in range(topic[0], min(topic[1], topic[0] + _QUESTION_REACH)):
        if words[at]["marks"] & BEFORE_QUERY:
            return at
    return -1


@inlined
def describe_place(row: Array, phrase: Array, topic: tuple[int, int], question_end: int) -> None:
    offset = phrase["first"] - topic[0]
    row["opening"], row["opening_sentence"] = OPENING_WORDS / (OPENING_WORDS + offset), 8 / (8 + offset)
    row["before_question"] = phrase["first"] <= question_end
    row["to_question"] = (question_end >= 0) * 10 / (10 + abs(phrase["stop"] - question_end))


@inlined
def describe_context(row: Array, words: Array, first: int, stop: int, topic: tuple[int, int]) -> None:
    before, after, closing = kind_before(words, first), kind_after(words, stop), words[stop - 1]["marks"]
    is_determined = ARTICLE <= before <= DETERMINER
    governing = kind_before(words, first - 1) if is_determined else before
    row["determined"] = is_determined
    row["after_verb"], row["after_link"] = governing in (VERB, GERUND, PARTICIPLE), OF <= governing <= TO
    row["after_name"] = before == PAUSE and first > 0 and words[first - 1]["kind"] == NAME
    row["before_verb"], row["before_link"] = after in (VERB, AUXILIARY), OF <= after <= TO
    row["before_noun"], row["before_pause"] = after <= QUALIFIER, closing & BEFORE_PUNCTUATION != 0
    row["set_off"] = before == PAUSE and closing & BEFORE_PUNCTUATION != 0
    row["unfinished"] = closing & (BREAKS | BEFORE_PUNCTUATION) == BREAKS
    jobs = 0
    for at in range(first - 1, max(topic[0], first - _SENTENCE_REACH) - 1, -1):
        if words[at]["marks"] & (BEFORE_STOP | BEFORE_QUERY):
            break
        jobs += words[at]["traits"] & JOB != 0 or words[at]["kind"] == ADDRESS
        row["announced"] += words[at]["traits"] & ANNOUNCING != 0 and first - at <= _ANNOUNCING_REACH
    for at in range(stop - 1, min(topic[1], stop + _SENTENCE_REACH)):
        jobs += at >= stop and (words[at]["traits"] & JOB != 0 or words[at]["kind"] == ADDRESS)
        if words[at]["marks"] & (BEFORE_STOP | BEFORE_QUERY):
            row["asked"] = words[at]["marks"] & BEFORE_QUERY != 0
            break
    row["jobs_nearby"] = min(jobs, 2)
