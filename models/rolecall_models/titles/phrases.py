"""The phrases of a topic that are whole enough to be its title: noun phrases, linked or not, and short questions."""

from rolecall_models.kernels import Array, inlined
from rolecall_models.text.tokens import BEFORE_QUERY, IDEOGRAPHIC, NUMERIC
from rolecall_models.titles.reading import FAMILIAR
from rolecall_models.titles.word_classes import (
    ADDRESS,
    ADJECTIVE,
    AND,
    ARTICLE,
    ASKING,
    AUXILIARY,
    DETERMINER,
    GERUND,
    NAME,
    NOUN,
    NUMBER,
    OF,
    OTHER,
    OWNER,
    PARTICIPLE,
    PREPOSITION,
    PRONOUN,
    QUALIFIER,
    TO,
    VAGUE,
)
from rolecall_models.titles.words import BREAKS, OPENS_SENTENCE

MOST_WORDS = 8
MOST_A_WORD = 3  # phrases for each word of a topic
_LONGEST_COMPOUND = 4


@inlined
def list_phrases(words: Array, first: int, stop: int, reading: int, spans: Array) -> int:
    """Write each phrase among `words[first:stop]` as its first word and the one after its last, and count them."""
    count, at = 0, first
    # Where the last noun phrase and the chain that it ends began, and where a phrase linked to it would begin.
    last_start = chain_start = linked_at = -1
    while at < stop:
        if words[at]["kind"] > QUALIFIER:
            end = _question_end(words, at, first, stop) if words[at]["kind"] == ASKING else 0
            if end:
                count = _add(spans, count, at, end)
            at += 1
            continue
        run_end = _run_end(words, at, stop)
        start, end = _first_useful(words, at, run_end, reading), _after_head(words, at, run_end)
        is_addressed = at > first and words[at - 1]["kind"] == ADDRESS
        if start >= end or is_addressed:
            at = run_end
            continue
        is_linked = at == linked_at and start == at
        if not _is_cut_short(words, end, stop, reading):
            for inner in range(max(start, end - _LONGEST_COMPOUND), end):
                if inner == start or _may_start(words, inner):
                    count = _add(spans, count, inner, end)
            if is_linked:
                count = _add(spans, count, last_start, end)
                if chain_start != last_start and not _is_list(words, chain_start, end):
                    count = _add(spans, count, chain_start, end)
            elif start == at and at - 2 >= first and _is_action_on(words, at):
                count = _add(spans, count, at - 2, end)
        chain_start, last_start = last_start if is_linked else start, start
        linked_at = _after_link(words, end, stop) if end == run_end else -1
        at = run_end
    return count


@inlined
def _add(spans: Array, count: int, first: int, stop: int) -> int:
    spans[count, 0], spans[count, 1] = first, stop
    return count + (stop - first <= MOST_WORDS)


@inlined
def _run_end(words: Array, at: int, stop: int) -> int:
    """Where one noun phrase ends. After a noun only nouns go on, and a word said twice is a stammer."""
    at += 1
    while at < stop and words[at]["kind"] <= QUALIFIER and not words[at - 1]["marks"] & BREAKS:
        before, kind = words[at - 1]["kind"], words[at]["kind"]
        if words[at]["hash"] == words[at - 1]["hash"] or kind == QUALIFIER != before:
            break
        if not words[at]["marks"] & IDEOGRAPHIC and (
            (before <= VAGUE and GERUND <= kind <= PARTICIPLE)
            or (before == NOUN and kind == NUMBER and not _is_label(words, at))
        ):
            break
        at += 1
    return at


@inlined
def _is_label(words: Array, at: int) -> bool:
    """Whether the number at `at` names the noun before it, as in "flight 370", and counts nothing after it."""
    marks = words[at]["marks"]
    return bool(marks & NUMERIC and (marks & BREAKS or words[at + 1]["kind"] > QUALIFIER))


@inlined
def _first_useful(words: Array, at: int, stop: int, reading: int) -> int:
    """A participle with nothing to make it an adjective is a verb, as in "they asked control". So may a guess be."""
    may_be_verb = words[at]["kind"] == PARTICIPLE or (words[at]["kind"] == ADJECTIVE and reading != FAMILIAR)
    is_introduced = at > 0 and OF <= words[at - 1]["kind"] <= DETERMINER and words[at - 1]["kind"] != AND
    at += may_be_verb and not is_introduced
    while at < stop:
        kind, ideographic = words[at]["kind"], words[at]["marks"] & IDEOGRAPHIC
        if not (kind in (QUALIFIER, NUMBER) or ((ideographic or reading != FAMILIAR) and (kind in (OWNER, VAGUE)))):
            break
        at += 1
    return at


@inlined
def _after_head(words: Array, first: int, stop: int) -> int:
    """After the last noun, or the number that follows a name, as in "Flight 370". In Chinese a gerund is a noun too."""
    while stop > first:
        last = words[stop - 1]
        if last["kind"] <= NAME or (last["kind"] == GERUND and last["marks"] & IDEOGRAPHIC):
            break
        if (
            last["kind"] == NUMBER
            and stop - 1 > first
            and words[stop - 2]["kind"] <= NAME
            and _is_label(words, stop - 1)
        ):
            break
        stop -= 1
    return stop


@inlined
def _is_cut_short(words: Array, end: int, stop: int, reading: int) -> bool:
    """Whether "of" follows: "the cost" says nothing without it."""
    return bool(
        reading == FAMILIAR and end < stop and words[end]["kind"] == OF and not words[end - 1]["marks"] & BREAKS
    )


@inlined
def _may_start(words: Array, at: int) -> bool:
    """Whether a noun phrase is still whole without its words before `at`. A name is never split."""
    kind, before = words[at]["kind"], words[at - 1]["kind"]
    if words[at]["marks"] & IDEOGRAPHIC and kind == OWNER:
        return False
    return bool(kind != NUMBER and kind != QUALIFIER and not (before == NAME and kind == NAME))


@inlined
def _is_list(words: Array, first: int, stop: int) -> bool:
    conjunctions = 0
    for at in range(first, stop):
        conjunctions += words[at]["kind"] == AND
    return conjunctions > 1


@inlined
def _is_action_on(words: Array, at: int) -> bool:
    """As in "repairing the roof"."""
    verb, article = words[at - 2], words[at - 1]
    return bool(
        verb["kind"] == GERUND and article["kind"] == ARTICLE and not (verb["marks"] | article["marks"]) & BREAKS
    )


@inlined
def _after_link(words: Array, at: int, stop: int) -> int:
    """Where a noun phrase would begin after a preposition or "and" at `at`, and any article. Otherwise -1."""
    if at + 1 >= stop or not OF <= words[at]["kind"] <= TO or (words[at - 1]["marks"] | words[at]["marks"]) & BREAKS:
        return -1
    return at + 1 + (words[at + 1]["kind"] == ARTICLE and not words[at + 1]["marks"] & BREAKS)


@inlined
def _question_end(words: Array, at: int, first: int, stop: int) -> int:
    """After a short question that starts at `at` and needs no context to be understood, or else 0."""
    opens = at == first or words[at]["marks"] & OPENS_SENTENCE or words[at - 1]["marks"] & BREAKS
    if not (opens or words[at - 1]["kind"] == OTHER or words[at - 1]["kind"] == PREPOSITION):
        return 0
    has_noun, has_verb = False, words[at]["end"] - words[at]["start"] > len("where")
    for last in range(at, min(stop, at + MOST_WORDS)):
        kind, marks = words[last]["kind"], words[last]["marks"]
        if kind in (PRONOUN, DETERMINER, OTHER, VAGUE) or (last > at and kind == ASKING):
            return 0
        has_verb |= kind == AUXILIARY and not has_noun
        has_noun |= kind <= NAME
        if marks & BREAKS:
            return last + 1 if marks & BEFORE_QUERY and has_noun and has_verb else 0
    return 0
