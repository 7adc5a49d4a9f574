"""Divides the inputs into jobs that can be analysed apart."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rolecall.engine.part_ids import channel_of
from rolecall.errors import InputError
from rolecall.events import RecogniserMessage, Utterance
from rolecall.readers import find_files, read
from rolecall.readers.source import name_conversation, open_source

Job = list[Path]
Mapper = Callable[[Callable[[Path], "_Contents"], list[Path]], Iterable["_Contents"]]


class _Contents(NamedTuple):
    """The conversations that a file has any event of, and those that it has speech of."""

    named: set[str]
    spoken: set[str]


def list_inputs(
    paths: Iterable[Path | str], leave_out: Iterable[Path | None] = (), include: Sequence[str] = ()
) -> list[Path]:
    """`leave_out` is for a command's other files, such as its labels, which may lie among the transcripts."""
    given = [Path(path) for path in paths]
    others = {path.name: path for path in leave_out if path and path.exists()}
    files = [
        path
        for path in dict.fromkeys(find_files(given, include))
        if not (path.name in others and path.resolve() == others[path.name].resolve())
    ]
    if not files:
        raise InputError(f"no transcripts in {', '.join(map(str, given))}{' that match --include' * bool(include)}")
    return files


def folders_among(paths: Iterable[Path]) -> frozenset[Path]:
    return frozenset(filter(Path.is_dir, paths))


def is_stream(path: Path) -> bool:
    """Whether an input can be read only once, and may be slow to come."""
    return str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir())


def size_of(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def plan_jobs(files: list[Path], mapper: Mapper = map) -> list[Job]:
    """Event files that name the same conversation, as rotated logs do, make one job. Any other file is a job alone.

    The exception is a transcript that an event file speaks about, such as by naming its speakers: the two make a job.
    """
    if len(files) == 1 or any(map(is_stream, files)):
        return [files]
    contents = dict(zip(files, mapper(_contents_of_event_file, files), strict=True))
    about_others = {key for each in contents.values() for key in each.named}
    about_others -= {key for each in contents.values() for key in each.spoken}
    if not about_others:
        return _joined(files, contents)
    transcripts = [path for path in files if not contents[path].named]
    is_transcript, stems = set(transcripts), {key[:-8] for key in about_others}
    likely = {path for path in transcripts if name_conversation(path, b"")[:-8] in stems}
    for candidates in ([p for p in transcripts if p in likely], [p for p in transcripts if p not in likely]):
        for path, found in zip(candidates, mapper(_contents_of, candidates), strict=True) if about_others else ():
            contents[path] = _Contents(found.named & about_others, found.spoken)
        about_others -= {key for path in candidates for key in contents[path].named}
    # What is said about a transcript follows it, and so wins over what the transcript itself states.
    return [sorted(job, key=lambda path: path not in is_transcript) for job in _joined(files, contents)]


def _joined(files: list[Path], contents: dict[Path, _Contents]) -> list[Job]:
    leaders = list(range(len(files)))
    first_seen: dict[str, int] = {}

    def leader_of(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    for number, path in enumerate(files):
        for conversation_id in contents[path].named:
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


def _contents_of_event_file(path: Path) -> _Contents:
    return _contents_of(path) if names_conversations(path) else _Contents(set(), set())


def _contents_of(path: Path) -> _Contents:
    kinds = {(event.conversation_id, type(event)) for batch in read(path) for event in batch.events}
    kinds = {(channel_of(key), kind) for key, kind in kinds}
    return _Contents({key for key, _ in kinds}, {key for key, kind in kinds if kind in (Utterance, RecogniserMessage)})
