import asyncio

from rolecall.live import status
from rolecall.live.metrics import Metrics
from rolecall.live.outages import OutageError


def test_waiting_for_a_service_is_told_once_and_is_no_hang(monkeypatch, caplog):
    worker, ticks = status.Status(Metrics()), []

    async def fail():
        raise OutageError("Redis at cache:6379 is not available")

    def tick(_):
        ticks.append(1)
        if len(ticks) in (100, 200):
            asyncio.run(worker.attempt("reading", fail))

    monkeypatch.setattr(status, "RETRY_SECONDS", 0)
    monkeypatch.setattr(status.time, "sleep", tick)
    worker.wait_for_hang()
    assert len(ticks) == 199 + status.HANG_SECONDS
    assert caplog.messages == ["Redis at cache:6379 is not available; waiting"]
