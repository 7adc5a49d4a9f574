"""Divides the inputs into jobs that can be analysed apart."""

import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from rolecall.errors import InputError
from rolecall.readers import find_files, read
from rolecall.readers.source import open_source

Job = list[Path]
Mapper = Callable[[Callable[[Path], set[str]], list[Path]], Iterable[set[str]]]


def list_inputs(paths: Iterable[Path | str]) -> list[Path]:
    given = [Path(path) for path in paths]
    files = list(dict.fromkeys(find_files(given)))
    if not files:
        raise InputError(f"no transcripts in {', '.join(map(str, given))}")
    return files


def is_stream(path: Path) -> bool:
    """Whether an input can be read only once, and may be slow to come."""
    return str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir())


def size_of(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def plan_jobs(files: list[Path], mapper: Mapper = map) -> list[Job]:
    """Event files that name the same conversation, as rotated logs do, make one job. Any other file is a job alone."""
    if len(files) == 1 or any(map(is_stream, files)):
        return [files]
    leaders = list(range(len(files)))
    first_seen: dict[str, int] = {}

    def leader_of(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    for number, named in enumerate(mapper(_conversations_named, files)):
        for conversation_id in named:
            earlier, later = sorted([leader_of(first_seen.setdefault(conversation_id, number)), leader_of(number)])
            leaders[later] = earlier
    jobs: dict[int, Job] = {}
    for number, path in enumerate(files):
        jobs.setdefault(leader_of(number), []).append(path)
    return list(jobs.values())


def names_conversations(path: Path) -> bool:
    """Whether a file seems to hold events with ids of their own, told from its opening alone."""
    try:
        with open_source(path) as source:
            source.extend_head()
            return b'"conversation_id"' in source.head.replace(b"\0", b"")
    except (InputError, OSError, EOFError, zlib.error):
        return False  # the job that reads the file reports the cause


def _conversations_named(path: Path) -> set[str]:
    batches = read(path) if names_conversations(path) else ()
    return {event.conversation_id for batch in batches for event in batch.events}
