"""CPU time on real talk: the English dev splits of the corpora, given as the one argument."""

import gzip
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from statistics import median

import rolecall
from benchmarks.baselines import gensim_alone
from benchmarks.timing import ROLECALL, command_time, print_table, write_events
from rolecall import Engine, Utterance
from rolecall.events import decode_event

ENGLISH = ("ami", "axrp", "cable2018", "changelog", "congress", "fomc", "icsi", "iq2", "tv_captions", "yt_shows")
ROUNDS = 3


def cpu_time(work: Callable[[], object]) -> float:
    """Of this process, and of those that it waits for."""

    def used() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    work()
    return used() - before


def feed(events: list[Utterance], watch: list[str]) -> None:
    engine = Engine(watch=watch)
    for event in events:
        engine.feed(event)
    engine.close_all()


def rare_phrases(events: list[Utterance], count: int) -> list[str]:
    """Pairs of words that are each said, but hardly ever together."""
    words = sorted({word for event in events for word in event.text.split() if word.isalpha()})
    chance = random.Random(0)
    return [" ".join(chance.sample(words, 2)) for _ in range(count)]


def main(corpora: Path) -> None:
    lines = (line for name in ENGLISH for line in gzip.open(corpora / name / "dev.events.jsonl.gz"))  # noqa: SIM115
    events = [event for event in map(decode_event, lines) if isinstance(event, Utterance)]
    talks = [list(talk) for _, talk in groupby(events, lambda event: event.conversation_id)]
    gensim, terms = gensim_alone(talks[::20]), rare_phrases(events, 10_000)
    with tempfile.TemporaryDirectory() as scratch:
        path = write_events(Path(scratch, "talk.jsonl"), events)
        replay = (*ROLECALL, "replay", path, "--jobs", 1, "--format")
        works = {
            "replay --format csv, whole process": lambda: command_time(1, *replay, "csv"),
            "replay --format jsonl, whole process": lambda: command_time(1, *replay, "jsonl"),
            "rolecall.replay": lambda: list(rolecall.replay(path)),
            "Engine.feed": lambda: feed(events, []),
            "Engine.feed, watching 10,000 terms": lambda: feed(events, terms),
        }
        rounds = [(gensim(), *(cpu_time(work) / len(events) for work in works.values())) for _ in range(ROUNDS)]
    baseline, *ours = map(median, zip(*rounds, strict=True))
    rows = [(name, f"{own * 1e6:.1f} µs", f"{baseline / own:.1f}") for name, own in zip(works, ours, strict=True)]
    heading = f"{len(events):,} utterances in {len(talks)} conversations"
    print_table((heading, "CPU each", "Times less"), [("gensim alone", f"{baseline * 1e6:.0f} µs", ""), *rows])


if __name__ == "__main__":
    for folder in filter(Path.is_dir, map(Path, sys.argv[1:])):
        main(folder)
