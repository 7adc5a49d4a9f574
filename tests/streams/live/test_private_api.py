"""The private parts of Faust and aiokafka that the worker leans on. If this fails, check what overrides them."""

import inspect
import re
import tomllib
from importlib.metadata import version

import faust
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.consumer.fetcher import Fetcher
from aiokafka.consumer.group_coordinator import GroupCoordinator
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy
from faust.tables.recovery import Recovery
from faust.transport import consumer
from faust.transport.drivers import aiokafka as driver

from tests.support import ROOT


@pytest.mark.parametrize("package", ["faust-streaming", "aiokafka"])
def test_the_installed_version_is_the_one_pinned(package):
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [line.partition("==")[2] for line in required if line.startswith(package)] == [version(package)]


@pytest.mark.parametrize(
    ("user", "use"),
    [
        (consumer.Fetcher, "._drain_messages(self)"),
        (consumer.Consumer.__init__, "self.callback = callback"),
        (consumer.ThreadDelegateConsumer.__init__, "self._thread = self._new_consumer_thread()"),
        (consumer.Consumer.verify_all_partitions_active, "self.verify_event_path(now, tp)"),
        (Recovery._resume_streams, "consumer.perform_seek()"),
        (driver.AIOKafkaConsumerThread.on_start, "self._consumer = self._create_consumer(loop=self.thread_loop)"),
        (driver.AIOKafkaConsumerThread._create_consumer, "self._create_worker_consumer(transport)"),
        (faust.App.on_first_start, "self._create_directories()"),
        (faust.App.on_rebalance_start, "self.rebalancing_count += 1"),
        (AIOKafkaConsumer.highwater, "self._subscription.subscription.assignment"),
        (AIOKafkaConsumer.getmany, "self._coordinator.check_errors()"),
        (AIOKafkaProducer.stop, "self._sender.close()"),
        (GroupCoordinator.__init__, "self._coordination_task = "),
        (Fetcher._proc_fetch_request, "= MemoryRecords("),
        (Fetcher.__init__, "self._fetch_task = "),
        (Fetcher._get_actions_per_node, "self._fetch_min_bytes"),
        (Fetcher._get_actions_per_node, "self._fetch_max_wait_ms"),
        (AIOKafkaConsumer.stop, "self._fetcher.close()"),
        (AIOKafkaConsumer.stop, "self._client.close()"),
        (_MemoryRecordsPy.next_batch, "next_slice = self._next_slice"),
        (_MemoryRecordsPy.next_batch, "MAGIC_OFFSET"),
        (_DefaultRecordBatchPy._read_msg, "buffer = self._buffer"),
        (_DefaultRecordBatchPy._read_msg, 'h_key_len].decode("utf-8")'),
    ],
)
def test_what_is_overridden_or_read_is_still_used(user, use):
    assert use in inspect.getsource(user)


def test_one_file_imports_faust():
    importing = re.compile(r"^\s*(import|from) (faust|mode)\b", re.MULTILINE).search
    assert [path.name for path in (ROOT / "streams").rglob("*.py") if importing(path.read_text())] == ["faust_app.py"]
