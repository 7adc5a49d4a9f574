"""Finding the speakers' names in what is said."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rolecall_models.hearing import Heard
from rolecall_models.speakers.labeller import Evidence, Judgement
from rolecall_models.transcript import Transcript

_SELF_INTRODUCTION = re.compile(r"\b[Mm]y name is ((?:[A-Z]\w+ ?){1,3})")


class FoundName(NamedTuple):
    """A name, the kind of evidence for it, and the position of the utterance that shows it."""

    name: str
    kind: str
    position: int


class NameFinder:
    """Follows one conversation. Its answer depends neither on the blocks read nor on how often it was asked."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._found: dict[int, FoundName] = {}

    def read(self, heard: Heard) -> None:
        if b"y name is" not in self._transcript.text[self._transcript.text_offset(heard.first) :]:
            return
        for position in range(heard.first, len(heard.utterances)):
            if match := _SELF_INTRODUCTION.search(self._transcript[position].text):
                speaker = int(heard.utterances[position]["speaker"])
                self._found.setdefault(speaker, FoundName(match[1].strip(), "self_introduction", position))

    def names(
        self, evidence: Evidence, judgement: Judgement, roster: Sequence[str], stated: dict[int, str]
    ) -> dict[int, FoundName]:
        """Names by speaker number. `roster` lists candidates, and `stated` the speakers who are named already."""
        return self._found
