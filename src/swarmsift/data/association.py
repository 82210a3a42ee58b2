"""How much of the target each column explains by itself, for all columns at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from swarmsift.data.target import FEW_CLASSES, Target

FEWEST_ROWS_APART = 20


@dataclass
class Grouping:
    """What the rows that share a level have in common, for each of several nominal columns.

    Attributes:
        n_levels: The number of levels that occur.
        n_repeats: The number of rows beyond the first of their level.
        unexplained: The target's variance within levels as a share of its whole variance: about 1 for an
            unrelated column, however many levels it has, and 0 where the level fixes the target.
            NaN where there are too few repeats to tell.
    """

    n_levels: np.ndarray
    n_repeats: np.ndarray
    unexplained: np.ndarray


def group_by_level(codes: np.ndarray, target: Target) -> Grouping:
    """Group labelled rows by each column of `codes`, in which NaN is missing."""
    from scipy import sparse

    n_rows, width = codes.shape
    present = ~np.isnan(codes)
    sizes = np.fmax.reduce(codes, axis=0, initial=0).astype(np.int64) + 1
    owner = np.repeat(np.arange(width), sizes)
    levels = (codes + (np.cumsum(sizes) - sizes))[present].astype(np.int64)
    row_starts = np.concatenate([[0], np.cumsum(present.sum(axis=1))])
    membership = sparse.csr_array((np.ones(len(levels)), levels, row_starts), shape=(n_rows, len(owner)))

    outcome = _outcome(target)
    squares = (outcome * outcome).sum(axis=1)
    variance = squares.mean() - (outcome.mean(axis=0) ** 2).sum()
    counts = np.bincount(levels, minlength=len(owner))
    sums = membership.T @ outcome
    within = membership.T @ squares - (sums * sums).sum(axis=1) / np.maximum(counts, 1)
    n_levels = np.bincount(owner, counts > 0)
    n_repeats = present.sum(axis=0) - n_levels
    expected = n_repeats * variance
    unexplained = np.bincount(owner, within) / np.where(expected >= 4, expected, np.nan)
    return Grouping(n_levels, n_repeats, unexplained)


def explained_share(values: np.ndarray, target: Target) -> np.ndarray:
    """The share of each column's variance that lies between classes, or its squared correlation."""
    n_rows = len(values)
    gaps = np.isnan(values)
    with np.errstate(all="ignore"):
        if gaps.any():
            means = np.where(gaps, 0.0, values).sum(axis=0) / (n_rows - gaps.sum(axis=0))
            centred = values - means
            np.putmask(centred, gaps, 0.0)
        else:
            centred = values - values.sum(axis=0) / n_rows
        outcome = _outcome(target, dense=target.classes is not None and len(target.classes) <= FEW_CLASSES)
        weights = (outcome * outcome).sum(axis=0)
        between = ((outcome.T @ centred) ** 2 / np.maximum(weights, 1e-300)[:, None]).sum(axis=0)
        share = between / np.einsum("ij,ij->j", centred, centred)
        # Adjusted, or else many small classes would seem to explain any column.
        n_parameters = max(int(np.count_nonzero(weights)), 2)
        return 1 - (1 - share) * (n_rows - 1) / (
            n_rows - n_parameters if n_rows > 2 * n_parameters else np.nan
        )


def separates_classes(values: np.ndarray, target: Target) -> np.ndarray:
    """Whether each column's range is cut into one stretch for each class, which chance would hardly do."""
    counts = np.unique(target.values, return_counts=True)[1]
    if target.classes is None or counts.sum() - counts.max() < FEWEST_ROWS_APART:
        return np.zeros(values.shape[1], bool)
    by_class = np.split(values[np.argsort(target.values)], np.cumsum(counts[:-1]))
    lows, highs = (
        np.sort([extreme.reduce(rows) for rows in by_class], axis=0) for extreme in (np.fmin, np.fmax)
    )
    return np.logical_and.reduce(lows[1:] > highs[:-1], axis=0)


def _outcome(target: Target, dense: bool = False) -> Any:
    """One indicator column for each class, or one column of standard scores."""
    from scipy import sparse

    n_rows = len(target.values)
    if target.classes is None:
        with np.errstate(all="ignore"):
            return np.nan_to_num((target.values - target.values.mean()) / target.values.std())[:, None]
    if dense:
        return np.eye(len(target.classes))[target.values]
    return sparse.csr_array((np.ones(n_rows), target.values, np.arange(n_rows + 1)))
