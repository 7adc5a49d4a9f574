"""The classes of word that tell a heading from a fragment, and what a model knows of them."""

from typing import NamedTuple

from rolecall_models.kernels import Array
from rolecall_models.text.table import PhraseTable

CLASSES = (
    *("noun", "name", "vague", "gerund", "adjective", "participle", "number", "owner", "qualifier"),
    *("of", "preposition", "and", "to"),
    *("article", "determiner", "pronoun", "you", "auxiliary", "asking"),
    *("address", "verb", "adverb", "other", "pause"),
)
# These make up a noun phrase. A VAGUE noun ("thing") never ends a title, and a QUALIFIER ("other") never starts one.
NOUN, NAME, VAGUE, GERUND, ADJECTIVE, PARTICIPLE, NUMBER, OWNER, QUALIFIER = range(9)
# These link two noun phrases.
OF, PREPOSITION, AND, TO = range(9, 13)
ARTICLE, DETERMINER, PRONOUN, YOU, AUXILIARY, ASKING = range(13, 19)
# PAUSE is no word's class. It stands for punctuation, and for the edge of an utterance.
ADDRESS, VERB, ADVERB, OTHER, PAUSE = range(19, 24)

# The columns of `Vocabulary.entries`. ODDS are the log odds of the word's usual class against its other one.
USUAL_CLASS, OTHER_CLASS, ODDS, TRAITS, LONGEST_WORD = range(5)
ENTRY_COLUMNS = 5

# The bits of TRAITS, each set by the list of its name. An UNLISTED word is one that the model does not know.
TRAIT_LISTS = ("announcing", "job", "light", "capitals")
ANNOUNCING, JOB, LIGHT, ACRONYM, UNLISTED = (1 << bit for bit in range(5))


class Vocabulary(NamedTuple):
    """An ideograph's LONGEST_WORD is the length of the longest listed word that starts with it."""

    words: PhraseTable
    entries: Array


class Grammar(NamedTuple):
    familiar: Vocabulary
    """English and Chinese."""
    foreign: Vocabulary
    affinities: Array
    """For two classes, the log of how much more often the second follows the first than by chance."""
