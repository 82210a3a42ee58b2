import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from benchmarks import discoveries, samples
from swarmsift import discover, read_table


def correlated(seed=0, rows=200, columns=300):
    """The outcome follows g0 and, downward, g1. g2 only resembles g0."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) + 0.7 * rng.normal(size=(rows, 1))
    X[:, 2] = X[:, 0] + 0.8 * rng.normal(size=rows)
    X = pd.DataFrame(X).add_prefix("g")
    return X, 1.5 * (X.g0 - X.g1) + rng.normal(size=rows), rng


@pytest.mark.parametrize("outcome", ["amount", "two classes", "three classes", "survival"])
def test_it_finds_what_matters_and_not_what_resembles_it(outcome):
    X, y, rng = correlated(rows=300)
    found = discover(X, discoveries.observed(y.to_numpy(), outcome, rng))
    assert sorted(found.selected) == ["g0", "g1"]
    assert np.flatnonzero(found.support).tolist() == [0, 1]
    assert found.table.q["g2"] < 0.01
    assert found.table.evidence["g2"] < 0.2
    if outcome != "three classes":
        assert found.table.direction[["g0", "g1"]].tolist() == ["up", "down"]


def test_twins_make_a_set():
    X, y, _ = correlated()
    found = discover(X.assign(twin=-2 * X.g0), y)
    assert (found.selected, [sorted(one) for one in found.sets]) == (["g1"], [["g0", "twin"]])
    assert found.table.evidence[["g0", "twin"]].tolist() == pytest.approx([0.5, 0.5], abs=0.1)
    assert found.table.set.dropna().to_dict() == {"g0": 1, "twin": 1}


def test_an_exact_sum_has_just_its_terms():
    X, _, _ = correlated()
    assert sorted(discover(X, X.g0 + X.g5).selected) == ["g0", "g5"]


def test_a_covariate_explains_its_followers_away():
    X, _, rng = correlated()
    age = rng.normal(60, 10, 200)
    X, y = X.assign(g0=age + rng.normal(0, 4, 200), age=age, months=12 * age), age + rng.normal(0, 5, 200)
    assert discover(X, y, exclude=["age", "months"]).selected == ["g0"]
    found = discover(X, y, covariates="age")
    assert (found.selected, found.n_associated) == ([], 0)
    assert found.excluded == {"months": "follows from the covariates"}


def test_gaps_levels_outliers_curves_and_identifiers():
    X, y, rng = correlated(rows=400, columns=8)
    X["ward"], X["id"], X["flat"], X["none"] = rng.choice(list("ABCD"), 400), np.arange(400), 1, np.nan
    y += 2 * (X.ward == "C") + 2 * (X.g4 - X.g4.mean()).abs()
    X.loc[::15, "g1"], X.loc[::11, "ward"], X.loc[3, "g0"], y[5], y[6] = np.nan, None, -9999, np.nan, 1e6
    found = discover(X, y, 0.05)
    assert sorted(found.selected) == ["g0", "g1", "g4", "ward"]
    assert found.table.loc["ward", ["level", "direction"]].tolist() == ["C", "up"]
    assert found.table.direction["g4"] == "curved"
    assert (found.rows, found.excluded) == (399, {"id": "row counter", "flat": "constant", "none": "empty"})
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["selected"] == found.selected


def test_a_marker_of_a_small_class_is_found_beside_a_class_of_one():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(120, 200)), rng.permutation(["a"] * 60 + ["b"] * 51 + ["c"] * 8 + ["d"])
    X[y == "c", 4] += 5
    found = discover(X, y)
    assert (found.selected, found.table["class"]["x4"]) == (["x4"], "c")


def rare_words(rng, rows, columns):
    return sparse.csr_array((rng.random((rows, columns)) < 0.01) * 1.0), rng.permutation(rows) < rows / 30


def skewed(rng, rows, columns):
    return rng.lognormal(0, 1.5, (rows, columns)), rng.permutation(rows) < rows / 15


def unequal_depth(rng, rows, columns):
    shares, y = rng.dirichlet(50 * 0.93 ** np.arange(columns) + 0.1, rows), rng.integers(2, size=rows)
    return rng.multinomial(rng.integers(3000, 5000, rows) // (1 + 2 * y), shares), y


NOISE = {
    "walks": samples.walks,
    "dated walks": partial(samples.walks, has_date=True),
    "copies": partial(samples.copies, times=5),
    "near copies": partial(samples.copies, times=5, jitter=0.1),
    "oversampled": samples.oversampled,
    "subjects": partial(samples.subjects, name="patient_id"),
    "rare words": rare_words,
    "skewed": skewed,
    "unequal depth": unequal_depth,
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_that_fools_a_plain_test_gives_no_findings(kind):
    runs = [discover(*NOISE[kind](np.random.default_rng(seed), 300, 80), 0.05) for seed in range(8)]
    assert sum(bool(found.selected or found.sets) for found in runs) <= 1
    assert sum(found.n_associated for found in runs) <= 4


@pytest.mark.parametrize(
    ("kind", "setting"), [("walks", "dependence"), ("copies", "dependence"), ("unequal depth", "depth")]
)
def test_that_noise_does_fool_it_when_the_guard_is_off(kind, setting):
    assert discover(*NOISE[kind](np.random.default_rng(0), 300, 80), **{setting: "ignore"}).n_associated > 4


def test_copied_rows_change_nothing():
    X, y, _ = correlated()
    rows = np.random.default_rng(0).permutation(np.arange(600) % 200)
    once, thrice = discover(X, y), discover(X.iloc[rows], y.iloc[rows])
    assert sorted(thrice.selected) == sorted(once.selected)
    assert thrice.table.p[once.table.index].to_numpy() == pytest.approx(once.table.p.to_numpy(), rel=0.01)


def test_pairs_are_compared_with_each_other():
    rng, groups, y = np.random.default_rng(0), np.arange(50) // 2, np.arange(50) % 2
    X = 6 * rng.normal(size=(25, 200))[groups] + rng.normal(size=(50, 200))
    X[:, 0] += 3.5 * y
    assert discover(X, y, groups=groups).selected == ["x0"]
    assert discover(X, y, dependence="ignore").selected == []


def test_groups_still_count_when_there_is_a_time():
    rng, groups = np.random.default_rng(0), np.arange(600) % 20
    values = rng.normal(size=(20, 41))[groups] + 0.5 * rng.normal(size=(600, 41))
    assert discover(values[:, 1:], values[:, 0], time=np.arange(600) // 20).n_associated > 4
    assert discover(values[:, 1:], values[:, 0], time=np.arange(600) // 20, groups=groups).n_associated == 0


def test_real_effects_in_a_series_are_found():
    found = discover(*samples.drifting(np.random.default_rng(0), 1500, 20))
    assert sorted(found.selected) == ["x0", "x1"]
    assert "independent periods" in found.notes[0]


def test_many_small_effects_on_real_genes_are_not_blamed_on_bystanders(shared):
    draws = [discoveries.draw(shared / "data/survival", "mcl_rosenwald", "dense", i) for i in range(10)]
    assert sum((discover(X, y).support & ~planted).sum() for X, y, planted in draws) <= 1


def test_a_seed_repeats():
    X, y, _ = correlated()
    pd.testing.assert_frame_equal(discover(X, y, random_state=3).table, discover(X, y, random_state=3).table)


@pytest.mark.parametrize("shape", [(3, 1), (4, 50), (8, 2), (60, 1)])
def test_a_tiny_table_gets_an_answer(shape):
    X = np.random.default_rng(0).normal(size=shape)
    found = discover(X, X[:, 0] > np.median(X[:, 0]))
    assert len(found.table) == shape[1]
    assert found.table.p.between(0, 1).all()


def test_covariates_that_leave_nothing_leave_no_findings():
    X, y, _ = correlated(columns=5)
    assert discover(X.assign(copy=y > 0), y > 0, covariates="copy").table.p.tolist() == [1] * 5
    assert discover(X[["g0"]].assign(twice=2 * X.g0), y, covariates="g0").summary().startswith("No single")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fdr": 10}, "between 0 and 1"),
        ({"covariates": "g00"}, "covariates names 'g00', which is not a column; did you mean 'g0'"),
        ({"covariates": np.ones((200, 2))}, "takes the names"),
        ({"covariates": ["g0"], "exclude": [0]}, "both a covariate and excluded"),
        ({"exclude": [True] * 3}, "No usable columns"),
        ({"time": [1, 2]}, "inconsistent numbers"),
        ({"dependence": "none"}, "dependence must be"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        discover(*correlated(columns=3)[:2], **options)


def test_two_likely_taxa_that_cover_for_each_other_are_claimed(shared):
    folder = shared / "data/studies/colorectal"
    X, y = read_table(folder / "otus.shared.gz", "dx", labels=[folder / "metadata.tsv"])
    found = discover(X, y == "cancer")
    assert {"Otu000105", "Otu000310"} <= set(found.selected).union(*found.sets)


def test_a_short_mask_is_not_taken_for_positions():
    X = np.random.default_rng(0).standard_normal((50, 4))
    with pytest.raises(ValueError, match="2 entries for 4 columns"):
        discover(X, X[:, 0] > 0, exclude=[True, False])
