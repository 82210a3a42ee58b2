"""Whole commands, as a shell sees them: python -m benchmarks.commands [tables] [scale] [compiling] [twins]

"LightGBM fits" is the command's CPU time over that of one default LightGBM fit on the same table.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
import pandas as pd

import swarmsift
from benchmarks.timing import DATA, heading, path_of, row, seconds, synthetic
from swarmsift.data import Dataset
from swarmsift.data.audit.dependence import find_dependence
from swarmsift.selection import SavedSelection

COLUMNS = "swarmsift ...", "Seconds", "CPU seconds", "LightGBM fits", "Peak GB"
TARGETS = {"fraud": "FraudFound_P", "resumes": "call"}


class Cost(NamedTuple):
    seconds: float
    cpu: float
    memory: float


def run(arguments, **environment):
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "swarmsift", *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)


def one_fit(path, target=None):
    """In its own process, or this one's peak memory would be passed on to the commands."""
    code = f"from benchmarks.commands import fit_seconds; print(fit_seconds({str(path)!r}, {target!r}))"
    return float(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)


def fit_seconds(path, target):
    X, y = swarmsift.read_table(path, target)
    X = X.select_dtypes(exclude="datetime")
    X.columns = [f"c{j}" for j in range(X.shape[1])]
    has_classes = y.dtype.kind == "O" or y.nunique() <= 10
    model = (lightgbm.LGBMClassifier if has_classes else lightgbm.LGBMRegressor)(n_jobs=1, verbose=-1)
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


def measure(command, path, *options, fit=None):
    cost = run([command, path, *options])
    shown = " ".join([command, path.name.partition(".")[0], *(o for o in map(str, options) if "/" not in o)])
    fits = "" if fit is None else f"{cost.cpu / fit:.0f}"
    row(f"`{shown}`", f"{cost.seconds:.1f}", f"{cost.cpu:.1f}", fits, f"{cost.memory:.2f}")


def written(folder, n_rows, n_columns):
    path = folder / f"{n_rows}x{n_columns}.csv"
    code = f"from benchmarks.commands import write; write({str(path)!r}, {n_rows}, {n_columns})"
    subprocess.run([sys.executable, "-c", code], check=True)
    return path


def write(path, n_rows, n_columns):
    import polars

    X, y = synthetic(n_rows, n_columns)
    frame = pd.DataFrame(np.round(X, 4)).add_prefix("x").assign(y=y)
    polars.from_pandas(frame).write_csv(path)


def tables(folder):
    heading("Public tables", *COLUMNS)
    measure("select", path_of("sonar"), fit=one_fit(path_of("sonar")))
    for path in sorted((DATA / "tables").iterdir()):
        target = TARGETS.get(path.name.partition(".")[0])
        options = ["--report", folder / "report.html", *(["--target", target] if target else [])]
        measure("select", path, *options, fit=one_fit(path, target))


def scale(folder):
    heading("Synthetic tables", *COLUMNS)
    for shape in (10_000, 50), (100_000, 50), (1_000_000, 50), (10_000, 500):
        path = written(folder, *shape)
        fit = one_fit(path)
        for options in [[], ["--n-jobs", 1]][: 1 + (shape == (100_000, 50))]:
            measure("select", path, *options, fit=fit)
    for shape in (100, 5_000), (100, 50_000):
        path = written(folder, *shape)
        measure("select", path, "--report", folder / "report.html", fit=one_fit(path))
    path = written(folder, 300, 20_000)
    measure("discover", path, fit=one_fit(path))


def twins(folder):
    heading(
        "Each command, and its Python twin once that is loaded", "Table", "Command", "Seconds", "In Python"
    )
    model, saved, out = folder / "model.json", folder / "saved.json", folder / "out.csv"
    for name in "wdbc", "pol":
        path = path_of(name)

        def read(path=path):
            return swarmsift.read_table(path)

        def assess():
            return swarmsift.assess(swarmsift.FeatureSelector(n_jobs=-1), *read(), random_state=0)

        jobs = [
            (["select", path, "--save-model", model, "--save", saved], assess),
            (["predict", model, path, "--out", out], lambda: swarmsift.load_model(model).predict(read()[0])),
            (["apply", saved, path, "--out", out], lambda: read()[0][SavedSelection.load(saved).selected]),
            (["discover", path], lambda: swarmsift.discover(*read())),
            (
                ["compare", path, "--search", "bpso", "random", "--runs", 3, "--max-evals", 50],
                lambda path=path: swarmsift.compare([path], ["bpso", "random"], 3, 50, n_jobs=-1),
            ),
        ]
        for arguments, twin in jobs:
            command = min(run(arguments).seconds for _ in range(2))
            row(name, f"`{arguments[0]}`", f"{command:.1f}", f"{seconds(lambda _, twin=twin: twin(), 2):.2f}")
        data = Dataset.of(*read()).usable()
        row(
            name,
            "of `select`, the audit of rows",
            "",
            f"{seconds(lambda _, data=data: find_dependence(data)):.2f}",
        )


def compiling(folder):
    heading("With no kernel compiled yet", "swarmsift ...", "Compiling adds, in seconds")
    for name in "sonar", "attrition":
        cache = {"NUMBA_CACHE_DIR": str(folder / name)}
        first, second = (run(["select", path_of(name)], **cache).seconds for _ in range(2))
        row(f"`select {name}`", f"{first - second:.0f}")


if __name__ == "__main__":
    compileall.compile_dir(Path(swarmsift.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder:
        for name in "sonar", "attrition", "steel_faults", "ames":  # compiles whatever is not compiled yet
            run(["select", path_of(name), "--outer-folds", 2, "--repeats", 1])
        for part in tables, scale, compiling, twins:
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(folder))
