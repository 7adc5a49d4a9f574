"""What stream frameworks cost doing next to nothing: `python frameworks.py NAME KAFKA TOPIC EVENTS`.

Each prints "ready" once it has its partitions, and then its CPU seconds from the first event to the last.
"""

import asyncio
import os
import sys
import tempfile
import time
import uuid
from collections.abc import Callable


def counter(events: int) -> Callable[[], None]:
    seen, began = 0, 0.0

    def count() -> None:
        nonlocal seen, began
        seen += 1
        if seen == 1:
            began = time.process_time()
        elif seen == events:
            print(time.process_time() - began, flush=True)
            os._exit(0)

    return count


def run_faust(kafka: str, topic: str, count: Callable[[], None], folder: str, *, with_table: bool) -> None:
    """Stock Faust at its best: uvloop, its C extensions, and raw bytes that are never decoded."""
    import faust
    import uvloop

    async def run() -> None:
        app = faust.App(
            uuid.uuid4().hex, broker=f"kafka://{kafka}", web_enabled=False, datadir=folder, topic_partitions=12
        )
        table = app.Table("counts", default=int) if with_table else None

        @app.agent(app.topic(topic, key_type=str, key_serializer="raw", value_serializer="raw"))
        async def agent(stream):
            if table is None:
                async for _ in stream:
                    count()
            else:
                async for key, _ in stream.items():
                    table[key] += 1
                    count()

        await app.start()
        print("ready", flush=True)
        await asyncio.Event().wait()

    uvloop.run(run())


def run_quix(kafka: str, topic: str, count: Callable[[], None], folder: str) -> None:
    from quixstreams import Application

    def tally(_, state):
        state.set("count", state.get("count", 0) + 1)
        count()

    app = Application(
        kafka, consumer_group=uuid.uuid4().hex, auto_offset_reset="earliest", state_dir=folder, loglevel=None
    )
    app.dataframe(app.topic(topic, value_deserializer="bytes")).update(tally, stateful=True)
    print("ready", flush=True)
    app.run()


if __name__ == "__main__":
    name, kafka, topic, events = sys.argv[1:]
    scratch = tempfile.mkdtemp()
    if name == "quix":
        run_quix(kafka, topic, counter(int(events)), scratch)
    else:
        run_faust(kafka, topic, counter(int(events)), scratch, with_table=name == "faust-table")
