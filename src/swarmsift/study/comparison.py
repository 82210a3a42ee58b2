"""Searches compared on shared splits and seeds, at one budget."""

import os
from typing import Any

import numpy as np

from swarmsift.data.plain import as_plain
from swarmsift.models.estimator.named import histogram_boosting
from swarmsift.search.checks import check_number
from swarmsift.selection.methods import make_method
from swarmsift.selection.resuming import choose_seed
from swarmsift.selection.selector import DEFAULTS
from swarmsift.study.comparison_runs import ComparisonStudy, PreparedDataset, method_part, prepare
from swarmsift.study.datasets import resolve_datasets
from swarmsift.study.methods import IGNORED, ComparedMethod, label_of_control, resolve_methods
from swarmsift.study.protocol import Protocol
from swarmsift.study.results import Comparison, FrontPoint, Run
from swarmsift.study.runner import data_part
from swarmsift.study.store import Key, Store
from swarmsift.study.summary import OUTPUTS, summarise_runs

# The selector's settings that would make budgets unequal, or that the study sets itself.
_NOT_SHARED = {"search", "max_evals", "time_limit", "patience", "checkpoint", "callback"} | IGNORED - {
    "device"
}
# What a selector that takes part may not bring along.
_UNREPEATABLE, _OF_THE_TARGET = ("time_limit", "checkpoint", "callback"), ("task", "positive")


def compare(
    datasets: Any,
    searches: Any,
    runs: int = 20,
    max_evals: int | None = None,
    *,
    folds: int | None = None,
    test_size: float | None = None,
    iterations: int | None = None,
    population: int | None = None,
    control: Any = None,
    second_scoring: Any = None,
    out: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
    verbose: bool = False,
    **settings: Any,
) -> Comparison:
    """Run every search on every data set, score its choices on held-out rows, and test the differences.

    In a run, all methods get the same training rows, inner folds and seed. Runs go through joblib, with the
    same result on any backend and any `n_jobs`; only `seconds` varies.

    Args:
        datasets: Name -> `(X, y)`, `(X, y, groups)`, `(X, y, groups, sample_weight)` or a file; or a
            list of those, or of (name, data set) pairs. A repeated name gets a number.
        searches: A list, or a dict by label, of names, "all", strategies, scikit-learn selectors, or text
            such as "psoco1(window=0.3)" and "mine.py:Rule", which runs that file. A `FeatureSelector`
            searches with the settings that it has changed; the study's model and metric judge its columns.
        runs: Runs of each method on each data set.
        max_evals: The distinct subsets that each run may score; by default 2000, unless `iterations` is set.
        folds: Each run holds out the next of so many folds; by default 5.
        test_size: In their place, the share of rows that each run draws anew to hold out, such as 0.3.
        iterations: The budget of each method that has a population. Any other gets `max_evals`, by default
            `population * (iterations + 1)` or else 2000.
        population: The size of each swarm or population. For both, a method's own setting comes first
            if it is not that method's default.
        control: A method to test all others against, by its label or as in `searches`.
        second_scoring: A further metric for the held-out rows. No search sees it.
        out: A folder. Each run is saved there as it ends, and the tables at the end. The same call resumes;
            it may add runs, methods and data sets, but other settings are refused.
        random_state: Seeds the splits and the searches.
        verbose: Count the finished runs if standard error is a terminal.
        **settings: Of `FeatureSelector`, for all methods: `estimator`, `cv`, `scoring`, `max_features`, ...

    Example:
        >>> from sklearn.datasets import load_wine
        >>> result = compare({"wine": load_wine(return_X_y=True)}, ["psoco1", "bpso"], runs=2, max_evals=50)
        >>> [run.n_evals for run in result.runs]
        [50, 50, 50, 50]
    """
    check_number("runs", runs, 1, whole=True)
    protocol = Protocol.of(max_evals, folds, test_size, iterations, population)
    shared, methods = _shared_settings(settings), resolve_methods(searches)
    control, seed = label_of_control(control, methods), choose_seed(random_state, out)
    for label, method in methods.items():
        _check(label, method, protocol, shared)
    given = resolve_datasets(datasets)
    datasets = {name: prepare(name, data, settings, methods, second_scoring) for name, data in given.items()}
    fixed = vars(protocol) | {"random_state": seed, "second_scoring": second_scoring} | shared
    parts = {data_part(name): prepared.digest for name, prepared in datasets.items()}
    parts |= {method_part(label): method.digest for label, method in methods.items()}
    store = Store(out, "study", {name: fixed[name] for name in fixed if name != "device"}, parts, OUTPUTS)
    if store.first_version == 1 and shared["estimator"] == "boosting":  # then the name of scikit-learn's
        datasets = {
            name: prepare(name, given[name], settings | {"estimator": model}, methods, second_scoring)
            for name, one in datasets.items()
            for model in [histogram_boosting(one.data.target.task, False)]
        }

    keys = [(name, label, run) for name in datasets for label in methods for run in range(runs)]
    on_threads = all(
        entry.settings.model.is_cheap for one in datasets.values() for entry in one.entries.values()
    )
    study = ComparisonStudy(datasets, methods, protocol, seed)
    study.complete(keys, store, n_jobs, on_threads=on_threads, verbose=verbose)
    metrics = {name: prepared.settings.metric.name for name, prepared in datasets.items()}
    models = ", ".join(dict.fromkeys(prepared.model_name for prepared in datasets.values()))
    second = next(iter(datasets.values())).second_metric
    result = summarise_runs(
        [_as_run(key, store.results[key]) for key in keys],
        metrics=metrics,
        widths={name: prepared.width for name, prepared in datasets.items()},
        settings=as_plain(
            {"runs": runs, "control": control}
            | fixed
            | {"estimator": models, "second_scoring": second and second.name}
        ),
        protocol=f"{protocol.describe(runs)} Model: {models}; "
        f"metric: {', '.join(dict.fromkeys(metrics.values()))}; seed: {seed}.",
        budgets={
            label: None if protocol.counts_iterations(method.search) else protocol.max_evals_of(method.search)
            for label, method in methods.items()
        },
        citations=[
            cited for entry in methods.values() if (cited := make_method(entry.search).describe(0).citation)
        ],
        notes=_notes(datasets, methods, shared, store) + _fewer_folds(datasets, protocol),
    )
    if out is not None:
        result.save(out)
    return result


def _shared_settings(given: dict[str, Any]) -> dict[str, Any]:
    known = {name: value for name, value in DEFAULTS.items() if name not in _NOT_SHARED}
    if unknown := [name for name in given if name not in known]:
        raise ValueError(f"compare has no setting {unknown[0]!r}; the methods can share: {', '.join(known)}.")
    return known | {"estimator": "knn"} | given


def _check(label: str, method: ComparedMethod, protocol: Protocol, shared: dict[str, Any]) -> None:
    protocol.applied_to(method.search)
    for name, value in method.settings.items():
        if name in _UNREPEATABLE:
            raise ValueError(f"{label!r} sets {name}, which has no place in a study; leave it out.")
        if name in _OF_THE_TARGET and value != shared[name]:
            raise ValueError(f"{label!r} sets {name}, which all methods must share; give it to compare.")


def _as_run(key: Key, stored: dict[str, Any]) -> Run:
    fields: Any = stored | {"front": [FrontPoint(*point) for point in stored.get("front", [])]}
    return Run(*key, **fields)  # type: ignore[arg-type]


def _fewer_folds(datasets: dict[str, PreparedDataset], protocol: Protocol) -> list[str]:
    units = {name: len(np.unique(prepared.data.units)) for name, prepared in datasets.items()}
    return [
        f"{name} allows only {count} folds." for name, count in units.items() if count < (protocol.folds or 0)
    ]


def _notes(
    datasets: dict[str, PreparedDataset],
    methods: dict[str, ComparedMethod],
    settings: dict[str, Any],
    store: Store,
) -> list[str]:
    notes = [
        f"{name}: {note}"
        for name, prepared in datasets.items()
        for note in prepared.candidates.identifier_notes() + prepared.candidates.notes
    ]
    for label, method in methods.items():
        penalty = (settings | method.settings)["size_penalty"]
        if penalty is None and (weight := getattr(method.search, "default_size_penalty", 0)):
            notes.append(
                f"{label} trades score for size, with its own size penalty of {weight:g}; "
                "set the size penalty to give all methods one objective."
            )
        if method.judged_apart:
            notes.append(
                f"{label} scores subsets in its own way, so its search score and fitness stand apart; the "
                "study's model and metric give its held-out score."
            )
        if store.first_version == 1 and method.digest == "auto":
            notes.append(
                f"This study is older than today's {label}; any runs of it from then are another method's."
            )
    return notes
