import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from rolecall_models.fit_network import Cases, Shape, added, averaged, fit_network
from rolecall_models.network import Network, chances

SHAPE = Shape(units=16, passes=20, dropout=0, decay=0.1)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def noise(random, *shape):
    return random.normal(size=shape).astype(np.float32)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_kernel_agrees_with_scikit_learn(random):
    rows = noise(random, 200, 7)
    fitted = MLPClassifier((5,), max_iter=30, random_state=0).fit(rows[:, 2:], rows[:, 3] > rows[:, 4])
    layers = (
        np.column_stack([w.T, b]).astype(np.float32) for w, b in zip(fitted.coefs_, fitted.intercepts_, strict=True)
    )
    network = Network(np.arange(2, 7, dtype=np.uint32), np.float32([[-9] * 5, [9] * 5]), *layers)
    assert chances(network.logits(rows))[:, 0] == pytest.approx(fitted.predict_proba(rows[:, 2:])[:, 1], abs=1e-5)


def test_it_learns_soft_targets_and_holds_inputs_within_what_it_saw(random):
    rows = noise(random, 2000, 3)
    targets = np.where(rows[:, 0] * rows[:, 1] > 0, 0.8, 0.1)
    network = fit_network(Cases.of_rows(rows, targets, np.ones(2000)), [0, 1], SHAPE, random)
    assert chances(network.logits(np.float32([[1, 1, 50], [-1, 1, 50]])))[:, 0] == pytest.approx([0.8, 0.1], abs=0.1)
    far, farther = network.logits(np.float32([[10, 1, 0], [1000, 1, 0]]))
    assert far == farther


def test_the_rows_of_a_case_compete_and_none_may_win(random):
    rows = noise(random, 3000, 1)
    wins = (rows.reshape(-1, 3) == rows.reshape(-1, 3).max(axis=1, keepdims=True)).reshape(-1, 1) & (rows > 0)
    network = fit_network(Cases(rows, wins, np.full(1000, 3), np.ones(1000)), [0], SHAPE, random)
    assert chances(network.logits(np.float32([[0.5], [2], [-1]]))[:, 0])[1] > 0.9
    assert chances(network.logits(np.float32([[-1], [-2], [-1]]))[:, 0]).sum() < 0.1


def test_a_base_is_kept_where_the_cases_agree_with_it_and_corrected_where_not(random):
    rows, ones = noise(random, 2000, 2), np.ones(2000)
    base = fit_network(Cases.of_rows(rows, rows[:, 0] > 0, ones), [0], SHAPE, random)
    adjusted = fit_network(Cases.of_rows(rows, (rows[:, 0] > 0) & (rows[:, 1] < 1), ones), [1], SHAPE, random, base)
    assert (adjusted.logits(np.float32([[1, 0], [-1, 0], [0.3, 2.5]]))[:, 0] > 0).tolist() == [True, False, False]
    assert added(base, base).logits(rows) == pytest.approx(2 * base.logits(rows), abs=1e-4)


def test_the_average_of_networks_that_read_different_columns_gives_their_mean(random):
    rows = noise(random, 500, 3)
    cases = Cases.of_rows(rows, rows.sum(axis=1) > 0, np.ones(500))
    one, other = (fit_network(cases, columns, SHAPE, random) for columns in ([0, 2], [1]))
    assert averaged([one, other]).logits(rows) == pytest.approx((one.logits(rows) + other.logits(rows)) / 2, abs=1e-4)
