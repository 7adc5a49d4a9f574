"""Telling two versions of one conversation from two conversations."""

import re
from collections.abc import Sequence

from rolecall.archive.search_terms import index_text
from rolecall.events import Utterance

_LEAST_TO_JUDGE = 30
# Of runs of four words, a recogniser's version shares a fifth to a half with a person's. Two episodes share far less.
_SHARED_BY_VERSIONS = 0.12
_SHARED_BY_EDITS = 0.6


def are_versions(one: Sequence[Utterance], other: Sequence[Utterance]) -> bool:
    """Whether the shorter may be a part or another transcription of the longer. A few words may be anything."""
    shorter, longer = sorted((_word_runs(one), _word_runs(other)), key=len)
    return len(shorter) < _LEAST_TO_JUDGE or len(shorter & longer) >= _SHARED_BY_VERSIONS * len(shorter)


def is_edit(edited: Sequence[Utterance], original: Sequence[Utterance]) -> bool:
    """Whether most of the original's words are still there, in their order."""
    runs = _word_runs(original)
    return len(runs & _word_runs(edited)) >= _SHARED_BY_EDITS * len(runs) > 0


def _word_runs(utterances: Sequence[Utterance]) -> set[tuple[str, ...]]:
    text = " ".join(said.text for said in utterances)
    words = re.findall(r"\w+", (index_text(text) or text).lower())
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))
