"""The words of each topic, with adverts left out, from which its keywords and its title are drawn."""

import itertools
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.text.lexicon import Lexicon
from rolecall_models.token_blocks import tokens_of
from rolecall_models.transcript import Transcript


class Passage(NamedTuple):
    text: bytearray
    """Of the whole transcript."""
    tokens: Array
    bounds: Array
    """The tokens of its utterance `i` are `tokens[bounds[i]:bounds[i + 1]]`."""


def passages_of(
    lexicon: Lexicon, transcript: Transcript, edges: Sequence[int], adverts: Sequence[tuple[int, int]] = ()
) -> Iterator[Passage]:
    """The passage from each of `edges` up to the next. `adverts` are in order, each from one position up to another."""
    advert_edges = [position for span in adverts for position in span]
    for first, stop in itertools.pairwise(edges):
        tokens, bounds = tokens_of(lexicon, transcript, first, stop)
        earlier = bisect_right(advert_edges, first)
        if earlier % 2 or bisect_right(advert_edges, stop - 1) > earlier:
            kept = np.searchsorted(advert_edges, np.arange(first, stop), side="right") % 2 == 0
            sizes = np.diff(bounds)
            tokens, bounds = tokens[kept.repeat(sizes)], np.append(0, sizes[kept].cumsum())
        yield Passage(transcript.text, tokens, bounds)
