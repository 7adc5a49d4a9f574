import asyncio

import pytest

from rolecall.events import Close, Open, Utterance
from rolecall.pacing import paced, schedule

TWO_SECONDS = "x" * 28


def times_of(*spans):
    return [due for due, _ in schedule(Utterance("a", TWO_SECONDS, start=start, end=end) for start, end in spans)]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(0, 3), (4, 5)], [3, 5]),
        ([(1.7e9, 1.7e9 + 3), (1.7e9 + 4, 1.7e9 + 5)], [3, 5]),
        ([(None, None), (None, None)], [2, 4]),
        ([(10, None), (None, None), (20, None)], [2, 4, 12]),
        ([(None, 5), (None, 6)], [2, 3]),
        ([(0, 10), (2, 3), (10, 11)], [10, 10, 11]),
        ([(0, 1), (9000, 9001)], [1, 62]),
    ],
)
def test_an_utterance_is_due_when_it_ends(spans, expected):
    assert times_of(*spans) == expected


def test_conversations_play_together_and_each_keeps_its_order():
    first = [Open("a"), Utterance("a", "One.", start=0, end=1), Utterance("a", "Three.", start=2, end=3), Close("a")]
    second = [Utterance("b", "Two.", start=100, end=102), Close("b")]

    async def play():
        return [event async for batch in paced(first + second, 1000) for event in batch]

    assert asyncio.run(play()) == first[:2] + second + first[2:]
