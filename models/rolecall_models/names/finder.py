"""Finding the speakers' names in what is said."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from rolecall_models.names.labels import ordinary_case
from rolecall_models.names.networks import NameModel
from rolecall_models.names.roster import Roster, are_alike, words_of
from rolecall_models.names.vote_state import VoteState
from rolecall_models.names.votes import KINDS, SELF_INTRODUCTION
from rolecall_models.speakers.labeller import SOUNDBITE, Evidence, Judgement
from rolecall_models.token_blocks import TokenBlock
from rolecall_models.transcript import Transcript

# Log-odds: what a claim needs, and what is added to it.
SURE_ENOUGH = 1.6
_OF_A_CLIP = -1.3  # a host often addresses a guest and then plays a clip, whose speaker seems to answer
_HEARSAY = -8.0  # to talk about somebody leads into a clip of them, but says little of who speaks next in the room
_ON_ROSTER = 1.5
_OFF_ROSTER = -1.0  # a roster need not be complete


class FoundName(NamedTuple):
    """A name, the kind of evidence for it, and the position of the utterance that shows it."""

    name: str
    kind: str
    position: int


class NameFinder:
    """Follows one conversation. Its answer depends neither on the blocks read nor on how often it was asked."""

    __slots__ = ("_roster", "_transcript", "_votes")

    def __init__(self, model: NameModel, transcript: Transcript) -> None:
        self._transcript = transcript
        self._votes = VoteState(model)
        self._roster = Roster(())

    def read(self, block: TokenBlock) -> None:
        self._votes.read(block, self._transcript.text)

    def names(
        self, evidence: Evidence, judgement: Judgement, roster: Sequence[str], stated: dict[int, str]
    ) -> dict[int, FoundName]:
        """Names by speaker number. `roster` lists candidates, and `stated` the speakers who are named already."""
        if tuple(roster) != self._roster.entries:
            self._roster = Roster(roster)
        claims = sorted(self._claims(judgement, stated, evidence.knows_language), key=itemgetter(0), reverse=True)
        reserved = [words_of(name) for name in stated.values()] if claims else []
        found: dict[int, FoundName] = {}
        taken = set()
        for _, speaker, forms, kind, position in claims:
            for name in forms:
                if speaker in found or (reserved and _is_among(name, reserved)):
                    break
                if name not in taken:
                    taken.add(name)
                    found[speaker] = FoundName(name, KINDS[kind], position)
        return found

    def _claims(
        self, judgement: Judgement, stated: dict[int, str], knows_language: bool
    ) -> Iterator[tuple[float, int, list[str], int, int]]:
        """The odds, speaker, forms of the name (fullest first), kind and position of each claim that is sure enough."""
        listed = bool(self._roster.entries)
        clips = None if judgement.roles is None else judgement.roles[:, SOUNDBITE].tolist()
        for claim in self._votes.claims(SURE_ENOUGH - _ON_ROSTER * listed):
            if claim.speaker in stated:
                continue
            clip = clips[claim.speaker] if clips else 0.0
            odds = claim.odds + _OF_A_CLIP * clip + _HEARSAY * (1 - clip) * claim.hearsay**3
            forms = [self._spell(claim.start, claim.end)]
            if claim.said_start != claim.start:
                forms.append(self._spell(claim.said_start, claim.said_end))
            forms, change = self._on_roster(forms) if listed else (forms, 0.0)
            # In a language with no lexicon, every word looks as rare as a name.
            if odds + change >= SURE_ENOUGH and (knows_language or change > 0 or claim.kind == SELF_INTRODUCTION):
                yield odds + change, claim.speaker, forms, claim.kind, claim.position

    def _spell(self, start: int, end: int) -> str:
        return ordinary_case(self._transcript.text[start:end].decode())

    def _on_roster(self, forms: list[str]) -> tuple[list[str], float]:
        """The roster's entry for the fullest form of a name that fits just one, and what that does to the odds."""
        for form in forms:
            if entries := self._roster.matches(form):
                return (entries, _ON_ROSTER) if len(entries) == 1 else ([form], 0.0)
        return forms, _OFF_ROSTER


def _is_among(name: str, others: list[frozenset[str]]) -> bool:
    words = words_of(name)
    return any(are_alike(words, other) for other in others)
