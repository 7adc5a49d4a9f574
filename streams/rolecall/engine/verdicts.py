"""Revising labels by the roles that `recluster` found."""

from collections.abc import Mapping

from msgspec.structs import replace

from rolecall.events import RoleVerdict
from rolecall.results import Labels, Speaker, identified


def revised(labels: Labels, verdict: Mapping[str, RoleVerdict], revision: int) -> Labels:
    """The labels at that revision, with the verdict's roles where none is stated. A meeting has no such roles."""
    labels = replace(labels, revision=revision)
    if not verdict or labels.genre != "broadcast":
        return identified(labels)
    speakers = [_revised(speaker, verdict.get(speaker.speaker)) for speaker in labels.speakers]
    hosts = [speaker for speaker in speakers if speaker.role in ("host", "leader")]
    leader = max(
        hosts, key=lambda host: (host.role_stated, host.speaker == labels.leader, host.leader_score), default=None
    )
    model = replace(labels.model, labeller="clusters")
    leader_id = leader.speaker if leader else None
    return identified(replace(labels, status="revised", speakers=speakers, leader=leader_id, model=model))


def _revised(speaker: Speaker, verdict: RoleVerdict | None) -> Speaker:
    if verdict is None or speaker.role_stated:
        return speaker
    return replace(speaker, role=verdict.role, confidence=round(verdict.confidence, 3))
