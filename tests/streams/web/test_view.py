import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from rolecall.engine import Engine
from rolecall.web.mixture_plot import MOST_MIXTURE_POINTS
from rolecall.web.quotes import LONGEST_QUOTE, excerpt, search_marks
from rolecall.web.view import View, ViewUtterance, build_view
from tests.streams.web.harness import show

transcripts = st.lists(st.sampled_from([ViewUtterance(0, None, None, None, text) for text in "ab"]), max_size=6)


@given(transcripts, transcripts)
def test_an_increment_turns_the_earlier_view_into_the_later(earlier, later):
    increment = View(conversation_id="c", utterances=later).after(View(conversation_id="c", utterances=earlier))
    assert earlier[: increment.kept] + increment.utterances == later
    assert not increment.utterances or earlier[increment.kept : increment.kept + 1] != increment.utterances[:1]


def test_themes_are_means_of_the_mixture_named_by_the_conversations_own_words(model):
    engine = Engine(model)
    for line in show("c")[:150] * 3:
        engine.feed(line | {"seq": None})
    latest, timeline = engine.snapshot("c"), engine.timeline("c")

    view = build_view(engine, latest)

    assert view.themes
    for theme in view.themes:
        assert len(theme.weights) <= MOST_MIXTURE_POINTS
        means = timeline.mixtures[:, theme.component].reshape(-1, view.theme_step).mean(axis=1)
        np.testing.assert_allclose(theme.weights, means, atol=0.006)
        led = np.flatnonzero(timeline.mixtures.argmax(axis=1) == theme.component)
        assert all(any(word in timeline.utterances[at].text for at in led) for word in theme.words)
    assert not build_view(engine, replace(latest, language="fi")).themes


@given(st.integers(0, 200), st.integers(0, 200))
def test_an_excerpt_is_short_with_whole_words_and_its_marks_stay_on_theirs(before, after):
    text, [(start, stop)] = excerpt("the " * before + "levee" + " held" * after, [(4 * before, 4 * before + 5)])
    assert set(text.strip("…").split()) <= {"the", "levee", "held"}
    assert text[start:stop] == "levee"
    assert len(text) <= LONGEST_QUOTE + 2


@pytest.mark.parametrize(
    ("text", "terms", "marked"),
    [
        ("Art is not a start, nor artful.", ["art"], ["Art"]),
        ("Governors govern.", ["govern*"], ["Governors", "govern"]),
        ("Die Straße zum Cafe\u0301.", ["strasse", "café"], ["Straße", "Cafe\u0301"]),
        ("The White-House said so.", ["white house", "(so)"], ["White-House", "so"]),
        ("我们谈谈臺灣的GDP问题", ["台湾", "gdp"], ["臺灣", "GDP"]),
    ],
)
def test_a_searchs_terms_are_marked_as_they_were_said(text, terms, marked):
    assert [text[start:stop] for start, stop in search_marks(text, terms)] == marked
