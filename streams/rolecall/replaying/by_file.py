"""Spreads many files over several cores, and hands back their steps in order."""

import pickle
import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path

from rolecall.replaying.jobs import Job, plan_jobs, size_of
from rolecall.replaying.processes import CONTEXT, ProcessLostError, follow_parent
from rolecall.replaying.steps import Replay, Step, run_job

_BYTES_A_TASK = 500_000  # small files go to a process together, since each hand-over costs about a millisecond
_TASKS_AHEAD = 4

_replay: Replay  # in each process of the pool


def run_by_file(files: list[Path], replay: Replay, processes: int) -> Iterator[Step]:
    with tempfile.TemporaryDirectory(prefix="rolecall-") as spool:
        pool = ProcessPoolExecutor(processes, CONTEXT, _start_process, (replay,))
        try:
            jobs = plan_jobs(files, partial(pool.map, chunksize=1 + len(files) // (8 * processes)))
            running: deque[Future[Path]] = deque()
            for number, task in enumerate(_tasks(jobs)):
                running.append(pool.submit(_run_task, task, Path(spool, str(number))))
                if len(running) > _TASKS_AHEAD * processes:
                    yield from _unspool(running.popleft().result())
            while running:
                yield from _unspool(running.popleft().result())
        except BrokenProcessPool:
            raise ProcessLostError from None
        finally:
            pool.shutdown(cancel_futures=True)


def _tasks(jobs: list[Job]) -> Iterator[list[Job]]:
    task, size = [], 0
    for job in jobs:
        task.append(job)
        size += sum(map(size_of, job))
        if size >= _BYTES_A_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _start_process(replay: Replay) -> None:
    global _replay
    _replay = replay
    follow_parent()


def _run_task(task: list[Job], spool: Path) -> Path:
    """Steps wait on disk for their turn, so that memory does not grow with a job's output."""
    with spool.open("wb") as file:
        for job in task:
            for step in run_job(job, _replay):
                pickle.dump(step, file)
    return spool


def _unspool(spool: Path) -> Iterator[Step]:
    with spool.open("rb") as file:
        while file.peek():
            yield pickle.load(file)
    spool.unlink()
