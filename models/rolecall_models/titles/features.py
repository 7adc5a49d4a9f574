"""Each topic's likeliest phrases, and what speaks for each as its title."""

import numpy as np

from rolecall_models.kernels import Array, inlined, kernel
from rolecall_models.text.tokens import BEFORE_PUNCTUATION, BEFORE_QUERY, BEFORE_STOP, IDEOGRAPHIC, combine
from rolecall_models.titles.phrases import MOST_A_WORD, list_phrases
from rolecall_models.titles.word_classes import (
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
from rolecall_models.titles.words import BREAKS, ENDS_IN_S, FOREIGN

SHORTLIST = 24

FEATURE = np.dtype(
    [
        (name, "f4")
        for name in (
            # The phrase's form.
            *("one_term", "two_terms", "terms", "length", "of", "preposition", "conjunction", "question", "gerund"),
            *("adjectives", "names", "unlisted", "numbers", "owner", "vague", "ideographic"),
            *("job", "light", "light_head", "doubt", "inner_plural", "plural", "vague_start", "participle"),
            # How much its terms say, and how much they belong to this topic.
            *("mean_weight", "least_weight", "head_weight", "total_salience", "most_salience", "least_salience"),
            *("mean_uses", "least_uses", "mean_share", "promise", "rank"),
            # How and where it was said.
            *("uses", "cohesion", "first_use", "first_term_use", "reach", "announced", "whole", "determined"),
            *("before_pause", "set_off", "unfinished", "same_before", "same_after", "topic_words", "topic_share"),
            *(
                "after_verb",
                "after_link",
                "after_name",
                "before_verb",
                "before_link",
                "before_noun",
                "asked",
                "openers",
            ),
        )
    ]
)
FEATURES = len(FEATURE.names or ())

# A phrase's first word and the one after its last, and the same as byte offsets in the text.
SPAN = np.dtype([(name, "i4") for name in ("first", "stop", "start", "end", "is_question")])

_PHRASE = np.dtype(
    [
        ("hash", "u8"),
        ("first", "i4"),  # the words of its first use
        ("stop", "i4"),
        ("last_use", "i4"),
        ("uses", "i4"),
        ("promise", "f4"),
        ("whole", "i4"),  # uses in which it is all of its noun phrase
        ("same_before", "?"),  # every use has the same neighbour, which may then be part of it
        ("same_after", "?"),
    ],
    align=True,
)
_TERM = np.dtype([("in_talk", "i4"), ("in_topic", "i4"), ("first_use", "i4"), ("salience", "f4")])

_ANNOUNCING_REACH = 5
_OPENING_WORDS = 40


@kernel
def shortlist(words: Array, edges: Array, reading: int) -> tuple[Array, Array, Array]:
    """For the topics between `edges`: each phrase's span of words, its features, and each topic's bounds among them."""
    longest = 0
    for topic in range(len(edges) - 1):
        longest = max(longest, edges[topic + 1] - edges[topic])
    terms = np.zeros(_table_size(min(len(words), 4000 + len(words) // 8)), _TERM)
    for word in words:
        terms[word["stem"] & (len(terms) - 1)]["in_talk"] += word["kind"] <= PARTICIPLE
    found, phrases = np.empty((MOST_A_WORD * longest + 1, 2), np.int32), np.empty(2 * longest + 1, _PHRASE)
    slots, best = np.empty(_table_size(2 * longest), np.int32), np.empty(SHORTLIST + 1, np.int32)
    room = min(SHORTLIST * (len(edges) - 1), 2 * len(words))
    spans, features, bounds = np.empty(room, SPAN), np.zeros(room, FEATURE), np.zeros(len(edges), np.int64)
    for topic in range(len(edges) - 1):
        first, stop = edges[topic], edges[topic + 1]
        _weigh_terms(words, first, stop, terms)
        count = min(list_phrases(words, first, stop, reading, found), 2 * (stop - first))
        count = _tally(words, found[:count], slots[: _table_size(count)], phrases)
        kept = _keep_best(words, terms, phrases[:count], first, reading, best)
        for rank in range(kept):
            phrase, row = phrases[best[rank]], bounds[topic] + rank
            span, opening = spans[row], words[phrase["first"]]
            span["first"], span["stop"], span["is_question"] = (
                phrase["first"],
                phrase["stop"],
                opening["kind"] == ASKING,
            )
            span["start"], span["end"] = opening["start"], words[phrase["stop"] - 1]["end"]
            _describe_terms(features[row], words, terms, phrase, first)
            _describe_use(features[row], words, phrase, first, stop)
            features[row]["promise"], features[row]["rank"] = (
                phrase["promise"] / phrases[best[0]]["promise"],
                _log(rank),
            )
        bounds[topic + 1] = bounds[topic] + kept
        for at in range(first, stop):
            term = terms[words[at]["stem"] & (len(terms) - 1)]
            term["in_topic"] = 0
    return spans[: bounds[-1]], features[: bounds[-1]], bounds


@inlined
def _table_size(entries: int) -> int:
    size = 16
    while size < 2 * entries:
        size *= 2
    return size


@inlined
def _log(count: float) -> np.float32:
    return np.float32(np.log(np.float32(count + 1)))


@inlined
def _weigh_terms(words: Array, first: int, stop: int, terms: Array) -> None:
    """Terms that share a slot are counted as one, which is rare enough to do no harm."""
    for at in range(stop - 1, first - 1, -1):
        term = terms[words[at]["stem"] & (len(terms) - 1)]
        is_term = words[at]["kind"] <= PARTICIPLE
        term["in_topic"] += is_term
        term["first_use"] = at if is_term else term["first_use"]


@inlined
def _salience(word: Array, terms: Array) -> np.float32:
    """High for a weighty word that is often said in this topic, and seldom in the others."""
    term = terms[word["stem"] & (len(terms) - 1)]
    uses = np.float32(term["in_topic"])
    return np.float32((word["weight"] + np.float32(0.15)) * uses / np.sqrt(np.float32(term["in_talk"] + 2)))


@inlined
def _tally(words: Array, spans: Array, slots: Array, phrases: Array) -> int:
    slots[:] = -1
    count = 0
    for index in range(len(spans)):
        first, stop = spans[index, 0], spans[index, 1]
        code = np.uint64(0)
        for at in range(first, stop):
            code = combine(code, words[at]["hash"])
        slot = np.int64(code & np.uint64(len(slots) - 1))
        while slots[slot] >= 0 and phrases[slots[slot]]["hash"] != code:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], count = count, count + 1
            new = phrases[slots[slot]]
            new["hash"], new["first"], new["stop"], new["uses"], new["whole"] = code, first, stop, 0, 0
            new["same_before"] = new["same_after"] = True
        phrase = phrases[slots[slot]]
        phrase["uses"] += 1
        phrase["last_use"] = first
        phrase["whole"] += _kind_before(words, first) >= QUALIFIER
        phrase["same_before"] &= (
            _is_joined(words, first) and words[first - 1]["hash"] == words[phrase["first"] - 1]["hash"]
        )
        phrase["same_after"] &= _is_joined(words, stop) and words[stop]["hash"] == words[phrase["stop"]]["hash"]
    return count


@inlined
def _is_joined(words: Array, at: int) -> bool:
    """Whether the word at `at` follows another with no break."""
    return bool(at > 0 and not words[at - 1]["marks"] & BREAKS)


@inlined
def _kind_before(words: Array, at: int) -> int:
    return int(words[at - 1]["kind"]) if _is_joined(words, at) else PAUSE


@inlined
def _keep_best(words: Array, terms: Array, phrases: Array, topic_first: int, reading: int, best: Array) -> int:
    """Put in `best` the SHORTLIST phrases that promise most by a rough rule, the best first."""
    kept = 0
    for index in range(len(phrases)):
        phrase = phrases[index]
        first, stop = phrase["first"], phrase["stop"]
        total, count = np.float32(0), 0
        for at in range(first, stop):
            is_term = words[at]["kind"] <= PARTICIPLE
            total, count = total + is_term * _salience(words[at], terms), count + is_term
        earliness = 1 + np.float32(2 * _OPENING_WORDS) / np.float32(_OPENING_WORDS + first - topic_first)
        phrase["promise"] = total * earliness * np.sqrt(np.sqrt(np.float32(phrase["uses"])) / np.float32(count))
        if (kept == SHORTLIST and phrase["promise"] <= phrases[best[kept - 1]]["promise"]) or _is_doubtful(
            words, phrase, reading
        ):
            continue
        place = kept
        while place and phrases[best[place - 1]]["promise"] < phrase["promise"]:
            best[place] = best[place - 1]
            place -= 1
        best[place], kept = index, min(kept + 1, SHORTLIST)
    return kept


@inlined
def _is_doubtful(words: Array, phrase: Array, reading: int) -> bool:
    """Where words' classes are guessed, only repetition in varied company shows that several words belong together."""
    first, last = words[phrase["first"]], words[phrase["stop"] - 1]
    if first["marks"] & IDEOGRAPHIC and last["end"] - first["start"] < 4:
        return True
    if (phrase["uses"] > 1 and phrase["same_before"] and not phrase["whole"]) or _repeats_itself(words, phrase):
        return True
    if phrase["stop"] - phrase["first"] == 1:
        return bool(last["end"] - first["start"] < 2)
    open_before = first["marks"] & IDEOGRAPHIC and first["kind"] == NAME
    open_after = last["marks"] & IDEOGRAPHIC and last["kind"] == NAME
    if reading == FOREIGN or open_before or open_after:
        before = phrase["same_before"] and (open_before or _kind_before(words, int(phrase["first"])) <= NAME)
        after = phrase["same_after"] and (open_after or words[phrase["stop"]]["kind"] <= NAME)
        return bool(phrase["uses"] < 2 or before or after)
    return False


@inlined
def _repeats_itself(words: Array, phrase: Array) -> bool:
    for at in range(phrase["first"], phrase["stop"]):
        for earlier in range(phrase["first"], at):
            if words[at]["stem"] == words[earlier]["stem"] and words[at]["kind"] <= PARTICIPLE:
                return True
    return False


@inlined
def _describe_terms(row: Array, words: Array, terms: Array, phrase: Array, topic_first: int) -> None:
    count, least_uses, first_use = 0, 1 << 30, phrase["first"]
    row["least_weight"], row["least_salience"] = 1, 9
    for at in range(phrase["first"], phrase["stop"]):
        word = words[at]
        kind = word["kind"]
        row["of"] += kind == OF
        row["preposition"] += kind in (PREPOSITION, TO)
        row["conjunction"] += kind == AND
        row["numbers"] += kind == NUMBER
        row["owner"] += kind == OWNER
        row["vague"] += kind in (VAGUE, QUALIFIER)
        if kind > PARTICIPLE:
            continue
        row["job"] += word["traits"] & JOB != 0
        row["light"] += word["traits"] & LIGHT != 0
        row["light_head"], row["plural"] = word["traits"] & LIGHT != 0, word["marks"] & ENDS_IN_S != 0
        row["participle"] += kind == PARTICIPLE
        row["doubt"] += (word["other_kind"] > QUALIFIER) / (1 + word["odds"])
        row["inner_plural"] += (
            kind == NOUN and row["plural"] > 0 and at + 1 < phrase["stop"] and words[at + 1]["kind"] <= PARTICIPLE
        )
        term, salience = terms[word["stem"] & (len(terms) - 1)], np.sqrt(_salience(word, terms))
        count, least_uses, first_use = count + 1, min(least_uses, term["in_topic"]), min(first_use, term["first_use"])
        row["openers"] += term["first_use"] - topic_first < _OPENING_WORDS
        row["adjectives"] += kind >= ADJECTIVE
        row["names"] += kind == NAME
        row["unlisted"] += word["traits"] & UNLISTED != 0
        row["mean_weight"] += word["weight"]
        row["least_weight"], row["head_weight"] = min(row["least_weight"], word["weight"]), word["weight"]
        row["total_salience"] += salience
        row["most_salience"] = max(row["most_salience"], salience)
        row["least_salience"] = min(row["least_salience"], salience)
        row["mean_uses"] += term["in_topic"]
        row["mean_share"] += term["in_topic"] / term["in_talk"]
    row["one_term"], row["two_terms"], row["terms"] = count == 1, count == 2, count
    row["names"] /= count
    row["openers"] /= count
    row["unlisted"] /= count
    row["mean_weight"] /= count
    row["mean_share"] /= count
    row["mean_uses"], row["least_uses"] = _log(row["mean_uses"] / count), _log(least_uses)
    row["cohesion"], row["first_term_use"] = phrase["uses"] / (least_uses + 1), _log((first_use - topic_first) / 8)


@inlined
def _describe_use(row: Array, words: Array, phrase: Array, topic_first: int, topic_stop: int) -> None:
    first, stop, size = int(phrase["first"]), int(phrase["stop"]), topic_stop - topic_first
    opening, closing, before = words[first], words[stop - 1], _kind_before(words, first)
    row["ideographic"] = opening["marks"] & IDEOGRAPHIC != 0
    row["length"] = _log((closing["end"] - opening["start"]) / 4)
    row["question"], row["gerund"] = opening["kind"] == ASKING, opening["kind"] == GERUND
    row["uses"], row["whole"] = _log(phrase["uses"] - 1), phrase["whole"] / phrase["uses"]
    row["first_use"], row["reach"] = _log((first - topic_first) / 8), (phrase["last_use"] - first) / size
    after = words[stop]["kind"] if _is_joined(words, stop) else PAUSE
    governing = _kind_before(words, first - 1) if before in (ARTICLE, DETERMINER) else before
    row["after_verb"], row["after_link"] = governing in (VERB, GERUND, PARTICIPLE), OF <= governing <= TO
    row["after_name"] = before == PAUSE and first > 0 and words[first - 1]["kind"] == NAME
    row["before_verb"], row["before_link"] = after in (VERB, AUXILIARY), OF <= after <= TO
    row["before_noun"], row["vague_start"] = after <= QUALIFIER, opening["kind"] == VAGUE
    for at in range(stop - 1, min(topic_stop, stop + _OPENING_WORDS // 2)):
        if words[at]["marks"] & (BEFORE_STOP | BEFORE_QUERY):
            row["asked"] = words[at]["marks"] & BEFORE_QUERY != 0
            break
    row["determined"] = before in (ARTICLE, DETERMINER)
    row["before_pause"] = closing["marks"] & BEFORE_PUNCTUATION != 0
    row["set_off"] = before == PAUSE and closing["marks"] & BEFORE_PUNCTUATION != 0
    row["unfinished"] = closing["marks"] & (BREAKS | BEFORE_PUNCTUATION) == BREAKS
    row["same_before"] = phrase["same_before"] and phrase["uses"] > 1
    row["same_after"] = phrase["same_after"] and phrase["uses"] > 1
    row["topic_words"], row["topic_share"] = _log(size), size / len(words)
    for at in range(max(topic_first, first - _ANNOUNCING_REACH), first):
        if words[at]["traits"] & ANNOUNCING:
            row["announced"] = 1
