import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall_models.kernels import kernel
from rolecall_models.text import tokens as marks
from rolecall_models.text.fit import EMPTY_LEXICON
from rolecall_models.text.table import ABSENT, PhraseTable, find
from rolecall_models.text.tokens import combine_each, hash_phrases, spell
from rolecall_models.token_blocks import read_as_block
from tests.support import transcript_of

_TOKEN = re.compile(r"[我们好]|[^\W_我们好]+(?:['’](?=[^\W\d_我们好])[^\W_我们好]+)*")


def tokenised(text):
    tokens = read_as_block(EMPTY_LEXICON, transcript_of(("A", text))).tokens
    return [text.encode()[start:end].decode() for start, end in tokens[["start", "end"]].tolist()], tokens


@given(st.text("abAB1éÉяЯ我们好 \n\u00a0.,?？。-'’—😀_", max_size=60))
def test_tokens_are_those_of_a_regular_expression(text):
    words, tokens = tokenised(text)
    assert words == _TOKEN.findall(text)
    assert tokens["hash"].tolist() == hash_phrases([word.lower().replace("’", "'") for word in words]).tolist()


@given(st.text(max_size=40))
def test_any_text_is_spelt_back_with_the_same_hash(text):
    _, tokens = tokenised(text)
    if len(tokens) >= 2:
        expected = combine_each(tokens["hash"][:1], tokens["hash"][1:2])
        assert hash_phrases([spell(text.encode(), tokens[:2])]) == expected


def test_marks_record_capitals_and_punctuation():
    _, tokens = tokenised("Ada, NASA's 3 kick-offs? OK.")
    assert (tokens["marks"] & ~np.uint16(marks.STARTS_WORD)).tolist() == [
        marks.CAPITAL | marks.BEFORE_PAUSE,
        marks.CAPITAL | marks.CONTRACTED,
        marks.NUMERIC,
        0,
        marks.BEFORE_QUERY,
        marks.CAPITAL | marks.ALL_CAPITALS | marks.BEFORE_STOP,
    ]


@pytest.mark.parametrize(("text", "words"), [("a kick-off -- at 9.30", 4), ("我们用Python写", 5), ("... ?", 0)])
def test_words_are_separated_by_spaces_and_each_ideograph_is_one(text, words):
    assert read_as_block(EMPTY_LEXICON, transcript_of(("A", text))).utterances["words"].tolist() == [words]


@kernel
def _rows(slots, hashes):
    return [find(slots, code) for code in hashes]


@pytest.mark.parametrize("size", [0, 1, 2, 1000])
def test_a_table_finds_its_phrases_and_no_others(size):
    phrases = [f"phrase {number}" for number in range(size)]
    table = PhraseTable.of(phrases)
    assert _rows(table.slots, hash_phrases([*phrases, "phrase", "other"])) == [*range(size), ABSENT, ABSENT]
    assert table.phrases() == phrases
