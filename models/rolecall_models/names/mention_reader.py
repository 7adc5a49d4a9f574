"""Follows the mentions of names in one conversation."""

from collections.abc import Sequence

import numpy as np

from rolecall_models.kernels import Array, with_room
from rolecall_models.names.chinese_names import mark_chinese_names
from rolecall_models.names.contexts import COLUMNS
from rolecall_models.names.judging import MOST_KEPT, MOST_LATE, judge_mentions
from rolecall_models.names.mentions import MENTION, WAITING, Mentions, find_mentions
from rolecall_models.names.word_classes import WORD, class_table, classify_words
from rolecall_models.network import Network
from rolecall_models.text.lexicon import Lexicon
from rolecall_models.token_blocks import TokenBlock

Spans = Sequence[tuple[int, int]]

_MOST_RECENT = 24  # mentions that are let gather before they are judged


class MentionReader:
    """Runs the kernels over each block."""

    __slots__ = ("_cased", "_count", "_found", "_kept", "_lexicon", "_network", "state")

    def __init__(self, network: Network, lexicon: Lexicon) -> None:
        self._network, self._lexicon = network, lexicon
        self._cased = self._found = self._count = 0
        self._kept = np.zeros(0, MENTION)
        self.state = Mentions.none_yet()

    def read(self, block: TokenBlock) -> None:
        self.state, self._cased, self._found = _find(block, self._lexicon, self.state, self._cased, self._found)
        if self._found > _MOST_RECENT:
            self._judge()

    def mentions(self, adverts: Spans = ()) -> Array:
        """The mentions so far that may be of somebody present, but for those in adverts."""
        self._judge()
        mentions = self._kept[: self._count]
        return mentions.compress(~lie_within(mentions["position"], adverts)) if adverts else mentions

    def _judge(self) -> None:
        state = self.state
        most = MOST_KEPT + MOST_LATE * len(state.speakers) + WAITING + 1
        self._kept = with_room(self._kept, min(self._count + self._found, most))
        self._count = judge_mentions(state, state.contexts.view(COLUMNS), self._network, self._kept)
        self._found = min(self._found, WAITING)
        if len(state.recent) > 3 * _MOST_RECENT:  # a large block's room is not held on to
            self.state = state._replace(recent=state.recent[:WAITING].copy(), contexts=state.contexts[:WAITING].copy())


def all_mentions(block: TokenBlock, lexicon: Lexicon) -> tuple[Array, Array]:
    """Every mention in a whole conversation, unjudged, and the COLUMNS of its context."""
    state, _, found = _find(block, lexicon, Mentions.none_yet(), 0, 0)
    return state.recent[:found], state.contexts[:found].view(COLUMNS)


def _find(block: TokenBlock, lexicon: Lexicon, state: Mentions, cased: int, found: int) -> tuple[Mentions, int, int]:
    """Read a block, given how many utterances were `cased` and how many mentions are `found`. Return all anew."""
    words = np.empty(len(block.tokens), WORD)
    cased, most_new, any_chinese = classify_words(block, class_table(), cased, words)
    if any_chinese:
        most_new += mark_chinese_names(block, lexicon.words.slots, words)
    room = found + most_new
    if block.speakers > len(state.speakers) or room > len(state.recent):
        speakers = with_room(state.speakers, block.speakers)
        state = Mentions(state.progress, speakers, with_room(state.recent, room), with_room(state.contexts, room))
    return state, cased, find_mentions(block, words, state)


def lie_within(positions: Array, spans: Spans) -> Array:
    """Spans are in order, and each gives its first position and the one after its last."""
    within: Array = np.ravel(spans).searchsorted(positions, "right") & 1 == 1
    return within
