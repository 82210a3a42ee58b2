"""`swarmsift select`"""

import json
import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from swarmsift.cli import console
from swarmsift.cli.declarations import READING, takes
from swarmsift.cli.options import (
    check_outputs,
    check_scoring_options,
    excluded,
    feature,
    features,
    load,
    parse_grid,
    parse_value,
    split_list,
    split_pair,
    tell_what_was_read,
    write_outputs,
)
from swarmsift.cli.roles import find_roles, split_by_role

if TYPE_CHECKING:
    from swarmsift.assessment import Assessment
    from swarmsift.data import LoadedFile

# Kept back from a time limit for a report's charts.
_SECONDS_TO_DRAW = 0.7


@click.command("select", short_help="Choose columns from a file, and assess the choice on held-out rows.")
@click.argument("file")
@takes("target", "event", "task", "positive", "covariates", "groups", "weights", "time", "gap")
@takes("dependence", "depth", "identifiers", "include", "exclude", "feature_group")
@takes("min_features", "max_features", "tolerance", "cost", "max_cost", "size_penalty", "prefilter")
@takes("model", "param", "scoring", "cv", "search")
@click.option("--search-param", multiple=True, metavar="NAME=VALUE", help="Set the search: swarm_size=20.")
@takes("test", "outer_folds", "repeats", "permutations")
@click.option("--no-assess", is_flag=True, help="Skip the outer folds, and with them the held-out score.")
@takes("max_evals", "time_limit", "patience", "checkpoint", "seed", "n_jobs", "scheduler", "device")
@click.option("--out", metavar="FILE", help="Write the row names, the chosen columns and the target.")
@click.option("--save", metavar="FILE", help="Save the selection as JSON, for apply.")
@click.option("--save-model", metavar="FILE", help="Save the fitted model as JSON, for predict.")
@click.option("--predictions", metavar="FILE", help="Write each row's held-out prediction.")
@takes("report", "json", "quiet", *READING)
def command(
    file: str,
    target: str | None,
    event: str | None,
    outer_folds: int,
    no_assess: bool,
    repeats: int | None,
    permutations: int,
    time: str | None,
    gap: int | None,
    groups: str | None,
    weights: str | None,
    time_limit: float | None,
    scheduler: str | None,
    out: str | None,
    save: str | None,
    save_model: str | None,
    predictions: str | None,
    test: str | None,
    report: str | None,
    as_json: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Choose the columns of FILE that a model needs, and assess the choice on held-out rows.

    FILE is delimited text, ARFF, a workbook, Parquet, .mat or .h5ad, or - for standard input.
    """
    started = monotonic()
    if no_assess and (predictions is not None or permutations):
        raise click.UsageError(
            "--predictions and --permutations need the outer folds; leave out --no-assess."
        )
    if file == test == "-":
        raise click.UsageError("Standard input can hold only one of FILE and --test.")
    outputs = {"--out": out, "--save": save, "--save-model": save_model, "--predictions": predictions}
    outputs |= {"--report": report, "--checkpoint": options["checkpoint"]}
    check_outputs(outputs, file, *filter(None, [test]))
    if predictions is not None:
        from swarmsift.data import check_table_output

        check_table_output(predictions)
    options["cv"] = options["cv"] and parse_value(options["cv"].lower())
    check_scoring_options(options["model"].lower(), options["cv"], options["scoring"], options["device"])
    if save_model is not None:
        _check_storable(options["model"].lower(), options["param"])
    reading = dict(options)
    loaded = load(file, target, options)
    second = None if test is None else _load_test(test, loaded, dict(reading))
    files = [loaded] if second is None else [loaded, second]
    # Someone watching can stop a misread file early; a log gets either the account or one error line.
    if is_watched := sys.stderr.isatty():
        for each in files:
            tell_what_was_read(each, quiet)

    from swarmsift.assessment import assess
    from swarmsift.scoring import on_cluster
    from swarmsift.selection import FeatureSelector, SavedSelection

    if report is not None:
        from swarmsift.report import write_report

        started -= _SECONDS_TO_DRAW

    roles = find_roles(loaded, event=event, groups=groups, weights=weights)
    event, settings = roles.get("event"), _settings(loaded, **options)
    covariates = settings["covariates"] or ()
    X, y, group_labels, row_weights = split_by_role(loaded.X, loaded.y, loaded.weights, roles, covariates)
    on_test = {} if second is None else _test_arguments(second, loaded, roles, covariates)
    if groups is None and options["dependence"] == "auto":  # a sample sheet may say who is who
        group_labels = loaded.groups
        if second is not None and group_labels is not None:
            on_test["test_groups"] = second.groups
    settings["exclude"] = [name for name in settings["exclude"] if name in X]
    with on_cluster(scheduler):
        result = assess(
            FeatureSelector(**settings, verbose=not quiet),
            X,
            y,
            cv=None if no_assess else outer_folds,
            time_limit=None if time_limit is None else max(0.0, time_limit - (monotonic() - started)),
            repeats=repeats or "auto",
            permutations=permutations,
            time=time and feature(loaded, time, "--time"),
            gap=gap,
            groups=group_labels,
            sample_weight=row_weights,
            **on_test,
        )
    result.model.reading_ = {"missing": list(reading["missing"]), "date_order": reading["date_order"]}
    result = replace(result, display_names=loaded.display_names)

    if not is_watched:
        for each in files:
            tell_what_was_read(each, quiet)
    writers: dict[Any, Callable[[str], object]] = {
        out: lambda path: loaded.write(
            path, [*result.covariates, *result.selected, *filter(None, [event])], row_names=True
        ),
        save: lambda path: SavedSelection.of(result, event).save(path),
        save_model: result.model.save,
        predictions: lambda path: _write_predictions(path, result, loaded, event),
        report: lambda path: write_report(result, path, source=loaded),
    }
    show(result, as_json, {path: write for path, write in writers.items() if path is not None}, quiet)


def show(result: Assessment, as_json: bool, writers: dict[str, Callable[[str], object]], quiet: bool) -> None:
    """Write a result's files and print it, with its notes on standard error."""
    from swarmsift.assessment.summary import summarise

    if writers and result.is_guess:
        console.say("Nothing was written, because the search was interrupted before it had a result.")
    failures = [] if result.is_guess else write_outputs(writers, quiet)
    for note in result.notes:
        console.note(note)
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else summarise(result, notes=False))
    if failures:
        raise click.ClickException(" ".join(failures))
    if result.interrupted:
        raise click.exceptions.Exit(console.INTERRUPTED)


def _check_storable(name: str, param: tuple[str, ...]) -> None:
    from swarmsift.models import MODELS
    from swarmsift.models.storage import check_storable

    # Whatever "auto" chooses can be saved, and the task changes nothing about any other.
    if name != "auto":
        tuned, task = set(parse_grid(param)), "classification"
        check_storable(MODELS[name](task, False).for_grid(tuned, task), task)


def _load_test(path: str, train: LoadedFile, reading: dict[str, Any]) -> LoadedFile:
    dtypes = [*train.X.dtypes.items(), (train.y.name, train.y.dtype)]
    categories = [name for name, dtype in dtypes if dtype == "category"]
    try:
        return load(path, train.y.name, reading, [*train.X, train.y.name], categories)
    except ValueError as error:
        raise ValueError(f"--test: {error}") from None


def _test_arguments(
    test: LoadedFile, train: LoadedFile, roles: dict[str, str], covariates: Collection[str]
) -> dict[str, Any]:
    """For `assess`, with the training file's names and spellings."""
    from swarmsift.selection.levels import in_known_levels
    from swarmsift.selection.saved import find_names

    found = find_names(train.X.columns.tolist(), test.X.columns)
    X, y = test.X[list(found.values())].set_axis(list(found), axis=1), test.y
    if train.y.dtype == "category":
        y = in_known_levels(y, train.y.cat.categories)
    for name, dtype in train.X.dtypes[list(found)].items():
        if dtype == "category":
            X[name] = in_known_levels(X[name], dtype.categories)
    for role, name in roles.items():
        if name not in found and role == "event":
            raise ValueError(f"--test: There is no column {name!r}; the event is needed for a score.")
        if name not in found:
            console.note(f"The test file lacks {name!r}, so --{role} holds for the training rows only.")
    present = {role: name for role, name in roles.items() if name in found}
    X, y, groups, weights = split_by_role(X, y, test.weights, present, covariates)
    return {"test": (X, y), "test_groups": groups, "test_weight": weights}


def _write_predictions(path: str, result: Assessment, loaded: LoadedFile, event: str | None) -> None:
    """A row that was never held out keeps its line, so that the lines match the file's."""
    import pandas as pd

    outcome = pd.concat([loaded.y, *([] if event is None else [loaded.X[event]])], axis=1)
    predictions = result.predictions.reindex(range(len(outcome))).set_axis(outcome.index)
    outcome.columns = [f"true_{name}" if name in predictions else name for name in outcome]
    loaded.write_beside_names(path, pd.concat([outcome, predictions], axis=1))


def _settings(
    loaded: LoadedFile,
    *,
    model: str,
    param: tuple[str, ...],
    search: str,
    search_param: tuple[str, ...],
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    covariates: tuple[str, ...],
    feature_group: tuple[str, ...],
    cost: tuple[str, ...],
    prefilter: str | None,
    seed: int,
    **as_typed: Any,
) -> dict[str, Any]:
    """The arguments of `FeatureSelector`."""
    prices = [split_pair(item, "--cost", "COLUMN=COST") for item in split_list(cost)]
    return as_typed | {
        "estimator": model.lower(),
        "param_grid": parse_grid(param) or None,
        "search": _configured(search, search_param) if search_param else search,
        "include": features(loaded, include, "--include"),
        "covariates": features(loaded, covariates, "--covariates") or None,
        "exclude": excluded(loaded, exclude),
        "feature_groups": [features(loaded, [group], "--feature-group") for group in feature_group] or None,
        "costs": {feature(loaded, name, "--cost"): price for name, price in prices} or None,
        "prefilter": None if prefilter is None else parse_value(prefilter),
        "random_state": seed,
    }


def _configured(search: str, pairs: tuple[str, ...]) -> Any:
    from dataclasses import fields

    from swarmsift.search import get_strategy
    from swarmsift.selection.methods import METHODS

    if search.lower() == "auto":
        raise click.UsageError("--search auto has no parameters; name another search with --search-param.")
    strategy: Any = METHODS[search.lower()]() if search.lower() in METHODS else get_strategy(search, METHODS)
    given = dict(split_pair(item, "--search-param", "NAME=VALUE") for item in split_list(pairs))
    known = [field.name for field in fields(strategy)]
    if unknown := [name for name in given if name not in known]:
        raise click.UsageError(
            f"{search} has no parameter {unknown[0]!r}; it has {', '.join(known) or 'none'}."
        )
    return replace(strategy, **{name: parse_value(value) for name, value in given.items()})
