"""Simulated tables whose useful columns are known: regression against peers, and what the sizing rules add.

python -m benchmarks.quality.planted
"""

import warnings
from contextlib import nullcontext

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.feature_selection import f_regression
from sklearn.linear_model import LassoCV, LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler

from benchmarks.quality.methods import switched_off
from benchmarks.quality.report import show
from swarmsift import FeatureSelector

N_PLANTED = 5
N_TEST_ROWS = 1000
# None of these was used while the default method was designed.
SEEDS = range(100, 120)


def linear(n_rows, n_columns, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n_rows, n_columns))
    return X, X[:, :N_PLANTED] @ [3, -2, 2, -1.5, 1] + rng.standard_normal(n_rows)


def correlated(n_rows, n_columns, seed):
    """Every other column is a noisy copy of a planted one."""
    X, y = linear(n_rows, n_columns, seed)
    X[:, N_PLANTED:] += X[:, np.arange(N_PLANTED, n_columns) % N_PLANTED]
    return X, y


def friedman(n_rows, n_columns, seed):
    return make_friedman1(n_rows, n_columns, noise=1, random_state=seed)


def product(n_rows, n_columns, seed):
    """Four of the five columns do nothing alone."""
    X = np.random.default_rng(seed).uniform(-1, 1, (n_rows, n_columns + 1))
    return X[:, :-1], X[:, 0] * X[:, 1] + X[:, 2] * X[:, 3] + 0.5 * X[:, 4] + 0.2 * X[:, -1]


def copies(n_rows, n_columns, seed):
    """Each planted column has two near copies."""
    X, y = linear(n_rows, n_columns, seed)
    X[:, N_PLANTED : 3 * N_PLANTED] = np.tile(X[:, :N_PLANTED], 2) + 0.1 * X[:, N_PLANTED : 3 * N_PLANTED]
    return X, y


def needles(n_rows, n_columns, seed):
    """Two classes, one deviation apart in each planted column."""
    X, y = np.random.default_rng(seed).standard_normal((n_rows, n_columns)), np.arange(n_rows) % 2
    X[:, :N_PLANTED] += y[:, None]
    return X, y


def weak(n_rows, n_columns, seed):
    """Two classes, a little apart in every column."""
    rng, y = np.random.default_rng(seed), np.arange(n_rows) % 2
    return rng.uniform(0.25, 0.5, n_columns) * y[:, None] + rng.standard_normal((n_rows, n_columns)), y


def xor(n_rows, n_columns, seed):
    X = np.random.default_rng(seed).standard_normal((n_rows, n_columns))
    return X, (X[:, 0] > 0) ^ (X[:, 1] > 0)


def best_f_prefix(X, y, model, seed):
    order = np.argsort(-f_regression(X, y)[0])
    sizes = np.unique(np.geomspace(1, X.shape[1], 25).round().astype(int))
    return order[: max(sizes, key=lambda size: cross_val_score(model(), X[:, order[:size]], y).mean())]


def lasso(X, y, model, seed):
    return np.flatnonzero(LassoCV().fit(X, y).coef_)


def auto(X, y, model, seed):
    name = "linear" if model is LinearRegression else "knn"
    return FeatureSelector(name, random_state=seed).fit(X, y).get_support(indices=True)


METHODS = {
    "auto": auto,
    "all": lambda X, *_: np.arange(X.shape[1]),
    "F prefix": best_f_prefix,
    "lasso": lasso,
}
PROBLEMS = (
    (linear, 200, 100, LinearRegression),
    (linear, 100, 1000, LinearRegression),
    (correlated, 200, 100, LinearRegression),
    (correlated, 200, 100, KNeighborsRegressor),
    (friedman, 400, 100, KNeighborsRegressor),
    (product, 600, 30, KNeighborsRegressor),
)
SIZING_PARTS = ("price", "smoothing", "margin", "flattery", "plain-ranking", "pruning")
SIZING_PROBLEMS = (
    (needles, 80, 2000, KNeighborsClassifier),
    (needles, 200, 3000, KNeighborsClassifier),
    (needles, 200, 50, KNeighborsClassifier),
    (weak, 800, 20, KNeighborsClassifier),
    (xor, 300, 60, KNeighborsClassifier),
    (copies, 300, 50, LinearRegression),
    (linear, 100, 1000, LinearRegression),
)


def trial(method, make, n_rows, n_columns, model, seed):
    X, y = make(n_rows + N_TEST_ROWS, n_columns, seed)
    X = MinMaxScaler().fit(X[:n_rows]).transform(X)
    columns = method(X[:n_rows], y[:n_rows], model, seed)
    score = model().fit(X[:n_rows, columns], y[:n_rows]).score(X[n_rows:, columns], y[n_rows:])
    return score, (columns < N_PLANTED).sum(), (columns >= N_PLANTED).sum()


def rows():
    for problem in PROBLEMS:
        make, n_rows, n_columns, model = problem
        means = [
            np.mean([trial(method, *problem, seed) for seed in SEEDS], axis=0) for method in METHODS.values()
        ]
        cells = [f"{r2:.3f} ({found:.1f} + {others:.1f})" for r2, found, others in means]
        yield (
            f"{make.__name__}, {n_rows} x {n_columns:,}",
            "linear" if model is LinearRegression else "5-NN",
            *cells,
        )


def sizing_rows():
    for problem in SIZING_PROBLEMS:
        make, n_rows, n_columns, _ = problem
        cells = []
        for setting in (nullcontext(), *map(switched_off, SIZING_PARTS)):
            with setting:
                score, found, others = np.mean([trial(auto, *problem, seed) for seed in SEEDS], axis=0)
            cells.append(f"{score:.3f} ({found + others:.1f})")
        yield f"{make.__name__}, {n_rows} x {n_columns:,}", *cells


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        show("Held-out R² (planted + other columns chosen)", ("Problem", "Model", *METHODS), rows())
        header = ("Problem", "auto", *(f"No {part}" for part in SIZING_PARTS))
        show("Held-out accuracy or R² (columns chosen)", header, sizing_rows())
