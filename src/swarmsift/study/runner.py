"""What all studies share: the split and seed of each run, and running those that are not yet stored."""

import logging
from collections.abc import Sequence
from typing import Any

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from swarmsift.data import Dataset
from swarmsift.data.terminal import status_line
from swarmsift.scoring import Folds, Workers
from swarmsift.search import Budget, SearchResult
from swarmsift.study.store import Key, Store

_LOG = logging.getLogger("swarmsift")


class Study:
    """All that a worker needs to do any run. A run's key starts with the name of its data set."""

    seed: int
    folds: int | None
    halted = False

    def run(self, key: Any) -> Any:
        """The run's result, in plain values."""
        raise NotImplementedError

    def parts_of(self, key: Any) -> list[str]:
        """What the run depends on beside the settings, by the names that the store has."""
        return [data_part(key[0])]

    def seed_of(self, run: int) -> int:
        return int(np.random.SeedSequence([self.seed, run]).generate_state(1)[0])

    def split(self, data: Dataset, run: int) -> tuple[np.ndarray, np.ndarray]:
        """Runs take the folds of a cross-validation in turn, and shuffle anew when those are used up."""

        def folds(repetition: int) -> Sequence[tuple[np.ndarray, np.ndarray]]:
            rng = np.random.default_rng([self.seed, repetition, 2])
            return Folds(self.folds).split(data, rng)

        repetition, fold = divmod(run, len(folds(0)))
        return folds(repetition)[fold]

    def budget(self, max_evals: int | None = None, patience: int | None = None) -> Budget:
        return _Haltable(self, max_evals, patience)

    def complete(
        self, keys: Sequence[Key], store: Store, n_jobs: int | None, *, on_threads: bool, verbose: bool
    ) -> None:
        """Do the runs that the store lacks, in this order, and store each as it ends."""
        todo = [key for key in keys if key not in store.results]
        done = len(keys) - len(todo)
        if done and verbose:
            _LOG.info("Resuming: %d of %d runs are already saved.", done, len(keys))
        workers = Workers(self, n_jobs)
        try:
            with (
                joblib.parallel_config(prefer="threads" if on_threads else "processes"),
                threadpool_limits(1),
                status_line(verbose) as show,
            ):
                show(f"Runs: {done} of {len(keys)} done")
                for _, (key, result) in workers.as_completed(_run, todo):
                    store.add(key, result, self.parts_of(key))
                    done += 1
                    show(f"Runs: {done} of {len(keys)} done")
        finally:
            self.halted = True  # Ctrl-C and errors reach the main thread alone


def data_part(name: str) -> str:
    return f"data set {name!r}"


def raise_if_interrupted(result: SearchResult) -> SearchResult:
    """An engine answers Ctrl-C with its best subset so far, which a study must not take for a whole run."""
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return result


class _Haltable(Budget):
    def __init__(self, study: Study, max_evals: int | None, patience: int | None) -> None:
        super().__init__(max_evals, patience=patience)
        self._study = study

    def spend(self, n_subsets: int, best_score: float) -> None:
        if self._study.halted:
            raise RuntimeError("The study has ended.")
        super().spend(n_subsets, best_score)


def _run(study: Study, key: Key) -> tuple[Key, Any]:
    return key, study.run(key)
