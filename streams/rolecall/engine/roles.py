"""Each speaker's role: the labeller's judgement, with what titles and adverts add, overruled by what was stated."""

from typing import NamedTuple, cast

import numpy as np

from rolecall.engine.statements import Stated
from rolecall.events import Role
from rolecall_models.speakers.labeller import BROADCAST, BROADCAST_ROLES, MEETING, SOUNDBITE, Evidence, Judgement
from rolecall_models.speakers.stated_titles import heed_titles
from rolecall_models.tracker import Tracker

_LEADING = ("host", "leader")
_IN_ADVERTS = 0.95  # the confidence in a soundbite who is heard nowhere else


class Roles(NamedTuple):
    """By speaker number."""

    roles: list[tuple[Role, float]]
    """Each with its confidence."""
    leader: int | None
    leader_scores: list[float]


def judge_speakers(tracker: Tracker, evidence: Evidence, genre: str | None, stated: list[Stated]) -> Judgement:
    judgement = tracker.labeller.judge(evidence, genre or _genre_implied(stated))
    titles = [said.title or label for said, label in zip(stated, tracker.reader.speakers, strict=True)]
    return _heed_adverts(heed_titles(judgement, titles), tracker, evidence)


def _genre_implied(stated: list[Stated]) -> str | None:
    """A host or a leader implies a genre. Other roles do so only if everybody has one: a meeting may have a guest."""
    roles = [said.role for said in stated if said.role]
    telling = roles if len(roles) == len(stated) else [role for role in roles if role in _LEADING]
    genres = {BROADCAST if role in BROADCAST_ROLES else MEETING for role in telling}
    return genres.pop() if len(genres) == 1 else None


def _heed_adverts(judgement: Judgement, tracker: Tracker, evidence: Evidence) -> Judgement:
    """A voice that is heard only in adverts is a soundbite, once anybody has been heard outside them."""
    if judgement.roles is None or not len(judgement.roles) or not (adverts := tracker.adverts.spans()):
        return judgement
    speakers = evidence.utterances["speaker"]
    voices = np.concatenate([speakers[first:stop] for first, stop in adverts])
    only_there = np.bincount(voices + 1, minlength=len(judgement.roles) + 1)[1:] == evidence.counts["utterances"]
    if only_there.all() or not only_there.any():
        return judgement
    roles = judgement.roles.copy()
    roles[only_there] *= 1 - _IN_ADVERTS
    roles[only_there, SOUNDBITE] += _IN_ADVERTS
    return judgement.with_roles(roles)


def settle_roles(judgement: Judgement, stated: list[Stated]) -> Roles:
    scores = _leader_scores(judgement.leader_scores.tolist(), stated)
    roles: list[tuple[Role, float]]
    if judgement.roles is None:
        roles = [("participant", 1 - score) for score in scores]
    else:
        likeliest = zip(judgement.roles.argmax(axis=1).tolist(), judgement.roles.max(axis=1).tolist(), strict=True)
        roles = [(cast(Role, BROADCAST_ROLES[role]), confidence) for role, confidence in likeliest]
    roles = [(said.role, 1.0) if said.role else role for role, said in zip(roles, stated, strict=True)]
    candidates = [number for number, said in enumerate(stated) if said.role in _LEADING] or [
        number for number, (role, _) in enumerate(roles) if role in ("host", "participant") and not stated[number].role
    ]
    leader = max(candidates, key=judgement.leader_scores.item, default=None)
    if leader is not None and roles[leader][0] == "participant":
        roles[leader] = ("leader", scores[leader])
    return Roles(roles, leader, scores)


def _leader_scores(judged: list[float], stated: list[Stated]) -> list[float]:
    """The chances given what was stated. Those of anybody who is stated not to lead pass to the others."""
    if appointed := sum(said.role in _LEADING for said in stated):
        return [(said.role in _LEADING) / appointed for said in stated]
    left = 1 - sum(score for score, said in zip(judged, stated, strict=True) if said.role)
    return [0.0 if said.role else min(score / max(left, 1e-9), 1.0) for score, said in zip(judged, stated, strict=True)]
