"""For training: which speaker a name belongs to, by labels that may spell it otherwise or give only a part of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from rolecall_models.names.labels import name_in_label, name_words
from rolecall_models.names.word_lists import given_names
from rolecall_models.training.examples import Example

Name = tuple[str, ...]

_SELF_INTRODUCTION = re.compile(rb"\b(?:I'm|I am|[Mm]y name is) ([A-Z][a-z]+)[,.]")
_LEAST_FOR_NICKNAME = 3  # conversations in which somebody goes by it


@lru_cache(maxsize=100_000)
def words_in(name: str) -> Name:
    return tuple(given_names().get(word, word) for word in name_words(name) if word not in ("jr", "sr"))


def names_of_speakers(examples: Sequence[Example]) -> list[dict[str, list[Name]]]:
    """For each example, the names that each labelled speaker goes by: their own, and then any nicknames."""
    people = [
        {
            speaker: words
            for speaker, label in example.people.items()
            if (words := words_in(name_in_label(label).name or ""))
        }
        for example in examples
    ]
    # Transcripts often give a regular speaker's surname alone, and the full name only in other episodes.
    fullest = {
        (example.group, name[-1:]): name
        for example, names in zip(examples, people, strict=True)
        for name in names.values()
        if len(name) > 1 and name[-1] not in given_names()
    }
    people = [
        {speaker: fullest.get((example.group, name), name) for speaker, name in names.items()}
        for example, names in zip(examples, people, strict=True)
    ]
    called: defaultdict[Name, Counter[Name]] = defaultdict(Counter)
    for example, names in zip(examples, people, strict=True):
        said = {
            (names[line.speaker], words_in(word.decode()))
            for line in (example.transcript[position] for position in range(min(len(example.transcript), 100)))
            if line.speaker in names
            for word in _SELF_INTRODUCTION.findall(line.text.encode())
        }
        for name, nickname in said:
            called[name][nickname] += nickname[0] not in name
    return [
        {
            speaker: [name, *(other for other, count in sorted(called[name].items()) if count >= _LEAST_FOR_NICKNAME)]
            for speaker, name in names.items()
        }
        for names in people
    ]


def is_theirs(said: Name, names: list[Name]) -> bool:
    return bool(said) and any(set(said) <= set(name) or set(name) <= set(said) for name in names)


def sounds_like_theirs(said: Name, names: list[Name]) -> bool:
    """Whether it is their name, if only as a recogniser or a hurried transcriber might give it."""
    return is_theirs(said, names) or (bool(said) and any(_is_near(said, name) for name in names))


@lru_cache(maxsize=100_000)
def _is_near(said: Name, name: Name) -> bool:
    if len(said) == 1 or len(name) == 1:
        return any(a[0] == b[0] and (_likeness(a, b) >= 0.7 or b.startswith(a)) for a in said for b in name)
    if _likeness(said[-1], name[-1]) >= 0.8:
        return said[0] not in given_names() or _likeness(said[0], name[0]) >= 0.5
    return said[0] == name[0] and _likeness("".join(said[1:]), "".join(name[1:])) >= 0.5


def may_be_theirs(said: Name, names: list[Name]) -> bool:
    """Whether the label leaves it open: there is none, or it is a surname alone and this is a given name."""
    return not names or (
        len(said) == len(names[0]) == 1 and said[0] in given_names() and names[0][0] not in given_names()
    )


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()
