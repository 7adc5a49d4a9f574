"""Clocks and tables that the speed benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rolecall.events import Event, encode_event
from rolecall.output.text import columns

ROLECALL = (sys.executable, "-m", "rolecall")


def best_of(runs: int, work: Callable[[], object]) -> float:
    """The least wall time of several runs, in seconds. Whatever else the machine does can only add to it."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def command_time(runs: int, *command: object, one_core: bool = False) -> float:
    def run() -> None:
        confine = (lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})) if one_core else None
        subprocess.run(
            list(map(str, command)),
            check=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=confine,
        )

    return best_of(runs, run)


def write_events(path: Path, events: Iterable[Event]) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.writelines(encode_event(event) + b"\n" for event in events)
    return path


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("\n".join(columns([header, *rows], "<" + ">" * (len(header) - 1), indent="")), end="\n\n", flush=True)
