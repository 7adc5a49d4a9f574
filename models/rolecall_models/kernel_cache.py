"""numba's disk cache, made quick to load from. This is the only file that leans on numba's internals."""

from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, and SciPy: half of a short replay. This needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def cache_on_disk(dispatcher: Any) -> None:
    dispatcher._cache = _KernelCache(dispatcher.py_func)
