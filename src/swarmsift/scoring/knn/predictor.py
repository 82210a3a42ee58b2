"""Nearest neighbours under a plan: picks the cheapest way to each batch's predictions."""

from collections.abc import Iterable

import numpy as np

from swarmsift.scoring.batch import NO_COLUMNS, Batch
from swarmsift.scoring.knn.copies import Copies
from swarmsift.scoring.knn.space import Space, lay_out, scale_by_range
from swarmsift.scoring.knn.walks import Walks
from swarmsift.scoring.plan import Output, Plan
from swarmsift.scoring.threads import share


class NeighbourPredictor:
    def __init__(self, plan: Plan, spaces: Iterable[Space]) -> None:
        spaces = list(spaces)
        self._rounds = [_RoundPredictor(space, plan, len(spaces)) for space in spaces]
        self.outputs: tuple[Output, ...] = ("label", "proba") if plan.n_classes else ("value",)
        self.seconds = sum(part.seconds for part in self._rounds)

    def predict(self, batch: Batch, output: Output) -> np.ndarray:
        parts = [part.predict(batch, output) for part in self._rounds]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)


def weka_neighbours(plan: Plan, k: int) -> NeighbourPredictor:
    """Weka's IBk: columns scaled by their range, and every row tied with the k-th votes."""
    nominal = plan.table.levels > 0
    known = np.flatnonzero(plan.target.labelled) if plan.known is None else np.unique(plan.known)
    values = scale_by_range(plan.table.values, ~nominal, known)
    return NeighbourPredictor(
        plan,
        (
            lay_out(
                values, nominal, plan.target.values, plan.n_classes, round_, min(k, len(round_.pool)), True
            )
            for round_ in plan.rounds
        ),
    )


class _RoundPredictor:
    def __init__(self, space: Space, plan: Plan, n_rounds: int) -> None:
        self._space, self._n_threads = space, plan.n_threads
        self._walks, self._copies = Walks(space, n_rounds), Copies(space)
        # In a cohort, half of the columns cost as much as a quarter.
        self.seconds = self._walks.seconds(space, space.width / 4)

    def predict(self, batch: Batch, output: Output) -> np.ndarray:
        answers = _blank(self._space, batch.n_subsets, output)
        crowded = self._copies.crowded(batch)
        if len(crowded):
            self._predict_crowded(batch, crowded, answers, output)
            rest = np.delete(np.arange(batch.n_subsets), crowded)
            if len(rest):
                answers[rest] = self._walk(self._space, batch.take(rest), answers[rest], self._n_threads)
        else:
            self._walk(self._space, batch, answers, self._n_threads)
        return answers[:, :, 0] if output == "value" else answers

    def _predict_crowded(
        self, batch: Batch, subsets: np.ndarray, answers: np.ndarray, output: Output
    ) -> None:
        def run(first: int, last: int) -> None:
            for subset in subsets[first:last]:
                space, twins = self._copies.thinned(batch.columns(subset))
                whole = Batch(NO_COLUMNS, np.array([0, space.width]), np.arange(space.width, dtype=np.int32))
                n_threads = max(1, self._n_threads // len(subsets))
                answers[subset] = self._walk(space, whole, _blank(space, 1, output), n_threads)[0, twins]

        share(run, len(subsets), self._n_threads, len(subsets) * self._walks.seconds(self._space, 0))

    def _walk(self, space: Space, batch: Batch, answers: np.ndarray, n_threads: int) -> np.ndarray:
        is_related, seconds = self._walks.choose(space, batch)
        if is_related:
            self._walks.from_parent(batch, answers, n_threads, seconds)
        else:
            self._walks.from_nothing(space, batch, answers, n_threads, seconds)
        return answers


def _blank(space: Space, n_subsets: int, output: Output) -> np.ndarray:
    if output == "label":
        return np.empty((n_subsets, space.n_queries), np.int32)
    return np.empty((n_subsets, space.n_queries, max(space.n_classes, 1)))
