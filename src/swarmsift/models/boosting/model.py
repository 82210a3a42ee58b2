"""The built-in booster."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import clone

from swarmsift.data import Dataset, Table
from swarmsift.data.citation import Citation, Description
from swarmsift.data.target import Output
from swarmsift.models.boosting.bins import Binner
from swarmsift.models.boosting.booster import Booster, EnsembleSize
from swarmsift.models.boosting.kernels import ROWS_IN_CACHE, Trees, apply_trees
from swarmsift.models.boosting.ranking import forward_boosting
from swarmsift.models.built_in import BuiltIn
from swarmsift.models.estimator import named
from swarmsift.models.losses import Loss
from swarmsift.models.model import AddsUpEvidence, Model
from swarmsift.models.per_fold import MOST_BYTES, FoldByFold
from swarmsift.models.plan import Plan, Predictor, Split
from swarmsift.models.ranking import Ranking, RankingTask

_SOURCE = Citation(
    "Friedman",
    2001,
    "Greedy function approximation: a gradient boosting machine",
    "Annals of Statistics 29, 1189–1232.",
)
# A row's leaf is kept in one byte.
MOST_LEAVES = 255
_HASTY_RATE = 0.2
_LEAST = dict.fromkeys(["learning_rate", "l2_regularization"], 0)
_LEAST |= {"max_iter": 1, "max_leaf_nodes": 2, "max_depth": 1, "min_samples_leaf": 1, "max_bins": 2}


class Boosting(BuiltIn):
    """Gradient-boosted trees, for classes and amounts, with gaps, categories and weights.

    The arguments mean what they do in scikit-learn's `HistGradientBoostingClassifier`. Beyond 2,000 training
    rows, each tree finds its splits on a window of them, and its leaves' values on them all.
    """

    name = "boosting"
    tasks = ("classification", "regression")
    guides_smoothly = prepares_columns_alone = True

    def __init__(
        self,
        learning_rate: float = 0.08,
        max_iter: int = 100,
        max_leaf_nodes: int | None = 15,
        max_depth: int | None = None,
        min_samples_leaf: int = 10,
        l2_regularization: float = 5.0,
        max_bins: int = 64,
        random_state: int | None = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.max_leaf_nodes = max_leaf_nodes
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.l2_regularization = l2_regularization
        self.max_bins = max_bins
        self.random_state = random_state

    def for_grid(self, names: set[str], task: str) -> Model:
        """scikit-learn's booster takes over for a parameter that only it has, such as `class_weight`."""
        own, usual = self.get_params(), Boosting().get_params()
        if names <= own.keys():
            return self
        other = named.histogram_boosting(task, False)
        other.estimator.set_params(**{name: value for name, value in own.items() if value != usual[name]})
        return other

    def most_columns(self, n_rows: int) -> int:
        return min(n_rows, max(50, 100_000_000 // n_rows), 1000)

    def train(self, data: Dataset) -> FittedBoosting:
        shape, booster = self._shape(), self._booster(data, None)
        trees = booster.grow(np.arange(data.table.shape[1]), shape, booster.blank_evidence())
        return FittedBoosting(booster.binner, trees, booster.loss, self.outputs(data.target))

    def predictor(self, plan: Plan, needs_estimator: bool = False) -> Predictor | None:
        if len(plan.splits) * (len(plan.data) + 8 * self.max_bins) * plan.table.shape[1] > MOST_BYTES:
            return None
        return _BoostingPredictor(plan, self)

    def hastened(self) -> Model:
        """Fewer and longer steps that go as far."""
        shape = self._shape()
        n_rounds = min(max(round(shape.n_rounds * shape.rate / _HASTY_RATE), 1), shape.n_rounds)
        return clone(self).set_params(max_iter=n_rounds, learning_rate=shape.rate * shape.n_rounds / n_rounds)

    def rankings(self, task: RankingTask) -> list[Ranking]:
        return [forward_boosting(task)]

    def describe(self) -> Description:
        return Description(f"{self.max_iter} rounds of gradient-boosted trees", _SOURCE)

    def _booster(self, train: Dataset, test: Table | None) -> Booster:
        return Booster(train, test, min(self.max_bins, 256), self.random_state or 0)

    def _shape(self) -> EnsembleSize:
        for name, least in _LEAST.items():
            value, kind = getattr(self, name), Integral if least else Real
            may_be_none = name in ("max_leaf_nodes", "max_depth")
            if not (value is None and may_be_none) and not (
                isinstance(value, kind) and least <= float(value) < np.inf
            ):
                number = "whole number" if least else "number"
                raise ValueError(f"{name} must be a {number} of at least {least}, not {value!r}")
        depth = min(self.max_depth or MOST_LEAVES, MOST_LEAVES)
        leaves = min(self.max_leaf_nodes or MOST_LEAVES, MOST_LEAVES, 2**depth)
        rate, l2 = float(self.learning_rate), float(self.l2_regularization)
        return EnsembleSize(int(self.max_iter), rate, int(leaves), int(depth), int(self.min_samples_leaf), l2)


@dataclass(eq=False)
class FittedBoosting(AddsUpEvidence):
    binner: Binner
    trees: Trees
    loss: Loss
    outputs: tuple[Output, ...]

    def evidence(self, table: Table) -> np.ndarray:
        parts, leaves = [], np.empty(4 * ROWS_IN_CACHE, np.uint8)
        for start in range(0, table.shape[0], len(leaves)):
            bins = self.binner.transform(table, np.arange(start, min(start + len(leaves), table.shape[0])))
            parts.append(np.repeat(self.loss.start.astype(np.float32)[:, None], bins.shape[1], axis=1))
            apply_trees(bins, self.trees, leaves[: bins.shape[1]], parts[-1])
        return np.hstack(parts)

    def output(self, evidence: np.ndarray, output: Output) -> np.ndarray:
        return self.loss.output(evidence, output)


class _BoostingPredictor(FoldByFold):
    releases_gil = True

    def __init__(self, plan: Plan, model: Boosting) -> None:
        self._model, self._shape = model, model._shape()
        n_trees = self._shape.n_rounds * max(plan.n_classes - 1, 1)
        seconds = n_trees * (len(plan.data) * 2e-9 + plan.table.shape[1] * 1e-6)
        super().__init__(plan, model.outputs(plan.target), seconds)

    def prepare(self, split: Split) -> Any:
        return self._model._booster(self.plan.data.take(split[0]), self.plan.table.take(split[1]))

    def answer(self, prepared: Booster, columns: np.ndarray, output: Output) -> np.ndarray:
        evidence = prepared.blank_evidence()
        prepared.grow(columns, self._shape, evidence)
        return prepared.loss.output(evidence[:, prepared.n_train :], output)
