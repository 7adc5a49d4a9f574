"""Times each reader on a three-hour transcript, beside the least that any reader must do with the same file.

Then times a whole replay of a folder of WebVTT, beside webvtt-py only parsing it.
"""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import webvtt

import rolecall
from benchmarks.timing import print_table
from rolecall.events import Utterance
from rolecall.readers import read
from tests.streams.readers import writers

SENTENCES = 2_520  # three hours
RUNS = 5
FILES = 20
EXAMPLE = Path(__file__).parent.parent / "examples" / "meeting.vtt"


def cpu_milliseconds(work: Callable[[Path], object], path: Path) -> float:
    times = []
    for _ in range(RUNS):
        started = time.process_time()
        work(path)
        times.append(time.process_time() - started)
    return min(times) * 1000


def count_utterances(path: Path) -> int:
    return sum(type(event) is Utterance for batch in read(path) for event in batch.events)


def read_through(path: Path) -> None:
    for _ in read(path):
        pass


def parse_json(path: Path) -> object:
    return json.loads(path.read_bytes())


def parse_json_lines(path: Path) -> None:
    for line in path.read_bytes().splitlines():
        json.loads(line)


def split_lines(path: Path) -> object:
    return [line.split() for line in path.read_text(encoding="utf-8").splitlines()]


def baseline_for(name: str) -> Callable[[Path], object]:
    if name in writers.JSON_WRITERS:
        return parse_json
    return parse_json_lines if name in writers.LIVE_WRITERS or name == "events" else split_lines


def replay(folder: Path) -> None:
    for _ in rolecall.replay(folder):
        pass


def parse_with_webvtt_py(folder: Path) -> None:
    for path in folder.iterdir():
        webvtt.read(str(path))


def compare_folders() -> None:
    """Start-up is left out, since each time is the best of several in one process."""
    hours = [writers.write("zoom-vtt", writers.conversation(seed, SENTENCES // 3)) for seed in range(FILES)]
    folders = {
        "an hour each, in cues of five words": hours,
        "the example meeting": [EXAMPLE.read_text("utf-8")] * FILES,
    }
    rows = []
    for name, texts in folders.items():
        with tempfile.TemporaryDirectory() as folder:
            for number, text in enumerate(texts):
                Path(folder, f"{number}.vtt").write_text(text, encoding="utf-8")
            ours, theirs = (cpu_milliseconds(work, Path(folder)) for work in (replay, parse_with_webvtt_py))
        rows.append((name, f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}"))
    print_table((f"{FILES} files of WebVTT", "whole replay, ms", "webvtt-py, ms", "ratio"), rows)


def compare_formats() -> None:
    said = writers.conversation(seed=0, sentences=SENTENCES)
    print(f"{said[-1].end / 3600:.1f} hours, {len(writers.words_of(said)):,} words; CPU time, best of {RUNS}\n")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in writers.FORMATS:
            path = Path(folder, name)
            path.write_text(writers.write(name, said), encoding="utf-8")
            if count_utterances(path) < SENTENCES:
                raise SystemExit(f"{name} was not read in full")
            baseline = baseline_for(name)
            ours, least = cpu_milliseconds(read_through, path), cpu_milliseconds(baseline, path)
            size = f"{path.stat().st_size / 1e6:.1f}"
            label = baseline.__name__.replace("_", " ")
            rows.append((name, size, f"{ours:.1f}", f"{ours * 1000 / SENTENCES:.1f}", label, f"{least:.1f}"))
    print_table(("format", "MB", "read, ms", "µs an utterance", "baseline", "baseline, ms"), rows)


if __name__ == "__main__":
    compare_formats()
    compare_folders()
