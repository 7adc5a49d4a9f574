import math

import numpy as np
import pytest

from rolecall_models.phrases.counts import PhraseCounts, PhraseList, PhraseLists
from rolecall_models.text.table import PhraseTable
from rolecall_models.token_blocks import BlockReader
from tests.support import transcript_of


def ranked(*phrases):
    weights = np.exp(-np.arange(1, len(phrases) + 1, dtype=np.float32) / 100)
    return PhraseList(PhraseTable.of(list(phrases)), weights, np.array(phrases), np.full(len(phrases), "en"))


LISTS = PhraseLists(ranked("be right back", "joining us now", "咱们看", "tell us more"), ranked("you know", "i mean"))
TALK = transcript_of(
    ("A", "Tell us more. JOINING US NOW, you know."),
    ("B", "I mean, you know, I mean it. Be right"),
    ("B", "back"),
    (None, "Be right back, you know."),
    ("A", "咱们看看。We'll be right back. Be right back!"),
)


@pytest.mark.parametrize("block", [1, 5])
def test_sums_the_rank_weights_of_each_speakers_phrases(model, block):
    counts, reader = PhraseCounts(LISTS), BlockReader(model.lexicon, TALK)
    for stop in range(block, 6, block):
        counts.read(reader.read_until(stop))

    first, second, third, fourth = (math.exp(-rank / 100) for rank in range(1, 5))
    assert counts.rows["signature"][:2] == pytest.approx([2 * first + second + third + fourth, 0])
    assert counts.rows["conversational"][:2] == pytest.approx([first, first + 2 * second])
    assert counts.signature_phrases(2) == [["be right back", "joining us now", "咱们看"], []]
