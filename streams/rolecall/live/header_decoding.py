"""Reads records whose header names are not UTF-8.

Brokers accept those, but aiokafka fails the whole fetch on meeting one, so nothing behind it could ever be read.
"""

import logging
from typing import Any, Self

from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy

logger = logging.getLogger(__name__)


class _Bytes(bytearray):
    def __getitem__(self, where: Any) -> Any:
        part = super().__getitem__(where)
        return _Bytes(part) if isinstance(where, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


class _Batch(_DefaultRecordBatchPy):  # type: ignore[misc]
    _buffer: bytearray

    def __iter__(self) -> Self:
        super().__iter__()
        self._buffer = _Bytes(self._buffer)
        return self


class _Records(_MemoryRecordsPy):  # type: ignore[misc]
    def next_batch(self) -> Any:
        data, batch = self._next_slice, super().next_batch()
        # Formats before 2 have no headers.
        return _Batch(data) if data[self.MAGIC_OFFSET] >= 2 else batch


def tolerate_invalid_header_names() -> bool:
    """From now on, use a slower reader that replaces such bytes. Tells whether that is a change."""
    if fetcher.MemoryRecords is _Records:
        return False
    logger.warning("a producer sends header names that are not UTF-8, so records will be read more slowly")
    fetcher.MemoryRecords = _Records
    return True
