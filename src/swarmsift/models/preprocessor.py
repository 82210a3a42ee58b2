"""From a table to the plain numbers that most models need, as learnt from the training rows."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from swarmsift.data import Table
from swarmsift.data.outliers import fences
from swarmsift.data.table import by_column

# "robust" is "standard" after far outliers have been drawn in.
Scaling = Literal["standard", "robust", "minmax", "none"]

# Only the commonest levels of a nominal column get an indicator, so that a column of postcodes stays narrow.
MOST_INDICATORS = 65
GAP, UNUSED = -1, -2


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Nominal columns become indicators. Gaps in a numeric column take its mean, and it is scaled.

    Every step treats a column alone, so preparing all columns and then choosing some equals the reverse.

    Attributes:
        low, high, fill, shift, scale: For each numeric column.
        indicated: For each nominal column, the level of each of its indicators: a code, `GAP`, or `UNUSED`.
        widths: The number of features that each column becomes.
    """

    low: np.ndarray
    high: np.ndarray
    fill: np.ndarray
    shift: np.ndarray
    scale: np.ndarray
    indicated: dict[int, np.ndarray]
    widths: np.ndarray

    @classmethod
    def fit(cls, table: Table, scaling: Scaling, most_indicators: int = MOST_INDICATORS) -> Self:
        widths = feature_counts(table, most_indicators)
        indicated = {
            j: common_levels(table.values[:, j], widths[j]) for j in np.flatnonzero(table.levels).tolist()
        }
        numbers = by_column(table.values[:, table.levels == 0] if indicated else table.values)
        low, high = np.full((2, numbers.shape[1]), [[-np.inf], [np.inf]])
        if scaling == "robust":
            low, high = fences(numbers)
            numbers = numbers.clip(low, high) if np.isfinite([low, high]).any() else numbers
        gaps = np.isnan(numbers)
        if gaps.any():
            fill = np.where(gaps, 0, numbers).sum(axis=0) / np.maximum((~gaps).sum(axis=0), 1)
            numbers = np.where(gaps, fill, numbers)
        else:
            fill = numbers.mean(axis=0)
        shift, scale, tiny = np.zeros(len(fill)), np.ones(len(fill)), np.finfo(float).eps
        if scaling in ("standard", "robust"):
            shift, scale = fill, numbers.std(axis=0)
            scale[scale <= len(numbers) * tiny * np.abs(shift)] = 1
        elif scaling == "minmax":
            shift, scale = numbers.min(axis=0), np.ptp(numbers, axis=0)
            scale[scale < 10 * tiny] = 1
        return cls(low, high, fill, shift, scale, indicated, widths)

    @property
    def column_of_feature(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.widths)), self.widths)

    def transform(self, table: Table) -> np.ndarray:
        numbers = table.values[:, table.levels == 0] if self.indicated else table.values
        numbers = numbers.clip(self.low, self.high)
        np.copyto(numbers, self.fill.clip(self.low, self.high), where=np.isnan(numbers))
        numbers -= self.shift
        numbers /= self.scale
        if not self.indicated:
            return numbers
        # Written feature by feature, so laid out that way.
        features, starts = np.empty((self.widths.sum(), len(numbers))).T, np.cumsum(self.widths) - self.widths
        features[:, starts[table.levels == 0]] = numbers
        for j, levels in self.indicated.items():
            features[:, starts[j] : starts[j] + len(levels)] = one_hot(table.values[:, j], levels)
        return features


def feature_counts(table: Table, most_indicators: int = MOST_INDICATORS) -> np.ndarray:
    """An indicator for each declared level and one for gaps, whichever rows train."""
    return np.minimum(table.levels + 1, most_indicators)


def features_of(widths: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Where these columns lie among the features of all columns."""
    own = widths[columns]
    return (widths.cumsum()[columns] - own.cumsum()).repeat(own) + np.arange(own.sum())


def common_levels(codes: np.ndarray, count: int) -> np.ndarray:
    """The commonest levels in the order of their codes, with `UNUSED` for one that does not occur."""
    sizes = np.bincount(np.fmax(codes, GAP).astype(np.intp) + 1, minlength=count)
    kept = np.sort(np.argsort(-sizes, kind="stable")[:count])
    return np.where(sizes[kept] > 0, kept - 1, UNUSED)


def one_hot(codes: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return (np.fmax(codes, GAP) == levels[:, None]).T
