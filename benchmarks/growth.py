"""How time and memory grow when the job is ten times the size."""

import random
import tracemalloc
from collections.abc import Callable

from msgspec.structs import replace

from benchmarks.talk import conversation, interleaved
from benchmarks.timing import best_of, print_table
from rolecall import Engine, Model, Utterance
from rolecall.engine.warming import warm_up

USUAL = 2000  # utterances


def _corrected(scale: int) -> list[Utterance]:
    """One utterance in twenty is corrected a few utterances later."""
    chance, talk, events = random.Random(0), list(conversation("talk", USUAL * scale)), []
    for position, said in enumerate(talk):
        events.append(said)
        if position > 5 and chance.random() < 0.05:
            earlier = talk[position - chance.randint(1, 5)]
            events.append(replace(earlier, text=f"Well, {earlier.text}"))
    return events


# Each case gives the events at a scale, and how often to take snapshots.
CASES: dict[str, tuple[Callable[[int], list[Utterance]], int | None]] = {
    "longer": (lambda scale: list(conversation("talk", USUAL * scale)), None),
    "longer, a snapshot every 10": (lambda scale: list(conversation("talk", USUAL * scale)), 10),
    "longer, one in twenty corrected": (_corrected, None),
    "more speakers, a snapshot every 100": (lambda scale: list(conversation("talk", 20_000, speakers=20 * scale)), 100),
    "more open conversations": (lambda scale: list(interleaved(100 * scale, 200)), None),
}


def _measure(events: list[Utterance], snapshot_every: int | None) -> tuple[float, int]:
    def feed() -> None:
        engine = Engine(snapshot_every=snapshot_every)
        for event in events:
            engine.feed(event)
        engine.close_all()

    seconds = best_of(3, feed)
    tracemalloc.start()
    feed()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def main() -> None:
    warm_up(Model.load())
    rows = []
    for name, (events, every) in CASES.items():
        (seconds, peak), (more_seconds, higher_peak) = (_measure(events(scale), every) for scale in (1, 10))
        growth = f"{more_seconds / seconds:.1f}", f"{higher_peak / peak:.1f}"
        rows.append((name, f"{seconds * 1e3:.0f} ms", f"{peak / 1e6:.1f} MB", *growth))
    print_table(("Ten times", "Usual time", "Usual memory", "Time grows", "Memory grows"), rows)


if __name__ == "__main__":
    main()
