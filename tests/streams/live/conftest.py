import asyncio

import pytest

from rolecall.live.topics import ensure_topics
from tests.streams.live.bench import Bench
from tests.streams.live.harness import Outsider, Traffic


@pytest.fixture
def outsider(live_settings, model):
    """An independent client of topics that exist. Asking for the model spares each worker compiling its kernels."""
    asyncio.run(ensure_topics(live_settings))
    client = Outsider(live_settings)
    yield client
    client.close()


@pytest.fixture
def traffic(outsider):
    return Traffic(outsider)


@pytest.fixture
def bench(live_settings, model, outsider):
    with asyncio.Runner() as runner:
        bench = Bench(runner, live_settings, model, outsider.redis)
        yield bench
        for processor in bench.processors:
            runner.run(processor.close())
