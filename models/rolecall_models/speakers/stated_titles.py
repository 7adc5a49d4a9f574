"""What a transcript's own labels, such as CO-HOST, THE CLERK or UNIDENTIFIED MALE, say about a speaker's role.

A title shifts the odds and does not settle them: a network's anchor can be a guest, or be heard in a clip.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rolecall_models.speakers.labeller import GUEST, HOST, SOUNDBITE, Judgement


class Odds(NamedTuple):
    """By how much a title multiplies the odds of being a host rather than a guest, and of leading a meeting."""

    host: float = 1.0
    leader: float = 1.0


_EVEN, _UNIDENTIFIED = Odds(), Odds(1e-4, 1e-2)
_SUREST = 1e-3  # no judgement is taken to be surer than this, so that a title can overturn it

# The first that matches counts.
_TITLES = [
    (re.compile(rf"\b(?:{words})\b", re.IGNORECASE), odds)
    for words, odds in (
        ("former|ex|retired|vice|deputy", _EVEN),
        (
            r"(?:unidentified|unknown) (?:fe)?male|unidentified (?:wo)?man|crowd|audience|caller|announcer",
            _UNIDENTIFIED,
        ),
        ("co-? ?(?:host|anchor|presenter|moderator)|guest (?:host|anchor)", Odds(1e4, 10)),
        ("moderator|interviewer|facilitator", Odds(1e4, 1e3)),
        ("host|anchor|presenter", Odds(30, 1)),
        ("the court|the chair(?:man|woman|person)?|(?:madam|mr|the)\\.? speaker|presiding|chief justice", Odds(1, 1e3)),
        ("chair(?:man|woman|person)?|mayor|judge", Odds(1, 5)),
        ("correspondent|analyst|contributor|commentator|strategist|panell?ist|guest", Odds(0.03, 0.1)),
        ("clerk|reporter|journalist|witness|interpreter|translator|operator|bailiff", Odds(0.03, 1e-3)),
    )
]


@lru_cache(4096)
def odds_of(title: str) -> Odds:
    return next((odds for pattern, odds in _TITLES if pattern.search(title)), _EVEN)


def heed_titles(judgement: Judgement, titles: Sequence[str]) -> Judgement:
    """The judgement, given each speaker's title or label. What all of them share says nothing."""
    odds = [odds_of(title) for title in titles]
    if len(set(odds)) < 2:
        return judgement
    host_odds, leader_odds = np.array(odds).T
    if judgement.roles is None:
        scores = judgement.leader_scores
        shifted = np.where(leader_odds > 1, np.maximum(scores, _SUREST), scores) * leader_odds
        return judgement._replace(leader_scores=shifted / (shifted.sum() + max(1 - scores.sum(), 1e-9)))
    roles, titled = judgement.roles.copy(), host_odds != 1
    present = roles[titled, HOST] + roles[titled, GUEST]
    share = np.clip(roles[titled, HOST] / np.maximum(present, 1e-12), _SUREST, 1 - _SUREST)
    shifted = share / (1 - share) * host_odds[titled]
    roles[titled, HOST], roles[titled, GUEST] = present * shifted / (1 + shifted), present / (1 + shifted)
    for speaker in (number for number, own in enumerate(odds) if own is _UNIDENTIFIED):
        # Whoever made the transcript would have named a host, so a nameless voice that sounds like one is in a clip.
        moved = max(judgement.roles[speaker, HOST] - roles[speaker, HOST], 0)
        roles[speaker, [GUEST, SOUNDBITE]] += -moved, moved
    return judgement.with_roles(roles)
