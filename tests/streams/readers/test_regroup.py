import random

import pytest

from rolecall.readers.recording import Piece
from rolecall.readers.regroup import regroup
from rolecall.readers.sentences import LONGEST_UTTERANCE


def spoken(text, speakers=None):
    words = text.split()
    labels = speakers or "A" * len(words)
    return [
        Piece(word, n * 0.3, n * 0.3 + 0.3, label) for n, (word, label) in enumerate(zip(words, labels, strict=True))
    ]


def said(pieces, **options):
    return [(piece.speaker, piece.text) for piece in regroup(pieces, **options)]


def test_a_long_turn_is_cut_into_sentences_that_share_its_time():
    parts = regroup([Piece('Dr. Ray of the U.S. Navy said "no." Did J. Lee agree? Well... nearly.', 10, 20, "A")])
    assert [part.text for part in parts] == [
        'Dr. Ray of the U.S. Navy said "no."',
        "Did J. Lee agree?",
        "Well... nearly.",
    ]
    assert (parts[0].start, parts[0].end, parts[2].end) == (10, parts[1].start, 20)


def test_unknown_times_are_not_made_up():
    assert [(p.start, p.end) for p in regroup([Piece("One. Two.", 5)])] == [(5, None), (None, None)]


@pytest.mark.parametrize("speakers", ["AABAA", "BAAAA", "AAAAB"])
def test_a_one_word_flip_is_absorbed(speakers):
    assert said(spoken("We need the new ferry.", speakers), diarized=True) == [("A", "We need the new ferry.")]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("We need yeah the ferry.", "AABAA"),
        ("We need Objection. the ferry.", "AABAA"),
        ("We need not this ferry.", "AABBA"),
    ],
)
def test_a_real_interjection_is_kept(text, speakers):
    assert "B" in dict(said(spoken(text, speakers), diarized=True))


def test_stated_speakers_are_never_second_guessed():
    assert len(said(spoken("We need the new ferry.", "AABAA"))) == 3


def test_a_pause_ends_unpunctuated_speech():
    assert said([Piece("so", 0, 1), Piece("then", 1.5, 2), Piece("next", 5, 6)]) == [(None, "so then"), (None, "next")]


def test_chinese_is_joined_without_spaces():
    pieces = [Piece(character) for character in "大家好。今天谈"] + [Piece("AI"), Piece("吗？")]
    assert [piece.text for piece in regroup(pieces)] == ["大家好。", "今天谈AI吗？"]


@pytest.mark.parametrize("seed", range(50))
def test_no_letter_is_lost_or_doubled_and_no_utterance_is_endless(seed):
    rng = random.Random(seed)
    tokens = [
        "so",
        "Yes.",
        "it,",
        "Mr.",
        ".",
        "--",
        "好",
        "。",
        "x" * 900,
        "",
        "no " * 300,
        '"Why?"',
        "yeah",
        ". " * 40,
    ]
    pieces = [
        Piece(" ".join(rng.choices(tokens, k=rng.choice([1, 1, 4]))), n * 0.2, n * 0.2 + 0.2, rng.choice("AAB"))
        for n in range(60)
    ]
    letters = [c for piece in pieces for c in piece.text if c.isalnum()]
    utterances = regroup(pieces, diarized=True)
    assert [c for piece in utterances for c in piece.text if c.isalnum()] == letters
    assert all(0 < len(piece.text) <= 2 * LONGEST_UTTERANCE and piece.start <= piece.end for piece in utterances)
