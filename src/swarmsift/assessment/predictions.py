"""The chosen columns' predictions for rows that had no say in them, fold after fold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from swarmsift.assessment.resampling import OuterFold
from swarmsift.assessment.uncertainty import HeldOutStatistics
from swarmsift.data import Dataset, Table
from swarmsift.scoring import HeldOut, Metric


class Rate(NamedTuple):
    """A share with its 95% interval; NaN where there is none."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


def without_columns(data: Dataset) -> Dataset:
    """What a result keeps of its rows: their target, weight and time, and a number for their group."""
    return replace(data, table=Table.from_values(np.empty((len(data), 0))), groups=data.group_codes)


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each array has an entry for each prediction, so a row has several where folds were repeated.

    Attributes:
        design: All rows of the table, without their columns.
        is_external: Whether they are a test table's.
    """

    folds: Sequence[OuterFold]
    design: Dataset
    is_external: bool = False

    @cached_property
    def truth(self) -> np.ndarray:
        """As a target's `values`."""
        return np.concatenate([fold.truth for fold in self.folds])

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.concatenate([fold.outcomes["selection"].predicted for fold in self.folds])

    @cached_property
    def response(self) -> np.ndarray:
        """What the metric read."""
        return np.concatenate([fold.outcomes["selection"].response for fold in self.folds])

    @cached_property
    def proba(self) -> np.ndarray | None:
        return self._proba_of("selection")

    @cached_property
    def training_shares(self) -> np.ndarray | None:
        """Like `proba`: each class's share of the rows that the fold trained on."""
        return self._proba_of("chance")

    @cached_property
    def positions(self) -> np.ndarray:
        """Where the rows stand in `design`."""
        return np.searchsorted(self.design.row_numbers, np.concatenate([fold.test for fold in self.folds]))

    @cached_property
    def weights(self) -> np.ndarray:
        weights = self.design.weights
        return np.ones(len(self.positions)) if weights is None else weights[self.positions]

    @cached_property
    def row_shares(self) -> np.ndarray:
        """Weights under which each row counts once, however often it was held out."""
        return 1 / np.bincount(self.positions)[self.positions]

    @cached_property
    def firsts(self) -> np.ndarray:
        """Where each row's first prediction stands."""
        return np.sort(np.unique(self.positions, return_index=True)[1])

    @cached_property
    def by_fold(self) -> list[slice]:
        ends = np.cumsum([len(fold.test) for fold in self.folds]).tolist()
        return [slice(end - len(fold.test), end) for fold, end in zip(self.folds, ends, strict=True)]

    @property
    def is_repeated(self) -> bool:
        return len(self.firsts) < len(self.positions)

    def rate(self, is_hit: np.ndarray, among: np.ndarray, with_interval: bool = True) -> Rate:
        """The share of hits among some predictions of a class.

        Its interval is an accuracy's on those rows, so it counts rows, groups or stretches, not predictions.
        """
        if not among.any():
            return Rate()
        share = float(np.average(is_hit[among], weights=self.weights[among]))
        if not with_interval:
            return Rate(share)
        answers, folds = np.where(is_hit, self.truth, -1).astype(np.int32), []
        for fold, part in zip(self.folds, self.by_fold, strict=True):
            if (kept := among[part]).any():
                # Without scores of their own, the folds are pooled.
                outcome = HeldOut(math.nan, answers[part][kept], answers[part][kept])
                folds.append(
                    OuterFold(fold.test[kept], fold.truth[kept], fold.support, {"selection": outcome})
                )
        accuracy = Metric("accuracy", self.design.target)
        return Rate(share, *HeldOutStatistics(folds, self.design, accuracy, self.is_external).interval())

    def _proba_of(self, name: str) -> np.ndarray | None:
        parts = [part for fold in self.folds if (part := fold.outcomes[name].proba) is not None]
        return np.vstack(parts) if len(parts) == len(self.folds) else None
