"""Saving a model's parts as plain arrays.

A part is a NamedTuple whose fields are arrays, numbers, strings, other parts, or `tuple[Part, ...]`.
A field whose default is None may be typed `X | None`.

Files that a release wrote must load in every later one. So a field that is added needs a default, which an older file
then takes. For any other change, give the part a static method `upgrade`, which rewrites an older file's arrays,
or give it or any tuple within it a method `upgraded`, which mends it once it is read.
"""

import io
import itertools
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin

import numpy as np

from rolecall_models.kernels import Array

_Part = TypeVar("_Part")


class ModelError(Exception):
    """A model cannot be read, written or fitted. The message says why, for the user."""


def save_part(path: Path, part: tuple[Any, ...]) -> int:
    """Write a part, and return its checksum."""
    np.savez(path, allow_pickle=False, **dict(_flatten(part, "")))
    return zlib.crc32(path.read_bytes())


def load_part(path: Path, kind: type[_Part], checksum: int) -> _Part:
    """Read a part. Kernels do not check their bounds, so a file of another model must never reach them."""
    try:
        data = path.read_bytes()
        if zlib.crc32(data) != checksum:
            raise ValueError("it is not the file that was saved with this model")
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            upgrade = getattr(kind, "upgrade", dict)
            part: _Part = _assemble(kind, upgrade(dict(arrays)), "")
    except (OSError, ValueError, TypeError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile) as error:
        raise ModelError(f"the model file {path} is missing or damaged: {error}") from None
    return part


def _flatten(value: Any, name: str) -> Iterator[tuple[str, Array]]:
    if isinstance(value, tuple):
        for field, item in zip(getattr(value, "_fields", itertools.count()), value, strict=False):
            yield from _flatten(item, f"{name}{field}.")
    elif value is not None:
        yield name.rstrip("."), np.asarray(value, order="C")


def _assemble(kind: Any, arrays: Mapping[str, Array], name: str) -> Any:
    if NoneType in get_args(kind):
        kind = get_args(kind)[0]
    if hasattr(kind, "_fields"):
        saved = {key.removeprefix(name).split(".")[0] for key in arrays if key.startswith(name)}
        fields = [field for field in kind._fields if field in saved or field not in kind._field_defaults]
        part = kind(**{field: _assemble(kind.__annotations__[field], arrays, f"{name}{field}.") for field in fields})
        return part.upgraded() if hasattr(part, "upgraded") else part
    if get_origin(kind) is tuple:
        length = len({key.removeprefix(name).split(".")[0] for key in arrays if key.startswith(name)})
        return tuple(_assemble(get_args(kind)[0], arrays, f"{name}{index}.") for index in range(length))
    array = arrays[name.rstrip(".")]
    return kind(array) if kind in (bool, int, float, str) else array
