import numpy as np
import pytest

from rolecall_models.kernels import pinned_kernel


def second(values):
    return values[1]


def test_a_pinned_kernel_goes_on_working_once_its_types_are_settled(monkeypatch):
    monkeypatch.delenv("CHECK_PINNED_KERNELS")
    pinned = pinned_kernel(second)
    assert [pinned(np.arange(first, 9)) for first in range(3)] == [1, 2, 3]


def test_under_test_a_pinned_kernel_refuses_a_second_set_of_types():
    pinned = pinned_kernel(second)
    pinned(np.arange(9))
    with pytest.raises(TypeError, match="two sets of types"):
        pinned(np.arange(9)[::2])
