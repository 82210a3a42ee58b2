"""How rows are split. One rule serves the whole table and any part of it."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data import Dataset
from swarmsift.data.timeline import Timeline
from swarmsift.models.compiler.jit import lean_kernel
from swarmsift.models.plan import LeaveOneOut, Split

_CHOICES = "'loo', 'train', a number of folds, a splitter or (train, test) pairs of rows"


@dataclass(frozen=True, eq=False)
class Folds:
    """The `cv` argument. Make one with `Folds.of`.

    Attributes:
        rule: A number gives shuffled folds that share out the target's strata and keep each group whole; it
            is lowered to the number of rows or groups. On a timeline it gives stretches instead. "loo" leaves
            out each row, or each group. A list holds splits by the rows' numbers in the user's table.
            None leaves the choice to the model.
    """

    rule: Any

    @classmethod
    def of(cls, cv: Any, data: Dataset) -> Folds:
        """`data` is the user's whole table, to which any row numbers refer."""
        if isinstance(cv, Folds):
            return cv
        check_cv(cv)
        if hasattr(cv, "test_fold"):  # a PredefinedSplit knows the rows by their numbers alone
            cv = cv.split()
        if cv is None or isinstance(cv, str | Integral) or hasattr(cv, "split"):
            return cls(cv)
        try:
            return cls([(data.row_numbers[train], data.row_numbers[test]) for train, test in cv])
        except (TypeError, IndexError, ValueError) as error:
            raise ValueError(f"cv must be {_CHOICES}: {error}") from None

    @property
    def has_own_seed(self) -> bool:
        """Whether it is a splitter, which takes a seed as scikit-learn's do."""
        return hasattr(self.rule, "get_n_splits")

    @property
    def follows_the_data(self) -> bool:
        """Whether it heeds the data's groups and timeline, as the user's own splits need not."""
        return self.rule is None or (isinstance(self.rule, str | Integral) and self.rule != "train")

    def or_default(self, default: str | int, data: Dataset) -> Folds:
        if self.rule is not None:
            return self
        return Folds(10 if default == "loo" and (data.groups is not None or data.timeline) else default)

    def split(self, data: Dataset, random_state: Any = None) -> Sequence[Split]:
        """The positions of the training and test rows in `data`. Unusable rows are in neither."""
        rule, rows = self.rule, np.flatnonzero(data.is_usable)
        if isinstance(rule, str):
            if rule == "train":
                return [(rows, rows)]
            if data.groups is None and data.timeline is None:
                _count_units(len(rows), "labelled rows")
                return LeaveOneOut(rows)
            rule = max(len(rows), 2)
        if isinstance(rule, Integral) and data.timeline is not None:
            return _stretches(int(rule), data, data.timeline, rows)
        if isinstance(rule, Integral):
            return _shuffled_folds(int(rule), data, rows, make_generator(random_state))
        if isinstance(rule, list):
            splits = _among(rule, data.row_numbers[rows])
        else:
            splits = _ask_splitter(rule, data.take(rows), random_state)
        if not splits or not all(len(train) and len(test) for train, test in splits):
            raise ValueError("cv gives no splits, or a split without labelled training or test rows")
        return [(rows[train], rows[test]) for train, test in splits]


def check_cv(cv: Any) -> None:
    if isinstance(cv, str | float) and cv not in ("loo", "train"):
        raise ValueError(f"unknown cv {cv!r}; give {_CHOICES}")
    if isinstance(cv, Integral) and int(cv) < 2:
        raise ValueError(f"cv={cv} is too few folds; give at least 2")


def as_seed(random_state: Any) -> int:
    """The number that repeats a run."""
    if isinstance(random_state, Integral):
        if not 0 <= int(random_state) < 2**32:
            raise ValueError(f"random_state must be from 0 to 2**32 - 1, not {random_state}.")
        return int(random_state)
    return int(make_generator(random_state).integers(2**31))


def make_generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    return np.random.default_rng(random_state)


def _count_units(count: int, units: str) -> int:
    if count < 2:
        raise ValueError(
            f"cross-validation needs at least 2 {units}, but there is {count} (n_samples={count})"
        )
    return count


def _shuffled_folds(n_folds: int, data: Dataset, rows: np.ndarray, rng: np.random.Generator) -> list[Split]:
    strata, groups = data.target.strata[rows], data.group_codes
    if groups is None:
        n_folds = min(n_folds, _count_units(len(rows), "labelled rows"))
        # Dealing the rows like cards, class by class, also works for a class with fewer rows than folds.
        shuffled = rng.permutation(len(rows))
        fold = np.empty(len(rows), np.int64)
        fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(rows)) % n_folds
    else:
        names, group = np.unique(groups[rows], return_inverse=True)
        n_folds = min(n_folds, _count_units(len(names), "groups"))
        fold = _place_groups(group, strata, n_folds, rng)[group]
    return [(rows[fold != index], rows[fold == index]) for index in range(n_folds)]


def _place_groups(
    group: np.ndarray, strata: np.ndarray, n_folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each group's fold: the largest go first, each to the fold that has least of its classes."""
    counts = np.zeros((group.max() + 1, strata.max() + 1))
    np.add.at(counts, (group, strata), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    shuffled = rng.permutation(len(counts))
    filled, fold = np.zeros((n_folds, counts.shape[1])), np.empty(len(counts), np.int64)
    _place(shuffled[np.argsort(-counts.sum(axis=1)[shuffled], kind="stable")], shares, filled, fold)
    return fold


@lean_kernel
def _place(order: np.ndarray, shares: np.ndarray, filled: np.ndarray, fold: np.ndarray) -> None:
    for turn in range(len(order)):
        own, best, least = shares[order[turn]], turn, np.inf
        for each in range(len(filled) if turn >= len(filled) else 0):
            overlap = 0.0
            for stratum in range(len(own)):
                overlap += filled[each, stratum] * own[stratum]
            if overlap < least:
                best, least = each, overlap
        fold[order[turn]] = best
        for stratum in range(len(own)):
            filled[best, stratum] += own[stratum]


def _stretches(n_folds: int, data: Dataset, timeline: Timeline, rows: np.ndarray) -> list[Split]:
    """Rows of one time stay together. Where only the past may train, the first stretch is never tested."""
    steps, groups = timeline.steps[rows], None if data.group_codes is None else data.group_codes[rows]
    n_stretches = min(n_folds + timeline.past_only, _count_units(len(np.unique(steps)), "distinct times"))
    stretch = np.searchsorted(np.sort(steps), steps) * n_stretches // len(steps)
    splits = []
    for index in np.unique(stretch):
        test = stretch == index
        train = steps < steps[test].min() - timeline.gap
        if not timeline.past_only:
            train |= steps > steps[test].max() + timeline.gap
        if groups is not None:
            train &= ~np.isin(groups, groups[test])
        if train.sum() >= 2:
            splits.append((rows[train], rows[test]))
    if not splits:
        raise ValueError(
            "No rows are left to train on; use a smaller gap, or groups that do not span all times."
        )
    return splits


def _among(splits: list[Split], row_numbers: np.ndarray) -> list[Split]:
    """What is left of the splits when only these rows are there."""
    position = pd.Index(row_numbers)
    found = ([position.get_indexer(side) for side in split] for split in splits)
    left = [(train[train >= 0], test[test >= 0]) for train, test in found]
    return [(train, test) for train, test in left if len(train) and len(test)]


def _ask_splitter(splitter: Any, data: Dataset, random_state: Any) -> list[Split]:
    """It sees the user's own values, and columns that are no candidates too: it may go by a date."""
    if getattr(splitter, "random_state", 0) is None:  # or it would draw on the global state
        splitter = copy.copy(splitter)
        is_seed = isinstance(random_state, Integral)
        splitter.random_state = random_state if is_seed else int(make_generator(random_state).integers(2**31))
    X, y = data.table.view.whole_rows(), data.target.as_given()
    if isinstance(X, pd.DataFrame) and not y.dtype.names:
        y = pd.Series(y, X.index, name=data.target.name)
    if data.groups is None:
        return list(splitter.split(X, y))
    return list(splitter.split(X, y, groups=data.group_codes if pd.isna(data.groups).any() else data.groups))
