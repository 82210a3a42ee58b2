"""The columns of a file that name its rows, and so go into every file that is written from it."""

import numpy as np
import pandas as pd

from swarmsift.data.audit.identifiers import (
    FEWEST_ROWS,
    MOSTLY_DISTINCT,
    SCREEN_ROWS,
    find_counters,
    is_named_as_a_measure,
    named_columns,
    names_subjects,
)
from swarmsift.data.names import fold

# What single-cell tools call the specimen that a cell comes from.
SPECIMENS = ("sample", "sample id", "orig.ident")
FEWEST_SUBJECTS = 5


def find_row_names(frame: pd.DataFrame) -> list[str]:
    """It errs toward too many, since three new rows prove little and a spare column does no harm."""
    names, dtypes = tuple(frame.columns), frame.dtypes.tolist()
    named = {0, *named_columns(names)}
    worded = [j for j, dtype in enumerate(dtypes) if dtype == "category"]
    found = set()
    for j in sorted({*named, *(j for j in worded if len(frame) >= FEWEST_ROWS)}):
        column = frame.iloc[:, j]
        if j in worded:
            is_name = len(column.cat.categories) >= MOSTLY_DISTINCT * len(frame)
        else:
            is_likely = j > 0 or len(frame) >= FEWEST_ROWS or named_columns(names[:1])
            is_name = bool(is_likely) and are_whole(column) and not is_named_as_a_measure(names[j])
            is_name = is_name and column.nunique() >= (MOSTLY_DISTINCT if j else 1) * len(frame)
        if is_name or names_subjects(names[j]):
            found.add(j)
    plain = np.flatnonzero([dtype is np.dtype(float) for dtype in dtypes])
    head = frame.iloc[:SCREEN_ROWS, plain].to_numpy()
    whole = plain[(head == head.round()).all(axis=0) & (head[:-1] != head[1:]).all(axis=0)]
    counters = whole[find_counters(frame.iloc[:, whole].to_numpy(), np.ones(len(whole), bool))]
    found |= {j for j in counters.tolist() if not is_named_as_a_measure(names[j])}
    return [names[j] for j in sorted(found)]


def subject_column(sheet: pd.DataFrame) -> str | None:
    """The column of a sample sheet that says which rows come from one subject, if several do."""
    named = [name for name in sheet if names_subjects(str(name))]
    named += [name for name in sheet if fold(str(name)) in SPECIMENS]
    return next(
        (name for name in named if FEWEST_SUBJECTS <= sheet[name].nunique() < sheet[name].count()), None
    )


def are_whole(column: pd.Series) -> bool:
    is_dense = not isinstance(column.dtype, pd.SparseDtype)
    return is_dense and column.dtype.kind in "iuf" and bool((column.dropna() % 1 == 0).all())
