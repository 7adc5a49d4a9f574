"""Made-up talk of any size, for benchmarks.

Words come from the bundled lexicon at their natural frequencies, mixed with the words of a topic that changes every
80 utterances or so and with a few unknown names. Sentences average 14 words, as in the training corpora.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from rolecall.events import Utterance
from rolecall_models.model import Model

_OPENINGS = ("Okay, let's move on to the next item,", "Welcome back. Now let's talk about", "So, turning now to")
_NAMES = ("Ada Okafor", "Bruno Keller", "Chiyo Mori", "Dalia Haddad", "Emil Novak", "Farah Qureshi")


@cache
def _vocabulary() -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    model = Model.load()
    # The lexicon lists each language's words from the commonest down.
    words = np.array([word for word in model.lexicon.words.phrases() if word.isascii() and not word.isdigit()], object)
    zipf = np.cumsum(1 / (np.arange(len(words)) + 2.7) ** 1.15)
    topical = np.array(model.topics.words.phrases(), object)
    english = np.array([word.isascii() for word in topical])
    strongest = model.topics.weights.argmax(axis=1)
    return words, zipf / zipf[-1], [topical[english & (strongest == topic)] for topic in np.unique(strongest[english])]


def conversation(conversation_id: str, utterances: int, seed: int = 0, speakers: int = 6) -> Iterator[Utterance]:
    """One conversation, whose first speaker takes about every other turn and opens each topic."""
    words, zipf, topics = _vocabulary()
    random = np.random.default_rng([seed, *conversation_id.encode()])
    seq, clock, speaker = 0, 0.0, 0
    while seq < utterances:
        lengths = 1 + random.gamma(1.5, 8.7, min(random.integers(40, 120), utterances - seq)).astype(int)
        subject = random.choice(topics[random.integers(len(topics))], 25)
        spoken = words[zipf.searchsorted(random.random(lengths.sum()))]
        spoken = np.where(random.random(len(spoken)) < 0.08, random.choice(subject, len(spoken)), spoken)
        for number, (sentence, luck) in enumerate(
            zip(np.split(spoken, lengths.cumsum()[:-1]), random.random((len(lengths), 3)).tolist(), strict=True)
        ):
            text = " ".join(sentence)
            if number == 0:
                speaker, clock, text = 0, clock + 2, f"{_OPENINGS[int(luck[0] * len(_OPENINGS))]} {text}"
            elif luck[0] < 0.35:
                speaker = 0 if speaker and luck[1] < 0.7 else 1 + int(luck[2] * (speakers - 1))
            if luck[1] > 0.95:
                text = f"{_NAMES[int(luck[2] * len(_NAMES))]}, {text}"
            text = text[0].upper() + text[1:] + ("?" if luck[2] < 0.12 else ".")
            end = round(clock + 0.3 * len(sentence), 2)
            yield Utterance(conversation_id, text, seq, f"S{speaker}", round(clock, 2), end)
            seq, clock = seq + 1, end + 0.3


def interleaved(conversations: int, utterances: int, seed: int = 0) -> Iterator[Utterance]:
    """Conversations of that many utterances each, taking turns."""
    talks = [conversation(f"talk-{seed}-{number}", utterances, seed) for number in range(conversations)]
    for round_of_turns in zip(*talks, strict=True):
        yield from round_of_turns
