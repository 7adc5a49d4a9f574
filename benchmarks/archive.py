"""Filling an archive and asking it questions.

The arguments, if any, are the number of shows, and a path at which to keep the archive.
"""

import datetime
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.timing import ROLECALL, print_table, write_events
from rolecall.archive import Archive, Scope
from rolecall.events import Event, Open, SpeakerUpdate

UTTERANCES = 300
PROGRAMMES = 10
_SYLLABLES = ("ka", "lo", "mi", "nu", "pe", "ra", "si", "to", "vu", "ze")
_COLUMNS = "conversation_id, seq, start, speaker, text"


def _name(number: int) -> str:
    word = "".join(_SYLLABLES[int(digit)] for digit in f"{number:06}")
    return f"{word[:6]} {word[6:]}".title()


def _show(number: int, shows: int) -> Iterator[Event]:
    """Ten daily programmes, each with one host. A guest comes about five times."""
    from benchmarks.talk import conversation

    key, programme = f"show-{number}", number % PROGRAMMES
    date = datetime.date(2020, 1, 1) + datetime.timedelta(number // PROGRAMMES)
    yield Open(key, programme=f"Programme {programme}", date=date.isoformat())
    yield SpeakerUpdate(key, "S0", name=_name(programme), role="host")
    for guest in range(1, 6):
        yield SpeakerUpdate(key, f"S{guest}", name=_name(PROGRAMMES + (number * 5 + guest) * 7919 % shows))
    yield from conversation(key, UTTERANCES)


def _write_shows(folder: Path, shows: int) -> None:
    folder.mkdir()
    for number in range(shows):
        write_events(
            folder / ("first" if number < shows // 10 else "rest") / f"{number:05}.jsonl", _show(number, shows)
        )


def _run(*arguments: object) -> tuple[float, float]:
    """A command's CPU seconds and its peak memory in MB."""
    process = subprocess.Popen([*ROLECALL, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"rolecall {arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def _plain_load(archive: Path, path: Path) -> float:
    """The CPU seconds that it takes to put the same rows in one full-text table, in one transaction."""
    source, target = sqlite3.connect(archive), sqlite3.connect(path)
    columns = _COLUMNS.replace(",", " UNINDEXED,")
    target.execute(f"CREATE VIRTUAL TABLE utterances USING fts5 ({columns})")
    rows, seconds = source.execute(f"SELECT {_COLUMNS} FROM utterances"), 0.0
    while some := list(islice(rows, 50_000)):
        seconds += _cpu_time(partial(target.executemany, "INSERT INTO utterances VALUES (?, ?, ?, ?, ?)", some))
    seconds += _cpu_time(target.commit)
    source.close()
    target.close()
    return seconds


def _cpu_time(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def questions(archive: Archive) -> dict[str, Callable[[], object]]:
    search, people = archive.search, archive.people
    host, guest = people.called(_name(0)), people.called(_name(PROGRAMMES + 1))
    one = Scope("Programme 3", "2020-02-01", "2021-02-01")

    def page_of(person: str) -> object:
        return people.get(person), people.spellings(person), people.appearances(person, limit=50)

    return {
        "search for the commonest word": lambda: search.hits("the"),
        "search for a subject": lambda: search.hits("money"),
        "search for a word never said": lambda: search.hits("zyzzyva"),
        "search for a phrase of common words": lambda: search.hits('"of the people"'),
        "search for a phrase never said": lambda: search.hits('"the government money problem"'),
        "search for a stem": lambda: search.hits("govern*"),
        "search in one programme and year": lambda: search.hits("money", one),
        "search what a host said": lambda: search.hits("money", person=host),
        "search what a guest said, commonest word": lambda: search.hits("the", person=guest),
        "a host's page": lambda: page_of(host),
        "a guest's page": lambda: page_of(guest),
        "a person by name": lambda: people.called(_name(0)),
        "the 50 people who appear most": lambda: people.ranked(limit=50),
        "the 50 newest shows": lambda: archive.conversations.newest(),
        "one show whole": lambda: archive.conversations.get("show-7"),
        "who said a subject most": lambda: search.count_by_person("money", limit=50),
        "a subject by date": lambda: search.count_by_date("money"),
    }


def main(shows: int = 10_000, keep: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, path = Path(scratch, "shows"), keep or Path(scratch, "archive.db")
        # A child's peak memory starts at its parent's, so this process must not load the model.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(_write_shows, folder, shows).result()
        _run("replay", folder / "first" / "00000.jsonl")
        replay = partial(_run, "replay", "--jobs", 1, "--format", "none")
        runs = {
            "replay alone": replay(folder),
            "replay --archive, a tenth of the shows": replay(folder / "first", "--archive", Path(scratch, "tenth.db")),
            "replay --archive": replay(folder, "--archive", path),
            "that tenth again, into the full archive": replay(folder / "first", "--archive", path),
            "rolecall search": _run("search", path, "money"),
            "rolecall people": _run("people", path, "--format", "csv"),
        }
        plain = _plain_load(path, Path(scratch, "plain.db"))
        print(f"{shows:,} shows of {UTTERANCES} utterances make an archive of {path.stat().st_size / 1e6:,.0f} MB\n")
        rows = [(name, f"{seconds:.1f} s", f"{peak:.0f} MB") for name, (seconds, peak) in runs.items()]
        print_table(
            ("Work", "CPU", "Memory"), [*rows, ("a plain full-text load of the same rows", f"{plain:.1f} s", "")]
        )
        added = runs["replay --archive"][0] - runs["replay alone"][0]
        print(
            f"Beyond the replay, the archive costs {added / plain:.2f} times the plain load. The goal is at most 2.\n"
        )
        with Archive(path) as archive:
            times = [(name, sorted(_cpu_time(ask) for _ in range(3))[1]) for name, ask in questions(archive).items()]
        print_table(("Question", "CPU, median of 3"), [(name, f"{seconds * 1e3:.1f} ms") for name, seconds in times])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *map(Path, sys.argv[2:]))
