from rolecall_models.training.examples import Example
from rolecall_models.training.folds import by_corpus, by_corpus_or_group, by_group
from rolecall_models.transcript import Transcript


def corpus(name, groups, language="en"):
    return [Example(f"{name}-{n}", Transcript(), name, group, language, "meeting") for n, group in enumerate(groups)]


def test_a_group_stays_together_unless_its_corpus_has_too_few():
    assert by_group(corpus("many", "abcdab")).tolist() == [0, 1, 2, 3, 0, 1]
    assert by_group(corpus("few", "aaab")).tolist() == [0, 1, 2, 3]


def test_corpora_that_share_a_group_go_together_and_the_only_one_of_its_kind_stays():
    examples = corpus("typed", "ab") + corpus("recognised", "ab") + corpus("other", "c") + corpus("alone", "d", "zh")
    assert by_corpus(examples).tolist() == [0, 0, 0, 0, 1, -1]


def test_a_corpus_that_cannot_be_left_out_is_dealt_by_group():
    assert by_corpus_or_group(corpus("alone", "abcdab")).tolist() == [0, 1, 2, 3, 0, 1]
