"""Made-up talk shows whose roles are known: a speaker's label is their role, with a number."""

import random

from rolecall import Close, Open, Utterance
from rolecall_models.training.examples import Example
from tests.support import transcript_of

_WORDS = "the of and to in that it was for on with they as at but not from by people very more some then when".split()  # noqa: SIM905


def role_of(speaker):
    return speaker.rstrip("0123456789")


def talk(chance, sentences):
    return [" ".join(chance.choices(_WORDS, k=15)).capitalize() + "." for _ in range(sentences)]


def script(number, guests=3, soundbites=3, catchphrases=True, announced_clips=False):
    """Pairs of a speaker and a sentence. The host interviews the guests in turn, for about twenty minutes in all."""
    chance, said = random.Random(number), []

    def say(speaker, sentences):
        said.extend((speaker, sentence) for sentence in sentences)

    for guest in range(guests):
        say("host", ["Thanks for joining us."] * catchphrases + talk(chance, 2))
        for clip in range(guest, soundbites, guests):
            say("host", ["Take a listen."] * announced_clips)
            say(f"soundbite{clip}", talk(chance, chance.randint(1, 3)))
            say("host", talk(chance, 1))
        for _ in range(18 // guests + chance.randint(0, 1)):
            say(f"guest{guest}", ["You know, I think so.", *talk(chance, chance.randint(7, 11))])
            say("host", [*talk(chance, 2), talk(chance, 1)[0].replace(".", "?")])
        say("host", ["We'll be right back."] * catchphrases)
    return said


def example(number, language="en", genre="broadcast", **shape):
    return Example(f"show-{number}", transcript_of(*script(number, **shape)), "made up", str(number), language, genre)


def events(number, language="en", genre="broadcast", **shape):
    name = f"show-{number}"
    spoken = [Utterance(name, text, seq, speaker) for seq, (speaker, text) in enumerate(script(number, **shape))]
    return [Open(name, genre=genre, language=language), *spoken, Close(name)]
