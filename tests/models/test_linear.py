import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.preprocessing import scale

from swarmsift import PenalisedLinear
from tests.selection.tables import mixed


def table(seed):
    """Long or wide, and without the outliers that our model would draw in."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(80, [4, 30, 200][seed % 3])) * rng.uniform(0.1, 100)
    return X, scale(X)[:, :3].sum(axis=1) + rng.normal(size=80), rng.uniform(0.5, 1.5, 80)


@pytest.mark.parametrize("seed", range(6))
def test_amounts_get_scikit_learns_ridge(seed):
    X, y, weights = table(seed)
    expected = Ridge(3.0).fit(scale(X), y, weights / weights.mean()).predict(scale(X))
    assert PenalisedLinear(3.0).fit(X, y, weights).predict(X) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("seed", range(6))
def test_classes_get_scikit_learns_logistic_regression(seed):
    X, amount, weights = table(seed)
    y = np.digitize(amount, [-1, 1] if seed % 2 else [0])
    peer = LogisticRegression(C=1 / 3, tol=1e-9, max_iter=5000).fit(scale(X), y, weights / weights.mean())
    ours = PenalisedLinear(3.0).fit(X, y, weights)
    assert ours.predict_proba(X) == pytest.approx(peer.predict_proba(scale(X)), abs=0.002)


@pytest.mark.parametrize("seed", [1, 4, 7])
def test_the_penalty_is_the_best_by_leave_one_out(seed):
    X, y, _ = table(seed)
    best = RidgeCV(np.geomspace(0.01, 1000, 100)).fit(scale(X), y).alpha_
    assert 1 / 1.6 < PenalisedLinear().fit(X, y).fitted_.solution.penalty / best < 1.6


def test_gaps_and_levels_need_no_preparation():
    assert PenalisedLinear().fit(*mixed(300)).score(*mixed(300, seed=1)) > 0.8


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_row_gets_the_same_answer_alone_and_among_many(n_classes):
    X = np.random.default_rng(0).standard_normal((300, 400))
    model = PenalisedLinear().fit(X, X[:, :n_classes].argmax(axis=1))
    np.testing.assert_array_equal(model.predict_proba(X[:1]), model.predict_proba(X)[:1])
