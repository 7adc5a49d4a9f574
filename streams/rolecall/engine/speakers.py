"""The speakers of a snapshot or of labels: counts and judgements, overruled by what was stated."""

import re
from typing import NamedTuple, cast

from rolecall.engine.roles import judge_speakers, settle_roles
from rolecall.engine.speaker_counts import describe_counts
from rolecall.engine.statements import Stated, Statements
from rolecall.engine.topics import adverts_in
from rolecall.events import Genre, Role
from rolecall.results import NameEvidence, Speaker
from rolecall_models.names.finder import Given
from rolecall_models.speakers.labeller import Evidence, Judgement
from rolecall_models.tracker import Tracker

LONGEST_QUOTE = 300
_NOTHING_STATED = Stated()
_STATED = NameEvidence("stated")


class Cast(NamedTuple):
    """Who is what in a conversation, and how that was judged."""

    genre: Genre
    language: str
    leader: str | None
    speakers: list[Speaker]
    method: str


class Identities(NamedTuple):
    """Roles and names by speaker number, which cost less than a whole `Cast`."""

    language: str
    evidence: Evidence
    judgement: Judgement
    stated: list[Stated]
    roles: list[tuple[Role, float]]
    leader: int | None
    leader_scores: list[float]
    names: dict[int, tuple[str, NameEvidence]]


def identify_speakers(tracker: Tracker, statements: Statements) -> Identities:
    ids, by_speaker = tracker.reader.speakers, statements.by_speaker()
    stated = [by_speaker.get(speaker, _NOTHING_STATED) for speaker in ids]
    language = statements.language or tracker.language()
    evidence = tracker.evidence(language)
    judgement = judge_speakers(tracker, evidence, statements.genre, stated)
    roles, leader, scores = settle_roles(judgement, stated)
    names = _names(tracker, evidence, judgement, statements, stated)
    return Identities(language, evidence, judgement, stated, roles, leader, scores, names)


def describe_cast(tracker: Tracker, statements: Statements) -> Cast:
    ids, who = tracker.reader.speakers, identify_speakers(tracker, statements)
    speakers = []
    for number, counts in enumerate(describe_counts(tracker, who.evidence)):
        role, confidence = who.roles[number]
        name, name_evidence = who.names.get(number, (None, None))
        speakers.append(
            Speaker(
                speaker=ids[number],
                role=role,
                confidence=round(confidence, 3),
                role_stated=who.stated[number].role is not None,
                leader_score=round(who.leader_scores[number], 3),
                name=name,
                name_evidence=name_evidence,
                title=who.stated[number].title,
                **counts,
            )
        )
    leader = None if who.leader is None else ids[who.leader]
    return Cast(cast(Genre, who.judgement.genre), who.language, leader, speakers, who.judgement.method)


def _names(
    tracker: Tracker, evidence: Evidence, judgement: Judgement, statements: Statements, stated: list[Stated]
) -> dict[int, tuple[str, NameEvidence]]:
    given = {number: said.name for number, said in enumerate(stated) if said.name}
    names = {}
    known = Given(given, statements.roster, statements.title, adverts_in(tracker, judgement.genre))
    for number, found in tracker.names.names(evidence, judgement, known).items():
        line = None if found.position is None else tracker.reader.transcript[found.position]
        shown = NameEvidence(found.kind, line.seq, _quote(line.text, found.name)) if line else NameEvidence(found.kind)
        names[number] = found.name, shown
    return names | {number: (name, _STATED) for number, name in given.items()}


def _quote(text: str, name: str) -> str:
    """Of a long utterance, the part round the name, which may be there only in part."""
    if len(text) <= LONGEST_QUOTE:
        return text
    mention = re.search("|".join(rf"(?<![a-z]){re.escape(word)}" for word in name.split()), text, re.IGNORECASE)
    start = max(0, mention.start() - LONGEST_QUOTE // 2) if mention else 0
    return text[start : start + LONGEST_QUOTE]
