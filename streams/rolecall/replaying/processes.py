"""What the two ways of using several cores have in common."""

import multiprocessing
import os
import signal
import sys
import threading

from rolecall.errors import RolecallError

# A forked process starts with the model and kernels loaded. Only on Linux is forking safe.
CONTEXT = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")


class ProcessLostError(RolecallError):
    def __init__(self) -> None:
        super().__init__("a process was killed, perhaps for want of memory: try a lower --jobs")


def follow_parent() -> None:
    """Make this process end quietly on Ctrl-C, and when its parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
