"""The speakers of a snapshot or of labels: counts and judgements, overruled by what was stated."""

import re
from collections import Counter
from typing import NamedTuple, cast

import numpy as np

from rolecall.engine.statements import Stated, Statements
from rolecall.events import Genre, Role
from rolecall.results import NameEvidence, Speaker
from rolecall_models.kernels import Array
from rolecall_models.speakers.labeller import BROADCAST, BROADCAST_ROLES, MEETING, Evidence, Judgement
from rolecall_models.structure import shares
from rolecall_models.tracker import Tracker

LONGEST_QUOTE = 300
_NOTHING_STATED = Stated()
_STATED = NameEvidence("stated")
_OVERLAP_COUNTS = ["overlaps_made", "overlaps_suffered", "interruptions_made", "interruptions_suffered"]


class Cast(NamedTuple):
    """Who is what in a conversation, and how that was judged."""

    genre: Genre
    language: str
    leader: str | None
    speakers: list[Speaker]
    method: str


def describe_cast(tracker: Tracker, statements: Statements) -> Cast:
    ids, by_speaker = tracker.reader.speakers, statements.by_speaker()
    stated = [by_speaker.get(speaker, _NOTHING_STATED) for speaker in ids]
    language = statements.language or tracker.language()
    evidence = tracker.evidence(language)
    judgement = tracker.labeller.judge(evidence, statements.genre or _genre_implied(stated))
    roles, leader, scores = _settle_roles(judgement, stated)
    names = _names(tracker, evidence, judgement, statements, stated)
    speakers = _speakers(tracker, evidence, stated, roles, scores, names) if ids else []
    leader_id = None if leader is None else ids[leader]
    return Cast(cast(Genre, judgement.genre), language, leader_id, speakers, judgement.method)


def _genre_implied(stated: list[Stated]) -> str | None:
    genres = {BROADCAST if said.role in BROADCAST_ROLES else MEETING for said in stated if said.role}
    return genres.pop() if len(genres) == 1 else None


def _settle_roles(
    judgement: Judgement, stated: list[Stated]
) -> tuple[list[tuple[Role, float]], int | None, list[float]]:
    """Each speaker's role with its confidence, the leader's number, and the leader scores."""
    scores: list[float] = judgement.leader_scores.tolist()
    roles: list[tuple[Role, float]]
    if judgement.roles is None:
        roles = [("participant", 1 - score) for score in scores]
    else:
        likeliest = zip(judgement.roles.argmax(axis=1).tolist(), judgement.roles.max(axis=1).tolist(), strict=True)
        roles = [(cast(Role, BROADCAST_ROLES[role]), confidence) for role, confidence in likeliest]
    roles = [(said.role, 1.0) if said.role else role for role, said in zip(roles, stated, strict=True)]
    appointed = [number for number, said in enumerate(stated) if said.role in ("host", "leader")]
    candidates = appointed or [
        number for number, (role, _) in enumerate(roles) if role in ("host", "participant") and not stated[number].role
    ]
    leader = max(candidates, key=scores.__getitem__, default=None)
    if appointed:
        scores = [(number in appointed) / len(appointed) for number in range(len(scores))]
    else:
        scores = [0.0 if said.role else score for score, said in zip(scores, stated, strict=True)]
    if leader is not None and roles[leader][0] == "participant":
        roles[leader] = ("leader", scores[leader])
    return roles, leader, scores


def _names(
    tracker: Tracker, evidence: Evidence, judgement: Judgement, statements: Statements, stated: list[Stated]
) -> dict[int, tuple[str, NameEvidence]]:
    given = {number: said.name for number, said in enumerate(stated) if said.name}
    names = {}
    for number, found in tracker.names.names(evidence, judgement, statements.roster, given).items():
        line = tracker.reader.transcript[found.position]
        names[number] = found.name, NameEvidence(found.kind, line.seq, _quote(line.text, found.name))
    return names | {number: (name, _STATED) for number, name in given.items()}


def _quote(text: str, name: str) -> str:
    """Of a long utterance, the part round the name, which may be there only in part."""
    if len(text) <= LONGEST_QUOTE:
        return text
    mention = re.search("|".join(rf"(?<![a-z]){re.escape(word)}" for word in name.split()), text, re.IGNORECASE)
    start = max(0, mention.start() - LONGEST_QUOTE // 2) if mention else 0
    return text[start : start + LONGEST_QUOTE]


def _speakers(
    tracker: Tracker,
    evidence: Evidence,
    stated: list[Stated],
    roles: list[tuple[Role, float]],
    scores: list[float],
    names: dict[int, tuple[str, NameEvidence]],
) -> list[Speaker]:
    ids, counts, phrases = tracker.reader.speakers, evidence.counts, evidence.phrases
    whole = {name: counts[name].tolist() for name in ("words", "utterances", "turns", "questions", "estimated")}
    punctuated = any(whole["questions"]) or counts["stops"].sum() * 10 >= sum(whole["utterances"])
    overlaps = np.column_stack([counts[name] for name in _OVERLAP_COUNTS])
    overlap_rows = overlaps.tolist() if overlaps.any() else [[None] * 4] * len(ids)
    pace = 60 * counts["measured_words"] / np.maximum(counts["measured_time"], 1e-9)
    times = _rounded(counts["talk_time"], counts["longest_turn"], counts["last_end"] - counts["first_start"], pace)
    judged = _rounded([sure for _, sure in roles], scores, phrases["signature"], phrases["conversational"])
    normalised, timed = shares(counts).round(4).tolist(), (counts["measured_time"] > 0).tolist()
    openings = [0, *(shift.position for shift in evidence.shifts)]
    opened = Counter(evidence.utterances["speaker"][openings].tolist())
    signature_phrases = tracker.phrases.signature_phrases(len(ids))
    return [
        Speaker(
            speaker=speaker,
            role=roles[number][0],
            confidence=judged[number][0],
            role_stated=stated[number].role is not None,
            leader_score=judged[number][1],
            name=names[number][0] if number in names else None,
            name_evidence=names[number][1] if number in names else None,
            title=stated[number].title,
            words=whole["words"][number],
            utterances=whole["utterances"][number],
            turns=whole["turns"][number],
            questions=whole["questions"][number] if punctuated else None,
            talk_time=times[number][0],
            longest_turn=times[number][1],
            span=times[number][2],
            times_estimated=whole["estimated"][number] > 0,
            words_per_minute=times[number][3] if timed[number] else None,
            word_share=normalised[number][0],
            utterance_share=normalised[number][1],
            turn_share=normalised[number][2],
            talk_share=normalised[number][3],
            longest_turn_share=normalised[number][4],
            span_share=normalised[number][5],
            overlaps_made=overlap_rows[number][0],
            overlaps_suffered=overlap_rows[number][1],
            interruptions_made=overlap_rows[number][2],
            interruptions_suffered=overlap_rows[number][3],
            follows={ids[before]: turns for before, turns in evidence.follows.get(number, {}).items()},
            topics_opened=opened.get(number, 0),
            signature_score=judged[number][2],
            conversational_score=judged[number][3],
            signature_phrases=signature_phrases[number],
        )
        for number, speaker in enumerate(ids)
    ]


def _rounded(*columns: Array | list[float]) -> list[list[float]]:
    rows: list[list[float]] = np.array(columns).T.round(3).tolist()
    return rows
