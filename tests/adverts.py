"""Made-up adverts, and the example show with them put in."""

from msgspec.structs import replace

from rolecall import Utterance
from tests.support import SHOW, utterances_of

SPONSOR_READ = [
    "This episode is brought to you by Zorblat, our sponsor this week.",
    "Zorblat is the easiest way to send invoices and track expenses for your small business.",
    "I use Zorblat myself, and it saves me so much time.",
    "So check it out, head on over to zorblat.com forward slash evening for a thirty day free trial.",
    "Use the promo code evening at checkout for twenty percent off.",
    "Thanks so much to Zorblat for sponsoring.",
]
COMMERCIAL = [
    "Hi, I'm Wendell Fizzo.",
    "Tired of heartburn?",
    "Introducing new Fizzorex, for fast relief that lasts all day.",
    "Fizzorex is not for everyone.",
    "Side effects may include headache, nausea and dizziness.",
    "Do not take Fizzorex if you are allergic to it.",
    "Stop taking Fizzorex and call your doctor right away if you have swelling.",
    "Ask your doctor about Fizzorex today.",
    "Switch to Quillsure and you could save hundreds on car insurance.",
    "Call now for a free quote.",
    "Quillsure.",
    "See your local dealer for exceptional offers during the year end sales event.",
]


def show_with(advert, speaker, at):
    """The example show with the advert put in before the utterance `at`."""
    spoken = utterances_of(SHOW)
    start, length = spoken[at].start, 4.0 * len(advert)
    inserted = [Utterance("talk", text, 0, speaker, start + 4 * n, start + 4 * n + 4) for n, text in enumerate(advert)]
    later = [replace(said, start=said.start + length, end=said.end + length) for said in spoken[at:]]
    return [replace(said, seq=seq) for seq, said in enumerate([*spoken[:at], *inserted, *later])]
