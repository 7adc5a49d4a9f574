"""Spreads a replay over several cores, and hands back its batches in order.

A task is some jobs, or one share of a job's conversations. A pool of processes runs the tasks, and the batches of each
wait in a file for their turn, so that memory does not grow with the output.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path

from rolecall.errors import RolecallError
from rolecall.replaying.batches import ResultBatch, merged
from rolecall.replaying.job_runner import ReplaySettings, Share, run_job
from rolecall.replaying.jobs import Job, plan_jobs, size_of

_BYTES_A_TASK = 500_000  # small files go to a process together, since each hand-over costs about a millisecond
_TASKS_AHEAD = 4
_MOST_SHARES = 8  # every share decodes the whole file, and beyond this that outweighs its analysis

# A forked process starts with the model and kernels loaded. Only on Linux is forking safe.
_CONTEXT = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")

_settings: ReplaySettings  # in each process of the pool


def run_in_parallel(files: list[Path], settings: ReplaySettings, processes: int) -> Iterator[ResultBatch]:
    """Many files are spread by job, and a single event file by conversation."""
    shares = min(processes, _MOST_SHARES) if len(files) == 1 else 1
    processes = max(shares, min(processes, len(files)))
    with tempfile.TemporaryDirectory(prefix="rolecall-") as folder:
        pool = ProcessPoolExecutor(processes, _CONTEXT, _start_process, (settings,))
        try:
            jobs = plan_jobs(files, partial(pool.map, chunksize=1 + len(files) // (8 * processes)))
            running: deque[list[Future[Path]]] = deque()
            for number, group in enumerate(_grouped(jobs)):
                tasks = [(group, Share(share, shares), Path(folder, f"{number}-{share}")) for share in range(shares)]
                running.append([pool.submit(_run_task, *task) for task in tasks])
                if len(running) > _TASKS_AHEAD * processes:
                    yield from _batches_of(running.popleft())
            while running:
                yield from _batches_of(running.popleft())
        except BrokenProcessPool:
            raise RolecallError("a process was killed, perhaps for want of memory: try a lower --jobs") from None
        finally:
            pool.shutdown(cancel_futures=True)


def _grouped(jobs: list[Job]) -> Iterator[list[Job]]:
    group, size = [], 0
    for job in jobs:
        group.append(job)
        size += sum(map(size_of, job))
        if size >= _BYTES_A_TASK:
            yield group
            group, size = [], 0
    if group:
        yield group


def _start_process(settings: ReplaySettings) -> None:
    """Keep the settings, and arrange to end quietly on Ctrl-C or when the parent is killed."""
    global _settings
    _settings = settings
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_task(jobs: list[Job], share: Share, spool: Path) -> Path:
    with spool.open("wb") as file:
        for job in jobs:
            for batch in run_job(job, _settings, Share(share.number, share.count)):
                pickle.dump(batch, file)
    return spool


def _batches_of(shares: list[Future[Path]]) -> Iterator[ResultBatch]:
    return map(merged, zip(*(_read_spool(share.result()) for share in shares), strict=True))


def _read_spool(spool: Path) -> Iterator[ResultBatch]:
    with spool.open("rb") as file:
        while file.peek():
            yield pickle.load(file)
    spool.unlink()
