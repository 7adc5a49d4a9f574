"""Where a name is said, and the context that shows whose it is."""

import numpy as np

from rolecall_models.kernels import Array, inlined
from rolecall_models.names.word_classes import (
    ARTICLE,
    CAPITALISED,
    DOUBTFUL,
    EDGE,
    GIVEN,
    GREETING,
    HERE,
    I_AM,
    INITIAL,
    MY_NAME,
    OTHER,
    OWNER,
    PARTICLE,
    PLACE,
    PLACE_WORD,
    PREPOSITION,
    QUESTION,
    RARE,
    SAYS,
    THAT_WAS,
    THIS_IS,
    TITLE,
    VERB,
    YOU,
    class_at,
    ends_sentence,
    marks_at,
)
from rolecall_models.text.tokens import BEFORE_PAUSE, BEFORE_PUNCTUATION, BEFORE_QUERY, STARTS_WORD

# A mention's context is a small number in each of these slots. Each side of the name has five:
# the nearest class, the one beyond, the most telling, whether "you" is said, and the words to the sentence's edge.
NEAREST, SECOND, STRONGEST, SAYS_YOU, REACH = range(5)
LEFT, RIGHT = 0, 5
SHAPE, TITLED, PUNCTUATION, CASED = range(10, 14)
SENTENCE_BEFORE, INTO_TURN, FAMILIAR, OWN_SHARE, LAST_SHARE, LAST_LENGTH = range(14, 20)
# These are known only once the next speaker has begun.
TO_TURN_END, NAMES_AFTER, NEXT_SHARE, NEXT_RETURNS, REPLY = range(20, 25)
SLOTS = 25

# A name is told by the hashes of its first and last words, which are equal if it has only one.
NAME = [("first", "u4"), ("last", "u4"), ("start", "i4"), ("end", "i4")]
MENTION = np.dtype(
    [*NAME, ("position", "i4"), ("into_turn", "i4"), ("is_own", "?"), ("context", "u1", (SLOTS,))], align=True
)

_MOST_TOKENS = 5
_FURTHEST_WORD = 24
_RARE_SHAPE, _GIVEN_SHAPE = (RARE - CAPITALISED) * 5, (GIVEN - CAPITALISED) * 5
_QUERY_FOLLOWS = BEFORE_QUERY // BEFORE_PAUSE * 2


@inlined
def scale(count: int) -> int:
    """0, 1, 2 for 2 or 3, 3 for 4 to 7, and so on up to 9."""
    size = 0
    while count > 0 and size < 9:
        count, size = count >> 1, size + 1
    return size


@inlined
def end_of_name(tokens: Array, classes: Array, at: int, first: int, stop: int, cased: bool) -> int:
    """Where the name that starts at `at` ends, or `at` if none starts there."""
    before = classes[at - 1] if at > first and not tokens[at - 1]["marks"] & BEFORE_PAUSE else EDGE
    if classes[at] == CAPITALISED and before != TITLE and before != MY_NAME:
        return at
    end, words = at + 1, 1
    for ahead in range(at + 1, min(stop, at + _MOST_TOKENS)):
        word_class, marks, previous = classes[ahead], tokens[ahead]["marks"], tokens[ahead - 1]
        gap = tokens[ahead]["start"] - previous["end"]
        parted = gap > 2 if classes[ahead - 1] == INITIAL else gap > 1 or previous["marks"] & BEFORE_PUNCTUATION != 0
        if parted or tokens[ahead]["hash"] == previous["hash"]:
            break
        if word_class == INITIAL or word_class == PARTICLE:  # noqa: SIM109 (`in` is slow to compile)
            continue
        capitalised_place = cased and word_class == PLACE and classes[at] != RARE
        if (word_class < CAPITALISED and not capitalised_place) or word_class == DOUBTFUL:
            break
        if marks & STARTS_WORD:
            if (
                before != MY_NAME
                and classes[at] == RARE
                and (classes[end - 1] == GIVEN or (word_class == GIVEN and not cased))
            ):
                return at  # an employer, a place or a rare word, and then the name
            if words > 2 or (words == 2 and before != MY_NAME and not (cased and classes[end - 1] == GIVEN)):
                break
            words += 1
        end = ahead + 1
    if classes[at] == DOUBTFUL and end == at + 1 < stop and before > GREETING and before != TITLE:
        # "Will you" and "hope so" name nobody, but "Will, ..." and "mark what do you think" may.
        return end if tokens[at]["marks"] & BEFORE_PUNCTUATION or classes[end] == QUESTION else at
    return end


@inlined
def _look_aside(tokens: Array, classes: Array, at: int, edge: int, way: int, context: Array, side: int) -> None:
    """Describe the sentence from `at` to one side, going `way` (1 or -1) and stopping short of `edge`."""
    nearest = second = EDGE
    strongest, you, words = OTHER, False, 0
    while at != edge and words < _FURTHEST_WORD:
        gap = at - (way > 0)
        if ends_sentence(marks_at(tokens, gap), class_at(classes, gap)):
            break
        word_class = class_at(classes, at)
        if words == 0:
            nearest = word_class
        elif second == EDGE and (word_class != nearest or word_class == OTHER):
            second = word_class
        strongest, you = min(strongest, word_class), you | (word_class == YOU)
        at, words = at + way, words + 1
    context[side + NEAREST], context[side + SECOND], context[side + STRONGEST] = nearest, second, strongest
    context[side + SAYS_YOU], context[side + REACH] = you, scale(words)


@inlined
def describe(tokens: Array, classes: Array, at: int, end: int, first: int, stop: int, context: Array) -> None:
    """Fill in what the utterance `tokens[first:stop]` shows of the name `tokens[at:end]`."""
    lead = at
    while lead > max(first, at - _MOST_TOKENS) and classes[lead - 1] == TITLE:
        if tokens[lead - 1]["marks"] & BEFORE_PAUSE:
            break
        lead -= 1
    for beside, edge, way, side in ((lead - 1, first - 1, -1, LEFT), (end, stop, 1, RIGHT)):
        _look_aside(tokens, classes, beside, edge, way, context, side)
    # Which kind of word the name starts with and, if it has several, which it ends with.
    context[SHAPE] = (classes[at] - CAPITALISED) * 5 + (max(class_at(classes, end - 1) - CAPITALISED, 0) + 1) * (
        end > at + 1
    )
    context[TITLED] = lead < at
    paused = lead > first and tokens[lead - 1]["marks"] & BEFORE_PAUSE != 0
    # Twice the punctuation marks after the name, and one for a comma before it.
    context[PUNCTUATION] = (tokens[end - 1]["marks"] & BEFORE_PUNCTUATION) // BEFORE_PAUSE * 2 + paused


@inlined
def is_plain_self_introduction(context: Array) -> bool:
    """The forms used on calls and round a table, of which broadcasts and hearings have too few to learn from."""
    left, right = context[LEFT + NEAREST], context[RIGHT + NEAREST]
    paused = context[PUNCTUATION] % 2 == 1
    if right == OWNER or context[PUNCTUATION] >= _QUERY_FOLLOWS or (paused and left != GREETING):
        return False
    if left == MY_NAME:
        return True
    if left == I_AM:
        is_name = context[SHAPE] >= (_RARE_SHAPE if context[CASED] else _GIVEN_SHAPE)
        return bool(is_name and context[LEFT + SECOND] != PREPOSITION)
    if context[SHAPE] < _GIVEN_SHAPE:
        return False
    if left == THIS_IS:
        opens = context[LEFT + SECOND] == GREETING or (context[LEFT + SECOND] == EDGE and context[INTO_TURN] <= 2)
        return bool(opens and (right in (HERE, EDGE) or context[LEFT + SECOND] == GREETING))
    return bool(right == HERE and left in (EDGE, GREETING) and context[RIGHT + REACH] == 1)


@inlined
def is_talk_about(context: Array) -> bool:
    """Whether the name is only part of a statement, which neither speaks to anyone nor presents them."""
    presents = min(context[LEFT + STRONGEST], context[RIGHT + STRONGEST], context[SENTENCE_BEFORE]) <= THAT_WAS
    speaks_to = context[LEFT + SAYS_YOU] or context[RIGHT + SAYS_YOU]
    left, right = context[LEFT + NEAREST], context[RIGHT + NEAREST]
    is_object = PLACE_WORD <= left <= ARTICLE and context[PUNCTUATION] % 2 == 0
    is_subject = context[PUNCTUATION] < 2 and (right == SAYS or right >= VERB) and right != EDGE
    return bool((is_object or is_subject) and not presents and not speaks_to)
