"""These fail if numba moves the internals that kernel_cache.py leans on."""

import errno
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from numba.core import caching

from rolecall_models import kernel_cache
from rolecall_models.kernels import kernel
from tests.support import SHOW


def double(number):
    return 2 * number


def was_compiled():
    """Whether a kernel, as a new process would make it, had to be compiled."""
    doubled = kernel(double)
    assert doubled(21) == 42
    return not doubled.stats.cache_hits


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + b"123456789"])
def test_a_damaged_file_is_compiled_again_and_mended(folder, damage):
    assert [was_compiled(), was_compiled()] == [True, False]
    [path] = folder.rglob("*.nbc")
    path.write_bytes(damage(path.read_bytes()))
    assert [was_compiled(), was_compiled()] == [True, False]


def test_a_full_disk_costs_a_compile(folder, monkeypatch):
    def write_half(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert [was_compiled(), was_compiled()] == [True, True]
    assert not [path for path in folder.rglob("*") if path.is_file()]


def test_having_nowhere_to_write_costs_a_compile(monkeypatch):
    def refuse(_):
        raise PermissionError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert was_compiled()


def test_cached_kernels_load_without_numbas_compiler(model):
    program = (
        "import sys, rolecall; from rolecall.engine.warming import warm_up; warm_up(rolecall.Model.load());"
        "assert 'numba.np.linalg' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_edit_changes_the_checksum_of_just_the_modules_that_import_it(tmp_path, monkeypatch):
    def checksums(version, constant):
        package = tmp_path / version / "rolecall_models"
        package.mkdir(parents=True)
        sources = {
            "limits": f"WIDTH = {constant}",
            "direct": "from rolecall_models import (\n    limits,\n)",
            "indirect": "from rolecall_models.direct import limits",
            "apart": "import numpy",
        }
        for name, source in sources.items():
            (package / f"{name}.py").write_text(source)
        monkeypatch.setattr(kernel_cache, "_PACKAGE", package)
        return {name: kernel_cache.source_checksum(package / f"{name}.py") for name in sources}

    before, after = checksums("before", 1), checksums("after", 2)
    assert {name for name in before if before[name] != after[name]} == {"limits", "direct", "indirect"}


@pytest.mark.parametrize("half", ["speakers", "topics"])
def test_each_half_of_a_first_compile_runs(model, half):
    subprocess.run([sys.executable, "-m", "rolecall.compiling", half], check=True)


def test_warming_up_reaches_every_kernel_that_the_examples_use(model):
    program = f"""
import rolecall
from rolecall.engine.warming import warm_up
from rolecall_models import kernel_cache
warm_up(rolecall.Model.load())
late, load = [], kernel_cache._KernelCache.load_overload
kernel_cache._KernelCache.load_overload = lambda cache, *rest: late.append(cache) or load(cache, *rest)
assert list(rolecall.replay({str(SHOW.parent)!r}, snapshot_every=10)) and not late, late
"""
    subprocess.run([sys.executable, "-c", program], check=True)
