"""The phrases that could title some topics, and each one's form as a heading."""

import re
from typing import NamedTuple

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.titles.features import FEATURES, shortlist
from rolecall_models.titles.word_classes import ARTICLE, ASKING, OF, Grammar
from rolecall_models.titles.words import ACRONYM, read_words
from rolecall_models.topics.passages import Passages

_INITIALS = re.compile(r"\b(\w\.)+\w$")
_CONTEXT = 30  # bytes each side of a phrase that show whether the text is all capitals


class Candidates(NamedTuple):
    """Those of topic `i` are the rows of `spans` and `features` from `bounds[i]` up to `bounds[i + 1]`."""

    text: bytearray
    words: Array
    spans: Array
    features: Array
    bounds: Array

    @classmethod
    def of(cls, grammar: Grammar, passages: Passages) -> "Candidates":
        text = np.frombuffer(passages.text, np.uint8)
        words, edges, reading = read_words(grammar, text, passages.tokens, passages.bounds)
        spans, features, bounds = shortlist(words, edges[passages.edges], reading)
        return cls(passages.text, words, spans, features.view(np.float32).reshape(-1, FEATURES), bounds)

    def heading(self, row: int) -> str:
        """The phrase with a capital. From text that is all capitals, which hides its names, each main word gets one."""
        first, stop = self.spans[row].tolist()
        own = self.words[first:stop]
        starts, ends, kinds, marks = (
            own["start"].tolist(),
            own["end"].tolist(),
            own["kind"].tolist(),
            own["marks"].tolist(),
        )
        said = self.text[starts[0] : ends[-1]].decode()
        if not said.isascii() and said.upper() == said.lower():
            return said
        in_capitals = said.isupper() and self.text[max(0, starts[0] - _CONTEXT) : ends[-1] + _CONTEXT].isupper()
        if in_capitals or said.islower():
            pieces, written = [], starts[0]
            for start, end, kind, mark in zip(starts, ends, kinds, marks, strict=True):
                word = self.text[start:end].decode().lower()
                if mark & ACRONYM or _INITIALS.match(word):
                    word = word.upper().replace("'S", "'s")
                elif in_capitals and not OF <= kind <= ARTICLE:
                    word = word.capitalize()
                pieces += [self.text[written:start].decode(), word]
                written = end
            said = "".join(pieces)
        # A word such as "iPhone" keeps its own form.
        heading = said if said[1:2].isupper() else said[0].upper() + said[1:]
        return heading + (
            "?" if kinds[0] == ASKING else "." if _INITIALS.search(said) and not said[-1].isdigit() else ""
        )
