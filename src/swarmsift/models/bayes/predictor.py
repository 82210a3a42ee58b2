"""Weka's NaiveBayes under a plan. Log-likelihoods are computed once, and a subset only adds them up."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from swarmsift.data.target import Output
from swarmsift.models.batch import Batch
from swarmsift.models.bayes.kernels import (
    SUBSETS_AT_ONCE,
    LabelBuffers,
    predict_labels,
    quantise,
    sum_columns,
)
from swarmsift.models.bayes.likelihood import learn, tabulate
from swarmsift.models.compiler.lanes import BLOCK, aligned_empty, aligned_zeros
from swarmsift.models.compiler.threads import share
from swarmsift.models.evidence import normalise
from swarmsift.models.plan import Plan

# Rough seconds to compute one log-likelihood, and to add one.
_LIKELIHOOD_SECONDS, _SUM_SECONDS = 5e-8, 5e-11


class BayesPredictor:
    outputs: tuple[Output, ...] = ("label", "proba")
    may_fail = False

    def __init__(self, plan: Plan) -> None:
        self._model, self._n_threads = learn(plan), plan.n_threads
        self._n_rows, self._width, self._n_classes = len(plan.rows), plan.table.shape[1], plan.n_classes
        self._n_blocks = -(-self._n_rows // BLOCK)
        self.seconds = self._n_rows * self._n_classes * (self._width / 2 + 8) * _SUM_SECONDS

    def predict(self, batch: Batch, output: Output) -> np.ndarray:
        work = (batch.mean_flips + 8) / (self._width / 2 + 8) * batch.n_subsets * self.seconds
        return self._labels(batch, work) if output == "label" else self._probabilities(batch, work)

    def _labels(self, batch: Batch, seconds: float) -> np.ndarray:
        leads, labels = self._leads, np.empty((batch.n_subsets, self._n_rows), np.int32)
        in_parent = np.zeros(self._width, bool)
        in_parent[batch.parent] = True

        def run(first: int, last: int) -> None:
            winner, lead, second = aligned_empty((3, SUBSETS_AT_ONCE * BLOCK), np.int32)
            scratch = LabelBuffers(
                np.zeros(self._n_classes * BLOCK, np.int32),
                in_parent,
                winner,
                lead,
                second,
                np.empty(self._width + 1, np.int32),
                np.empty(self._n_classes),
            )
            predict_labels(self._model, leads, batch, first, last, scratch, labels)

        share(run, self._n_blocks, self._n_threads, seconds)
        return labels

    def _probabilities(self, batch: Batch, seconds: float) -> np.ndarray:
        table, totals = self._table, np.empty((batch.n_subsets, self._n_rows * self._n_classes))

        def run(first: int, last: int) -> None:
            sum_columns(table, batch, first, last, np.empty(self._width + 1, np.int32), totals)

        share(run, batch.n_subsets, self._n_threads, 4 * seconds)
        return normalise(totals.reshape(batch.n_subsets, self._n_rows, self._n_classes))

    @cached_property
    def _leads(self) -> np.ndarray:
        leads = aligned_zeros((self._n_blocks, self._n_classes - 1, self._width + 1, BLOCK), np.int32)
        self._for_each_block(lambda block, part: quantise(part, leads[block]))
        return leads

    @cached_property
    def _table(self) -> np.ndarray:
        table = np.empty((self._width + 1, self._n_rows, self._n_classes))

        def keep(block: int, part: np.ndarray) -> None:
            table[:, block * BLOCK : (block + 1) * BLOCK] = part.swapaxes(0, 1)

        self._for_each_block(keep)
        return table.reshape(self._width + 1, -1)

    def _for_each_block(self, use: Callable[[int, np.ndarray], None]) -> None:
        def run(first: int, last: int) -> None:
            for block in range(first, last):
                part = np.zeros((min(BLOCK, self._n_rows - block * BLOCK), self._width + 1, self._n_classes))
                tabulate(self._model, block * BLOCK, part)
                use(block, part)

        seconds = self._n_rows * self._width * self._n_classes * _LIKELIHOOD_SECONDS
        share(run, self._n_blocks, self._n_threads, seconds)
