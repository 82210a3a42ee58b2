"""Run selectors on the benchmark's folds, and append each result to results/METHOD.csv as it ends.

    python -m benchmarks.quality.run --data DIR auto boruta

Folds that a file already holds are skipped: delete the file to measure a method again.
"""

import argparse
import csv
import time
import warnings
from pathlib import Path

import sklearn
from threadpoolctl import threadpool_limits

from benchmarks.quality.methods import JUDGES, METHODS
from benchmarks.quality.sets import FILES, FRESH, N_FOLDS, N_REPEATS, n_repeats, outer_fold

RESULTS = Path(__file__).parent / "results"
FIELDS = ("set", "repeat", "fold", *JUDGES, "size", "seconds")


def pending(path, repeats, names):
    """List the (set, repeat, fold) triples that have no stored result."""
    if not path.exists():
        path.write_text(",".join(FIELDS) + "\n")
    done = {tuple(row[:3]) for row in csv.reader(path.read_text().splitlines())}
    return [
        (name, repeat, fold)
        for repeat in repeats
        for fold in range(N_FOLDS)
        for name in names
        if repeat < n_repeats(name) and (name, str(repeat), str(fold)) not in done
    ]


def measure(folder, path, method, name, repeat, fold):
    """Select on one fold's training rows, and store every judge's held-out accuracy."""
    X, y, X_test, y_test = outer_fold(folder, name, repeat, fold)
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore"),
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        start = time.process_time()
        columns = sorted(METHODS[method](X, y, repeat * N_FOLDS + fold))
        seconds = time.process_time() - start
        scores = [
            judge().fit(X[:, columns], y).score(X_test[:, columns], y_test) for judge in JUDGES.values()
        ]
    row = (name, repeat, fold, *(f"{100 * score:.2f}" for score in scores), len(columns), f"{seconds:.2f}")
    with path.open("a") as file:
        print(*row, sep=",", file=file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="+", choices=METHODS)
    parser.add_argument("--data", required=True, help="the folder that holds papers/ and tuning/")
    parser.add_argument("--repeats", type=int, default=N_REPEATS, help="repeats of the folds on small sets")
    parser.add_argument("--fresh", action="store_true", help="the further sets, into results/fresh/")
    options = parser.parse_args()
    for method in options.methods:
        path = (RESULTS / "fresh" if options.fresh else RESULTS) / f"{method}.csv"
        for task in pending(path, range(options.repeats), FRESH if options.fresh else FILES):
            measure(options.data, path, method, *task)


if __name__ == "__main__":
    main()
