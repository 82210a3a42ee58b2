"""`SubsetScorer.score` against `cross_val_score` on the same five folds: python -m benchmarks.per_subset"""

import sys

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

from benchmarks.timing import (
    FOLDS,
    SHAPES,
    heading,
    numeric_set,
    path_of,
    random_masks,
    row,
    seconds,
    synthetic,
)
from swarmsift import KNN, SubsetScorer, read_table

BATCH, RUNS = 60, 5


def batches(kind, n_columns):
    """A fresh batch of distinct subsets for each run, and one more to warm up with."""
    rng = np.random.default_rng(0)
    count = min(BATCH, n_columns)
    if kind == "flip":
        parents = random_masks(rng, RUNS + 1, n_columns, n_columns // 2)
        return [
            parent ^ np.eye(n_columns, dtype=bool)[rng.permutation(n_columns)[:count]] for parent in parents
        ]
    return [
        random_masks(rng, count, n_columns, 10 if kind == "ten" else n_columns // 2) for _ in range(RUNS + 1)
    ]


def ours(X, y, model="knn", kind="half", **settings):
    scorer = SubsetScorer(X, y, model, **{"cv": FOLDS, **settings})
    masks = batches(kind, X.shape[1])
    scorer.score(masks[-1][:4])
    return seconds(lambda run: scorer.score(masks[run]), RUNS) / len(masks[0])


def ratio(X, y, model, kind):
    peer = KNeighborsClassifier() if model == "knn" else GaussianNB()
    scaled, masks = minmax_scale(X), batches(kind, X.shape[1])[0]
    theirs = seconds(lambda run: cross_val_score(peer, scaled[:, masks[run]], y, cv=FOLDS), RUNS)
    own = ours(X, y, model, kind)
    return f"{theirs / own:.0f}x ({own * 1e6:,.0f} µs)"


def against_scikit_learn():
    cases = [("knn", "half"), ("knn", "ten"), ("knn", "flip"), ("nb", "half")]
    heading("Per subset", "Table", "kNN, half", "kNN, 10 columns", "kNN, one flip", "Naive Bayes, half")
    for shape in SHAPES:
        row("{:,} x {:,}".format(*shape), *(ratio(*synthetic(*shape), *case) for case in cases))
    for name in ("sonar", "colon", "musk1", "isolet5", "spambase"):
        X, y = numeric_set(name)
        row("{} ({:,} x {:,})".format(name, *X.shape), *(ratio(X, y, *case) for case in cases))


def long_tables():
    """With few columns scikit-learn searches a k-d tree. Each run is one subset, scored alone."""

    def cell(X, y, size):
        masks, scaled = random_masks(np.random.default_rng(0), 3, X.shape[1], size), minmax_scale(X)
        scorer = SubsetScorer(X, y, cv=FOLDS)
        scorer.score(masks[0])
        own = seconds(lambda _: [scorer.score(mask) for mask in masks], 1)
        peer = KNeighborsClassifier()
        theirs = seconds(lambda _: [cross_val_score(peer, scaled[:, mask], y, cv=FOLDS) for mask in masks], 1)
        return f"{theirs / own:.0f}x ({own / len(masks) * 1e3:,.0f} ms)"

    sizes = 2, 4, 8
    heading("Few columns of a long table", "Table", *(f"{size} columns" for size in sizes))
    for n_rows in (10_000, 100_000):
        row(f"{n_rows:,} x 20", *(cell(*synthetic(n_rows, 20), size) for size in sizes))
    row("letter (20,000 x 16)", *(cell(*numeric_set("letter"), size) for size in sizes))


def awkward_tables():
    heading("Time against a plain numeric table of the same shape (kNN, half)", "Table", "Ratio")
    for name in ("soybean", "kr-vs-kp", "credit-g"):
        X, y = read_table(path_of(name))
        row(name, f"{ours(X, y) / ours(*synthetic(*X.shape, y.nunique())):.2f}")
    for shape in [(200, 60), (500, 170), (1500, 600)]:
        X, y = synthetic(*shape)
        gappy = np.where(np.random.default_rng(0).random(shape) < 0.05, np.nan, X)
        nominal = pd.DataFrame(np.digitize(X, [-0.5, 0.5])).astype("category")
        plain = ours(X, y)
        row("{:,} x {:,}, 5% gaps in every column".format(*shape), f"{ours(gappy, y) / plain:.2f}")
        row("{:,} x {:,}, three levels".format(*shape), f"{ours(nominal, y) / plain:.2f}")


def other_settings():
    X, y = synthetic(500, 170)
    plain = ours(X, y)
    heading("Time against k = 5, two classes and accuracy (500 x 170, half)", "Setting", "Ratio")
    for k in (1, 15):
        row(f"k = {k}", f"{ours(X, y, KNN(k)) / plain:.2f}")
    row("26 classes", f"{ours(*synthetic(500, 170, 26)) / plain:.2f}")
    for scoring in ("balanced_accuracy", "f1", "matthews_corrcoef", "roc_auc", "neg_log_loss"):
        row(scoring, f"{ours(X, y, scoring=scoring) / plain:.2f}")
    row("r2", f"{ours(X, X[:, 0] + y, cv=5, scoring='r2') / plain:.2f}")


def share_of_peak():
    square = np.ones((1536, 1536), np.float32)
    peak = 2 * len(square) ** 3 / seconds(lambda _: square @ square, RUNS)
    heading(
        f"Share of the float32 peak ({peak / 1e9:.0f} GFLOP/s in BLAS sgemm)",
        "Table",
        "Alone",
        "In a batch",
        "Two threads",
    )
    for n_rows, n_columns in SHAPES[2:]:
        X, y = synthetic(n_rows, n_columns)
        # Each pair of rows in different folds counts once, at two operations a column.
        operations = n_rows * (0.8 * n_rows) / 2 * 2 * (n_columns // 2)
        one, scorer, masks = ours(X, y), SubsetScorer(X, y, cv=FOLDS), batches("half", n_columns)[0]
        alone = seconds(lambda run, scorer=scorer, masks=masks: scorer.score(masks[run]), 2 * RUNS)
        row(
            f"{n_rows:,} x {n_columns:,}",
            f"{operations / alone / peak:.0%}",
            f"{operations / one / peak:.0%}",
            f"{one / ours(X, y, n_jobs=2):.2f}x",
        )


if __name__ == "__main__":
    parts = [against_scikit_learn, long_tables, awkward_tables, other_settings, share_of_peak]
    with threadpool_limits(1):
        for part in parts:
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
