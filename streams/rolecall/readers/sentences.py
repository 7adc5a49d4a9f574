"""Where words and sentences begin and end, in scripts with spaces and without."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from rolecall.limits import MAX_UTTERANCES

LONGEST_UTTERANCE = 400  # characters
ALWAYS_SHORT = LONGEST_UTTERANCE // 3  # in any script
FIRST_UNSPACED = "\u2e80"

_UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff0f\uff1a-\uff20\uff5b-\uffef"
# Patterns with these wide ranges take milliseconds each to compile, so `re` compiles them when they are first needed.
_BREAK_IN_UNSPACED = f"(?<=[{_UNSPACED}])\n|\n(?=[{_UNSPACED}])"
_WORD_OR_IDEOGRAPH = r"[\u3400-\u9fff]|\w+"
has_word = re.compile(r"[^\W_]").search

_CLOSERS = "\"'”’)]」』）"
_STOPS = ".?!。？！؟।"
FINAL_CHARACTERS = frozenset(_STOPS + _CLOSERS)
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof sen rep gov gen lt col sgt capt maj adm rev hon amb sec pres st mt msgr fr cmdr asst "  # noqa: SIM905
    "cllr supt atty ret vs jr sr ph.d".split()
)
_is_initials = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]|[A-HJ-Z]").fullmatch
# Most stops need no second look: any but a full stop, and one after a word that is too long for an abbreviation.
_STOP_IN_TEXT = re.compile(
    rf"[{_STOPS}](?P<sure>(?<=\w[^.])|(?<=\w{{5}}.))?"
    rf"(?:(?<=[。？！])[。？！{re.escape(_CLOSERS)}]*+ ?|[{re.escape(_CLOSERS)}]*+ )(?=.)"
)
BACKCHANNELS = frozenset("yeah yes yep no ok okay right sure mm mhm mm-hmm uh-huh hmm wow aye 嗯 对 是".split())  # noqa: SIM905
# No title and no name has one.
has_word_of_talk = re.compile(
    r"(?i)\b(?:i|me|my|we|you|he|she|it|they|that|this|there|thanks|please|sorry|bye|goodbye|hello|hi|um|uh)\b"
    r"|^(?:and|but|so|or|because|well|oh|yeah|yes|no|okay|good)\b|\b(?:a|an|the|and|but|or|of|to|is|was|[^\W\d])$"
    r"|n['’]t\b"
).search
# Stricter: the words are a clause, or have a speaker or a hearer in them.
is_talk = re.compile(
    r"(?i)\b(?:we|you|they|me|um|uh|is|are|was|were)\b|(?<!war )(?<!part )\bI [a-z]{2}"
    r"|n['’]t\b|\w['’](?:m|re|ve|ll)\b|\b(?:it|that|t?here|let)['’]s\b"
).search
# What people often say, and then leave without a stop.
is_remark = re.compile(
    r"(?i)(?:thanks?|good (?:morning|afternoon|evening|night|luck)|happy|merry|congratulations|cheers|see you|over to"
    r"|go ahead|let['’]s|not|of course|next question|i \w+ (?:it|you|that)|me too|you too)\b"
    r"|(?:all right|(?:what|how) about|oh|um|uh|(?:so|well|again|now)[,.]|(?:so|and|but) i)(?![\w-])"
    r"|(?:(?:absolutely|exactly|definitely|totally|really|indeed|very|agreed|correct|great|fine|nice|lovely|perfect"
    r"|true|right|sure|maybe|never)\W*)+$"
).match


@lru_cache(maxsize=8192)
def is_unspaced(character: str) -> bool:
    return character >= FIRST_UNSPACED and bool(re.match(f"[{_UNSPACED}]", character))


def find_words(text: str) -> list[str]:
    return re.findall(r"\w+" if text.isascii() else _WORD_OR_IDEOGRAPH, text)


def ends_sentence(text: str) -> bool:
    if text[-1:] != ".":
        text = text.rstrip(_CLOSERS)
        if text[-1:] != ".":
            return text[-1:] in FINAL_CHARACTERS
    word = text[text.rfind(" ") + 1 : -1]
    if word.isalpha() and len(word) > 1:
        return word.lower() not in _ABBREVIATIONS
    word = word.lstrip("\"'“‘(")
    return not (word.endswith(".") or word.lower() in _ABBREVIATIONS or _is_initials(word))


def has_inner_stop(text: str) -> bool:
    """Looking for the marks first takes a third of the time of the pattern, and most cues and rows have none."""
    inner = text[:-1]
    return ("." in inner or "?" in inner or "!" in inner or not text.isascii()) and bool(_STOP_IN_TEXT.search(text))


def join_words(words: Iterable[str]) -> str:
    """Join with spaces, but for scripts that have none."""
    return unwrapped("\n".join(words))


def unwrapped(text: str) -> str:
    # Only the UTF-8 of these scripts, and of nothing below them, has three bytes for most characters.
    if not text.isascii() and "\n" in text and len(text.encode()) > 1.2 * len(text):
        text = re.sub(_BREAK_IN_UNSPACED, "", text)
    return text.replace("\n", " ")


def split_sentences(text: str) -> list[str]:
    """Of a text with single spaces and some word in it. The last may be unfinished."""
    sentences: list[str] = []
    begin = 0
    for stop in _STOP_IN_TEXT.finditer(text):
        end = stop.end()
        if stop.lastgroup or (ends_sentence(ending := text[max(begin, end - 24) : end].rstrip()) and has_word(ending)):
            sentences.append(text[begin:end].rstrip())
            begin = end
            if len(sentences) > MAX_UTTERANCES:
                break
    if has_word(text, begin):
        sentences.append(text[begin:])
    else:
        sentences[-1] += " " + text[begin:]
    return sentences


def shortened(sentence: str) -> Iterator[str]:
    """Cut an endless sentence at a comma, or else between words."""
    longest = ALWAYS_SHORT if is_unspaced(sentence[len(sentence) // 2]) else LONGEST_UTTERANCE
    begin = 0
    while len(sentence) - begin > longest:
        low, high = begin + longest // 2, begin + longest * 3 // 4
        comma = max(sentence.rfind(", ", low, high), sentence.rfind("，", low, high))
        cut = comma + 1 or sentence.rfind(" ", begin + 1, high) + 1 or high
        yield sentence[begin:cut].strip()
        begin = cut
    yield sentence[begin:].strip()
