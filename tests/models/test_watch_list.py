import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall_models.watch_list import WatchList


@pytest.mark.parametrize(
    ("term", "text", "marked"),
    [
        ("levee", "The LEVEE broke.", "LEVEE"),
        ("art", "We start at the party.", None),
        ("don", "I don't know.", None),
        ("Donnell", "Ask O'Donnell.", None),
        ("O'Donnell", "That is O’Donnell’s seat.", "O’Donnell"),
        ("Ada Okafor", "It was ADA  OKAFOR'S idea.", "ADA  OKAFOR"),
        ("covid-19", "After Covid 19, what?", "Covid 19"),
        ("white house", "It was white. House prices rose.", None),
        ("Dr Okafor", "Over to Dr. Okafor.", "Dr. Okafor"),
        ("U.S.", "The U.S. economy.", "U.S"),
        ("U.S.", "Tell us.", None),
        ("C++", "We use C, mostly.", None),
        ("C++", "We use c++ now.", "c++"),
        (".NET", "Cast a net.", None),
        ("Straße", "IN DER STRASSE", "STRASSE"),
        ("café", "Meet at the Cafe\u0301 at noon.", "Cafe\u0301"),
        ("Москва", "Говорит МОСКВА.", "МОСКВА"),
        ("通货膨胀", "我们谈谈通货膨胀的问题。", "通货膨胀"),
        ("AI", "他说ＡＩ很重要", "ＡＩ"),
    ],
)
def test_a_term_is_found_as_whole_words(term, text, marked):
    watched = WatchList([term, "something else"])
    assert watched.scan(text)[0] == ([term] if marked else [])
    assert [text[start:end] for _, start, end in watched.spans(text)] == ([marked] if marked else [])


def test_a_phrase_is_found_across_two_texts_and_only_once():
    watched = WatchList(["white", "the white house"])
    first, unfinished = watched.scan("They went to the White")
    assert (first, watched.scan("House today.", unfinished)) == (["white"], (["the white house"], b""))


def test_a_term_that_nobody_can_say_is_refused():
    with pytest.raises(ValueError, match="no letter or digit"):
        WatchList(["fine", "***"])


phrases = st.lists(st.sampled_from(["a", "ab", "b", "ba"]), min_size=1, max_size=3).map(" ".join)


@given(st.sets(phrases, min_size=1), st.lists(phrases, max_size=30).map(", ".join))
def test_it_agrees_with_a_plain_search(terms, text):
    plain = {term for term in terms if re.search(rf"\b{term}\b", text.replace(",", ""))}
    assert set(WatchList(sorted(terms)).scan(text)[0]) == plain
