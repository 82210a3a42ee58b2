"""`result.model` on new rows, and `assess(test=...)`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from swarmsift import FeatureSelector, assess
from swarmsift.selection.levels import respelled
from tests.selection.mixed import customers, outcome
from tests.selection.tables import planted

NEEDED = ["spend", "region", "plan", "joined", "member", "opted"]
X_NEW = customers(40, seed=1)[0]


@pytest.fixture(scope="module")
def model():
    X, number = customers()
    selector = FeatureSelector("penalised_linear", include=NEEDED, exclude=["noise"])
    return assess(selector, X, outcome("two", number), cv=None).model


def test_columns_are_taken_by_name(model):
    expected = model.predict_proba(X_NEW)
    assert is_classifier(model) and model.classes_.tolist() == ["no", "yes"]
    for X in (X_NEW[NEEDED[::-1]], X_NEW.assign(noise=np.inf), X_NEW.to_numpy(), X_NEW[NEEDED].to_numpy()):
        assert np.array_equal(model.predict_proba(X), expected)
    assert np.array_equal(model.predict(X_NEW), model.classes_[expected.argmax(axis=1)])
    with pytest.raises(ValueError, match="lacks 2 columns that the model needs: 'spend', 'plan'"):
        model.predict(X_NEW.drop(columns=["spend", "plan"]))


def test_a_polars_frame_gives_the_same(model):
    polars = pytest.importorskip("polars")
    frame = polars.from_pandas(X_NEW.iloc[:, ::-1])
    for X in (frame, frame.lazy()):
        assert np.array_equal(model.predict_proba(X), model.predict_proba(X_NEW))


def test_a_row_alone_gets_what_it_gets_among_others(model):
    alone = [model.predict_proba(X_NEW[row : row + 1])[0] for row in range(len(X_NEW))]
    assert np.array_equal(alone, model.predict_proba(X_NEW))


def test_levels_that_pandas_took_for_numbers_are_recognised(model):
    X = X_NEW[X_NEW["region"] != "N1"]
    assert np.array_equal(model.predict_proba(X.astype({"region": int})), model.predict_proba(X))


def test_an_unseen_level_counts_as_a_gap(model):
    unseen, gap, known = (model.predict_proba(X_NEW.assign(plan=plan)) for plan in ("Gold", np.nan, "Plus"))
    assert np.array_equal(unseen, gap) and not np.array_equal(gap, known)


def test_a_cell_takes_the_one_level_that_it_resembles():
    cells = pd.Series(["YES.", "1", "aa", "NA", "n/a", "2", "other", None])
    spelled = respelled(cells, ["Yes", "01", "AA", "NA", "02", "002"], {"na", "n/a"}).tolist()
    assert spelled == ["Yes", "01", "aa", "NA", np.nan, "2", "other", np.nan]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"joined": 20240101}, "held dates"),
        ({"spend": X_NEW["joined"]}, "now has dates"),
        ({"spend": "a"}, "'a'"),
    ],
)
def test_a_column_of_another_kind_is_refused(model, change, cause):
    with pytest.raises(ValueError, match=cause):
        model.predict(X_NEW.assign(**change))


def test_a_users_pipeline_is_handed_over_restricted():
    X, number = customers()
    X, y = X[["region", "noise", "spend"]].fillna(0), outcome("two", number)

    def pipeline(numeric):
        steps = (OneHotEncoder(handle_unknown="ignore"), ["region"]), (StandardScaler(), numeric)
        return make_pipeline(make_column_transformer(*steps), LogisticRegression())

    selector = FeatureSelector(pipeline(["noise", "spend"]), include=["region", "spend"], exclude=["noise"])
    model, new = assess(selector, X, y, cv=None).model, X_NEW[X_NEW["region"] == "01"].fillna({"spend": 0})
    expected = pipeline(["spend"]).fit(X, y).predict_proba(new)
    assert model.predict_proba(new) == pytest.approx(expected)
    assert clone(model).fit(X, y).predict_proba(new) == pytest.approx(expected)


def amounts(rows, seed, slope=2):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return X, slope * X["a"] + X["b"] + rng.normal(size=rows)


def with_test(test, cv=3, **more):
    selector = FeatureSelector("penalised_linear", random_state=0)
    return assess(selector, *amounts(200, 0), cv=cv, test=test, repeats=1, **more)


def test_the_test_rows_have_no_say_and_their_score_stands_first():
    (X, y), without = amounts(150, 1), with_test(None)
    result = with_test((X.iloc[:, ::-1], y))
    assert result.score == without.score and np.array_equal(result.model.predict(X), without.model.predict(X))
    assert result.test_score == pytest.approx(r2_score(y, result.model.predict(X)))
    scores = result.test.scores
    assert scores.interval[0] < result.test_score < scores.interval[1]
    assert min(scores.baseline_score, scores.filter_score) > 0.7 > 0.01 > scores.chance_score
    assert result.verdict.startswith("On the 150 test rows") and str(result).startswith("Test r2")
    assert "below" not in result.verdict and not result.test.shifted and not result.test.n_shared


def test_the_verdict_tells_of_a_fall_and_of_shifted_columns():
    X, y = amounts(150, 1)
    result = with_test((X.assign(a=X["a"] + 1.5, d=X["d"] + 9), y))
    assert "clearly below the held-out estimate" in result.verdict and result.test.shifted == ["a"]


def test_rows_of_both_tables_are_left_out_and_counted():
    (X, y), (X_old, y_old) = amounts(150, 1), amounts(200, 0)
    both = (pd.concat(parts, ignore_index=True) for parts in ([X_old[:30], X], [y_old[:30], y]))
    result = with_test(tuple(both), cv=None)
    assert result.test_score == with_test((X, y), cv=None).test_score
    assert result.test.n_shared == 30 and "Left out 30 test rows" in str(result)
    with pytest.raises(ValueError, match="in the training table too"):
        with_test((X_old, y_old))


def test_rows_that_match_by_chance_are_scored():
    X = np.random.default_rng(0).integers(2, size=(300, 3))
    y = X[:, 0] ^ (np.arange(300) % 7 == 0)
    result = assess(FeatureSelector("nb"), X[:200], y[:200], cv=None, test=(X[200:], y[200:]))
    assert result.test_score == pytest.approx(accuracy_score(y[200:], result.model.predict(X[200:])))


def test_weights_and_groups_of_the_test_rows_count():
    (X, y), weights = amounts(30, 1), 1 + np.arange(30) % 5
    result = with_test((X, y), cv=None, test_weight=weights)
    assert result.test_score == pytest.approx(r2_score(y, result.model.predict(X), sample_weight=weights))
    again = np.arange(300) // 10
    plain, grouped = (
        with_test((X.iloc[again], y.iloc[again]), None, groups=np.arange(200) % 50, test_groups=groups)
        for groups in (np.arange(300) + 50, again + 48)
    )
    assert np.ptp(grouped.test.scores.interval) > 2 * np.ptp(plain.test.scores.interval)
    assert "has the groups of 20 of these rows" in grouped.verdict and "groups of" not in plain.verdict


def test_a_column_that_the_test_table_lacks_is_named():
    X, y = amounts(50, 1)
    with pytest.warns(UserWarning, match="lacks 'd'"):
        result = with_test((X.drop(columns="d"), y), cv=None)
    assert np.isnan(result.test.scores.baseline_score) and result.test_score > 0.5
    with pytest.warns(UserWarning, match="lacks 'a'"), pytest.raises(ValueError, match="model needs: 'a'"):
        with_test((X.drop(columns="a"), y))


def test_test_rows_of_one_class_leave_an_auc_undefined():
    X, y = planted(200, 3)
    test = X[120:][y[120:] == 1], y[120:][y[120:] == 1]
    result = assess(FeatureSelector("nb", scoring="roc_auc"), X[:120], y[:120], cv=None, test=test)
    assert "undefined" in result.verdict and result.to_dict()["test_score"] is None


def test_earlier_steps_treat_the_test_rows_as_they_did_the_training_rows():
    (X, y), procedure = amounts(80, 1), make_pipeline(StandardScaler(), FeatureSelector("linear"))
    result = assess(procedure, *amounts(200, 0), cv=None, test=(X * 1, y))
    assert (
        result.test_score == pytest.approx(r2_score(y, result.model.predict(X))) and result.test_score > 0.7
    )


def test_each_labelled_row_has_one_held_out_prediction():
    X, y = planted(60, 3)
    result = assess(FeatureSelector("nb"), X, y.mask(y.index == 5), repeats=2, random_state=0)
    frame, first = result.predictions, result.folds[0]
    assert frame.index.tolist() == [row for row in range(60) if row != 5]
    assert frame.columns.tolist() == ["prediction", "probability_0", "probability_1"]
    assert np.array_equal(frame.loc[first.test].iloc[:, 1:], first.outcomes["selection"].proba)


def test_a_refit_keeps_the_earlier_steps():
    X, y = planted()
    steps = make_pipeline(FunctionTransformer(np.log), FeatureSelector("penalised_linear"))
    model = assess(steps, np.exp(X), y, cv=None, random_state=0).model
    before = model.predict_proba(np.exp(X))
    np.testing.assert_allclose(model.fit(np.exp(X), y).predict_proba(np.exp(X)), before)
