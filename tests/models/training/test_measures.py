import pytest

from rolecall_models.training.measures import estimate_ratio, score_segmentation


def test_a_perfect_segmentation_and_silence():
    assert score_segmentation(20, [10], [10]) == (0, 0, 1)
    # The window is 5, and 5 of the 15 windows hold the boundary.
    assert score_segmentation(20, [10], []) == pytest.approx((1 / 3, 1 / 3, 0))


def test_a_near_miss_counts_once_and_only_window_diff_sees_a_double():
    assert score_segmentation(20, [10], [10, 11]) == pytest.approx((1 / 15, 5 / 15, 2 / 3))
    assert score_segmentation(20, [10], [13]).f1 == 0


def test_a_ratio_weighs_conversations_by_their_size_and_its_interval_narrows_with_more():
    few, many = (estimate_ratio([(9, 9), (0, 1)] * copies) for copies in (3, 100))
    assert few.value == many.value == 0.9
    assert few.low < many.low < 0.9 < many.high < few.high
