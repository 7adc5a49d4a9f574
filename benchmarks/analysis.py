"""The speed of `replay` and of `Engine`, each beside its baseline."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import rolecall
from benchmarks.baselines import gensim_alone, obvious_build
from benchmarks.talk import conversation, interleaved
from benchmarks.timing import ROLECALL, best_of, command_time, print_table, write_events
from rolecall import Engine, Model, Utterance
from rolecall.engine.warming import warm_up

CONVERSATIONS, UTTERANCES = 1000, 400
HOUR = 800  # utterances

Row = tuple[str, str, str, str, str]


def _per_utterance(work: str, ours: float, baseline: str, theirs: float) -> Row:
    return work, f"{ours * 1e6:.1f} µs", baseline, f"{theirs * 1e6:.1f} µs", f"{theirs / ours:.1f}"


def _whole(work: str, ours: float, baseline: str, theirs: float) -> Row:
    return work, f"{ours:.2f} s", baseline, f"{theirs:.2f} s", f"{theirs / ours:.2f}"


def _feed(events: list[Utterance]) -> None:
    engine = Engine()
    for event in events:
        engine.feed(event)
    engine.close_all()


def _large(folder: Path) -> Iterator[Row]:
    events = list(interleaved(CONVERSATIONS, UTTERANCES))
    talks = [events[number::CONVERSATIONS] for number in range(CONVERSATIONS)]
    gensim, size = gensim_alone(talks[:40]), len(events)
    path = write_events(folder / "interleaved.jsonl", events)
    command = command_time(3, *ROLECALL, "replay", path, "--format", "jsonl") / size
    yield _per_utterance(f"replay of {size:,} utterances, whole process", command, "gensim alone", gensim)
    alone = command_time(3, *ROLECALL, "replay", path, "--format", "jsonl", one_core=True) / size
    yield _per_utterance("the same on one core", alone, "gensim alone", gensim)
    yield _per_utterance("the same on one core", alone, "the obvious build", obvious_build(events[::CONVERSATIONS]))
    function = best_of(2, lambda: list(rolecall.replay(path))) / size
    yield _per_utterance("rolecall.replay of the same", function, "gensim alone", gensim)
    yield _per_utterance(
        "Engine.feed, one event at a time", best_of(2, lambda: _feed(events)) / size, "gensim alone", gensim
    )


def _small(folder: Path) -> Iterator[Row]:
    show = write_events(folder / "hour.jsonl", conversation("hour", HOUR))
    libraries = command_time(5, sys.executable, "-c", "import gensim.models, sklearn.ensemble")
    baseline = "importing gensim and scikit-learn"
    yield _whole("replay of a one-hour show", command_time(5, *ROLECALL, "replay", show), baseline, libraries)
    report = command_time(5, *ROLECALL, "replay", show, "--report", folder / "hour.html")
    yield _whole("the same with --report", report, baseline, libraries)
    yield _whole("--help", command_time(5, *ROLECALL, "--help"), baseline, libraries)


def _folder(folder: Path) -> Iterator[Row]:
    for number in range(2000):
        write_events(folder / "shows" / f"{number}.jsonl", conversation(f"show-{number}", HOUR))
    replay = (*ROLECALL, "replay", folder / "shows", "--format", "jsonl")
    yield _whole(
        "2,000 shows, all cores", command_time(2, *replay), "one core", command_time(2, *replay, one_core=True)
    )


def main() -> None:
    warm_up(Model.load())
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row for rows in (_large, _small, _folder) for row in rows(Path(scratch))]
    print_table(("Work", "Time", "Baseline", "Its time", "Times faster"), rows)


if __name__ == "__main__":
    main()
