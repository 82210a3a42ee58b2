"""Running a paper's methods under its own protocol, on all rows or with a fold held out."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swarmsift.assessment.resampling import Contender, resample
from swarmsift.data import Dataset
from swarmsift.models import make_model
from swarmsift.scoring import Metric, SubsetScorer
from swarmsift.search import Constraints, Engine, Strategy
from swarmsift.search.checks import check_number
from swarmsift.selection.candidates import find_candidates
from swarmsift.selection.run import select
from swarmsift.selection.selector import DEFAULTS
from swarmsift.selection.setup import set_up
from swarmsift.study.datasets import digest_of
from swarmsift.study.papers.files import Folder
from swarmsift.study.papers.memo import CachingScorer
from swarmsift.study.runner import Study, data_part, raise_if_interrupted
from swarmsift.study.store import Store

AUTO, ALL_FEATURES, RFV = "auto", "All features", "RFV"
PAPER, WHOLE, HELD_OUT = "paper", "all rows", "held out"


class Trial(NamedTuple):
    """One run of either the paper's methods or `auto`. The former go together, to share their scores."""

    dataset: str
    methods: str  # PAPER or AUTO
    rows: str  # WHOLE or HELD_OUT
    run: int


@dataclass
class Experiment(Study):
    """`methods` gives each data set its strategies by label; the `judges` score held-out rows."""

    data: dict[str, Dataset]
    methods: dict[str, dict[str, Strategy]]
    estimator: str
    cv: Any
    judges: dict[str, Any]
    seed: int
    folds: int = 5

    def conduct(
        self,
        name: str,
        runs: dict[tuple[str, str], int],
        out: Folder | None,
        outputs: tuple[str, ...],
        n_jobs: int | None,
        verbose: bool,
    ) -> pd.DataFrame:
        """Do so many `runs` of each kind of trial, and return one row for each subset that was chosen."""
        for count in runs.values():
            check_number("runs", count, 1, whole=True)
        parts = {data_part(dataset): digest_of(rows) for dataset, rows in self.data.items()}
        store = Store(out, name, {"random_state": self.seed}, parts, outputs)
        trials = [
            Trial(dataset, *kind, run) for dataset in self.data for kind in runs for run in range(runs[kind])
        ]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The relevant-features vector is empty")
            # The small ones come last, to even out the workers' shares.
            self.complete(
                sorted(trials, key=self._work, reverse=True), store, n_jobs, on_threads=True, verbose=verbose
            )
        return pd.DataFrame(
            {"dataset": trial.dataset, "rows": trial.rows, "method": method} | outcome
            for trial in trials
            for method, outcome in store.results[trial].items()
        )

    def run(self, key: Trial) -> dict[str, dict[str, Any]]:
        whole, seed = self.data[key.dataset], self.seed_of(key.run)
        # Weka's accuracy, as the PSOCO paper has it, counts an unlabelled row as wrong.
        percent = 100 * whole.target.labelled.mean()
        judges = {
            name: make_model(judge, whole.target).configured({}, seed) for name, judge in self.judges.items()
        }

        def choose(data: Dataset) -> tuple[dict[str, dict[str, Any]], dict[tuple[str, str], Contender]]:
            scorer = CachingScorer(
                SubsetScorer(data, data.target, self.estimator, self.cv, n_jobs=1, random_state=seed)
            )
            chosen, final_sizes = (
                ({AUTO: self._auto(data, seed)}, {})
                if key.methods == AUTO
                else self._search(self.methods[key.dataset], scorer, data.table.shape[1], seed)
            )
            outcomes = {
                label: {
                    "columns": np.flatnonzero(mask),
                    "size": mask.sum(),
                    "final_size": final_sizes.get(label, math.nan),
                    "accuracy": percent * scorer.score(mask[None])[0],
                }
                for label, mask in chosen.items()
            }
            filled = {label: mask for label, mask in chosen.items() if mask.any()}
            return outcomes, {
                (label, name): Contender(judges[name], filled[label]) for label in filled for name in judges
            }

        if key.rows == WHOLE:
            return choose(whole.labelled())[0]
        result = resample(choose, whole, self.split(whole, key.run), Metric("accuracy", whole.target))
        for error in result.failures.values():
            raise error
        for (label, name), outcome in result.outcomes.items():
            result.found[label][name] = percent * outcome.score
        return result.found

    def _search(
        self, methods: dict[str, Strategy], scorer: CachingScorer, width: int, seed: int
    ) -> tuple[dict[str, np.ndarray], dict[str, int]]:
        """Each method's and each baseline's subset, and the size of any last position."""
        chosen, final_sizes = {ALL_FEATURES: np.ones(width, bool)}, {}
        for label, strategy in methods.items():
            rng, penalty = np.random.default_rng([seed, 1]), strategy.default_size_penalty
            engine = Engine(scorer, Constraints(width), self.budget(), size_penalty=penalty, rng=rng)
            result = raise_if_interrupted(engine.run(strategy))
            chosen[label] = result.best
            if "rfv" in result.details:
                chosen[RFV], final_sizes[label] = (
                    result.details["rfv"],
                    result.details["final_position"].sum(),
                )
        return chosen, final_sizes

    def _auto(self, data: Dataset, seed: int) -> np.ndarray:
        """The default selection, on the very columns that the paper's methods get."""
        arguments = DEFAULTS | {"estimator": self.estimator, "identifiers": "keep", "n_jobs": 1}
        settings = set_up(arguments, data.table, data.target, is_protocol=True).settings
        selection = select(settings, data, find_candidates(settings, data), self.budget(), seed)
        raise_if_interrupted(selection.search)
        return selection.support

    def _work(self, trial: Trial) -> tuple[int, bool]:
        n_rows, width = self.data[trial.dataset].table.shape
        return n_rows**2 * width, trial.methods == PAPER


def averaged(outcomes: pd.DataFrame, judges: Iterable[str]) -> pd.DataFrame:
    """By data set and method: the means and best of the runs on all rows, and each judge's mean."""
    outcomes = outcomes.reindex(columns=outcomes.columns.union(list(judges)))
    whole, split = (
        outcomes[outcomes["rows"] == rows].groupby(["dataset", "method"], sort=False)
        for rows in (WHOLE, HELD_OUT)
    )
    means = whole[["size", "final_size", "accuracy"]].mean().assign(best=whole["accuracy"].max())
    return means.join(split[list(judges)].mean())
