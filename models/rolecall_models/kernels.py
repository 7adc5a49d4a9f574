"""How the per-utterance work is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from rolecall_models.kernel_cache import cache_on_disk

Array = NDArray[Any]

_F = TypeVar("_F", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN keeps its meaning, since it stands for a missing time.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}


def kernel(function: _F) -> _F:
    """Compile a function that Python calls, and cache it on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    cache_on_disk(dispatcher)
    return cast(_F, dispatcher)


def inlined(function: _F) -> _F:
    """Compile a function that only kernels call, into each of them. It cannot make an array."""
    # `_nrt=False` spares an atomic count of references for each array that is passed.
    jit = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, **_OPTIONS)
    return cast(_F, jit(function))


def with_room(array: Array, rows: int) -> Array:
    """`array` if it has that many rows, or else a copy with zero rows added. Growing by half keeps the cost linear."""
    if rows <= len(array):
        return array
    grown = np.zeros((max(rows, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


def on_first_compile(notify: Callable[[], None]) -> None:
    """Call `notify` when the first kernel that is not in the cache starts to compile."""
    waiting = [notify]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if waiting:
                waiting.pop()()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
