"""scikit-learn's nearest neighbours on the built-in kernels: exactly k vote, and earlier rows win ties."""

import math
from collections.abc import Iterator

import numpy as np

from swarmsift.data.target import Output
from swarmsift.models.batch import Batch
from swarmsift.models.estimator.fast_paths.prepared import prepare
from swarmsift.models.knn import NeighbourPredictor, Points, make_points
from swarmsift.models.plan import Plan, Predictor, Round
from swarmsift.models.preprocessor import Scaling


class _InSortedOrder(NeighbourPredictor):
    """Votes with the classes in sorted order, since scikit-learn gives a tied vote to the first of those."""

    def __init__(self, plan: Plan, scaling: Scaling, k: int) -> None:
        self._order, truth = np.arange(0, dtype=np.int32), plan.target.values
        if plan.n_classes:
            self._order = np.argsort(plan.target.labels).astype(np.int32)
            truth = np.argsort(self._order)[truth]
        self._is_sorted = bool((np.diff(self._order) > 0).all())
        super().__init__(plan, _point_sets(plan, scaling, truth, k))

    def predict(self, batch: Batch, output: Output) -> np.ndarray:
        predictions = super().predict(batch, output)
        if self._is_sorted:
            return predictions
        return self._order[predictions] if output == "label" else predictions[..., np.argsort(self._order)]


def euclidean_neighbours(plan: Plan, scaling: Scaling, k: int) -> Predictor | None:
    """A scaled fold stands alone; unscaled folds share their distances."""
    has_enough_rows = all(len(train) >= k for train, _ in plan.splits[:100])
    return (
        _InSortedOrder(plan, scaling, k)
        if has_enough_rows and not (scaling != "none" and plan.table.levels.any())
        else None
    )


def _point_sets(plan: Plan, scaling: Scaling, truth: np.ndarray, k: int) -> Iterator[Points]:
    numeric = np.zeros(plan.table.shape[1], bool)
    if scaling == "none":
        values = _shrink(plan.table.values)
        for round_ in plan.rounds:
            yield make_points(values, numeric, truth, plan.n_classes, round_, k, ties_vote=False)
        return
    for train, test in plan.splits:
        values = _shrink(np.vstack(prepare(plan, (train, test), scaling)))
        round_ = Round.of_split(np.arange(len(train)), np.arange(len(train), len(values)))
        yield make_points(
            values, numeric, truth[np.append(train, test)], plan.n_classes, round_, k, ties_vote=False
        )


def _shrink(values: np.ndarray) -> np.ndarray:
    """Into float32's range by a power of two, which changes no comparison."""
    exponent = math.frexp(np.ptp(values, axis=0).max())[1]
    return values * 2.0 ** -max(exponent, -1000)
