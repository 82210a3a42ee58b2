"""Tables on which a plain cross-validation gives a wrong verdict. benchmarks/verdict.py has the rates."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import r2_score, recall_score
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB

from benchmarks import samples
from benchmarks.verdict import simulate
from swarmsift import FeatureSelector, assess, read_table
from swarmsift.assessment import nested
from swarmsift.cli import main
from swarmsift.data import Dataset
from swarmsift.data.audit.dependence import find_dependence

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def judged(X, y, selector=None, seed=0, repeats=1, **options):
    return assess(selector or FeatureSelector(), X, y, random_state=seed, repeats=repeats, **options)


def drawn(name, seed=0):
    source = samples.SOURCES[name]
    return source.draw(np.random.default_rng(seed), source.rows)


def clear(rows=200, columns=8, seed=0):
    return samples.Source(rows, columns, samples.CLEAR).draw(np.random.default_rng(seed), rows)


def is_chance(result):
    return not result.has_signal and "no better than chance" in result.verdict


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("noise, copies", "300 rows are copies"),
        ("noise, near copies", "rows are near copies"),
        ("noise, oversampled", "rows are copies"),
        ("noise, patient_id", "'patient_id' names 40 subjects"),
        ("noise, mrn", "'mrn' names 40 subjects"),
        ("walks", "in the file's order"),
        ("walks, shuffled, with a date", "by 'day'"),
    ],
)
def test_dependent_noise_is_chance_and_one_line_says_why(name, words):
    X, y = drawn(name)
    result = judged(X, y)
    assert is_chance(result) and words in result.dependence and result.dependence in str(result)
    assert not {"patient_id", "mrn", "day"} & set(result.selected)
    assert judged(X, y, FeatureSelector(dependence="ignore")).has_signal or "oversampled" in name


def test_subjects_are_found_under_a_name_that_says_nothing():
    X, y = drawn("noise, mrn")
    assert is_chance(judged(X.rename(columns={"mrn": "v7"}), y))


@pytest.mark.parametrize(
    "name", ["a category", "few answers", "sorted by amount", "an unrelated date", "noise, sorted by class"]
)
def test_independent_rows_keep_their_shuffled_folds(name):
    result = judged(*drawn(name))
    assert not result.dependence and result.has_signal == (name in samples.SIGNAL)
    assert name != "a category" or "shop" in result.selected


@pytest.mark.parametrize("name", ["copies", "subjects", "drifting"])
def test_signal_in_dependent_rows_is_still_found(name):
    result = judged(*drawn(name))
    assert result.dependence and result.beats_chance


def test_a_column_that_may_name_subjects_or_not_gets_both_figures():
    rng = np.random.default_rng(0)
    ward = rng.integers(30, size=300)
    X = pd.DataFrame(rng.normal(size=(300, 4)), columns=list("abcd")).assign(ward=[f"w{n}" for n in ward])
    result = judged(X, ward % 2)
    assert result.selected == ["ward"] and result.score > 0.95
    assert "If 'ward' names subjects" in result.verdict and not result.alternatives[0].has_signal


def test_given_groups_and_splitters_win_over_the_audit():
    X, y = drawn("noise, mrn")
    assert not judged(X, y, groups=np.arange(len(y)) // 2).dependence
    tested = [fold.test for fold in judged(X, y, cv=KFold(4)).folds]
    assert np.array_equal(tested, [test for _, test in KFold(4).split(X)])


@pytest.mark.parametrize("outer", [5, TimeSeriesSplit(5)])
def test_walks_are_chance_under_a_time_splitter(outer):
    for seed in range(3):
        assert is_chance(judged(*drawn("walks", seed), FeatureSelector(cv=TimeSeriesSplit(5)), cv=outer))


def test_a_time_column_trains_on_the_past_only_with_its_gap(monkeypatch):
    X, y = drawn("walks, shuffled, with a date")
    days, splits = X["day"].to_numpy(), []
    original = nested.outer_splits
    monkeypatch.setattr(nested, "outer_splits", lambda *args: splits.extend(original(*args)) or splits)
    assert "day" not in judged(X, y, time="day", gap=7).selected
    assert {days[test].min() - days[train].max() for train, test in splits} == {np.timedelta64(8, "D")}


def test_the_stock_market_is_not_predicted(shared, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["select", str(shared / "data/tables/sp500.csv.gz")])
    assert "no better than chance" in (out := capsys.readouterr().out) and "by 'Date'" in out


def test_every_baseline_learns_from_training_rows_alone():
    X, y = samples.amounts(np.random.default_rng(0), 100, 3)
    y[80:] += 10
    result = judged(X, y, FeatureSelector(dependence="ignore"), cv=[(np.arange(80), np.arange(80, 100))])
    expected = r2_score(y[80:], np.full(20, y[:80].mean()))
    assert result.folds[0].outcomes["chance"].score == pytest.approx(expected)


@pytest.mark.parametrize("counter", [lambda n: 10 * n, lambda n: n - (n % 40 == 7)])
def test_a_counter_with_repeats_or_steps_is_left_out(counter):
    X, _ = clear(400)
    result = judged(X.assign(number=counter(np.arange(400))), (np.arange(400) // 100 % 2))
    assert "number" in result.excluded


def test_the_policy_number_is_left_out(shared):
    X, y = read_table(shared / "data/tables/fraud.csv.gz", target="FraudFound_P")
    assert "PolicyNumber" in FeatureSelector(random_state=0).fit(X, y).excluded_


@pytest.mark.parametrize("share", [0.01, 0.06])
def test_a_rare_class_gets_a_metric_that_sees_it(share):
    X, y = samples.CLEAR(np.random.default_rng(0), 3000, 10, shares=(1 - share, share))
    result = judged(X, y)
    assert result.metric == "roc_auc" and result.beats_chance and result.positive == 1


def test_caravan_has_signal(shared):
    result = judged(*read_table(shared / "data/tables/caravan.csv.gz"))
    assert result.beats_chance and 0.68 < result.score < 0.8


def test_counts_and_scores_are_amounts_but_uneven_codes_are_classes():
    rng = np.random.default_rng(0)
    X, y = samples.CLEAR_AMOUNTS(rng, 3000, 5)
    score = np.clip(np.round(8 + 5 * y), 0, 27).astype(int)
    codes = np.r_[:300, rng.choice(300, 2700, p=rng.dirichlet(np.full(300, 2)))]
    cases = [(X, samples.counts(y, rng)), (X, score), (X + 2 * rng.normal(size=(300, 5))[codes], codes)]
    tasks = [FeatureSelector("knn", max_evals=1).fit(*case).task_ for case in cases]
    assert tasks == ["regression", "regression", "classification"]


def test_a_product_that_decides_the_class_is_chosen():
    rng = np.random.default_rng(0)
    product = rng.integers(30, size=300)
    X = pd.DataFrame(rng.normal(size=(300, 5))).add_prefix("x").assign(product=[f"P{n}" for n in product])
    result = judged(X, product % 3)
    assert result.selected == ["product"] and result.beats_chance


@pytest.mark.parametrize("model", ["auto", "knn"])
def test_one_wild_cell_does_not_hide_the_only_useful_column(model):
    for seed in range(6):
        X, y = samples.classes(np.random.default_rng(seed), 150, 12, useful=1, shift=2.5)
        X[seed, 0] = -9999
        assert FeatureSelector(model, random_state=seed).fit(X, y).support_[0]


def test_a_verdict_does_not_vouch_for_columns_unlike_those_of_the_folds():
    def the_last_on_all_rows(X, y):
        return np.arange(X.shape[1]) * (1.0 if len(y) == 200 else -1.0)

    X, y = samples.classes(np.random.default_rng(0), 200, 6, useful=1, shift=3)
    result = judged(X, y, SelectKBest(the_last_on_all_rows, k=1))
    assert result.score > 0.85 and "do not rely" in result.verdict


@pytest.mark.parametrize("model", ["auto", "knn", "nb"])
def test_rows_of_weight_zero_are_as_good_as_absent(model):
    X, y = clear(300)
    y[200:] = X["x7"][200:] > 0
    weighted = judged(X, y, FeatureSelector(model), sample_weight=np.arange(300) < 200)
    without = judged(X[:200], y[:200], FeatureSelector(model))
    assert weighted.selected == without.selected and weighted.score == pytest.approx(without.score)


@pytest.mark.parametrize("model", ["auto", "knn"])
def test_a_tick_box_scores_as_with_its_blanks_spelled_out(model):
    X, y = clear()
    is_ticked = (y == 1) ^ (np.arange(200) % 10 == 0)
    ticked, spelled = (
        judged(X.assign(box=np.where(is_ticked, "x", blank)), y, FeatureSelector(model))
        for blank in (None, "no")
    )
    assert "box" in ticked.selected and ticked.score == pytest.approx(spelled.score, abs=0.006)


@pytest.mark.parametrize("kind", ["near copy", "date"])
def test_a_column_that_gives_the_target_away_is_named_with_the_score_without_it(kind):
    X, y = clear(300)
    dates = pd.Series(pd.date_range("2020-01-01", periods=300)).sample(frac=1, random_state=0).to_numpy()
    leak = y ^ (np.arange(300) < 2) if kind == "near copy" else pd.Series(dates).where(y == 1)
    result = judged(X.assign(leak=leak), y)
    assert result.score > 0.98 and "'leak' all but gives the target" in result.verdict
    assert result.alternatives[0].score == pytest.approx(judged(X, y).score, abs=0.04)


def test_the_positive_class_is_evident_or_given_or_asked_for():
    X, y = clear()
    labels, selector = np.where(y, "cancer", "normal"), FeatureSelector(scoring="recall")
    for given, positive in [(None, "cancer"), ("normal", "normal")]:
        result = judged(
            X, labels, selector.set_params(positive=given), cv=[(np.arange(140), np.arange(140, 200))]
        )
        predicted = result.classes[result.folds[0].outcomes["selection"].predicted]
        assert result.score == pytest.approx(recall_score(labels[140:], predicted, pos_label=positive))
        assert f"recall of '{positive}'" in str(result)
    with pytest.raises(ValueError, match="positive"):
        judged(X, np.where(y, "red", "blue"), FeatureSelector(scoring="recall"))


def test_all_columns_get_the_best_model_for_them(shared):
    X, y = read_table(shared / "data/tables/ames.csv.gz")
    X, y = X.sample(frac=1, random_state=0), y.sample(frac=1, random_state=0)
    result = judged(X, y)
    assert result.baseline_score > 0.88 and "more accurate than all" not in result.verdict


def test_a_small_table_gets_repeated_folds_and_one_verdict():
    X, y = samples.classes(np.random.default_rng(0), 68, 30, useful=4, shift=1.0)
    results = [judged(X, y, seed=seed, repeats="auto") for seed in range(3)]
    assert {len(result.folds) for result in results} == {25}
    assert np.ptp([result.score for result in results]) < 0.05 and all(one.beats_chance for one in results)


def test_three_sites_get_a_sensible_interval():
    result = judged(*clear(300), groups=np.arange(300) % 3)
    assert 0.65 < result.interval[0] < result.score < result.interval[1] < 0.97 and result.beats_chance


def test_a_skewed_target_gets_a_sensible_interval():
    X, y = samples.amounts(np.random.default_rng(1), 300, 6, useful=3, shift=4.0)
    result = judged(X, np.exp(1.2 * y))
    assert -2 < result.interval[0] < result.score < result.interval[1] <= 1
    assert ("better than chance" in result.verdict or "accurate" in result.verdict) or not result.beats_chance


def test_keeping_nearly_every_column_has_no_stability():
    X, y = clear(200, 12)
    result = judged(X, y, FeatureSelector(min_features=11))
    assert np.isnan(result.stability) and "stable" not in str(result).lower()


class Picky(ClassifierMixin, BaseEstimator):
    def __init__(self, most=1):
        self.most = most

    def fit(self, X, y):
        if X.shape[1] > self.most:
            raise RuntimeError("too many columns for me")
        self.model_ = GaussianNB().fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)


@pytest.mark.parametrize(
    "selector",
    [FeatureSelector(Picky(3), "random", max_evals=40), FeatureSelector(Picky(7), "forward", max_features=2)],
)
def test_failing_subsets_or_baselines_are_an_error_that_names_the_cause(selector):
    with pytest.raises(ValueError, match="too many columns for me"):
        judged(*clear(), selector)


def test_a_measurement_that_alike_rows_share_stays_a_candidate(shared):
    X, y = read_table(shared / "data/tables/ames.csv.gz")
    rows = np.random.default_rng(0).permutation(len(y))[:2051]
    assert not find_dependence(Dataset.of(X.iloc[rows], y.iloc[rows])).left_out


@pytest.mark.parametrize("seed", range(3))
def test_noise_gets_the_model_that_can_shrink_to_a_constant(seed):
    X, y = (
        np.random.default_rng(seed).standard_normal((150, 20)),
        np.random.default_rng(9).standard_normal(150),
    )
    assert FeatureSelector(random_state=0).fit(X, y).estimator_name_ == "penalised_linear"


def test_a_signal_that_seldom_changes_the_likeliest_class_is_not_called_chance(shared):
    result = assess(FeatureSelector(), *read_table(shared / "data/papers/breast-cancer.arff"), random_state=0)
    assert result.has_signal and "no better than chance" not in result.verdict


def test_one_lucky_column_that_every_fold_picks_is_not_signal():
    result, truth = simulate(samples.SOURCES["noise, rare class"], 112)
    assert result.score > 0.65 and not result.has_signal
    assert result.interval[0] < 0.5 < truth < result.interval[1]


@pytest.mark.parametrize("draw", [102, 119])
def test_a_barely_evident_column_does_not_let_a_flexible_model_fit_noise(draw):
    source = samples.SOURCES["noise, amounts"]
    X, y = source.draw(np.random.default_rng(draw), source.rows)
    assert FeatureSelector(random_state=draw).fit(X, y).estimator_name_ == "penalised_linear"
