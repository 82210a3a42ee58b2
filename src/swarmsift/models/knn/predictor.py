"""Nearest neighbours under a plan: picks the cheapest route to each batch's predictions."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from swarmsift.data.target import Output
from swarmsift.models.batch import Batch
from swarmsift.models.compiler.threads import share
from swarmsift.models.knn.brute_force import BruteForce, n_pairs
from swarmsift.models.knn.duplicates import Duplicates
from swarmsift.models.knn.layout import make_points, scale_by_range
from swarmsift.models.knn.points import Points
from swarmsift.models.knn.tree_search import TreeSearch, may_pay
from swarmsift.models.plan import Plan

# Rough seconds on a GPU: for a call, for one pair of rows in one column, and for fetching one cell.
_GPU_CALL_SECONDS, _GPU_PAIR_SECONDS, _GPU_CELL_SECONDS = 1e-3, 2e-14, 2e-11
# A GPU bounds the k-th distance by 64 minima, and its rounding grows with the width.
_GPU_MOST_K, _GPU_MOST_COLUMNS = 48, 20_000


class NeighbourPredictor:
    may_fail = False

    def __init__(self, plan: Plan, point_sets: Iterable[Points]) -> None:
        point_sets = list(point_sets)
        self._rounds = [_RoundPredictor(points, plan, len(point_sets)) for points in point_sets]
        self.outputs: tuple[Output, ...] = ("label", "proba") if plan.n_classes else ("value",)
        self.seconds = sum(part.seconds for part in self._rounds)

    def predict(self, batch: Batch, output: Output) -> np.ndarray:
        if len(self._rounds) == 1:
            return self._rounds[0].predict(batch, output)
        return np.concatenate([part.predict(batch, output) for part in self._rounds], axis=1)


def weka_neighbours(plan: Plan, k: int) -> NeighbourPredictor:
    """Weka's IBk: columns scaled by their range, and every row tied with the k-th votes."""
    nominal = plan.table.levels > 0
    known = np.flatnonzero(plan.target.labelled) if plan.known is None else np.unique(plan.known)
    values = scale_by_range(plan.table.values, ~nominal, known)
    return NeighbourPredictor(
        plan,
        (
            make_points(
                values, nominal, plan.target.values, plan.n_classes, round_, min(k, len(round_.pool)), True
            )
            for round_ in plan.rounds
        ),
    )


class _RoundPredictor:
    def __init__(self, points: Points, plan: Plan, n_rounds: int) -> None:
        self._points, self._n_threads, self._device = points, plan.n_threads, plan.device
        self._brute_force, self._duplicates = BruteForce(points, n_rounds), Duplicates(points)
        self._tree_search = TreeSearch(self._brute_force)
        self._is_long = may_pay(points, 1, self._brute_force.seconds(points, 1))
        self._screen: Any = None
        # In a bundle, half of the columns cost as much as a quarter.
        on_processor = self._brute_force.seconds(points, points.width / 4)
        self.seconds = min(on_processor, self._gpu_seconds(points, points.width / 2) * plan.n_threads)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_screen": None}

    def predict(self, batch: Batch, output: Output) -> np.ndarray:
        answers = _blank(self._points, batch.n_subsets, output)
        repetitive = self._duplicates.frequent_in(batch)
        rest = (
            self._predict_apart(batch, set(repetitive), answers, output)
            if repetitive or self._is_long
            else None
        )
        if rest is None:
            self._predict_all_pairs(self._points, batch, answers, self._n_threads)
        elif len(rest):
            answers[rest] = self._predict_all_pairs(
                self._points, batch.take(rest), answers[rest], self._n_threads
            )
        return answers[:, :, 0] if output == "value" else answers

    def _predict_apart(
        self, batch: Batch, repetitive: set[int], answers: np.ndarray, output: Output
    ) -> np.ndarray | None:
        """Predict the subsets that are quicker on their own. Returns the others, or None for all."""
        to_beat = self._choose(self._points, batch, self._n_threads)[1] / batch.n_subsets
        subsets = range(batch.n_subsets) if may_pay(self._points, 1, to_beat) else sorted(repetitive)
        if not subsets:
            return None
        is_left, n_threads = np.ones(batch.n_subsets, bool), max(1, self._n_threads // len(subsets))

        def run(first: int, last: int) -> None:
            for subset in subsets[first:last]:
                columns, own = batch.columns(subset), answers[subset : subset + 1]
                if subset in repetitive:
                    own[:], is_left[subset] = self._predict_deduplicated(columns, output, n_threads), False
                else:
                    is_left[subset] = not self._tree_search.predict(
                        self._points, columns, own, to_beat, n_threads
                    )

        share(run, len(subsets), self._n_threads, len(subsets) * self._brute_force.seconds(self._points, 0))
        return None if is_left.all() else np.flatnonzero(is_left)

    def _predict_deduplicated(self, columns: np.ndarray, output: Output, n_threads: int) -> np.ndarray:
        points, proxies = self._duplicates.deduplicated(columns)
        whole, answers = Batch.of_all(points.width), _blank(points, 1, output)
        to_beat = self._choose(points, whole, self._n_threads)[1]
        if not self._tree_search.predict(points, whole.flips, answers, to_beat, n_threads):
            self._predict_all_pairs(points, whole, answers, n_threads)
        return answers[0, proxies]

    def _choose(self, points: Points, batch: Batch, n_threads: int) -> tuple[str, float]:
        """The quickest route through all pairs of rows, and its seconds on the GPU or on one thread."""
        is_related, seconds = self._brute_force.choose(points, batch)
        if self._device != "cpu":
            gpu_seconds = batch.n_subsets * self._gpu_seconds(points, len(batch.parent) + batch.mean_flips)
            if _GPU_CALL_SECONDS + gpu_seconds < seconds / n_threads:
                return "gpu", _GPU_CALL_SECONDS + gpu_seconds
        return "flips" if is_related else "each", seconds

    def _predict_all_pairs(
        self, points: Points, batch: Batch, answers: np.ndarray, n_threads: int
    ) -> np.ndarray:
        route, seconds = self._choose(points, batch, n_threads)
        if route == "gpu":
            self._screen_for(points).predict(batch, answers, self._brute_force, n_threads)
        elif route == "flips":
            self._brute_force.from_parent(batch, answers, n_threads, seconds)
        else:
            self._brute_force.from_scratch(points, batch, answers, n_threads, seconds)
        return answers

    def _gpu_seconds(self, points: Points, n_columns: float) -> float:
        if self._device == "cpu" or points.k > _GPU_MOST_K or n_columns > _GPU_MOST_COLUMNS:
            return np.inf
        return (n_columns + 32) * (n_pairs(points) * _GPU_PAIR_SECONDS + len(points.row) * _GPU_CELL_SECONDS)

    def _screen_for(self, points: Points) -> Any:
        from swarmsift.models.knn.gpu.screen import Screen

        if points is not self._points:
            return Screen(points, self._device)
        self._screen = self._screen or Screen(points, self._device)
        return self._screen


def _blank(points: Points, n_subsets: int, output: Output) -> np.ndarray:
    if output == "label":
        return np.empty((n_subsets, points.n_queries), np.int32)
    return np.empty((n_subsets, points.n_queries, max(points.n_classes, 1)))
