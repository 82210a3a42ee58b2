"""Users' own models: their settings follow each subset, and every column gets its chance."""

import importlib
import pickle
import sys
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from swarmsift import FeatureSelector, SubsetScorer, assess
from swarmsift.cli import main
from swarmsift.data import Dataset
from swarmsift.data.timeline import Timeline
from swarmsift.models import make_model
from swarmsift.models.estimator import trees

FOLDS = KFold(2, shuffle=True, random_state=0)
RNG = np.random.default_rng(0)
N = 240
NUMBERS = pd.DataFrame(
    {
        "noise": RNG.integers(0, 4, N),
        "up": RNG.normal(size=N),
        "code": RNG.integers(0, 6, N),
        "down": RNG.normal(size=N),
    }
)
Y = (NUMBERS["up"] - NUMBERS["down"] + 2 * (NUMBERS["code"] % 2) + RNG.normal(size=N) > 1).astype(int)
KEPT, MASK = ["up", "code", "down"], [False, True, True, True]

CITY = RNG.choice(["Oslo", "Łódź", "a, b", "Rome"], N)
MIXED = pd.DataFrame(
    {
        "noise": RNG.normal(size=N),
        "city": np.where(RNG.random(N) < 0.03, None, CITY),
        "dose [mg]": RNG.normal(size=N),
        "dose _mg_": RNG.normal(size=N),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(0, 300, N), "D"),
    }
)
ANSWER = np.where(np.isin(CITY, ["Oslo", "Rome"]) & (MIXED["dose [mg]"] > -0.5), "yes", "no")


def light(**settings):
    return LGBMClassifier(
        n_estimators=10, learning_rate=0.3, min_child_samples=5, min_data_per_group=5, n_jobs=1, **settings
    )


def extreme(**settings):
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=10, n_jobs=1, **settings)


def cat(**settings):
    return pytest.importorskip("catboost").CatBoostClassifier(
        iterations=10, depth=3, learning_rate=0.5, **settings
    )


def histogram(**settings):
    return HistGradientBoostingClassifier(max_iter=8, learning_rate=0.4, min_samples_leaf=5, **settings)


def forest(**settings):
    if not settings.keys() <= RandomForestClassifier().get_params().keys():
        pytest.skip("this scikit-learn's forests take no categories")
    return RandomForestClassifier(8, random_state=0, **settings)


def classic():
    return GradientBoostingClassifier(n_estimators=10, learning_rate=0.4)


def adaptive():
    return AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), n_estimators=3)


def engine(module):
    return pytest.importorskip(f"feature_engine.{module}")


def ours(model, X=NUMBERS, mask=MASK):
    scorer = SubsetScorer(X, Y, model, FOLDS, "neg_log_loss")
    score = scorer.score([mask])[0]
    assert scorer.first_failure is None
    return score


def theirs(model, X=NUMBERS[KEPT]):
    """Without `clone`, which refuses CatBoost."""
    losses = []
    for train, test in FOLDS.split(X):
        fitted = pickle.loads(pickle.dumps(model)).fit(X.iloc[train], Y[train])
        losses.append(log_loss(Y[test], fitted.predict_proba(X.iloc[test])))
    return pytest.approx(-np.mean(losses), rel=1e-5)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("make", "name", "whole", "part"),
    [
        (histogram, "categorical_features", [0, 2], [1]),
        (histogram, "categorical_features", ["noise", "code"], ["code"]),
        (histogram, "categorical_features", np.array([True, False, True, False]), [1]),
        (histogram, "categorical_features", ["noise"], None),
        (histogram, "monotonic_cst", [1, 1, 0, -1], [1, 0, -1]),
        (histogram, "monotonic_cst", {"noise": 1, "down": 1}, {"down": 1}),
        (histogram, "interaction_cst", [{0}, {1, 3}], [{0, 2}]),
        (forest, "categorical_features", ["noise", "code"], ["code"]),
        (forest, "monotonic_cst", [1, 1, 0, -1], [1, 0, -1]),
        (light, "monotone_constraints", [1, 1, 0, -1], [1, 0, -1]),
        (light, "mc", "1,1,0,-1", [1, 0, -1]),
        (light, "categorical_feature", [0, 2], [1]),
        (light, "categorical_feature", "name:noise,code", [1]),
        (light, "interaction_constraints", [[0, 1], [2, 3]], [[0], [1, 2]]),
        (light, "interaction_constraints", "[0,1],[2,3]", [[0], [1, 2]]),
        (light, "feature_contri", [1, 0.1, 1, 0.5], [0.1, 1, 0.5]),
        (extreme, "monotone_constraints", "(1,1,0,-1)", (1, 0, -1)),
        (extreme, "monotone_constraints", {"noise": 1, "down": 1}, {"down": 1}),
        (extreme, "interaction_constraints", "[[0, 1], [2, 3]]", "[[0], [1, 2]]"),
        (extreme, "interaction_constraints", [["noise", "up"], ["code", "down"]], "[[0], [1, 2]]"),
        (extreme, "feature_types", ["c", "q", "c", "q"], ["q", "c", "q"]),
        (cat, "cat_features", [0, 2], [1]),
        (cat, "cat_features", ["noise", "code"], ["code"]),
        (cat, "ignored_features", [0, 3], [2]),
        (cat, "monotone_constraints", "0:1,down:1", {"down": 1}),
        (cat, "monotone_constraints", [1, 1, 0, -1], [1, 0, -1]),
        (cat, "feature_weights", {0: 2.0, 1: 0.1}, {0: 0.1}),
    ],
    ids=lambda value: getattr(value, "__name__", str(value)),
)
def test_settings_follow_the_subset(make, name, whole, part):
    assert ours(make(**{name: whole})) == theirs(make(**{name: part}))


def test_positions_follow_the_subset_of_an_array():
    model, expected = histogram(categorical_features=[0, 2]), histogram(categorical_features=[1])
    assert ours(model, NUMBERS.to_numpy()) == theirs(expected)


def encoded(columns, model, **encoder):
    return make_pipeline(
        make_column_transformer((OrdinalEncoder(**encoder), columns), remainder="passthrough"), model
    )


def filled(model):
    return make_pipeline(SimpleImputer(), model)


NESTED = {
    "after a scaler": lambda kept: make_pipeline(
        StandardScaler(), histogram(monotonic_cst=[1, 1, 0, -1][kept:])
    ),
    "after an imputer": lambda kept: filled(light(monotone_constraints=[1, 1, 0, -1][kept:])),
    "after a reordering": lambda kept: encoded(
        ["noise", "code"][kept:], histogram(categorical_features=[0, 1][: 2 - kept])
    ),
    "by a derived name": lambda kept: encoded(
        ["noise", "code"][kept:],
        histogram(categorical_features=["ordinalencoder__noise", "ordinalencoder__code"][kept:]),
    ).set_output(transform="pandas"),
    "inside a branch": lambda kept: encoded(
        ["noise", "code"][kept:], LogisticRegression(), categories=[[*range(4)], [*range(6)]][kept:]
    ),
    "in a later transformer": lambda kept: filled(encoded([[0, 2], [1]][kept], LogisticRegression())),
    "in a calibrator": lambda kept: CalibratedClassifierCV(
        light(monotone_constraints=[1, 1, 0, -1][kept:]), cv=2
    ),
    "in a grid": lambda kept: GridSearchCV(histogram(), {"monotonic_cst": [[1, 1, 0, -1][kept:]]}, cv=2),
    "variables": lambda kept: make_pipeline(
        engine("encoding").OneHotEncoder(variables=["noise", "code"][kept:], ignore_format=True),
        LogisticRegression(),
    ),
    "no variable left": lambda kept: make_pipeline(
        *[engine("outliers").Winsorizer(variables="noise")][kept:], LogisticRegression()
    ),
    "too few to combine": lambda kept: make_pipeline(
        *[engine("creation").MathFeatures(["noise", "up"], "sum")][kept:], LogisticRegression()
    ),
    "no variable of its type": lambda kept: make_pipeline(
        *[engine("encoding").OneHotEncoder()][kept:], LogisticRegression()
    ),
    "a user's own step": lambda kept: make_pipeline(Squared(["noise", "up"][kept:]), LogisticRegression()),
}


class Squared(TransformerMixin, BaseEstimator):
    def __init__(self, which):
        self.which = which

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X.assign(**{name: X[name] ** 2 for name in self.which})


@pytest.mark.parametrize("where", NESTED)
def test_settings_follow_the_subset_inside_other_estimators(where):
    model = NESTED[where](0)
    before = repr(model)
    assert ours(model) == theirs(NESTED[where](1))
    assert repr(model) == before


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (
            make_pipeline(FunctionTransformer(lambda X: X.assign(more=X["noise"])), LogisticRegression()),
            "'noise'",
        ),
        (
            make_pipeline(FunctionTransformer(np.fliplr), histogram(monotonic_cst=[1, 0, 0, 0])),
            "monotonic_cst",
        ),
        (
            make_pipeline(FunctionTransformer(lambda X: X.iloc[:, [0, 1]]), LogisticRegression()),
            "by position",
        ),
        (light(forcedsplits_filename="splits.json"), "forcedsplits_filename"),
        (histogram(monotonic_cst=[1, 0]), "2 entries for 4 columns"),
    ],
    ids=["code", "unnamed output", "position", "file", "length"],
)
def test_what_cannot_follow_is_an_error_and_forces_no_column(model, named):
    with pytest.raises(ValueError, match=named):
        FeatureSelector(model, "exhaustive", FOLDS, max_features=2).fit(NUMBERS, Y)


@pytest.mark.parametrize(("make", "setting"), [(histogram, "categorical_features"), (cat, "cat_features")])
def test_a_named_noise_column_is_not_forced_into_an_assessment(make, setting):
    selector = FeatureSelector(make(**{setting: ["noise", "code"]}), cv=2, random_state=0)
    result = assess(selector, NUMBERS, Y, cv=2)
    assert sorted(result.selected) == sorted(KEPT) and not result.notes
    assert all(np.isfinite(column.loss) for column in result.columns)
    assert np.mean(result.model.predict(NUMBERS.iloc[:, ::-1]) == Y) > 0.8


def after_a_step(make):
    return lambda: make_pipeline(FunctionTransformer(), make())


def calibrated():
    return CalibratedClassifierCV(cat(cat_features=["city"]), cv=2)


def stacked():
    return StackingClassifier([("light", light())], cv=2)


@pytest.mark.parametrize("make", [calibrated, stacked])
def test_a_booster_inside_an_ensemble_takes_text(make):
    assert SubsetScorer(MIXED, ANSWER, make(), FOLDS, "roc_auc").score([[0, 1, 1, 0, 0]]) > 0.95


def test_lightgbm_may_weigh_a_class_that_a_fold_lacks():
    y, model = np.r_[["rare"], ANSWER[1:]], light(class_weight={"yes": 1, "no": 1, "rare": 5})
    assert SubsetScorer(MIXED, y, model, FOLDS).score([[0, 1, 1, 0, 0]]) > 0.9


def tuned():
    return GridSearchCV(light(), {"num_leaves": [4]}, cv=2)


@pytest.mark.parametrize(
    "make",
    [
        light,
        extreme,
        cat,
        histogram,
        forest,
        classic,
        adaptive,
        tuned,
        after_a_step(extreme),
        after_a_step(cat),
    ],
)
def test_text_odd_names_and_labels_compete_and_predict(make, capfd, tmp_path):
    result = assess(FeatureSelector(make(), cv=2, max_features=2, random_state=0), MIXED, ANSWER, cv=2)
    assert {"city", "dose [mg]"} == set(result.selected) and not result.notes
    assert result.score > 0.9 and result.baseline_score > 0.8
    model = pickle.loads(pickle.dumps(result.model))
    new = pd.DataFrame({"dose [mg]": [1.0, 1.0, -2.0, 1.0], "city": ["Rome", "Łódź", "Rome", "Bern"]})
    for frame in (new, new.astype({"city": "category"}), pl.DataFrame(new.to_dict("list"))):
        assert model.predict(frame)[:3].tolist() == ["yes", "no", "no"]
    assert capfd.readouterr() == ("", "") and not any(tmp_path.iterdir())


def test_constraints_by_name_survive_the_renaming_of_a_column():
    X = NUMBERS.rename(columns={"down": "down [cm]"})
    assert ours(extreme(monotone_constraints={"down [cm]": 1}), X) == theirs(
        extreme(monotone_constraints={"down": 1})
    )


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("make", [light, extreme, histogram, forest])
def test_a_categorical_that_the_model_takes_is_scored_as_it_would_be(make, ordered):
    X = NUMBERS.astype(
        {"code": pd.CategoricalDtype([1, 0, 2, 3, 5, 4] if make is not histogram else range(6), ordered)}
    )
    assert ours(make(), X) == theirs(make(), X[KEPT])


def test_a_column_with_more_levels_than_the_model_takes_keeps_its_commonest():
    levels = np.where(np.arange(N) % 4, np.where(Y, "a", "b"), [f"rare {row}" for row in range(N)])
    assert ours(histogram(max_bins=8), pd.DataFrame({"kind": levels}), [True]) > -0.4


@pytest.mark.parametrize("settings", [{}, {"objective": "multi:softprob", "num_class": 3}], ids=str)
@pytest.mark.parametrize("labels", [("a", "b", "c"), (0, 1, 2), (3, 5, 9)], ids=str)
def test_xgboost_takes_any_labels_and_a_fold_that_lacks_a_class(labels, settings):
    y = np.where(NUMBERS["up"] > 0, labels[2], labels[0])
    y[0] = labels[1]
    for scoring in ("accuracy", lambda model, X, y: np.mean(model.predict(X) == y)):
        assert SubsetScorer(NUMBERS, y, extreme(**settings), FOLDS, scoring).score([MASK]) > 0.95


@pytest.mark.parametrize(
    ("model", "form"),
    [
        (CategoricalNB(), lambda codes: codes),
        (make_pipeline(OrdinalEncoder(), CategoricalNB()), lambda codes: pd.DataFrame(codes / 2)),
        (
            make_pipeline(OneHotEncoder(), LogisticRegression()),
            lambda codes: pd.DataFrame(np.array([*"abcdefghij"])[codes]),
        ),
        (
            make_pipeline(OneHotEncoder(), LogisticRegression()),
            lambda codes: pl.DataFrame(np.array([*"abcdefghij"])[codes]),
        ),
    ],
    ids=["codes", "fractions", "text", "polars"],
)
def test_a_level_that_one_fold_lacks_does_not_lose_the_column(model, form):
    codes = np.random.default_rng(1).integers(0, 4, (N, 3))
    y = codes[:, 1] % 2
    codes[0, 1] = 8
    result = assess(FeatureSelector(model, "exhaustive", 2, max_features=1), form(codes), y, 2, 0)
    assert result.support.tolist() == [False, True, False] and result.score > 0.98
    assert not any("failed" in note for note in result.notes)
    codes[0, 1] = 9
    assert (result.model.predict(form(codes))[1:] == y[1:]).all()
    by_scorer = SubsetScorer(form(codes), y, model, 2, lambda model, X, y: model.score(X, y))
    assert by_scorer.score([[0, 1, 0]]) > 0.98


def test_only_the_column_that_raises_has_its_unseen_values_replaced():
    X = pd.DataFrame({"kind": [*"ab"] * 20, "size": np.arange(40) // 2})
    model = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough"), LogisticRegression()
    )
    delivered = assess(
        FeatureSelector(model, min_features=2, dependence="ignore"), X, X["size"] > 9, cv=None
    ).model
    assert delivered.predict(pd.DataFrame({"kind": ["new", "new"], "size": [99, -99]})).tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    "wrap", [lambda model: model, lambda model: encoded(["city"], model)], ids=["bare", "pipeline"]
)
@pytest.mark.parametrize(
    ("make", "rounds", "best"),
    [
        (light, "n_estimators", "best_iteration_"),
        (extreme, "n_estimators", "best_iteration"),
        (cat, "iterations", "best_iteration_"),
    ],
)
def test_a_booster_with_early_stopping_gets_validation_rows(make, rounds, best, wrap, capfd):
    model = wrap(make(early_stopping_rounds=3).set_params(**{rounds: 5000}))
    selector = FeatureSelector(model, cv=2, exclude="day", random_state=0)
    result = assess(selector, MIXED, ANSWER, cv=None, sample_weight=1 + np.arange(N) % 2)
    fitted = result.model.estimator_
    assert "city" in result.selected and not result.notes
    assert 0 < getattr(fitted[-1] if hasattr(fitted, "steps") else fitted, best) < 500
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("by", ["groups", "time"])
def test_validation_rows_are_whole_groups_or_the_latest(by, monkeypatch):
    seen, real = [], trees.validation_arguments
    monkeypatch.setattr(trees, "validation_arguments", lambda *given: seen.append(given[1]) or real(*given))
    unit = np.arange(N) // 6
    data = Dataset.of(unit[:, None], NUMBERS["up"], groups=unit if by == "groups" else None)
    data = data if by == "groups" else replace(data, timeline=Timeline.of(unit))
    make_model(LGBMRegressor(early_stopping_round=2), data.target).train(data)
    units, counts = np.unique(seen[0], return_counts=True)
    assert counts.tolist() == [6] * 8 and (by == "groups" or units.min() == 32)


def test_a_model_gets_one_thread_beside_other_workers():
    def threads(model, n_jobs):
        with joblib.parallel_config("threading"):
            return SubsetScorer(NUMBERS, Y, model, FOLDS, lambda m, X, y: m.n_jobs, n_jobs=n_jobs).score(
                [MASK]
            )[0]

    assert [threads(forest(n_jobs=2), n_jobs) for n_jobs in (1, 2)] == [2, 1]
    assert [threads(LGBMClassifier(n_estimators=1, num_threads=2), n_jobs) for n_jobs in (1, 2)] == [2, 1]
    assert threads(LGBMClassifier(n_estimators=1), 1) == 1


def test_the_users_trees_settle_only_a_few_finalists():
    fits = []

    class Counted(LGBMClassifier):
        def fit(self, X, y):
            fits.append(X.shape[1])
            return super().fit(X, y)

    X = NUMBERS.join(pd.DataFrame(np.random.default_rng(2).normal(size=(N, 40))).add_prefix("more"))
    selector = FeatureSelector(Counted(n_estimators=20), cv=3, random_state=0).fit(X, Y)
    assert set(KEPT) <= set(selector.get_feature_names_out()) and len(fits) <= 4 * 3


def test_the_guide_does_not_count_on_a_column_that_the_pipeline_drops():
    model = make_pipeline(make_column_transformer(("passthrough", ["noise", "code", "down"])), light())
    selector = FeatureSelector(model, cv=2, random_state=0).fit(NUMBERS, Y)
    assert selector.get_feature_names_out().tolist() == ["code", "down"]


@pytest.mark.parametrize("name", ["lightgbm", "xgboost"])
def test_a_library_by_name(name, capsys):
    pytest.importorskip(name)
    MIXED.assign(answer=ANSWER).to_csv("table.csv", index=False)
    with pytest.raises(SystemExit) as stop:
        main(["select", "table.csv", "--target", "answer", "--model", name, "--cv", "2", "--jobs", "1"])
    output = capsys.readouterr().out
    assert stop.value.code == 0 and "city" in output and "dose [mg]" in output


@pytest.mark.parametrize("name", ["lightgbm", "xgboost"])
def test_a_library_that_is_not_installed_is_named_before_the_file_is_read(
    name, capsys, monkeypatch, tmp_path
):
    monkeypatch.setitem(sys.modules, name, None)
    (tmp_path / "empty.csv").touch()
    with pytest.raises(SystemExit) as stop:
        main(["select", "empty.csv", "--model", name])
    assert stop.value.code and f"pip install {name}" in " ".join(capsys.readouterr().err.split())


def cohort():
    rng = np.random.default_rng(3)
    X = pd.DataFrame(rng.normal(size=(150, 6))).add_prefix("gene")
    time, end = rng.exponential(np.exp(X["gene4"] - X["gene1"])), rng.exponential(3, 150)
    return X, np.rec.fromarrays([time < end, np.minimum(time, end)], names="died,months")


@pytest.mark.parametrize(
    ("name", "setting"), [("CoxPHSurvivalAnalysis", "alpha"), ("CoxnetSurvivalAnalysis", "penalty_factor")]
)
def test_scikit_survivals_models(name, setting):
    pytest.importorskip("sksurv")
    kind, (X, y) = getattr(importlib.import_module("sksurv.linear_model"), name), cohort()
    penalties, mask = np.arange(1.0, 7), np.arange(6) % 3 == 1
    expected = cross_val_score(kind(**{setting: penalties[mask]}), X.loc[:, mask], y, cv=FOLDS).mean()
    assert SubsetScorer(X, y, kind(**{setting: penalties}), FOLDS).score([mask]) == pytest.approx(expected)
    result = assess(FeatureSelector(make_pipeline(StandardScaler(), kind()), cv=2), X, y, 2, 0)
    assert {"gene1", "gene4"} <= set(result.selected) and result.score > 0.7
    assert np.corrcoef(result.model.predict(X), X["gene1"] - X["gene4"])[0, 1] > 0.9


def test_a_survival_model_that_predicts_times_is_read_the_right_way_round():
    X, y = cohort()
    model = pytest.importorskip("sksurv.linear_model").IPCRidge()
    assert SubsetScorer(X, y, model, FOLDS).score([[True] * 6]) > 0.7


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), {}, cv=2),
        GridSearchCV(KNeighborsClassifier(), {}, cv=2),
        OneVsRestClassifier(LogisticRegression()),
    ],
)
def test_a_wrapper_takes_weights_only_if_its_model_can(model):
    X, y = load_iris(return_X_y=True)
    scorer = SubsetScorer(X, y, model, 2, sample_weight=np.linspace(1, 2, len(y)), random_state=0)
    assert scorer.score([True] * 4)[0] > 0.85
