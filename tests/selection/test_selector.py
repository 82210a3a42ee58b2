import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
    check_set_output_transform_pandas,
    check_set_output_transform_polars,
    check_transformer_get_feature_names_out_pandas,
)

from swarmsift import KNN, FeatureSelector, SubsetScorer
from swarmsift.search import PSOCO1
from tests.selection.tables import chosen, mixed, planted


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("settings", [{}, {"search": "bat", "estimator": "nb", "max_evals": 10}])
def test_passes_scikit_learns_checks(settings):
    results = check_estimator(FeatureSelector(**settings), on_fail=None)
    assert len(results) > 30
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "check",
    [
        check_dataframe_column_names_consistency,
        check_set_output_transform_pandas,
        check_set_output_transform_polars,
        check_transformer_get_feature_names_out_pandas,
    ],
)
def test_passes_the_checks_on_frames(check):
    check("FeatureSelector", FeatureSelector(search="forward"))


@pytest.mark.parametrize("search", ["auto", "forward", "exhaustive", PSOCO1(swarm_size=10)])
@pytest.mark.parametrize("seed", range(3))
def test_finds_planted_columns(search, seed):
    X, y = planted(seed=seed)
    assert chosen(FeatureSelector(search=search, max_features=2, random_state=seed).fit(X, y)) == ["c0", "c1"]


@pytest.mark.parametrize(
    "convert", [np.asarray, sparse.csr_array, sparse.coo_matrix, lambda X: pl.DataFrame(X.to_dict("list"))]
)
def test_every_container_gives_one_answer(convert):
    X, y = planted()
    expected = FeatureSelector(random_state=0).fit(X, y)
    selector = FeatureSelector(random_state=0).fit(convert(X), y.to_numpy())
    reduced = selector.transform(convert(X))
    assert selector.search_score_ == expected.search_score_
    assert np.array_equal(
        reduced.toarray() if sparse.issparse(reduced) else reduced, X.loc[:, expected.support_]
    )


def test_a_frame_with_text_keeps_its_types():
    X, y = mixed()
    selector = FeatureSelector(include=["town", "size"], max_features=2).fit(X, y)
    pd.testing.assert_frame_equal(selector.transform(X), X[["size", "town"]])
    polars = pl.DataFrame(X.astype(object).where(X.notna(), None).to_dict("list"))
    assert selector.fit(polars, y).transform(polars).equals(polars.select("size", "town"))


def test_works_in_a_grid_search():
    X, y = planted()
    pipeline = make_pipeline(FeatureSelector(search="forward"), LogisticRegression()).set_output(
        transform="pandas"
    )
    search = GridSearchCV(pipeline, {"featureselector__max_features": [1, 2]}, cv=3, scoring="neg_log_loss")
    assert search.fit(X, y).best_estimator_[-1].feature_names_in_.tolist() == ["c0", "c1"]


def test_front_gives_any_size_without_a_search():
    X, y = planted(columns=5)
    selector = FeatureSelector(search="exhaustive", exclude="c2").fit(X, y)
    scorer = SubsetScorer(X, y)
    assert list(selector.front_) == [1, 2, 3, 4]
    for size, (support, score) in selector.front_.items():
        other = selector.with_size(size)
        assert other.transform(X).shape[1] == support.sum() == size
        assert other.search_score_ == score == scorer.score(support)[0]
        assert not support[2]
    assert selector.search_score_ == max(selector.front_.scores.values())
    with pytest.raises(ValueError, match="nearest sizes are 1, 2, 3, 4"):
        selector.with_size(5)


def test_the_grid_point_is_chosen_with_the_columns():
    X, y = planted(columns=4, shift=1)
    tuned = FeatureSelector(search="exhaustive", param_grid={"k": [1, 15]}).fit(X, y)
    alone = {k: FeatureSelector(KNN(k), "exhaustive").fit(X, y).search_score_ for k in (1, 15)}
    assert tuned.search_score_ == max(alone.values())
    assert tuned.best_params_ == {"k": max(alone, key=alone.get)}


@pytest.mark.parametrize("prefilter", [2, 0.1, SelectKBest(k=2)])
def test_prefilter_narrows_the_search(prefilter):
    X, y = planted(columns=20)
    selector = FeatureSelector(search="exhaustive", prefilter=prefilter, include="c9").fit(X, y)
    assert chosen(selector) == ["c0", "c1", "c9"]
    assert selector.n_evals_ == 4


def test_unlabelled_rows_are_skipped_and_given_splits_follow():
    X, y = planted(columns=4)
    y = y.where(np.arange(120) % 7 > 0)
    folds = np.arange(120) % 3
    selector = FeatureSelector("nb", "exhaustive", cv=PredefinedSplit(folds)).fit(X, y)
    kept = y.notna().to_numpy()
    scorer = SubsetScorer(X[kept], y[kept], "nb", PredefinedSplit(folds[kept]))
    assert selector.search_score_ == scorer.score(selector.support_)[0]


@pytest.mark.parametrize(
    ("settings", "task"),
    [
        ({}, "classification"),
        ({"scoring": "r2"}, "regression"),
        ({"estimator": Ridge()}, "regression"),
        ({"task": "regression"}, "regression"),
    ],
)
def test_the_task_follows_the_model_and_the_metric(settings, task):
    X, y = planted(columns=3)
    assert FeatureSelector(search="forward", **settings).fit(X, y + (X.c0 > 1)).task_ == task


def test_the_reported_seed_repeats_an_unseeded_fit():
    X, y = planted(columns=20, shift=0.5)
    settings = {"search": "bpso", "cv": KFold(3, shuffle=True), "max_evals": 60}
    first = FeatureSelector(**settings).fit(X, y)
    second = FeatureSelector(**settings, random_state=first.seed_).fit(X, y)
    assert (chosen(first), first.search_score_) == (chosen(second), second.search_score_)


def test_a_callback_sees_input_columns_and_can_stop():
    X, y = planted()
    seen = []
    selector = FeatureSelector(search="bpso", exclude=[0], callback=lambda p: seen.append(p) or True).fit(
        X, y
    )
    assert selector.stop_reason_ == "callback"
    assert np.array_equal(seen[0].best, selector.support_)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"search": "pso1"}, "Unknown search"),
        ({"identifiers": "yes"}, "identifiers must be"),
        ({"min_features": 9}, "only 8 columns"),
        ({"min_features": 3, "max_features": 2}, "above max_features"),
        ({"min_features": "two"}, "min_features must be"),
        ({"prefilter": -1}, "prefilter must be"),
        ({"max_cost": 3}, "needs costs"),
        ({"random_state": -1}, "random_state must be"),
        ({"device": "cuda:99"}, "not available"),
    ],
)
def test_bad_settings_get_one_line(settings, message):
    with pytest.raises(ValueError, match=message) as error:
        FeatureSelector(**settings).fit(*planted())
    assert "\n" not in str(error.value)


def test_a_misspelt_fit_argument_is_refused():
    with pytest.raises(TypeError, match="not weights"):
        FeatureSelector().fit(*planted(), weights=np.ones(120))


def test_a_search_interrupted_before_any_comparison_says_that_it_guessed():
    calls = []

    def scoring(model, X, y):
        calls.append(None)
        if len(calls) == 1:
            raise KeyboardInterrupt
        return model.score(X, y)

    X = np.random.default_rng(0).normal(size=(20, 4))
    with pytest.warns(UserWarning, match="interrupted; the choice is a mere guess"):
        FeatureSelector(search="random", cv=2, scoring=scoring, random_state=0).fit(X, X[:, 0] > 0)


def test_dqipso_tunes_the_model_between_the_grids_points():
    X, y = planted(shift=1)
    settings = {"scoring": "neg_log_loss", "param_grid": {"C": [0.001, 10.0]}, "cv": KFold(3)}
    selector = FeatureSelector("logistic", "dqipso", **settings, max_evals=60, random_state=0).fit(X, y)
    assert 0.001 < selector.best_params_["C"] < 10
    settings["param_grid"] = {"C": [selector.best_params_["C"]]}
    assert SubsetScorer(X, y, "logistic", **settings).score(selector.support_) == selector.search_score_


@pytest.mark.parametrize(("bound", "size"), [({"exclude": ["c3"]}, 4), ({"include": ["c2", "c3"]}, 1)])
def test_another_size_never_overrules_include_or_exclude(bound, size):
    selector = FeatureSelector(random_state=0, **bound).fit(*planted(columns=4))
    with pytest.raises(ValueError, match="No subset"):
        selector.with_size(size)
