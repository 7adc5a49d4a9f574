"""Spreads the conversations of one large event file over several cores.

Decoding is a twentieth of the work, so each process reads the whole file and analyses its share.
"""

from collections.abc import Iterator
from multiprocessing.connection import Connection

from rolecall.replaying.jobs import Job
from rolecall.replaying.processes import CONTEXT, ProcessLostError, follow_parent
from rolecall.replaying.steps import Replay, Share, Step, run_job

MOST_SHARES = 8  # beyond this, decoding outweighs a share's analysis


def run_by_conversation(job: Job, replay: Replay, processes: int) -> Iterator[Step]:
    own = Share(0, min(processes, MOST_SHARES))
    others = []
    try:
        for number in range(1, own.count):
            receiver, sender = CONTEXT.Pipe(duplex=False)
            process = CONTEXT.Process(target=_send_steps, args=(job, replay, Share(number, own.count), sender))
            process.start()
            sender.close()
            others.append((process, receiver))
        for step in run_job(job, replay, own):
            for _, receiver in others:
                theirs: Step = receiver.recv()
                step.results += theirs.results
                step.pages += theirs.pages
            yield own.sort(step)
    except EOFError:
        raise ProcessLostError from None
    finally:
        for process, _ in others:
            process.terminate()
            process.join()


def _send_steps(job: Job, replay: Replay, share: Share, sender: Connection) -> None:
    follow_parent()
    for step in run_job(job, replay, share):
        sender.send(step)
