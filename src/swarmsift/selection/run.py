"""One selection, from a selector's settings to its outcome. `fit` and every outer fold take this route."""

import math
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from swarmsift.data.names import counted
from swarmsift.scoring import SubsetScorer, restrict_columns
from swarmsift.scoring.splits import make_generator
from swarmsift.search import Budget, Checkpoint, Progress, SearchResult, Strategy, get_strategy
from swarmsift.selection import auto
from swarmsift.selection.candidates import Candidates
from swarmsift.selection.fingerprint import fingerprint
from swarmsift.selection.front import Front, as_support
from swarmsift.selection.job import Job
from swarmsift.selection.rows import Rows, repeatable

# Settings that may change between a run and its resumption: they end or speed a search, but change no score.
_FREE_ON_RESUME = {"max_evals", "time_limit", "patience", "callback", "checkpoint", "device", "random_state"}


@dataclass(frozen=True, eq=False)
class Selection:
    """A finished search, in terms of the input columns. It holds no data."""

    support: np.ndarray
    search: SearchResult
    front: Front
    best_params: dict[str, Any]
    metric: str
    n_splits: int
    is_fast: bool
    notes: list[str]


def choose_seed(random_state: Any, checkpoint: Any) -> int:
    """The number that repeats a run. With a checkpoint there is always one, as resuming retraces the path."""
    if random_state is None and checkpoint is not None:
        return 0
    if isinstance(random_state, Integral):
        if not 0 <= int(random_state) < 2**32:
            raise ValueError(f"random_state must be from 0 to 2**32 - 1, not {random_state}.")
        return int(random_state)
    return int(make_generator(random_state).integers(2**31))


def open_checkpoint(settings: Any, rows: Rows, seed: int) -> Checkpoint | None:
    if settings.checkpoint is None:
        return None
    # Settings at their defaults are left out, so that a release which adds one still opens older checkpoints.
    defaults = type(settings)().get_params(deep=False)
    fixed = {
        name: value
        for name, value in settings.get_params(deep=False).items()
        if name not in _FREE_ON_RESUME and fingerprint(value) != fingerprint(defaults[name])
    }
    table, target = rows.table, rows.target
    data = (table.matrix, table.levels, table.names, target.values, target.classes, rows.groups, rows.weights)
    return Checkpoint(settings.checkpoint, fingerprint(data, fixed | {"cv": rows.cv}, seed))


def make_budget(settings: Any, seconds: float = math.inf, *, verbose: bool = False) -> Budget:
    """The selector's own limits, and at most `seconds`."""
    limit = settings.time_limit
    if seconds < math.inf:
        limit = max(0.0, seconds if limit is None else min(limit, seconds))
    return Budget(settings.max_evals, limit, settings.patience, settings.callback, verbose)


def make_scorer(
    settings: Any, rows: Rows, columns: np.ndarray, seed: int, n_jobs: int | None
) -> SubsetScorer:
    """The selector's model, metric and folds on the columns of a mask."""
    return SubsetScorer(
        rows.table if columns.all() else rows.table.select(columns),
        rows.target,
        restrict_columns(settings.estimator, rows.table.names, np.flatnonzero(columns)),
        repeatable(rows.cv, seed),
        settings.scoring,
        groups=rows.groups,
        sample_weight=rows.weights,
        param_grid=settings.param_grid,
        n_jobs=n_jobs,
        device=settings.device,
        random_state=seed,
    )


def run_selection(
    settings: Any,
    rows: Rows,
    candidates: Candidates,
    budget: Budget,
    *,
    seed: int,
    n_jobs: int | None,
    checkpoint: Checkpoint | None,
) -> Selection:
    """Search labelled rows as `settings`, a `FeatureSelector`, asks."""
    strategy = _strategy(settings.search)
    candidates = candidates.prefiltered(settings.prefilter, rows.table, rows.target, settings.min_features)
    bit_of_column, constraints = candidates.bits(
        settings.min_features, settings.max_features, settings.max_cost
    )
    bit_of_input = np.full(rows.table.shape[1], -1, np.int32)
    bit_of_input[candidates.allowed] = bit_of_column
    if settings.callback is not None:
        budget.callback = lambda progress: settings.callback(_over_inputs(progress, bit_of_input))
    scorer = make_scorer(settings, rows, candidates.allowed, seed, n_jobs)
    default_penalty = 0.0 if strategy is None else strategy.default_size_penalty
    job = Job(
        table=scorer.table,
        target=rows.target,
        scorer=scorer,
        estimator=scorer.estimator,
        scoring=settings.scoring,
        groups=rows.groups,
        sample_weight=rows.weights,
        bit_of_column=bit_of_column,
        constraints=constraints,
        budget=budget,
        size_penalty=default_penalty if settings.size_penalty is None else settings.size_penalty,
        rng=np.random.default_rng([seed, 1]),
        n_jobs=n_jobs,
        checkpoint=checkpoint,
    )
    result = auto.select(job) if strategy is None else job.engine("search").run(strategy)
    if math.isnan(result.score):
        raise scorer.first_failure or ValueError(
            "Every subset failed or scored NaN; check the model and metric."
        )
    return Selection(
        support=as_support(result.best, bit_of_input),
        search=result,
        front=Front(result.front, bit_of_input),
        best_params=scorer.best_params(result.best[bit_of_column]),
        metric=scorer.metric.name,
        n_splits=len(scorer.splits),
        is_fast=scorer.is_fast,
        notes=_notes(result, scorer),
    )


def _strategy(search: Any) -> Strategy | None:
    is_auto = isinstance(search, str) and search.strip().lower() == "auto"
    return None if is_auto else get_strategy(search)


def _over_inputs(progress: Progress, bit_of_input: np.ndarray) -> Progress:
    return replace(progress, best=as_support(progress.best, bit_of_input))


def _notes(result: SearchResult, scorer: SubsetScorer) -> list[str]:
    notes = []
    if n_failed := max(result.n_failed, scorer.n_failed):
        cause = scorer.first_failure
        first = "" if cause is None else f" {cause_of(cause)}"
        notes.append(f"{counted(n_failed, 'subset')} failed or scored NaN, and ranked last.{first}")
    if result.stop_reason == "time_limit" and result.n_evals <= 1:
        notes.append(
            "The time limit left no time to compare subsets, so the choice is a guess; allow longer."
        )
    if result.stop_reason == "interrupted":
        kept = "the best subset so far is kept" if result.n_evals > 1 else "the choice is a mere guess"
        notes.append(f"The search was interrupted; {kept}.")
    return notes


def cause_of(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"The cause was {type(error).__name__}: {first_line}"
