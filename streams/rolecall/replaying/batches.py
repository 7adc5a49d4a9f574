"""The results of a stretch of input, as they travel from an engine to the sinks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rolecall.corrections import Applied
from rolecall.results import Labels, Result
from rolecall.sinks import Sink


@dataclass
class ResultBatch:
    results: list[Result] = field(default_factory=list)
    prepared: list[tuple[Labels, list[Any]]] = field(default_factory=list)
    """The conversations that are ready for the sinks, each with what every sink's `prepare` made of it."""
    ranks: dict[str | None, int] = field(default_factory=dict)
    """For each conversation that has a result here, how many others of its job appeared before it."""
    labels_applied: list[Applied] = field(default_factory=list)
    events_read: int = 0
    files_finished: int = 0

    def sort(self) -> None:
        """Put the results in an order that does not depend on how many processes made them."""
        ranks = self.ranks
        self.results.sort(key=lambda result: ranks[result.channel])
        self.prepared.sort(key=lambda ready: ranks[ready[0].channel])

    def write_to(self, sinks: Sequence[Sink]) -> None:
        for number, sink in enumerate(sinks):
            sink.write(self.results, [(labels, made[number]) for labels, made in self.prepared])


def merged(shares: Sequence[ResultBatch]) -> ResultBatch:
    """One batch from those that each share of a job made of the same stretch of input."""
    whole, *others = shares
    for other in others:
        whole.results += other.results
        whole.prepared += other.prepared
        whole.labels_applied += other.labels_applied
        whole.ranks |= other.ranks
    if others:
        whole.sort()
    return whole
