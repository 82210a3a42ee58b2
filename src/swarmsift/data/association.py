"""How strongly each column, taken alone, goes with the target."""

from typing import Any, NamedTuple

import numpy as np

from swarmsift.data.outliers import fences
from swarmsift.data.table import Table, by_column
from swarmsift.data.target import Target

_BLOCK_CELLS = 2_000_000


class Association(NamedTuple):
    """One entry for each column, from its rows without a gap.

    Attributes:
        relevance: The variance that column and target share, as a z-score against chance, so that numeric
            columns, nominal columns and columns with gaps stand on one scale; -inf if the column never
            varies. Complete numeric columns are in the order of the ANOVA F statistic, or of the absolute
            correlation.
        explained: That share itself, adjusted so that it is about 0 for an unrelated column however many
            levels or classes there are. NaN where there are too few rows to tell.
        n_levels: The levels that occur; 0 for a numeric column.
    """

    relevance: np.ndarray
    explained: np.ndarray
    n_rows: np.ndarray
    n_levels: np.ndarray


def associate(table: Table, target: Target, robust: bool = False) -> Association:
    """Unlabelled rows are skipped, and a sparse table stays sparse. `robust` draws far outliers in."""
    rows = np.flatnonzero(target.labelled)
    outcome, width = target.take(rows).outcome_matrix(), table.shape[1]
    matrix = table.matrix if len(rows) == table.shape[0] else table.matrix[rows]
    n_rows, n_levels = np.full(width, len(rows)), np.zeros(width, np.int64)
    freedom = np.full(width, max(outcome.shape[1] - 1, 1))
    with np.errstate(invalid="ignore", divide="ignore"):
        share, dense = np.empty(width), np.arange(width)
        if table.is_sparse:
            share, dense = _sparse_share(matrix, outcome), np.unique(matrix.indices[np.isnan(matrix.data)])
        step = max(8, _BLOCK_CELLS // len(rows))
        for start in range(0, len(dense), step):
            columns = dense[start : start + step]
            block = matrix[:, columns].toarray() if table.is_sparse else matrix[:, start : start + step]
            block = by_column(block)
            if robust and np.isfinite(bounds := fences(block)).any():
                block = block.clip(*bounds)
            share[columns], n_rows[columns] = _numeric_share(block, outcome)
        # Bartlett's form of the likelihood ratio is close to chi-squared even with few rows.
        statistic = -np.maximum(n_rows - 1.5 - freedom / 2, 0.5) * np.log1p(-np.minimum(share, 1 - 1e-12))
        n_parameters = freedom + 1
        for j in np.flatnonzero(table.levels):
            codes = matrix[:, [j]].toarray()[:, 0] if table.is_sparse else matrix[:, j]
            present = ~np.isnan(codes)
            statistic[j], share[j], n_levels[j] = _nominal(codes[present], outcome[present])
            freedom[j], n_parameters[j] = freedom[j] * (n_levels[j] - 1), n_levels[j]
        # Wilson and Hilferty: the cube root of a chi-squared variable is close to normal.
        variance = 2 / (9 * freedom)
        z = (np.cbrt(statistic / freedom) - 1 + variance) / np.sqrt(variance)
        spare = n_rows - n_parameters
        explained = 1 - (1 - share) * (n_rows - 1) / np.where(spare >= 8, spare, np.nan)
    return Association(np.where(np.isfinite(z), z, -np.inf), explained, n_rows, n_levels)


def count_evident(relevance: np.ndarray, false_discoveries: float) -> int:
    """How many columns are relevant beyond chance, by Benjamini and Hochberg's rule."""
    from scipy.special import ndtr, ndtri

    p_values = np.sort(ndtr(-relevance[relevance >= -ndtri(false_discoveries)]))
    counts = np.arange(1, len(p_values) + 1)
    return int(counts[p_values <= false_discoveries * counts / len(relevance)].max(initial=0))


def _numeric_share(values: np.ndarray, outcome: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    top, bottom = np.fmax.reduce(values, axis=0), np.fmin.reduce(values, axis=0)
    # On a scale from 0 to 1, so that no square overflows.
    centred = values - bottom
    centred /= top - bottom
    count, weight = np.full(values.shape[1], len(values)), (outcome**2).sum(axis=0)[:, None]
    if np.isnan(values.sum(axis=0)).any():
        present = ~np.isnan(values)
        count, weight = present.sum(axis=0), (outcome**2).T @ present
        centred = np.where(present, centred - np.nansum(centred, axis=0) / count, 0.0)
    else:
        centred -= centred.mean(axis=0)
    between = np.where(weight > 0, (outcome.T @ centred) ** 2 / weight, 0.0).sum(axis=0)
    return np.where(top > bottom, between / np.einsum("ij,ij->j", centred, centred), np.nan), count


def _sparse_share(matrix: Any, outcome: np.ndarray) -> np.ndarray:
    """Centring would fill the matrix, so the means are taken off the sums instead."""
    mean, squares = matrix.sum(axis=0) / len(outcome), matrix.power(2).sum(axis=0)
    products = matrix.T @ outcome - mean[:, None] * outcome.sum(axis=0)
    total = squares - len(outcome) * mean**2
    between = (products**2 / (outcome**2).sum(axis=0)).sum(axis=1)
    return np.where(total > 1e-12 * squares, between / total, np.nan)


def _nominal(codes: np.ndarray, outcome: np.ndarray) -> tuple[float, float, int]:
    """Pearson's chi-squared, the share of the target's variance between levels, and the number of levels."""
    codes = codes.astype(np.intp)
    sizes = np.bincount(codes)
    sums = np.column_stack([np.bincount(codes, part) for part in outcome.T])[sizes > 0]
    sizes = sizes[sizes > 0]
    excess = sums - np.outer(sizes / len(codes), outcome.sum(axis=0))
    weight, between = (outcome**2).sum(axis=0), (excess**2 / sizes[:, None]).sum(axis=0)
    total = weight.sum() - (outcome.sum(axis=0) ** 2).sum() / len(codes)
    return len(codes) * (between[weight > 0] / weight[weight > 0]).sum(), between.sum() / total, len(sizes)
