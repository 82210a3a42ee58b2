"""The typed table that every model and search works on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from swarmsift.data.limits import check_cells
from swarmsift.data.source import Source, cut

_LONG = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Rows by columns of float64, beside the object that they came from. Make one with `as_table`.

    Attributes:
        matrix: The numbers, as an array or, for sparse input, a CSR matrix. Most callers want `values`.
        levels: For each column, 0 if it is numeric, else its number of declared levels.
        names: The columns' names; x0, x1, ... if the input had none.
        origin: The user's frame, array or sparse matrix, or a `Source` that says which part of it.
        labels: The levels of each nominal column in the order of their codes, by column index.
        dates: The indices of the columns that hold days since 1970.
        blanks: For a tick box, the number that stands where the source has a gap.
    """

    matrix: Any
    levels: np.ndarray
    names: tuple[str, ...]
    origin: Any
    labels: dict[int, pd.Index] = field(default_factory=dict)
    dates: frozenset[int] = frozenset()
    blanks: dict[int, float] = field(default_factory=dict)

    @classmethod
    def from_values(
        cls, values: ArrayLike, levels: ArrayLike | None = None, names: Sequence[str] | None = None
    ) -> Table:
        """Wrap numbers that are already coded. Nothing is checked or inferred."""
        matrix = np.ascontiguousarray(values, dtype=np.float64)
        width = matrix.shape[1]
        counts = np.zeros(width, np.int64) if levels is None else np.asarray(levels, np.int64)
        return cls(matrix, counts, default_names(width) if names is None else tuple(names), matrix)

    @cached_property
    def view(self) -> Source:
        return self.origin if isinstance(self.origin, Source) else Source.of(self.origin, self.names)

    @property
    def source(self) -> Any:
        """These rows and columns of the user's own object, with its names and types."""
        return self.view.cut()

    @cached_property
    def values(self) -> np.ndarray:
        """The (rows, columns) C-ordered array: NaN is missing, and a nominal column holds level codes."""
        if not self.is_sparse:
            return self.matrix
        check_cells(*self.shape, what="As a dense table, this sparse matrix")
        return self.matrix.toarray(order="C")

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.matrix, np.ndarray)

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    def take(self, rows: ArrayLike) -> Table:
        """The given rows (indices or a mask), with the levels unchanged."""
        rows = np.arange(self.shape[0])[_indexer(rows)]
        matrix = cut(self.matrix, rows, axis=0)
        return replace(self, matrix=matrix, origin=self.view.take(rows))

    def select(self, columns: ArrayLike) -> Table:
        """The given columns (indices or a mask)."""
        columns = np.arange(self.shape[1])[_indexer(columns)]
        if len(columns) == self.shape[1] and (np.diff(columns) == 1).all():
            return self
        kept = columns.tolist()
        return Table(
            cut(self.matrix, columns, axis=1),
            self.levels[columns],
            tuple(self.names[j] for j in kept),
            self.view.select(columns),
            {new: self.labels[old] for new, old in enumerate(kept) if old in self.labels},
            frozenset(new for new, old in enumerate(kept) if old in self.dates),
            {new: self.blanks[old] for new, old in enumerate(kept) if old in self.blanks},
        )

    def __repr__(self) -> str:
        return (
            f"Table({self.shape[0]} rows, {self.shape[1]} columns, {np.count_nonzero(self.levels)} nominal)"
        )


def by_column(values: np.ndarray) -> np.ndarray:
    """Laid out for sums down the columns, which NumPy does slowly across the short rows of a long array."""
    return np.asfortranarray(values) if len(values) > _LONG else values


@lru_cache(maxsize=1)
def default_names(width: int) -> tuple[str, ...]:
    return tuple(f"x{j}" for j in range(width))


def _indexer(chosen: ArrayLike) -> np.ndarray:
    chosen = np.asarray(chosen)
    return chosen if chosen.dtype == bool else chosen.astype(np.intp)
