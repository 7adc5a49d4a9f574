"""Runs rolecall with a fault at one step of the commit: `python fault_injection.py POINT HOW worker ...`.

HOW is `crash`, `freeze`, `outage` or `bug`. It strikes once, at a moment when there is something to lose.
"""

import itertools
import os
import signal
import sys

from rolecall.cli import main
from rolecall.live.outages import OutageError
from rolecall.live.sender import Sender
from rolecall.live.store import Store

POINTS = ("after-claim", "after-restore", "before-write", "after-write", "half-sent", "after-send")


def inject(point, how):
    strikes, commits = itertools.count(), itertools.count()
    claim, load, commit, send = Store.claim, Store.load, Store.commit, Sender.send

    def reach(here, matters=True):
        if here != point or not matters or next(strikes):
            return
        print("injected", file=sys.stderr, flush=True)
        if how in ("crash", "freeze"):
            os.kill(os.getpid(), signal.SIGKILL if how == "crash" else signal.SIGSTOP)
        else:
            raise (OutageError if how == "outage" else ZeroDivisionError)("a staged failure")

    def has_labels(messages):
        return any(message.kind == "labels" for message in messages)

    async def claiming(self, *details):
        claims = await claim(self, *details)
        reach("after-claim")
        return claims

    async def loading(self, wanted, **details):
        found = await load(self, wanted, **details)
        reach("after-restore", wanted)
        return found

    async def committing(self, writes):
        matters = next(commits) > 20 and any(has_labels(write.outbox) for write in writes)
        reach("before-write", matters)
        committed = await commit(self, writes)
        reach("after-write", matters)
        return committed

    async def sending(self, messages):
        half = len(messages) // 2
        await send(self, messages[:half])
        reach("half-sent", half and has_labels(messages[half:]))
        await send(self, messages[half:])
        reach("after-send", has_labels(messages))

    Store.claim, Store.load, Store.commit, Sender.send = claiming, loading, committing, sending


def program(point, how):
    return [sys.executable, __file__, point, how]


if __name__ == "__main__":
    inject(sys.argv.pop(1), sys.argv.pop(1))
    main()
