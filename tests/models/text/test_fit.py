import random

from rolecall_models.text.fit import fit_lexicon
from rolecall_models.text.language import language_of
from rolecall_models.token_blocks import read_as_block
from rolecall_models.training.examples import Example
from tests.support import transcript_of

FUNCTION_WORDS = ["der", "und", "nicht", "aber", "dass", "eine"]


def archive():
    """Each talk has 30 topics of one word, a name that all talks share, and a word of its own."""
    chance = random.Random(0)
    for number in range(4):
        said = [
            (
                "A",
                " ".join(
                    [*chance.choices(FUNCTION_WORDS, k=30), f"thema{'x' * (line // 5)}", "Okafor", "q" * (4 + number)]
                ),
            )
            for line in range(150)
        ]
        yield Example(str(number), transcript_of(*said), "corpus", str(number), "de")


def test_the_lexicon_keeps_shared_words_but_no_names_and_weighs_those_that_come_in_bursts():
    lexicon = fit_lexicon(list(archive()))
    weights = dict(zip(lexicon.words.phrases(), lexicon.weights, strict=True))
    assert not {"okafor", "qqqq"} & set(weights)
    assert [weights[word] for word in FUNCTION_WORDS] == [0] * 6
    assert weights["themaxx"] > 0.5


def test_a_fitted_language_is_recognised_and_no_other():
    lexicon = fit_lexicon(list(archive()))
    blocks = [
        read_as_block(lexicon, transcript_of(("A", text * 20))).tokens for text in ("aber nicht so ", "but not so ")
    ]
    assert [language_of(lexicon, tokens) for tokens in blocks] == ["de", "und"]
    assert lexicon.knows("de-AT")
