"""Nested cross-validation of a selector."""

import math
from dataclasses import replace
from time import time as now
from typing import Any

import numpy as np

from swarmsift.assessment.contribution import ChosenColumn, explain, findings_first
from swarmsift.assessment.outer_folds import SEARCH_SHARE, HeldOutRun, OuterFolds, outer_splits, sizes_to_try
from swarmsift.assessment.permutation import permuted
from swarmsift.assessment.predictions import without_columns
from swarmsift.assessment.profiles import profile_columns
from swarmsift.assessment.result import Alternative, Assessment, versions
from swarmsift.assessment.second_table import check_columns, read_test, score_test
from swarmsift.assessment.uncertainty import Scores
from swarmsift.data import Dataset, audit
from swarmsift.data.names import listing
from swarmsift.data.plain import as_plain
from swarmsift.models import make_model, task_of
from swarmsift.scoring import Folds
from swarmsift.search.checks import check_number
from swarmsift.selection.account import Account
from swarmsift.selection.candidates import Candidates, find_candidates
from swarmsift.selection.delivered import DeliveredModel
from swarmsift.selection.job import Selection
from swarmsift.selection.methods.wrapper import Wrapper
from swarmsift.selection.pipeline import take_apart
from swarmsift.selection.resuming import choose_seed, is_of_version_1, open_checkpoint
from swarmsift.selection.run import select
from swarmsift.selection.selector import DEFAULTS, FeatureSelector
from swarmsift.selection.setup import Setup, set_up
from swarmsift.selection.stability import stability_index

# The share of a time limit that is kept for the columns' losses and stand-ins.
EXPLAIN_SHARE = 0.1
# Folds are repeated until about so many independent rows have been tested, and at most so often.
ENOUGH_TESTED, MOST_REPEATS = 400, 5
# Beyond the second, repeats stop at so many cells in all.
_MOST_CELLS_TESTED = 10_000_000
# Where the folds keep more than this share of the columns, their agreement says nothing.
NEARLY_ALL = 0.9


def assess(
    selector: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    random_state: Any = None,
    *,
    groups: Any = None,
    sample_weight: Any = None,
    time: Any = None,
    gap: int | None = None,
    test: Any = None,
    test_groups: Any = None,
    test_weight: Any = None,
    repeats: int | str = "auto",
    permutations: int = 0,
    time_limit: float | None = None,
) -> Assessment:
    """Choose columns on all rows, fit a model on them, and estimate how it will do on new rows.

    The whole selection is repeated inside each outer fold, so no held-out row has a say in the columns, the
    model or the parameters that it is scored with. Ctrl-C keeps what is finished. The folds run through
    joblib on the selector's `n_jobs`, with the same result on any backend.

    Args:
        selector: A `FeatureSelector`, any other scikit-learn selector, or a `Pipeline` that has one. Steps
            before the selector are fitted inside each fold, and a model after it scores the columns.
        cv: The number of outer folds. In Python, also a splitter or (train, test) pairs; None only selects.
        groups: Rows of one group, such as a patient's, stay in one fold.
        sample_weight: Each row's weight, for the model and the metric.
        time: The column of dates or numbers by which models train on the past only. In Python, also its
            values.
        gap: The distinct times left out before each test; by default as many as the target remembers.
        test: Further rows, on which the delivered model is scored. In Python, `(X_test, y_test)`, with any
            `test_groups` and `test_weight`.
        repeats: How often the outer folds are drawn; by default up to five times on a small table.
        permutations: Repeat everything so often on a shuffled target, for a p-value.
        time_limit: Seconds for everything, shared out.
        random_state: Seeds the outer folds and their searches; by default the selector's own.

    Example:
        >>> from sklearn.datasets import load_wine
        >>> assess(FeatureSelector(), *load_wine(return_X_y=True), random_state=0).beats_chance
        True
    """
    check_number("permutations", permutations, whole=True)
    if permutations and cv is None:
        raise ValueError("permutations needs the outer folds; give cv.")
    if test is None and not (test_groups is None and test_weight is None):
        raise ValueError("test_groups and test_weight need test, the rows that they belong to.")
    cv = int(cv) if isinstance(cv, np.integer) else cv
    if repeats != "auto":
        check_number("repeats", repeats, 1, whole=True)
    if time_limit is not None:
        check_number("time_limit", time_limit)
    seconds = math.inf if time_limit is None else time_limit
    deadline = now() + seconds
    earlier_steps, fitted, final = take_apart(selector)
    seed = choose_seed(fitted.random_state if random_state is None else random_state, fitted.checkpoint)
    has_own_seed = fitted.random_state is not None and random_state is not None
    own_seed = choose_seed(fitted.random_state, None) if has_own_seed else seed
    arguments, is_old = fitted.get_params(deep=False), is_of_version_1(fitted.checkpoint)
    task = task_of(final) if fitted.task == "auto" else fitted.task
    setup = set_up(
        arguments | {"task": task}, X, y, groups, sample_weight, time, gap,
        is_protocol=is_old, has_outer_folds=cv is not None,
    )  # fmt: skip
    settings, data, rule = setup.settings, setup.data, Folds.of(cv, setup.given)
    if repeats == "auto":
        is_quick = settings.model.is_cheap and settings.method.chooses_model and not is_old
        repeats = _usual_repeats(data) if is_quick else 1
    splits = outer_splits(rule, data, seed, int(repeats))
    checkpoint = open_checkpoint(arguments, DEFAULTS, setup, own_seed)
    test_data = None if test is None else read_test(test, data, setup.depth, test_groups, test_weight)

    fitted_steps, identifiers, prepared = None, {}, data
    if earlier_steps is not None:  # once it is scaled, a counter no longer looks like one
        identifiers = {
            data.table.names[j]: why for j, why in audit(data.table, data.target).identifiers.items()
        }
        fitted_steps, prepared = earlier_steps.fit(data)
    candidates = find_candidates(settings, prepared, identifiers)
    if test_data is not None:
        if fitted_steps is not None:
            test_data = test_data.with_table(fitted_steps.transform(test_data.table))
        check_columns(test_data, prepared.table.names, candidates)
    share = SEARCH_SHARE * (1 - EXPLAIN_SHARE) / (len(splits) + 1) if splits else 1
    budget = settings.budget(share * (deadline - now()), verbose=fitted.verbose)
    selection = select(settings, prepared, candidates, budget, own_seed, checkpoint)
    if selection.failure is not None and splits:
        raise ValueError(f"Most subsets failed, so no verdict would hold. {selection.failure}")
    fitted.adopt(setup, prepared, candidates, selection, own_seed)
    final_model = None if final is None else make_model(final, data.target).configured({}, own_seed)
    model = DeliveredModel.train(
        final_model or selection.model, prepared, selection.support, fitted_steps, setup.depth
    )

    names, chosen = prepared.table.names, selection.support & ~candidates.covariates
    outer = OuterFolds(
        replace(settings, wants_front=False), data, earlier_steps, final_model, names, candidates.identifiers,
        splits, seed, checkpoint, deadline - (0 if time_limit is None else EXPLAIN_SHARE * seconds),
        sizes=sizes_to_try(selection, candidates, len(data)),
    )  # fmt: skip
    run = HeldOutRun.of_nothing(fitted.stop_reason_ == "interrupted")
    extras: dict[str, Any] = {}
    # Before the outer folds, so that a test table which cannot be scored wastes little time.
    if test_data is not None and not run.interrupted:
        judged = (
            settings if final_model is None else replace(settings, models=(final_model,), param_grid=None)
        )
        finds = fitted.dependence == "auto"
        try:
            extras["test"] = score_test(
                test_data, model, judged, prepared, candidates, selection.support, seed, finds
            )
        except KeyboardInterrupt:
            run = HeldOutRun.of_nothing(interrupted=True)
    if splits and not run.interrupted:
        run = outer.run()
    masks = np.array([fold.support & ~candidates.covariates for fold in run.folds]).reshape(-1, len(names))
    frequencies = masks.mean(axis=0) if run.folds else np.full(len(names), np.nan)
    columns = [ChosenColumn(names[j], j, float(frequencies[j])) for j in np.flatnonzero(chosen).tolist()]
    try:
        if run.folds and not run.interrupted and now() < deadline:
            own = replace(
                settings, models=(model.model.hastened(),), folds=_for_losses(splits, data), param_grid=None
            )
            columns, extras["resubstitution_score"] = explain(
                sorted(columns, key=lambda column: -column.frequency), own, prepared, candidates,
                selection.support, score_alone=run.scores.chance_score, seed=seed, deadline=deadline,
                notes=run.notes,
            )  # fmt: skip
            extras["alternatives"] = _alternatives(setup, outer, rule, int(repeats), candidates, selection)
            extras |= _p_value(outer, run, rule, int(repeats), permutations)
        # Without any folds of ours, no one has looked for dependent rows.
        if (splits or settings.folds.follows_the_data) and not run.interrupted and now() < deadline:
            counts = setup.depth if earlier_steps is None else None
            columns = findings_first(columns, prepared, candidates, counts, seed)
    except KeyboardInterrupt:
        run.interrupted = True

    free = masks[:, candidates.allowed & ~candidates.covariates]
    plain = _settings(fitted, cv) | {"repeats": max(1, len(splits) // cv) if isinstance(cv, int) else 1}
    if time is not None and data.timeline is not None:
        plain |= {"time": time if isinstance(time, str) else "given", "gap": data.timeline.gap}
    target = data.target
    return Assessment(
        selector=fitted,
        model=model,
        frequencies=frequencies,
        stability=stability_index(free) if free.size and free.mean() <= NEARLY_ALL else math.nan,
        columns=columns,
        profiles=profile_columns(prepared, [column.position for column in columns], seed),
        design=without_columns(data),
        covariates=[names[j] for j in np.flatnonzero(candidates.covariates)],
        folds=run.folds,
        baseline_model=run.baseline_model,
        names=names,
        target=target.name,
        classes=target.classes,
        positive=None if target.positive < 0 else target.classes[target.positive],
        metric=settings.metric.name,
        metric_scale=settings.metric.scale,
        metric_reads_positive=settings.metric.reads_positive,
        rows=len(data),
        grouped=data.groups is not None,
        weighted=data.weights is not None,
        has_own_groups=groups is not None,
        dependence=_dependence_line(setup, rule),
        remark=selection.remark,
        notes=[note for note in fitted.notes_ if note != setup.dependence.line]
        + run.notes
        + _cut_short(run, selection),
        interrupted=run.interrupted,
        settings=plain,
        changed_settings=_changed(plain | {"random_state": own_seed}),
        model_words=model.model.describe(),
        method_words=settings.method.describe(len(data)),
        account=_account(selection, setup, has_other_model=final_model is not None),
        has_strategy=isinstance(settings.method, Wrapper),
        versions=versions(),
        seed=seed,
        **vars(run.scores),
        **extras,
    )


def _usual_repeats(data: Dataset) -> int:
    affordable = np.clip(_MOST_CELLS_TESTED // max(data.table.matrix.size, 1), 2, MOST_REPEATS)
    return int(np.clip(round(ENOUGH_TESTED / len(np.unique(data.units))), 1, affordable))


def _for_losses(splits: Any, data: Dataset) -> Folds:
    """At most ten of the outer splits. Leaving out one row at a time is ten shuffled folds at their limit."""
    if len(splits) > 10 and all(len(train) == len(data) - 1 for train, _ in splits[:2]):
        return Folds(10)
    kept = splits[:10] if len(splits) % 5 == 0 or len(splits) <= 10 else splits[-10:]
    return Folds([(data.row_numbers[train], data.row_numbers[test]) for train, test in kept])


def _alternatives(
    setup: Setup, outer: OuterFolds, rule: Folds, repeats: int, candidates: Candidates, selection: Selection
) -> list[Alternative]:
    """The held-out score under another reading of the table, where the values cannot tell which is right."""
    readings = {}
    if copies := [
        outer.names[j] for j in candidates.near_copies if selection.support[j] and not candidates.required[j]
    ]:
        every = {outer.names[j]: "near copy" for j in candidates.near_copies if not candidates.required[j]}
        is_one = len(copies) == 1
        when = (
            f"{listing(copies)} all but {'gives' if is_one else 'give'} the target, and may be "
            f"known only once "
            f"that is. Without "
            f"{'it' if is_one else 'them'}{'' if len(every) == len(copies) else ' and the like'}"
        )
        if len(every) < candidates.allowed.sum():
            readings[when] = replace(setup.dependence, left_out=setup.dependence.left_out | every)
    if setup.dependence.doubt is not None and rule.follows_the_data:
        readings[setup.dependence.doubt[0]] = setup.dependence.doubt[1]
    found = []
    for when, reading in readings.items():
        settings = replace(outer.settings, left_out=reading.left_out)
        other = outer.again(settings, reading.data, outer_splits(rule, reading.data, outer.seed, repeats))
        try:
            run = other.run()
        except ValueError:  # under this reading too few columns are left
            found.append(Alternative(when, math.nan, (math.nan, math.nan), False))
            continue
        if run.interrupted:
            raise KeyboardInterrupt
        if run.folds:
            found.append(Alternative(when, run.scores.score, run.scores.interval, run.scores.has_signal))
    return found


def _p_value(
    outer: OuterFolds, run: HeldOutRun, rule: Folds, repeats: int, permutations: int
) -> dict[str, Any]:
    """The share of shuffled targets that score as well, counting the real one, and how many were tried.

    With covariates, what counts is the gain over them in units of its own margin of error, because no
    shuffle keeps all of their tie to the target.
    """

    def merit(scores: Scores) -> float:
        if by_covariates is None or (gain := scores.differences.get("covariates")) is None:
            return scores.score
        return gain.value / max(gain.high - gain.value, 1e-300)

    rng = np.random.default_rng([outer.seed, 3])
    scores: list[float] = []
    by_covariates = run.predictions_of("covariates", outer.data)
    while len(scores) < permutations and now() < outer.deadline:
        data = permuted(outer.data, rng, by_covariates)
        again = outer.again(outer.settings, data, outer_splits(rule, data, outer.seed, repeats))
        shuffled = replace(again, has_baselines=by_covariates is not None).run()
        if shuffled.interrupted:
            raise KeyboardInterrupt
        scores.append(merit(shuffled.scores))
    if len(scores) < permutations:
        run.notes.append(f"The time limit allowed only {len(scores)} of the {permutations} permutations.")
    share = (1 + sum(not score < merit(run.scores) for score in scores)) / (1 + len(scores))
    return {"p_value": share, "n_permutations": len(scores)} if scores else {}


def _account(selection: Selection, setup: Setup, has_other_model: bool) -> Account:
    names = tuple(model.name for model in setup.settings.models)
    account = selection.account or Account(selection.n_splits, len(setup.data), names)
    return account._replace(guide=account.guide or selection.model.describe()) if has_other_model else account


def _dependence_line(setup: Setup, rule: Folds) -> str:
    line = setup.dependence.line
    return line if not line or rule.follows_the_data else f"{line} But the outer folds are your own cv."


def _cut_short(run: HeldOutRun, selection: Selection) -> list[str]:
    reasons = [selection.search.stop_reason, *(fold.stop_reason for fold in run.folds)]
    return ["The time limit cut a search short, so another run may give another result."] * (
        "time_limit" in reasons
    )


def _settings(selector: FeatureSelector, cv: Any) -> dict[str, Any]:
    settings = selector.get_params(deep=False) | {"outer_cv": cv}
    for name in ("cv", "outer_cv"):
        if np.iterable(settings[name]) and not isinstance(settings[name], str):
            settings[name] = "given splits"
    if selector.checkpoint is not None:
        settings["checkpoint"] = str(selector.checkpoint)
    return as_plain(settings)


def _changed(settings: dict[str, Any]) -> dict[str, Any]:
    always = ("estimator", "search", "outer_cv", "random_state")
    # These change no score, and the first is a path on the user's machine.
    never = ("checkpoint", "callback", "n_jobs", "device", "verbose")
    return {
        name: value
        for name, value in settings.items()
        if name in always or (name not in never and value not in (DEFAULTS.get(name), []))
    }
