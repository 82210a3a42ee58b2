"""A table with everything else that goes by row, kept in step when rows are taken."""

import copy
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import PredefinedSplit
from sklearn.utils.validation import validate_data

from swarmsift.data import Table, Target, as_table, as_target
from swarmsift.scoring import make_splits, task_of
from swarmsift.scoring.scorer import checked_weights

_REGRESSION_METRICS = ("r2", "_error", "_deviance", "explained_variance", "d2_absolute_error_score")


@dataclass(frozen=True, eq=False)
class Rows:
    """`cv` is the selector's own; where it names rows, it is held as a list of splits."""

    table: Table
    target: Target
    groups: np.ndarray | None
    weights: np.ndarray | None
    cv: Any

    @classmethod
    def gather(cls, settings: Any, X: Any, y: Any, groups: Any, sample_weight: Any) -> "Rows":
        """Check and type what was passed to `fit`."""
        table, target = as_table(X), as_target(y, _task(settings))
        if not isinstance(table.source, np.ndarray):  # bad names fail before the search
            validate_data(BaseEstimator(), table.source, skip_check_array=True)
        if groups is not None:
            groups = np.asarray(groups, dtype=object).ravel()
        for name, column in (("y", target.values), ("groups", groups)):
            if column is not None and len(column) != table.shape[0]:
                raise ValueError(
                    f"X and {name} have inconsistent numbers of samples: {table.shape[0]} and {len(column)}."
                )
        n_distinct = len(np.unique(target.values[target.labelled]))
        if target.classes is not None and 10 < n_distinct == target.labelled.sum():
            raise ValueError(
                f"The target {target.name!r} has another class in every row; "
                "choose another target, or set the task to regression."
            )
        if n_distinct < 2:
            kind = "value" if target.classes is None else "class"
            raise ValueError(
                f"The target {target.name!r} has only one {kind} in its {table.shape[0]} sample(s), "
                "so there is nothing to predict; choose another target."
            )
        cv = repeatable(settings.cv, None)
        if not (cv is None or isinstance(cv, str | Integral) or hasattr(cv, "split")):
            cv = make_splits(cv, target)
        return cls(table, target, groups, checked_weights(sample_weight, target), cv)

    def take(self, rows: np.ndarray) -> "Rows":
        """The rows with these numbers."""
        if np.array_equal(rows, np.arange(self.table.shape[0])):
            return self
        return Rows(
            self.table.take(rows),
            self.target.take(rows),
            None if self.groups is None else self.groups[rows],
            None if self.weights is None else self.weights[rows],
            self._splits_within(rows) if isinstance(self.cv, list) else self.cv,
        )

    def labelled(self) -> "Rows":
        return self.take(np.flatnonzero(self.target.labelled))

    def _splits_within(self, rows: np.ndarray) -> list[tuple[np.ndarray, ...]]:
        position = np.full(self.table.shape[0], -1)
        position[rows] = np.arange(len(rows))
        splits = [tuple(position[side][position[side] >= 0] for side in split) for split in self.cv]
        return [split for split in splits if all(map(len, split))]


def repeatable(cv: Any, seed: int | None) -> Any:
    """The same folds in a form that holds for a part of the rows, and never draws on the global state."""
    if isinstance(cv, PredefinedSplit):
        return list(cv.split())
    if getattr(cv, "random_state", 0) is None:
        cv = copy.copy(cv)
        cv.random_state = seed
    return cv


def _task(settings: Any) -> str:
    """The task as stated, else as the model or the metric implies it, else left to the target's values."""
    task = task_of(settings.estimator) if settings.task == "auto" else settings.task
    if (
        task == "auto"
        and isinstance(settings.scoring, str)
        and settings.scoring.endswith(_REGRESSION_METRICS)
    ):
        return "regression"
    return task
