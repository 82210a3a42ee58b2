import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from swarmsift import Boosting, FeatureSelector, PenalisedLinear, SubsetScorer
from swarmsift.data import Dataset
from swarmsift.models.boosting.booster import Booster, EnsembleSize
from tests.selection.tables import mixed, planted

FOLDS = KFold(3, shuffle=True, random_state=0)


def plain_boosting(bins, truth, weights, start, shape, is_logistic):
    """Newton boosting, leaf by leaf, trying every split on the rows themselves."""
    evidence = np.repeat(start[:, None], bins.shape[1], axis=1)
    for _ in range(shape.n_rounds):
        odds = np.exp(evidence)
        mean = odds / (odds.sum(axis=0) + (len(start) == 1)) if is_logistic else evidence.copy()
        for line in range(len(start)):
            g = weights * (truth[line] - mean[line])
            h = weights * (mean[line] * (1 - mean[line]) if is_logistic else 1)
            for rows in plain_tree(bins, g, h, shape):
                step = g[rows].sum() / (h[rows].sum() + shape.l2)
                evidence[line, rows] += shape.rate * (np.clip(step, -4, 4) if is_logistic else step)
    return evidence


def plain_tree(bins, g, h, shape):
    def worth(rows):
        return g[rows].sum() ** 2 / (h[rows].sum() + shape.l2)

    leaves = [(np.arange(len(g)), 0)]
    while len(leaves) < shape.max_leaves:
        splits = [
            (worth(rows[goes]) + worth(rows[~goes]) - worth(rows), at, rows[goes], rows[~goes], depth + 1)
            for at, (rows, depth) in enumerate(leaves)
            if depth < shape.max_depth and len(rows) >= 2 * shape.min_rows
            for line in bins[:, rows]
            for goes in (line > edge for edge in np.unique(line)[:-1])
            if min(h[rows[goes]].sum(), h[rows[~goes]].sum()) >= h[rows].mean() * shape.min_rows
        ]
        gain, at, right, left, depth = max(splits, key=lambda split: split[0], default=[0] * 5)
        if gain <= 0:
            break
        leaves[at : at + 1] = [(left, depth), (right, depth)]
    return [rows for rows, _ in leaves]


@pytest.mark.parametrize("seed", range(12))
def test_the_kernel_grows_the_trees_of_a_plain_booster(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(150, 1 + seed % 6))
    amount = np.sin(2 * X[:, 0]) + X[:, -1] * X[:, 0] + 0.3 * rng.normal(size=150)
    y = [amount, amount > 0, np.digitize(amount, [-0.5, 0.5])][seed % 3]
    X[rng.random(X.shape) < 0.05] = np.nan
    booster = Booster(Dataset.of(X, y, sample_weight=rng.uniform(0.5, 2, 150)), None, 16, seed)
    shape = EnsembleSize(4, 0.5, max_leaves=3 + seed % 4, max_depth=2 + seed % 2, min_rows=8, l2=1.0)
    evidence = booster.blank_evidence()
    booster.grow(np.arange(X.shape[1]), shape, evidence)
    expected = plain_boosting(
        booster.bins, booster.truth, booster.weights, booster.loss.start, shape, seed % 3 > 0
    )
    assert evidence == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("model", [Boosting(max_iter=20, random_state=0), PenalisedLinear()], ids=repr)
@pytest.mark.parametrize("scoring", ["neg_log_loss", "accuracy", "r2"])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_subset_scores_as_the_model_fitted_on_it(model, scoring, n_jobs):
    X, y = mixed(150)
    y = (y == "sick") + X["noise"].fillna(0) if scoring == "r2" else y.where(X["noise"] < 1, "other")
    weights, masks = np.linspace(0.5, 2, 150), np.array([[1, 1, 1, 1], [1, 0, 0, 1], [0, 1, 1, 0]], bool)
    X = X.astype({"colour": "category"})
    scorer = SubsetScorer(X, y, model, cv=FOLDS, scoring=scoring, sample_weight=weights, n_jobs=n_jobs)
    for mask, score in zip(masks, scorer.score(masks), strict=True):
        part, scores = X.loc[:, mask], []
        for train, test in FOLDS.split(X):
            fitted = clone(model).fit(part.iloc[train], y.iloc[train], weights[train])
            scores.append(
                get_scorer(scoring)(fitted, part.iloc[test], y.iloc[test], sample_weight=weights[test])
            )
        assert score == pytest.approx(np.mean(scores), abs=1e-6)


def test_splits_found_on_a_window_of_a_long_table_are_as_good():
    X, y = make_friedman1(14_000, noise=1, random_state=0)
    ours, theirs = (
        model.fit(X[:10_000], y[:10_000]).score(X[10_000:], y[10_000:])
        for model in (Boosting(), HistGradientBoostingRegressor(max_leaf_nodes=15, learning_rate=0.08))
    )
    assert ours > theirs - 0.01


def test_a_gap_and_a_level_are_told_apart_from_values():
    rng = np.random.default_rng(0)
    level, is_gap = rng.integers(12, size=600), rng.random(600) < 0.3
    X = pd.DataFrame({"level": pd.Categorical(level), "dose": np.where(is_gap, np.nan, rng.normal(size=600))})
    y = (level % 3 == 0) & ~is_gap
    assert Boosting().fit(X[:400], y[:400]).score(X[400:], y[400:]) == 1


@pytest.mark.parametrize(
    "grid",
    [
        {"max_depth": [2, None]},
        {"learning_rate": [0.1, 0.3]},
        {"max_iter": [5]},
        {"class_weight": ["balanced"]},
    ],
)
def test_the_parameters_of_scikit_learns_booster_can_be_tuned(grid):
    selector = FeatureSelector("boosting", "forward", param_grid=grid, cv=2, max_features=1, random_state=0)
    assert selector.fit(*planted(60, 2)).best_params_.keys() == grid.keys()


@pytest.mark.parametrize("wrong", [{"max_iter": 0}, {"learning_rate": "fast"}, {"max_depth": 1.5}])
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Boosting(**wrong).fit(*planted())


@pytest.mark.parametrize(("rate", "rounds", "hasty_rounds"), [(0.08, 100, 40), (0.5, 10, 10), (0, 10, 1)])
def test_the_hastened_booster_goes_as_far_in_fewer_steps(rate, rounds, hasty_rounds):
    hasty = Boosting(rate, rounds, max_depth=3).hastened()
    assert (hasty.max_iter, hasty.max_depth) == (hasty_rounds, 3)
    assert hasty.max_iter * hasty.learning_rate == pytest.approx(rate * rounds)


def test_threads_do_not_change_the_ranking():
    X, y = make_friedman1(1500, 12, random_state=0)
    one, two = (FeatureSelector("boosting", n_jobs=n_jobs, random_state=0).fit(X, y) for n_jobs in (1, 2))
    assert one.ranking_.tolist() == two.ranking_.tolist()


def test_scikit_learns_booster_inherits_the_settings():
    other = Boosting(max_iter=7, max_depth=2).for_grid({"class_weight"}, "classification").estimator
    assert (other.max_iter, other.max_depth) == (7, 2)


def test_a_built_in_model_in_a_pipeline_leaves_the_task_to_the_target():
    X, y = make_friedman1(100, random_state=0)
    assert SubsetScorer(X, y, make_pipeline(StandardScaler(), PenalisedLinear())).score([True] * 10)[0] > 0.5


def test_a_refit_on_amounts_forgets_the_classes():
    X, y = make_friedman1(100, random_state=0)
    model = Boosting().fit(X, y > 14).fit(X, y)
    assert not hasattr(model, "classes_")
    with pytest.raises(ValueError, match="no probabilities"):
        model.predict_proba(X)
