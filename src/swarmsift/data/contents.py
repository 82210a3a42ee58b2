"""What every reader returns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.names import Notes

# Thousands of columns of genotypes share a few short lists of levels, and a dtype is slow to make.
FEW_LEVELS = 32
_shared_dtype = lru_cache(maxsize=1024)(pd.CategoricalDtype)
MOSTLY_TYPED = 0.999


@dataclass
class Contents:
    """All columns of a file, typed.

    Attributes:
        form: The format in a few words, for the summary.
        spelled: For text formats, fetches the cells of some columns as the file spells them.
    """

    frame: pd.DataFrame
    form: str
    notes: Notes = field(default_factory=Notes)
    dropped_rows: int = 0
    weights: np.ndarray | None = None
    spelled: Callable[[Sequence[int]], np.ndarray] | None = None


def build_frame(names: Sequence[str], values: np.ndarray, others: dict[int, Any]) -> pd.DataFrame:
    """A frame of `values`, except for the columns that `others` gives by position.

    The numbers stay in one block, which keeps a frame of 50,000 columns quick to make and use.
    """
    numeric = np.ones(len(names), bool)
    for position, column in others.items():
        if column.dtype == np.float64:
            values[:, position] = column
        else:
            numeric[position] = False
    typed = np.flatnonzero(~numeric).tolist()
    if len(typed) > MOSTLY_TYPED * len(names):  # merging in a block would cost more than the block saves
        columns = {j: values[:, j].copy() if numeric[j] else others[j] for j in range(len(names))}
        frame = pd.DataFrame(columns, copy=False)
    else:
        frame = pd.DataFrame(
            values[:, numeric] if typed else values, columns=np.flatnonzero(numeric), copy=False
        )
        if typed:
            rest = pd.DataFrame({position: others[position] for position in typed}, copy=False)
            frame = pd.concat([frame, rest], axis=1).sort_index(axis=1)
    frame.columns = pd.Index(names)
    return frame


def code_cells(cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each cell's code, and the distinct cells. `pandas.factorize` is slow on many short columns."""
    code_of: dict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(code_of.__getitem__, cells.tolist()), np.intp, len(cells)), list(code_of)


def categorical(codes: np.ndarray, texts: Sequence[str | None], levels: Sequence[str]) -> pd.Categorical:
    """The column `texts[codes]`, in which whatever is not a level is a gap."""
    code_of: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    recoded = np.array([code_of.get(text, -1) for text in texts], np.int64)[codes]
    dtype = (_shared_dtype if len(levels) <= FEW_LEVELS else pd.CategoricalDtype)(tuple(levels))
    return pd.Categorical.from_codes(recoded, dtype=dtype, validate=False)
