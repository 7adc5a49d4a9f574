"""Other ways in which a labelled conversation might have reached us, so that the detector leans on no one signal."""

import itertools
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from string import ascii_letters, ascii_lowercase, ascii_uppercase

from rolecall_models.shifts.fit_opening_phrases import STOCK
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Line, Transcript
from rolecall_models.turn_boundaries import turns_of

_PUNCTUATION = re.compile(r"[^\w\s']")
_IDEOGRAPHS = range(0x4E00, 0x9FFF)
_CIPHER = str.maketrans(
    ascii_letters, "".join(letters[13:] + letters[:13] for letters in (ascii_lowercase, ascii_uppercase))
) | {code: code + 1 for code in _IDEOGRAPHS}
_STOCK = frozenset(itertools.chain(*STOCK.values()))
_WORD = re.compile(r"([\w']+)")


def _with_lines(example: Example, lines: Iterable[Line]) -> Example:
    return replace(example, transcript=Transcript(lines))


def without_speakers(example: Example) -> Example:
    return _with_lines(example, (line._replace(speaker=None) for line in example.transcript))


def with_turn_marks(example: Example) -> Example:
    """As in captions that show a change of speaker, and not who speaks."""
    marked = (
        line._replace(speaker=None, opens=None if at else "turn")
        for turn in turns_of(example.transcript)
        for at, line in enumerate(turn)
    )
    return _with_lines(example, marked)


def without_times(example: Example) -> Example:
    return _with_lines(example, (line._replace(start=None, end=None) for line in example.transcript))


def without_punctuation(example: Example) -> Example:
    lines = (line._replace(text=_PUNCTUATION.sub(" ", line.text).upper()) for line in example.transcript)
    return _with_lines(example, lines)


def in_unknown_language(example: Example) -> Example:
    """Enciphered words repeat as they did, and mean nothing to the model."""
    return _with_lines(example, (line._replace(text=line.text.translate(_CIPHER)) for line in example.transcript))


def in_listed_language(example: Example) -> Example:
    """As in a language of which the model knows only some stock phrases."""

    def encipher(text: str) -> str:
        parts = _WORD.split(text)
        words = [word.lower() for word in parts[1::2]]
        pairs = [False, *(f"{one} {other}" in _STOCK for one, other in itertools.pairwise(words)), False]
        for at, word in enumerate(words):
            if not (word in _STOCK or pairs[at] or pairs[at + 1]):
                parts[2 * at + 1] = parts[2 * at + 1].translate(_CIPHER)
        return "".join(parts)

    return _with_lines(example, (line._replace(text=encipher(line.text)) for line in example.transcript))


def as_whole_turns(example: Example) -> Example:
    """A topic that opened inside a turn opens with that turn."""
    turns = list(turns_of(example.transcript))
    firsts = [0, *itertools.accumulate(map(len, turns))]
    starts = sorted({bisect_right(firsts, start) - 1 for start in example.topic_starts or ()} - {0})
    if not starts:
        return example
    lines = (turn[0]._replace(end=turn[-1].end, text=" ".join(line.text for line in turn)) for turn in turns)
    return replace(_with_lines(example, lines), topic_starts=starts, advert_spans=None)


CLEAN = "clean"
VARIANTS: dict[str, tuple[Callable[[Example], Example], ...]] = {
    "no speakers": (without_speakers, without_times),
    "unknown language": (in_unknown_language,),
    "no punctuation or times": (without_punctuation, without_times),
    "no speakers, with times": (without_speakers,),
    "stock phrases only": (in_listed_language, without_times),
    "marks of turns": (with_turn_marks,),
    "whole turns": (as_whole_turns,),
    "words alone": (without_speakers, without_punctuation, without_times),
    "stock phrases only, no speakers": (in_listed_language, without_speakers),
}


def vary(example: Example, variant: str) -> Example:
    for change in VARIANTS[variant]:
        example = change(example)
    return example
