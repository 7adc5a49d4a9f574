"""The speed of `replay` and of `Engine`, each beside its baseline."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import rolecall
from benchmarks.baselines import gensim_alone, obvious_build
from benchmarks.talk import conversation, interleaved
from benchmarks.timing import ROLECALL, best_of, command_time, print_table, write_events
from rolecall import Engine, Model, Utterance
from rolecall.engine.warming import warm_up

CONVERSATIONS, UTTERANCES = 1000, 400
HOUR = 800  # utterances

Row = tuple[str, str, str, str, str]
Timer = Callable[[], float]


def _compare(work: str, ours: Timer, baseline: str, theirs: Timer, *, utterances: int = 0, rounds: int = 5) -> Row:
    """They take turns, and the ratio is the median over the rounds, since a shared machine's speed drifts."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    times = (median(column) for column in zip(*pairs, strict=True))
    own, other = (f"{time / utterances * 1e6:.1f} µs" if utterances else f"{time:.2f} s" for time in times)
    return work, own, baseline, other, f"{median(other / own for own, other in pairs):.2f}"


def _command(*command: object, one_core: bool = False) -> Timer:
    return lambda: command_time(1, *command, one_core=one_core)


def _feed(events: list[Utterance]) -> None:
    engine = Engine()
    for event in events:
        engine.feed(event)
    engine.close_all()


def _large(folder: Path) -> Iterator[Row]:
    events = list(interleaved(CONVERSATIONS, UTTERANCES))
    talks = [events[number::CONVERSATIONS] for number in range(CONVERSATIONS)]
    size, path = len(events), write_events(folder / "interleaved.jsonl", events)
    replay, gensim = (*ROLECALL, "replay", path, "--format", "jsonl"), gensim_alone(talks[:40])
    ours = {
        f"replay of {size:,} utterances, whole process": _command(*replay),
        "the same on one core": _command(*replay, one_core=True),
        "rolecall.replay of the same": lambda: best_of(1, lambda: list(rolecall.replay(path))),
        "Engine.feed, one event at a time": lambda: best_of(1, lambda: _feed(events)),
    }
    for work, timer in ours.items():
        yield _compare(work, timer, "gensim alone", lambda: gensim() * size, utterances=size)
    obvious = obvious_build(talks[0])
    yield _compare(
        "replay again", _command(*replay), "the obvious build", lambda: obvious() * size, utterances=size, rounds=3
    )


def _small(folder: Path) -> Iterator[Row]:
    show = write_events(folder / "hour.jsonl", conversation("hour", HOUR))
    libraries = _command(sys.executable, "-c", "import gensim.models, sklearn.ensemble")
    commands = {
        "replay of a one-hour show": ("replay", show),
        "the same with --report": ("replay", show, "--report", folder / "hour.html"),
        "--help": ("--help",),
    }
    for work, arguments in commands.items():
        yield _compare(work, _command(*ROLECALL, *arguments), "importing gensim and scikit-learn", libraries)


def _folder(folder: Path) -> Iterator[Row]:
    for number in range(2000):
        write_events(folder / "shows" / f"{number}.jsonl", conversation(f"show-{number}", HOUR))
    replay = (*ROLECALL, "replay", folder / "shows", "--format", "jsonl")
    yield _compare("2,000 shows, all cores", _command(*replay), "one core", _command(*replay, one_core=True), rounds=3)


def main() -> None:
    warm_up(Model.load())
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row for rows in (_large, _small, _folder) for row in rows(Path(scratch))]
    print_table(("Work", "Time", "Baseline", "Its time", "Times faster"), rows)


if __name__ == "__main__":
    main()
