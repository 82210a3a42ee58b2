"""One split's rows, binned once, on which any subset of columns can be boosted."""

from typing import NamedTuple

import numpy as np

from swarmsift.data import Dataset, Table
from swarmsift.models.boosting.bins import Binner
from swarmsift.models.boosting.kernels import Rules, Scratch, Trees, boost
from swarmsift.models.losses import loss_for
from swarmsift.models.preprocessor import features_of

# A tree finds its splits on a window of so many training rows, or of this share if that is more.
WINDOW_ROWS, WINDOW_SHARE = 2000, 1 / 8


class EnsembleSize(NamedTuple):
    """The size of an ensemble."""

    n_rounds: int
    rate: float
    max_leaves: int
    max_depth: int
    min_rows: int
    l2: float


class Booster:
    def __init__(self, train: Dataset, test: Table | None, max_bins: int, seed: int) -> None:
        self.binner, self._n_bins = Binner.fit(train, max_bins), max_bins
        self._widths = np.bincount(self.binner.column)
        order = np.random.default_rng(seed).permutation(len(train))
        self.bins = self.binner.transform(train.table, order)
        if test is not None:
            self.bins = np.hstack([self.bins, self.binner.transform(test)])
        weights = np.ones(len(train)) if train.weights is None else train.weights[order]
        self.weights = (weights / weights.mean()).astype(np.float32)
        self.loss = loss_for(train.target, train.weights)
        self.truth = np.ascontiguousarray(self.loss.truth(train.target.take(order)), np.float32)
        self.n_train = len(train)

    def blank_evidence(self) -> np.ndarray:
        return self.loss.start.astype(np.float32)[:, None].repeat(self.bins.shape[1], axis=1)

    def grow(self, columns: np.ndarray, shape: EnsembleSize, evidence: np.ndarray) -> Trees:
        """Add an ensemble on these columns to the evidence of all rows."""
        features = (
            columns.astype(np.intp)
            if len(self.bins) == len(self._widths)
            else features_of(self._widths, columns)
        )
        n_lines, n_leaves, n_sums = len(evidence), shape.max_leaves, len(features) * self._n_bins
        n_rows, splits = (
            min(self.n_train, max(WINDOW_ROWS, int(self.n_train * WINDOW_SHARE))),
            (shape.n_rounds * n_lines, n_leaves - 1),
        )
        trees = Trees(
            np.zeros(splits, np.uint8),
            np.full(splits, -1, np.int32),
            np.zeros(splits, np.uint8),
            np.zeros((splits[0], n_leaves), np.float32),
            np.zeros(splits, np.float32),
        )
        work = Scratch(
            np.empty((self.n_train, len(features)), np.uint8),
            np.empty((n_lines, self.n_train), np.float32),
            np.empty((n_lines + 2, self.n_train), np.float32),
            np.empty(self.n_train, np.int64),
            np.empty(n_rows, np.uint32),
            np.empty(n_rows, np.uint32),
            np.empty((n_leaves, n_sums), np.int64),
            np.empty(n_sums, np.float32),
            np.empty((n_leaves, 5), np.int64),
            np.empty(n_leaves, np.float32),
            np.empty(self.bins.shape[1], np.uint8),
            np.empty(4 * n_leaves, np.int64),
        )
        min_rows = max(1, min(shape.min_rows, n_rows // 8))  # or a tiny table would get no split
        rules = Rules(
            shape.rate, shape.l2, min_rows, shape.max_depth, self._n_bins, n_rows, not self.loss.is_quadratic
        )
        boost(self.bins, features, self.truth, self.weights, rules, work, trees, evidence)
        return trees

    def gains(self, trees: Trees) -> np.ndarray:
        """What the splits on each column gained on the training rows."""
        used = trees.feature >= 0
        return np.bincount(self.binner.column[trees.feature[used]], trees.gain[used], len(self._widths))
