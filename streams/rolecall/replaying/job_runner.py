"""Runs one job through an engine, and hands over its results in batches."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path

import numpy as np

from rolecall.engine import Engine
from rolecall.errors import EventError
from rolecall.events import Close, Event
from rolecall.newest import newest_labels
from rolecall.readers import Batch, read
from rolecall.replaying.batches import ResultBatch
from rolecall.replaying.jobs import Job, is_stream
from rolecall.results import Rejected
from rolecall.sinks import Prepare

# Interleaved conversations are read in longer blocks, and so faster, when results are collected this seldom.
EVENTS_A_BATCH = 100_000
EVENTS_GROUPED = 25_000
SNAPSHOTS_A_BATCH = 500
CLOSES_A_BATCH = 200


@dataclass(frozen=True)
class ReplaySettings:
    """The engine to replay with, the format to read, and the `prepare` of each sink."""

    engine: Engine
    input_format: str | None = None
    preparers: Sequence[Prepare | None] = ()


@dataclass
class Share:
    """One of `count` shares of a job's conversations, which are dealt out in order of first appearance.

    Every share of a job gives the same number of batches, over the same stretches of input.
    """

    number: int = 0
    count: int = 1
    ranks: dict[str, int] = field(default_factory=dict)

    def own(self, events: list[Event]) -> list[int]:
        """The indices of this share's events, a conversation at a time, which keeps it in the processor's cache."""
        keys = [event.conversation_id for event in events]
        for key in dict.fromkeys(keys):
            self.ranks.setdefault(key, len(self.ranks))
        ranks = np.fromiter(map(self.ranks.__getitem__, keys), np.int64, len(keys))
        grouped = ranks.argsort(kind="stable")
        indices: list[int] = grouped[ranks[grouped] % self.count == self.number].tolist()
        return indices


def run_job(job: Job, settings: ReplaySettings, share: Share | None = None) -> Iterator[ResultBatch]:
    """Analyse a job's files in order, and close what is still open at the end of the last."""
    engine, share = settings.engine, share or Share()
    engine.forget_all()
    for path in job:
        for batch in _read_file(path, settings, share):
            yield _completed(batch, settings, share)
    still_open, everyone = set(engine.open_conversations()), list(share.ranks)
    for first in range(0, len(everyone), CLOSES_A_BATCH):
        for conversation_id in filter(still_open.__contains__, everyone[first : first + CLOSES_A_BATCH]):
            engine.accept(Close(conversation_id, "end_of_input"))
        yield _completed(ResultBatch(), settings, share)


def _read_file(path: Path, settings: ReplaySettings, share: Share) -> Iterator[ResultBatch]:
    """Give the engine a file's events, pausing whenever their results should be collected."""
    engine = settings.engine
    most = min(EVENTS_A_BATCH, SNAPSHOTS_A_BATCH * (engine.snapshot_every or EVENTS_A_BATCH))
    batch, pending, live = ResultBatch(), _PendingEvents(), is_stream(path)
    for incoming in read(path, settings.input_format):
        batch.results += incoming.rejected if share.number == 0 else ()
        batch.events_read += len(incoming.rejected)
        for first in range(0, max(len(incoming.events), 1), most):
            batch.events_read += pending.add(incoming, first, first + most)
            is_due = live or incoming.rejected or batch.events_read >= most
            if is_due or len(pending.events) >= EVENTS_GROUPED:
                batch.results += pending.hand_to(engine, share)
            if is_due:
                yield batch
                batch = ResultBatch()
    batch.results += pending.hand_to(engine, share)
    batch.files_finished = 1
    yield batch


class _PendingEvents:
    """Events that the engine has yet to take, and the reader's batches that they came in."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._sources: list[tuple[int, Batch, int]] = []

    def add(self, batch: Batch, first: int, stop: int) -> int:
        added = batch.events[first:stop]
        self._sources.append((len(self.events), batch, first))
        self.events += added
        return len(added)

    def hand_to(self, engine: Engine, share: Share) -> list[Rejected]:
        events, accept, rejected = self.events, engine.accept, []
        for index in share.own(events):
            try:
                accept(events[index])
            except EventError as error:
                start, batch, first = self._sources[bisect_right(self._sources, index, key=itemgetter(0)) - 1]
                rejected.append(batch.reject(first + index - start, str(error)))
        self.events, self._sources = [], []
        return rejected


def _completed(batch: ResultBatch, settings: ReplaySettings, share: Share) -> ResultBatch:
    """Add the engine's results, and what the sinks need of the conversations that closed."""
    engine = settings.engine
    batch.results += engine.results()
    if any(settings.preparers):
        for labels in newest_labels(batch.results):
            batch.prepared.append((labels, [prepare and prepare(engine, labels) for prepare in settings.preparers]))
    batch.ranks = {key: share.ranks.get(key or "", -1) for key in {result.conversation_id for result in batch.results}}
    batch.sort()
    return batch
