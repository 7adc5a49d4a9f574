"""Choosing a title for each topic, with no two alike."""

import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from rolecall_models.network import Network
from rolecall_models.titles.candidates import Candidates
from rolecall_models.titles.word_classes import Grammar
from rolecall_models.topics.passages import Passages

Gist = str
"""A title's main words in order of spelling. "Sale of guns" and "Gun sales" have the same, and so are alike."""

_WORD = re.compile(r"\w+")
_SMALL_WORDS = frozenset(("the", "a", "an", "of", "in", "and", "for", "on", "to", ""))


class TitleModel(NamedTuple):
    grammar: Grammar
    ranker: Network

    def titles(
        self,
        passages: Passages,
        keywords: Sequence[Sequence[str]],
        names: Collection[str] = (),
        taken: set[Gist] | None = None,
    ) -> list[str | None]:
        """A title for each passage that is neither one of the speakers' `names` nor like one in `taken`, which grows.

        Of two passages that want the same, the one with the stronger claim has it. One with no whole phrase left
        takes one of its `keywords`, or else has no title.
        """
        candidates = Candidates.of(self.grammar, passages)
        scores = self.ranker.logits(candidates.features).ravel().tolist()
        ranked = [
            sorted(range(first, stop), key=scores.__getitem__, reverse=True)
            for first, stop in itertools.pairwise(candidates.bounds.tolist())
        ]
        claims = [scores[rows[0]] - scores[rows[len(rows) > 1]] if rows else 0 for rows in ranked]
        name_parts = {word for name in names for word in _main_words(name)}
        taken = set() if taken is None else taken
        titles: list[str | None] = [None] * len(ranked)
        for topic in sorted(range(len(ranked)), key=claims.__getitem__, reverse=True):
            spares = (
                keyword.title() if candidates.in_one_case else keyword[0].upper() + keyword[1:]
                for keyword in keywords[topic]
            )
            for title in itertools.chain(map(candidates.heading, ranked[topic]), spares):
                words = _main_words(title)
                gist = " ".join(sorted(words))
                if gist not in taken and not words <= name_parts:
                    titles[topic] = title
                    taken.add(gist)
                    break
        return titles


def _main_words(title: str) -> set[str]:
    return {word.removesuffix("s") for word in _WORD.findall(title.casefold().replace("的", ""))} - _SMALL_WORDS
