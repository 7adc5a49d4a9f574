"""Revising the roles of many closed shows together, by clustering their speakers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from rolecall.engine.verdicts import revised
from rolecall.errors import RolecallError
from rolecall.events import RoleVerdict, Verdict
from rolecall.live.settings import LiveSettings
from rolecall.newest import newest_labels
from rolecall.replaying.batches import ResultBatch
from rolecall.results import Labels, Rejected, Result
from rolecall_models.clustering.pools import LEAST_SHOWS, Show, cluster_shows
from rolecall_models.clustering.settings import ClusterSettings
from rolecall_models.kernels import Array
from rolecall_models.speakers.labeller import BROADCAST, BROADCAST_ROLES

Notify = Callable[[str], None]

_ROLES: Sequence[Any] = BROADCAST_ROLES


def find_verdicts(closed: Sequence[Labels], settings: ClusterSettings, notify: Notify) -> dict[int, Verdict]:
    """A verdict for each show that can be clustered, by its place in `closed`. Raises `RolecallError` if none can."""
    places = [place for place, labels in enumerate(closed) if labels.genre == BROADCAST and len(labels.speakers) > 1]
    if not places:
        raise RolecallError(f"clustering takes {LEAST_SHOWS} closed broadcasts with speaker labels, and there are none")
    # Sorted, so that the order in which shows were read makes no difference.
    places.sort(key=lambda place: closed[place].conversation_id)
    found, refusals = cluster_shows([_show(closed[place]) for place in places], settings)
    reasons = [f"{pool}: {reason}" for pool, reason in refusals]
    if len(places) < len(closed):
        reasons.append(f"{len(closed) - len(places):,} taken for meetings, or with fewer than two speakers")
    if not found:
        raise RolecallError(f"nothing was revised: {'; '.join(reasons)}")
    for reason in reasons:
        notify(f"not revised: {reason}")
    return {places[number]: _verdict(closed[places[number]], *roles) for number, roles in found.items()}


def recluster_replayed(
    batches: Iterable[ResultBatch], settings: ClusterSettings, notify: Notify
) -> Iterator[list[Result]]:
    """What was rejected, and then the last labels of each conversation: revised, or else as they were at its close."""
    every_revision: list[Labels] = []
    for batch in batches:
        every_revision += [result for result in batch.results if isinstance(result, Labels)]
        yield [result for result in batch.results if isinstance(result, Rejected)]
    closed = newest_labels(every_revision)
    verdicts = find_verdicts(closed, settings, notify)
    for place, labels in enumerate(closed):
        yield [revised(labels, verdicts[place].roles, labels.revision + 1) if place in verdicts else labels]


async def recluster_live(live: LiveSettings, settings: ClusterSettings, notify: Notify, revise_all: bool) -> int:
    """Cluster the closed shows in Redis, and publish a verdict on each that it changes. Returns how many."""
    from rolecall.live.client import LiveClient

    async with LiveClient(live) as client:
        latest = [summary.latest async for summary in client.conversations() if summary.closed]
        closed = [labels for labels in latest if isinstance(labels, Labels)]
        verdicts = find_verdicts(closed, settings, notify)
        allowed = [place for place in verdicts if revise_all or closed[place].model.labeller == "clusters"]
        if kept := len(verdicts) - len(allowed):
            notify(f"not revised: {kept:,} that were not labelled by clustering; --revise-all would revise them too")
        changes = [verdicts[place] for place in allowed if _is_news(verdicts[place], closed[place])]
        await client.publish(changes)
    return len(changes)


def _show(labels: Labels) -> Show:
    rows = [(s.talk_time, s.turns, s.longest_turn, s.signature_score, s.conversational_score) for s in labels.speakers]
    return Show(labels.language, np.array(rows))


def _verdict(labels: Labels, roles: Array, confidence: Array) -> Verdict:
    judged = zip(labels.speakers, roles.tolist(), confidence.round(3).tolist(), strict=True)
    by_speaker = {speaker.speaker: RoleVerdict(_ROLES[role], sure) for speaker, role, sure in judged}
    return Verdict(labels.conversation_id, labels.revision, by_speaker)


def _is_news(verdict: Verdict, labels: Labels) -> bool:
    """As the pool grows, confidences move a little at every run. Only a new role is worth another revision."""
    inferred = [speaker for speaker in labels.speakers if not speaker.role_stated]
    return labels.status != "revised" or any(s.role != verdict.roles[s.speaker].role for s in inferred)
