import json
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, LeaveOneOut, RepeatedStratifiedKFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from swarmsift import KNN, FeatureSelector, assess
from swarmsift.selection import stability_index
from tests.selection.tables import chosen, mixed, planted

FOLDS = KFold(4, shuffle=True, random_state=0)


def outcome(result):
    return {key: value for key, value in result.to_dict().items() if key != "settings"}


@pytest.mark.parametrize(("model", "scoring"), [(KNN(), "accuracy"), (KNN(), "roc_auc"), (KNN(3), "f1")])
def test_scores_are_those_of_a_pipeline_under_cross_validation(model, scoring):
    X, y = planted(columns=6, shift=1)
    selector = FeatureSelector(model, "forward", scoring=scoring)
    result = assess(selector, X, y, cv=FOLDS)
    whole = cross_val_score(make_pipeline(selector, model), X, y, cv=FOLDS, scoring=scoring)
    assert result.fold_scores == pytest.approx(whole)
    assert result.score == pytest.approx(whole.mean())
    assert result.baseline_score == pytest.approx(
        cross_val_score(model, X, y, cv=FOLDS, scoring=scoring).mean()
    )
    assert result.interval[0] < result.score < result.interval[1]
    assert result.selected == chosen(clone(selector).fit(X, y))
    assert not hasattr(selector, "support_")


def test_the_filter_and_chance_baselines():
    X, y = planted(columns=10, shift=0.6)
    y[:30] = 1
    result = assess(FeatureSelector(search="forward", min_features=3, max_features=3), X, y, cv=FOLDS)
    filtered = cross_val_score(make_pipeline(SelectKBest(k=3), KNN()), X, y, cv=FOLDS)
    assert result.filter_score == pytest.approx(filtered.mean())
    assert result.chance_score == pytest.approx(y.mean())


def test_held_out_labels_have_no_say_in_their_fold():
    X, y = planted(columns=30, shift=0.5)
    selector = FeatureSelector(prefilter=10, param_grid={"k": [1, 9]}, random_state=0)
    first = assess(selector, X, y, cv=FOLDS).folds[0]
    y[first.test] = 1 - y[first.test]
    second = assess(selector, X, y, cv=FOLDS).folds[0]
    assert np.array_equal(first.support, second.support)
    for name in ("selection", "all", "filter"):
        assert np.array_equal(first.outcomes[name].predicted, second.outcomes[name].predicted)


def test_stability_is_nogueiras():
    assert stability_index([[1, 1, 0, 0]] * 3) == 1
    assert stability_index([[1, 1, 1]] * 2) == 1
    assert stability_index([[1, 0], [0, 1]]) == -1
    assert stability_index([[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0]]) == pytest.approx(1 / 3)
    assert np.isnan(stability_index([[1, 0]]))
    result = assess(FeatureSelector(search="forward"), *planted(), random_state=0)
    p, share = result.frequencies, result.fold_masks.mean()
    assert result.stability == pytest.approx(1 - 5 / 4 * np.mean(p * (1 - p)) / (share * (1 - share)))


def test_losses_and_stand_ins():
    X, y = planted(rows=300, columns=5)
    X["twin"] = X.c0 + 0.1 * np.random.default_rng(1).standard_normal(300)
    X["sign"] = np.where(X.c1 > 1, "high", "low")
    result = assess(FeatureSelector(include=["c0", "c1", "c2"], max_features=3), X, y, random_state=0)
    columns = {column.name: column for column in result.columns}
    assert result.columns[-1].name == "c2"
    assert columns["c0"].loss > 0.05 > abs(columns["c2"].loss)
    assert [stand_in.name for stand_in in columns["c0"].stand_ins] == ["twin"]
    assert "twin" not in [stand_in.name for stand_in in columns["c1"].stand_ins]
    assert columns["c2"].stand_ins == ()


def test_a_nominal_column_has_its_respelling_as_a_stand_in():
    X, y = mixed()
    X["couleur"] = X.colour.map({"red": "rouge", "blue": "bleu"})
    (column,) = assess(FeatureSelector(include="colour", max_features=1), X, y, random_state=0).columns
    assert (column.stand_ins[0].name, column.stand_ins[0].loss) == ("couleur", 0)
    assert column.loss > 0.2


@pytest.mark.parametrize(
    ("columns", "settings", "words"),
    [
        (3, {"max_features": 2}, "as accurate as all 3 columns, and the panel is stable"),
        (150, {"max_features": 2}, "more accurate than all 150 columns"),
        (3, {"max_features": 1}, "less accurate than all 3 columns"),
        (2, {}, "No column could be dropped"),
        (5, {"exclude": [0, 1]}, "no better than chance"),
    ],
)
def test_the_sentence(columns, settings, words):
    result = assess(FeatureSelector(search="forward", **settings), *planted(400, columns), random_state=0)
    assert words in result.verdict
    assert result.verdict in repr(result)


def test_signal_that_accuracy_hides_is_not_called_chance():
    rng = np.random.default_rng(0)
    y = rng.random(1500) < 0.15
    X = rng.standard_normal((1500, 2)) + 0.8 * y[:, None]
    result = assess(FeatureSelector(KNN(1), "forward", scoring="accuracy"), X, y, random_state=0)
    assert result.score < result.chance_score
    assert "some signal" in result.verdict


@pytest.mark.parametrize(
    "cv", [LeaveOneOut(), RepeatedStratifiedKFold(n_splits=2, n_repeats=2), ShuffleSplit(3, test_size=0.5)]
)
def test_other_outer_splits(cv):
    result = assess(
        FeatureSelector(search="forward", scoring="roc_auc"), *planted(40, 3), cv=cv, random_state=0
    )
    assert 0.5 < result.interval[0] < result.score <= result.interval[1] <= 1


def test_a_perfect_score_on_few_rows_is_still_uncertain():
    result = assess(FeatureSelector(), *planted(30, 3, shift=20), random_state=0)
    assert result.score == result.interval[1] == 1
    assert 0.7 < result.interval[0] < 0.9


@pytest.mark.parametrize("cv", [LeaveOneOut(), 5])
def test_folds_that_mislead_a_constant_guess_do_not_lower_chance(cv):
    X, _ = planted(40, 3, shift=0)
    groups = np.arange(40) // 10
    result = assess(
        FeatureSelector("nb", "forward"), X, groups % 2, cv, 0, groups=groups if cv == 5 else None
    )
    assert result.chance_score == 0.5
    assert "no better than chance" in result.verdict


def test_two_rows_of_a_class_prove_nothing():
    X, _ = planted(80, 5, shift=0)
    result = assess(FeatureSelector(scoring="roc_auc"), X, np.arange(80) < 2, random_state=0)
    assert result.chance_score == 0.5
    assert np.diff(result.interval) > 0.4


def test_copies_of_a_subject_add_no_certainty():
    X, y = planted(50, 3, shift=1)
    copies = np.repeat(np.arange(50), 8)
    selector = FeatureSelector("nb", "forward")
    single = assess(selector, X, y, random_state=0)
    copied = assess(selector, X.iloc[copies], y.iloc[copies], groups=copies, random_state=0)
    assert np.diff(copied.interval) == pytest.approx(np.diff(single.interval), rel=0.25)


@pytest.mark.parametrize("scoring", ["r2", "neg_mean_squared_error", "neg_median_absolute_error"])
def test_regression(scoring):
    X, _ = planted()
    y = X.c3 + 0.3 * np.random.default_rng(1).standard_normal(120)
    result = assess(FeatureSelector(search="forward", scoring=scoring), X, y, random_state=0)
    assert (result.task, result.columns[0].name, result.beats_chance) == ("regression", "c3", True)
    assert result.chance_score < result.interval[0] < result.score < result.interval[1] < (scoring == "r2")
    assert np.corrcoef(result.truth, result.predicted)[0, 1] > 0.8


@pytest.mark.parametrize(
    "scoring",
    [
        lambda model, X, y: roc_auc_score(y, model.predict_proba(X)[:, 1]),
        lambda model, X, y: model.score(X, y) - 0.01 * X.shape[1],
    ],
)
def test_a_callable_metric_gets_an_interval(scoring):
    selector = FeatureSelector(DecisionTreeClassifier(max_depth=2), "forward", 2, scoring, max_features=2)
    result = assess(selector, *planted(columns=3), random_state=0)
    assert 0.5 < result.interval[0] < result.score < result.interval[1]
    assert result.beats_chance


def test_row_numbers_and_given_inner_splits_survive_unlabelled_rows():
    X, y = mixed()
    y[::9] = None
    result = assess(FeatureSelector(search="forward", cv=list(FOLDS.split(X))), X, y, random_state=0)
    tested = np.concatenate([fold.test for fold in result.folds])
    assert sorted(tested) == np.flatnonzero(y.notna()).tolist()
    assert result.truth.tolist() == y[tested].tolist()
    assert result.rows == 80


def test_a_fold_that_cannot_be_trained_is_left_out_with_a_note():
    X, _ = planted(30, 3)
    result = assess(FeatureSelector(search="forward"), X, np.arange(30) == 4, random_state=0)
    assert len(result.folds) == 4
    assert any("4 of the 5 outer folds" in note for note in result.notes)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_the_backend_changes_nothing(backend):
    X, y = planted(columns=12, shift=0.8)
    selector = FeatureSelector(search="bpso", max_evals=100, random_state=0)
    with joblib.parallel_config(backend=backend, n_jobs=2):
        spread = assess(selector, X, y)
    assert outcome(spread) == outcome(assess(selector, X, y))


def test_folds_spread_over_dask():
    distributed = pytest.importorskip("distributed")
    X, y = planted(columns=12, shift=0.8)
    selector = FeatureSelector(search="bpso", max_evals=100, random_state=0)
    with (
        distributed.Client(
            processes=False, n_workers=2, threads_per_worker=1, dashboard_address=None
        ) as client,
        joblib.parallel_config(backend="dask"),
    ):
        spread = assess(selector, X, y)
        assert sum(worker.state.executed_count for worker in client.cluster.workers.values()) >= 2
    assert outcome(spread) == outcome(assess(selector, X, y))


class InterruptAt:
    """A callback that raises Ctrl-C during the given search, counted from 1."""

    def __init__(self, search):
        self.left, self.last = search, np.inf

    def __deepcopy__(self, memo):
        return self

    def __call__(self, progress):
        self.left -= progress.n_evals <= self.last
        self.last = progress.n_evals
        if self.left == 0:
            raise KeyboardInterrupt


@pytest.mark.parametrize(("search", "n_folds"), [(1, 0), (4, 2)])
def test_ctrl_c_keeps_what_is_finished_and_a_checkpoint_resumes(search, n_folds, tmp_path):
    X, y = planted(columns=12, shift=0.8)
    settings = {"search": "bpso", "max_evals": 100, "checkpoint": tmp_path / "run"}
    cut = assess(FeatureSelector(**settings, callback=InterruptAt(search)), X, y)
    assert cut.interrupted and cut.selected and len(cut.folds) == n_folds
    assert "outer folds finished" in repr(cut)
    unbroken = assess(FeatureSelector(**settings | {"checkpoint": tmp_path / "other"}), X, y)
    assert outcome(assess(FeatureSelector(**settings), X, y)) == outcome(unbroken)


def test_other_outer_folds_never_reuse_a_checkpoints_scores(tmp_path):
    X, y = planted(shift=0.8)
    selector = FeatureSelector(search="forward", random_state=0)
    saving = clone(selector).set_params(checkpoint=tmp_path / "run")
    assess(saving, X, y, cv=3)
    assert outcome(assess(saving, X, y, cv=4)) == outcome(assess(selector, X, y, cv=4))


def test_a_time_limit_is_shared_out():
    result = assess(FeatureSelector(search="exhaustive"), *planted(columns=30), random_state=0, time_limit=1)
    assert {fold.stop_reason for fold in result.folds} | {result.selector.stop_reason_} == {"time_limit"}


def test_without_outer_folds_nothing_is_claimed():
    result = assess(FeatureSelector(), *planted(), cv=None)
    assert result.selected and "not assessed" in result.verdict
    assert result.to_dict()["held_out_score"] is result.to_dict()["stability"] is None


def test_outer_folds_that_overlap_are_refused():
    with pytest.raises(ValueError, match="also trains on"):
        assess(FeatureSelector(), *planted(), cv="train")


def test_the_result_is_plain_data():
    X, y = mixed()
    X.columns = pd.Index(["\x1b[2Jcolour", "大小", "[bold]town", "noise"])
    result = assess(FeatureSelector(min_features=3, random_state=0), X, y)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert "\\x1b[2Jcolour" in repr(result) and "\x1b" not in repr(result)


def test_a_leak_that_cannot_be_dropped_is_still_named():
    X, y = planted(columns=2)
    X["leak"] = y + np.random.default_rng(0).normal(0, 0.01, len(y))
    result = assess(FeatureSelector(min_features=3), X, y, repeats=1, random_state=0)
    assert "'leak' all but gives the target" in result.verdict and "no held-out score" in result.verdict


@pytest.mark.parametrize("options", [{"cv": None, "permutations": 5}, {"test_groups": [1, 2]}])
def test_an_option_that_would_do_nothing_is_refused(options):
    with pytest.raises(ValueError, match="need"):
        assess(FeatureSelector(), *planted(), **options)


def test_the_settings_name_the_time_and_sizes_leave_out_covariates():
    X, y = planted()
    selector = FeatureSelector("penalised_linear", covariates=["c0"])
    result = assess(selector, X.assign(t=X["c7"] * 2), y, np.int64(3), 0, time="t", gap=3)
    assert (result.changed_settings["time"], result.changed_settings["gap"]) == ("t", 3)
    facts = result.to_dict()
    assert len(facts["selected"]) in [one["size"] for one in facts["front"]]
    assert not any("c0" in fold["selected"] for fold in facts["folds"])
