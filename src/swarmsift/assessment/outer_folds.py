"""The outer folds: the whole selection repeated on training rows, then judged on the rows held out."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from swarmsift.assessment.baselines import baselines, keep_best_of_all
from swarmsift.assessment.resampling import Contender, OuterFold, resample
from swarmsift.assessment.uncertainty import HeldOutStatistics, Scores
from swarmsift.data import Dataset
from swarmsift.data.names import cause_of
from swarmsift.data.terminal import status_line
from swarmsift.models import Model
from swarmsift.models.plan import Split
from swarmsift.scoring import Folds, Workers
from swarmsift.search import Budget, Checkpoint
from swarmsift.selection.candidates import Candidates, find_candidates
from swarmsift.selection.fingerprint import fingerprint
from swarmsift.selection.job import Selection
from swarmsift.selection.pipeline import EarlierSteps
from swarmsift.selection.run import select
from swarmsift.selection.settings import Settings

# Under a time limit, a search gets this much of its turn; the rest is for fitting and scoring the baselines.
SEARCH_SHARE = 0.75
# Held-out scores at other sizes take a fit each, so a longer table gets none.
_MOST_ROWS_FOR_SIZES = 200_000
# Each fold at work holds about two copies of the table, so those of a large one take turns.
_MOST_CELLS_AT_ONCE = 2**26
_BASELINE_WORDS = {"all": "all columns", "filter": "the filter", "covariates": "the covariates"}


def outer_splits(folds: Folds, data: Dataset, seed: int, repeats: int) -> Sequence[Split]:
    if folds.rule is None:
        return []
    splits = folds.split(data, seed if folds.has_own_seed else np.random.default_rng([seed, 2]))
    if any(np.isin(test, train).any() for train, test in splits):
        raise ValueError(
            "The outer cv tests rows that it also trains on; give a number of folds or a splitter."
        )
    is_drawn = (
        isinstance(folds.rule, int) and data.timeline is None and len(splits) < len(np.unique(data.units))
    )
    for repeat in range(1, repeats if is_drawn else 1):
        splits = [*splits, *folds.split(data, np.random.default_rng([seed, 2, repeat]))]
    return splits


def sizes_to_try(selection: Selection, candidates: Candidates, n_rows: int) -> tuple[int, ...]:
    """Up to eight numbers of columns, from one to about twice the choice."""
    if not selection.model.is_cheap or n_rows > _MOST_ROWS_FOR_SIZES:
        return ()
    fixed, size = int(candidates.covariates.sum()), int(selection.support.sum())
    largest = min(max(2 * (size - fixed), 8), int(candidates.allowed.sum()) - fixed)
    sizes = {size, *(fixed + np.geomspace(1, max(largest, 1), 7).round().astype(int)).tolist()}
    return tuple(one for one in sorted(sizes) if selection.support_at(one) is not None)


@dataclass
class HeldOutRun:
    """The folds that finished, in order. `notes` say what became of any others."""

    folds: list[OuterFold]
    scores: Scores
    baseline_model: str | None
    notes: list[str]
    interrupted: bool

    @classmethod
    def of_nothing(cls, interrupted: bool) -> HeldOutRun:
        return cls([], Scores(), None, ["None of the outer folds finished."] * interrupted, interrupted)

    def predictions_of(self, name: str, data: Dataset) -> np.ndarray | None:
        """One number for each row, from the last fold that tested it."""
        if name not in self.folds[0].outcomes:
            return None
        predictions = np.zeros(len(data))
        for fold in self.folds:
            response = fold.outcomes[name].response
            predictions[np.searchsorted(data.row_numbers, fold.test)] = response.reshape(len(response), -1)[
                :, -1
            ]
        return predictions


@dataclass
class OuterFolds:
    """All that a worker needs to run any fold. `deadline` is by `time.time`, which processes share.

    Attributes:
        final_model: What scores the chosen columns, where that is not the model that chose them.
        names: The columns among which the selection on all rows chose.
        identifiers: Those that the audit of all rows found, by name.
        sizes: Further numbers of columns at which each fold's ranking is scored.
        has_baselines: False leaves only chance.
    """

    settings: Settings
    data: Dataset
    earlier_steps: EarlierSteps | None
    final_model: Model | None
    names: tuple[str, ...]
    identifiers: dict[str, str]
    splits: Sequence[Split]
    seed: int
    checkpoint: Checkpoint | None
    deadline: float
    sizes: tuple[int, ...] = ()
    has_baselines: bool = True
    interrupted: bool = False
    budgets: list[Budget] = field(default_factory=list)

    def again(self, settings: Settings, data: Dataset, splits: Sequence[Split]) -> OuterFolds:
        """For the selection's score alone, on other data."""
        part = self.checkpoint and self.checkpoint.part(fingerprint(data.target.values)[:16])
        return replace(
            self, settings=settings, data=data, splits=splits, checkpoint=part, sizes=(), has_baselines=False
        )

    def run(self) -> HeldOutRun:
        n_jobs, on_threads = self.settings.n_jobs, self.settings.model.is_cheap
        cores = joblib.effective_n_jobs(n_jobs)
        n_workers, room = (
            min(cores, len(self.splits)),
            _MOST_CELLS_AT_ONCE // (self.data.table.matrix.size + 1),
        )
        if room < n_workers and not Workers(self, n_jobs).is_remote:
            n_jobs = n_workers = max(room, 1)
        own_cores = min(cores, joblib.cpu_count())
        inner_jobs = max(1, own_cores // n_workers)
        # A slow model's fits can fill more workers than folds can.
        if cores > 2 * n_workers and not on_threads:
            n_jobs, n_workers, inner_jobs = 1, 1, cores
        tasks = [(index, n_workers, inner_jobs) for index in range(len(self.splits))]
        if on_threads:  # the folds of a last, shorter turn get the cores that fall idle
            for index in range(len(tasks) - (n_last := len(tasks) % n_workers), len(tasks)):
                tasks[index] = index, n_workers, max(1, own_cores // n_last)
        workers, folds, notes = Workers(self, n_workers if n_workers > 1 else n_jobs), [], []
        try:
            with (
                joblib.parallel_config(prefer="threads" if on_threads else None),
                threadpool_limits(1 if on_threads or n_workers > 1 else None),
                status_line(self.settings.verbose) as show,
            ):
                show(f"Held-out folds: 0 of {len(tasks)} done")
                for done, fold in enumerate(workers.map(_run_fold, tasks), 1):
                    if isinstance(fold, str):
                        notes.append(fold)
                    elif fold.stop_reason == "interrupted":
                        raise KeyboardInterrupt
                    else:
                        folds.append(fold)
                    show(f"Held-out folds: {done} of {len(tasks)} done")
        except KeyboardInterrupt:
            # Ctrl-C reaches the main thread alone.
            self.interrupted = True
            for budget in self.budgets:
                budget.stop("interrupted")
        failures = [note for note in notes if note != _NO_TIME]
        if 2 * len(failures) > len(tasks):
            raise ValueError(f"Most outer folds failed, so no verdict would hold. {failures[0]}")
        notes = list(dict.fromkeys(notes))
        if len(folds) < len(tasks):
            notes.append(
                f"{len(folds)} of the {len(tasks)} outer folds finished, and only those are counted."
            )
        if not folds:
            return HeldOutRun([], Scores(), None, notes, self.interrupted)
        folds, baseline_model = keep_best_of_all(folds)
        scores = HeldOutStatistics(folds, self.data, self.settings.metric).scores()
        return HeldOutRun(folds, scores, baseline_model, notes, self.interrupted)


_NO_TIME = "The time limit left no time for some outer folds."


def _run_fold(outer: OuterFolds, task: tuple[int, int, int]) -> OuterFold | str:
    """The fold, or why it is left out."""
    index, n_workers, n_jobs = task
    train, test = outer.splits[index]
    seconds = outer.deadline - time.time()
    if seconds <= 0 or outer.interrupted:
        return _NO_TIME
    turns_left = math.ceil(len(outer.splits) / n_workers) - index // n_workers
    settings = replace(outer.settings, n_jobs=n_jobs)
    budget = settings.budget(SEARCH_SHARE * seconds / turns_left)
    outer.budgets.append(budget)
    seed = int(np.random.SeedSequence([outer.seed, index]).generate_state(1)[0])
    # A fold's scores hold for its own rows and seed, whatever other folds have used the same file.
    digest = fingerprint(outer.data.row_numbers[train], seed)[:16]
    checkpoint = outer.checkpoint and outer.checkpoint.part(f"fold {digest}")

    def choose(data: Dataset) -> tuple[tuple[Selection, np.ndarray], dict[Any, Contender]]:
        candidates = find_candidates(settings, data, outer.identifiers, ties_to_target=False)
        chosen = select(settings, data, candidates, budget, seed, checkpoint)
        support, model = chosen.support, outer.final_model or chosen.model
        if data.table.names != outer.names:  # earlier steps may make other columns of other rows
            support = np.isin(outer.names, np.array(data.table.names)[support])
        if chosen.search.stop_reason == "interrupted":
            return (chosen, support), {}
        contenders: dict[Any, Contender] = {"selection": Contender(model, chosen.support, with_proba=True)}
        if not outer.has_baselines:
            return (chosen, support), contenders | {"chance": Contender()}
        judged = replace(settings, models=(model,), param_grid=None) if outer.final_model else settings
        others = {size: chosen.support_at(size) for size in outer.sizes if size != chosen.support.sum()}
        contenders |= {
            ("size", size): Contender(model, mask) for size, mask in others.items() if mask is not None
        }
        return (chosen, support), contenders | baselines(
            judged, data, candidates, model, chosen.support, seed
        )

    try:
        result = resample(
            choose, outer.data, (train, test), settings.metric,
            earlier_steps=outer.earlier_steps, device=settings.device,
        )  # fmt: skip
    except ValueError as error:
        return f"The selection failed in an outer fold, which is left out. {cause_of(error)}"
    if "selection" in result.failures:
        return f"Scoring the chosen columns failed in an outer fold. {cause_of(result.failures['selection'])}"
    for key, failure in result.failures.items():
        if (name := key if isinstance(key, str) else key[0]) != "size":
            what = _BASELINE_WORDS.get(name, name)
            raise ValueError(
                f"Scoring {what} failed, so the verdict would lack a baseline. {cause_of(failure)}"
            ) from failure
    (chosen, support), outcomes = result.found, result.outcomes
    by_size = {key[1]: outcome.score for key, outcome in outcomes.items() if key[0] == "size"}
    if "selection" in outcomes:
        by_size[int(chosen.support.sum())] = outcomes["selection"].score
    search = chosen.search
    return OuterFold(
        outer.data.row_numbers[test], outer.data.target.values[test], support, outcomes, search.score,
        chosen.best_params, search.n_evals, search.stop_reason, chosen.model.name,
        {size: by_size[size] for size in outer.sizes if size in by_size},
    )  # fmt: skip
