"""numba's disk cache, made quick to load from. It leans on numba's internals."""

import re
import zlib
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^from (rolecall_models[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # numba watches a kernel's own file only, but functions and constants from other files are compiled into it.
        self._cache_file._source_stamp = source_checksum(Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, and SciPy: half of a short replay. This needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def source_checksum(path: Path) -> int:
    """Of a module and all that it imports from this package, so that an edit recompiles only what it can reach."""
    reached, waiting = set(), {path}
    while waiting:
        reached |= waiting
        waiting = {imported for module in waiting for imported in _imports(module)} - reached
    return zlib.crc32(b"".join(map(_source, sorted(reached))))


@cache
def _imports(path: Path) -> list[Path]:
    candidates = []
    for module, names in _IMPORT.findall(_source(path)):
        stem = _PACKAGE.parent.joinpath(*module.decode().split("."))
        candidates += [stem, *(stem / name for name in re.findall(r"\w+", names.decode()))]
    return [file for stem in candidates if (file := stem.with_suffix(".py")).is_file()]


_source = cache(Path.read_bytes)


def cache_on_disk(dispatcher: Any) -> None:
    dispatcher._cache = _KernelCache(dispatcher.py_func)
