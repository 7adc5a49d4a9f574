"""The words of some topics, with adverts left out, from which their keywords and titles are drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.text.lexicon import Lexicon
from rolecall_models.token_blocks import tokens_of
from rolecall_models.transcript import Transcript


class Passages(NamedTuple):
    text: bytearray
    """Of the whole transcript."""
    tokens: Array
    bounds: Array
    """The tokens of utterance `i` are `tokens[bounds[i]:bounds[i + 1]]`. One in an advert has none."""
    edges: Array
    """The utterances of passage `i` are those from `edges[i]` up to `edges[i + 1]`."""


def passages_of(
    lexicon: Lexicon, transcript: Transcript, edges: Sequence[int], adverts: Sequence[tuple[int, int]] = ()
) -> Passages:
    """The passage from each of the positions `edges` up to the next. An advert runs from one position up to another."""
    first = edges[0]
    tokens, bounds = tokens_of(lexicon, transcript, first, edges[-1])
    if adverts:
        sizes = np.diff(bounds)
        kept = np.ones(len(sizes), bool)
        for start, stop in adverts:
            kept[max(0, start - first) : max(0, stop - first)] = False
        tokens, bounds = tokens[kept.repeat(sizes)], np.append(0, (sizes * kept).cumsum())
    return Passages(transcript.text, tokens, bounds, np.array([edge - first for edge in edges]))
