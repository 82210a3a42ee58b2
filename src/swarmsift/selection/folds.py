"""The outer folds: the whole selection repeated on training rows, then judged on the rows held out."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from swarmsift.scoring import HeldOut, Workers, held_out
from swarmsift.search import Budget, Checkpoint
from swarmsift.selection.candidates import Candidates, find_candidates
from swarmsift.selection.fingerprint import fingerprint
from swarmsift.selection.relevance import relevance
from swarmsift.selection.rows import Rows
from swarmsift.selection.run import cause_of, make_budget, make_scorer, run_selection
from swarmsift.selection.terminal import status_line

# Under a time limit, a search gets this much of its turn; the rest is for fitting and scoring the baselines.
SEARCH_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class Fold:
    """One outer fold.

    Attributes:
        test: The numbers of the held-out rows.
        truth: Their class codes or amounts.
        support: The columns chosen without them.
        outcomes: Score and predictions for "selection" and for the baselines "all", "filter" and "chance".
            One whose model failed is absent.
    """

    test: np.ndarray
    truth: np.ndarray
    support: np.ndarray
    outcomes: dict[str, HeldOut]
    search_score: float
    best_params: dict[str, Any]
    n_evals: int
    stop_reason: str | None


@dataclass
class OuterFolds:
    """All that a worker needs to run any fold. `deadline` is by `time.time`, which processes share."""

    settings: Any
    rows: Rows
    candidates: Candidates
    splits: Sequence[tuple[np.ndarray, np.ndarray]]
    seed: int
    checkpoint: Checkpoint | None
    deadline: float
    notes: list[str] = field(default_factory=list)
    interrupted: bool = False
    budgets: list[Budget] = field(default_factory=list)

    def run(self, on_threads: bool) -> list[Fold]:
        """The folds that finished, in order. `notes` then says what became of any others."""
        n_jobs = self.settings.n_jobs
        cores = joblib.effective_n_jobs(n_jobs)
        n_workers = min(cores, len(self.splits))
        inner_jobs = max(1, min(cores, joblib.cpu_count()) // n_workers)
        if (
            cores > 2 * n_workers and not on_threads
        ):  # a slow model's fits can fill more workers than folds can
            n_jobs, n_workers, inner_jobs = 1, 1, cores
        tasks = [(index, n_workers, inner_jobs) for index in range(len(self.splits))]
        workers, folds = Workers(self, n_workers if n_workers > 1 else n_jobs), []
        try:
            with (
                joblib.parallel_config(prefer="threads" if on_threads else None),
                threadpool_limits(inner_jobs if n_workers > 1 else None),
                status_line(self.settings.verbose) as show,
            ):
                show(f"Held-out folds: 0 of {len(tasks)} done")
                for done, (fold, notes) in enumerate(workers.map(_run_fold, tasks), 1):
                    if fold is not None and fold.stop_reason == "interrupted":
                        raise KeyboardInterrupt
                    folds += [] if fold is None else [fold]
                    self.notes += [note for note in notes if note not in self.notes]
                    show(f"Held-out folds: {done} of {len(tasks)} done")
        except KeyboardInterrupt:
            # Ctrl-C reaches the main thread alone.
            self.interrupted = True
            for budget in self.budgets:
                budget.stop("interrupted")
        return folds


def _run_fold(outer: OuterFolds, task: tuple[int, int, int]) -> tuple[Fold | None, list[str]]:
    index, n_workers, n_jobs = task
    train, test = outer.splits[index]
    seconds = outer.deadline - time.time()
    if seconds <= 0 or outer.interrupted:
        return None, ["The time limit left no time for some outer folds."]
    turns_left = math.ceil(len(outer.splits) / n_workers) - index // n_workers
    budget = make_budget(outer.settings, SEARCH_SHARE * seconds / turns_left)
    outer.budgets.append(budget)
    seed = int(np.random.SeedSequence([outer.seed, index]).generate_state(1)[0])
    # A fold's scores hold for its own rows and seed, whatever other folds have used the same file.
    checkpoint = outer.checkpoint and outer.checkpoint.part(f"fold {fingerprint(train, seed)[:16]}")
    try:
        rows = outer.rows.take(train)
        candidates = find_candidates(outer.settings, rows, outer.candidates)
        chosen = run_selection(
            outer.settings, rows, candidates, budget, seed=seed, n_jobs=n_jobs, checkpoint=checkpoint
        )
    except ValueError as error:
        return None, [f"The selection failed in an outer fold, which is left out. {cause_of(error)}"]
    search = chosen.search
    truth = outer.rows.target.values[test]
    fold = Fold(
        test, truth, chosen.support, {}, search.score, chosen.best_params, search.n_evals, search.stop_reason
    )
    if fold.stop_reason == "interrupted":
        return fold, []

    ranking = np.argsort(-relevance(rows.table, rows.target), kind="stable")
    filtered = np.zeros_like(chosen.support)
    filtered[ranking[candidates.allowed[ranking]][: chosen.support.sum()]] = True
    masks = {
        "selection": chosen.support,
        "all": candidates.allowed,
        "filter": filtered,
        "chance": chosen.support,
    }
    outcomes, notes = {}, []
    for name, mask in masks.items():
        try:
            params = _tuned(outer.settings, rows, mask, seed, n_jobs) if name in ("all", "filter") else None
            outcomes[name] = held_out(
                outer.rows.table,
                outer.rows.target,
                "chance" if name == "chance" else outer.settings.estimator,
                mask,
                # One guess for all folds: a fold's own leans away from its held-out rows, so is easy to beat.
                np.flatnonzero(outer.rows.target.labelled) if name == "chance" else train,
                test,
                outer.settings.scoring,
                outer.rows.weights,
                chosen.best_params if params is None else params,
                seed,
                outer.settings.device,
            )
        except Exception as error:  # a user's model may raise anything, and may do so on a baseline alone
            notes.append(f"Scoring {_WHAT[name]} failed in an outer fold. {cause_of(error)}")
    return (replace(fold, outcomes=outcomes) if "selection" in outcomes else None), notes


_WHAT = {"selection": "the chosen columns", "all": "all columns", "filter": "the filter", "chance": "chance"}


def _tuned(settings: Any, rows: Rows, mask: np.ndarray, seed: int, n_jobs: int) -> dict[str, Any]:
    """A baseline gets its own best point of the grid, or the comparison would be unfair to it."""
    if not settings.param_grid:
        return {}
    return make_scorer(settings, rows, mask, seed, n_jobs).best_params(np.ones(mask.sum(), bool))
