"""numba's disk cache, made quick to load from. It leans on numba's internals."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # numba watches a kernel's own file only, but steps and constants from other files are compiled into it.
        self._cache_file._source_stamp = _package_checksum()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, and SciPy: half of a short replay. This needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def _package_checksum() -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))


def cache_on_disk(dispatcher: Any) -> None:
    dispatcher._cache = _KernelCache(dispatcher.py_func)
