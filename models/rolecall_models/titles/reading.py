"""How a stretch of talk is to be read: in which kind of language, and whether its capitals mean anything."""

from rolecall_models.kernels import Array, inlined, pinned_kernel
from rolecall_models.text.table import ABSENT, find
from rolecall_models.text.tokens import ALL_CAPITALS, BEFORE_PUNCTUATION, CAPITAL, IDEOGRAPHIC, NUMERIC
from rolecall_models.titles.word_classes import Grammar

# FAMILIAR is English or Chinese. In a CAPITALISING language, such as German, every noun has a capital.
FAMILIAR, FOREIGN, CAPITALISING = range(3)

_SAMPLE = 150  # tokens from which that is told
_NON_NOUN_WEIGHT = 0.25


@pinned_kernel
def discount_foreign_words(grammar: Grammar, tokens: Array) -> None:
    """In a foreign language the lexicon takes any long word for topical. Correct that for what is plainly no noun."""
    reading = reading_of(grammar, tokens)
    for token in tokens[: 0 if reading == FAMILIAR else len(tokens)]:
        if find(grammar.foreign.words.slots, token["hash"]) != ABSENT:
            token["weight"] = 0
        elif reading == CAPITALISING and not token["marks"] & CAPITAL:
            token["weight"] *= _NON_NOUN_WEIGHT


@inlined
def is_in_one_case(tokens: Array) -> bool:
    cased = capitals = all_capitals = 0
    for at in range(0, len(tokens), 1 + len(tokens) // _SAMPLE):
        marks = tokens[at]["marks"]
        cased += marks & (IDEOGRAPHIC | NUMERIC) == 0
        capitals += marks & CAPITAL != 0
        all_capitals += marks & ALL_CAPITALS != 0
    return 2 * cased > min(len(tokens), _SAMPLE) // 2 and (40 * capitals < cased or 2 * all_capitals > cased)


@inlined
def reading_of(grammar: Grammar, tokens: Array) -> int:
    familiar = foreign = capitals = seen = 0
    for at in range(0, len(tokens), 1 + len(tokens) // _SAMPLE):
        marks = tokens[at]["marks"]
        familiar += (
            marks & (IDEOGRAPHIC | NUMERIC) != 0 or find(grammar.familiar.words.slots, tokens[at]["hash"]) != ABSENT
        )
        foreign += find(grammar.foreign.words.slots, tokens[at]["hash"]) != ABSENT
        inside = at > 0 and not tokens[at - 1]["marks"] & BEFORE_PUNCTUATION
        capitals += inside and marks & (CAPITAL | ALL_CAPITALS) == CAPITAL
        seen += 1
    if 2 * familiar > seen and familiar > 2 * foreign:
        return FAMILIAR
    return CAPITALISING if 11 * capitals > seen else FOREIGN
