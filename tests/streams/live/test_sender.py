import asyncio
import signal

import pytest

from rolecall.live import kafka
from rolecall.live.outages import OutageError
from rolecall.live.sender import Sender
from rolecall.live.writes import to_message
from rolecall.results import rejection
from tests.services import PATIENCE


def test_a_broker_that_stops_answering_is_an_outage_and_no_hang(stack, outsider, monkeypatch):
    first, second = (to_message(rejection(reason, "test")) for reason in ("first", "second"))

    async def send():
        sender = Sender(outsider.settings)
        await sender.send([first])
        stack.kafka.process.send_signal(signal.SIGSTOP)
        try:
            monkeypatch.setattr(kafka, "REQUEST_SECONDS", 0.5)
            with pytest.raises(OutageError):
                await asyncio.wait_for(sender.send([second]), PATIENCE)
            monkeypatch.undo()
        finally:
            stack.kafka.process.send_signal(signal.SIGCONT)
        await sender.send([second])
        await sender.close()

    asyncio.run(send())
    assert [result["reason"] for result in outsider.wait_for("rejected", 2)] == ["first", "second"]
