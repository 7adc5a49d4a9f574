"""A made-up conversation, and the ways in which formats cut it up."""

import json
import random
from itertools import groupby
from typing import NamedTuple

NAMES = ("Ada Okafor", "Ben Lindqvist", "Zoë Marsh", "Dev Patel")
VOCABULARY = (
    "the harbour budget ferry we should think about winter timetable because nobody has café counted passengers "
    "it's well-known that 25 boats run late and fuel costs more every year so let us vote on repairs"
)


class Word(NamedTuple):
    text: str
    start: float
    end: float
    speaker: int


class Sentence(NamedTuple):
    text: str
    start: float
    end: float
    speaker: int
    words: list[Word]


def conversation(seed, sentences=40, begin=0.0):
    """Sentences of about four seconds each. Everyone speaks, and nobody overlaps."""
    rng, vocabulary = random.Random(seed), VOCABULARY.split()
    said, time, speaker = [], begin, 0
    for number in range(sentences):
        speaker = number % len(NAMES) if number < 2 * len(NAMES) else rng.choice([speaker, rng.randrange(len(NAMES))])
        texts = ["Well", *rng.choices(vocabulary, k=rng.randint(2, 18))]
        texts[-1] += rng.choice("..?")
        words = []
        for text in texts:
            words.append(Word(text, time, time := round(time + rng.randint(15, 50) / 100, 2), speaker))
        said.append(Sentence(" ".join(texts), words[0].start, time, speaker, words))
        time = round(time + rng.randint(5, 90) / 100, 2)
    return said


def words_of(said):
    return [word for sentence in said for word in sentence.words]


def turns_of(said):
    turns = [list(group) for _, group in groupby(said, lambda sentence: sentence.speaker)]
    return [Sentence(" ".join(s.text for s in t), t[0].start, t[-1].end, t[0].speaker, words_of(t)) for t in turns]


def fragments_of(said, size=5):
    """As captions cut speech up."""
    runs = [s.words[index : index + size] for s in said for index in range(0, len(s.words), size)]
    return [Sentence(" ".join(w.text for w in run), run[0].start, run[-1].end, run[0].speaker, run) for run in runs]


def tokens_of(words):
    """Each word, and then its punctuation as a token of its own."""
    for word in words:
        bare = word.text.rstrip(".?")
        yield word._replace(text=bare), False
        if bare != word.text:
            yield word._replace(text=word.text[-1], start=word.end), True


def ms(time):
    return round(time * 1000)


def clock(time, point="."):
    seconds, fraction = divmod(ms(time), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{fraction:03}"


def json_lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)
