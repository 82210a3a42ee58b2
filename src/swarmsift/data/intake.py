"""The first steps with a user's data, which a selection and a discovery share."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.annotated import is_annotated, with_annotations
from swarmsift.data.audit.task import reconsidered
from swarmsift.data.convert import as_table
from swarmsift.data.dataset import Dataset, paired
from swarmsift.data.schema import with_blanks_filled


def check_audits(**settings: Any) -> None:
    for name, value in settings.items():
        if value not in ("auto", "ignore"):
            raise ValueError(f'{name} must be "auto" or "ignore", not {value!r}.')


def unpacked(
    X: Any, y: Any, groups: Any, covariates: Any, time: Any, *, finds_subjects: bool
) -> tuple[Any, Any]:
    """X and the groups, which an AnnData may bring itself."""
    if not is_annotated(X):
        return X, groups
    X, subjects = with_annotations(X, y, covariates, time)
    return X, subjects if groups is None and finds_subjects else groups


def as_meant(data: Dataset, y: Any, positive: Any, *, is_task_open: bool) -> Dataset:
    """With blank tick boxes filled in, counts taken for amounts, and the positive class named."""
    data = data.with_table(with_blanks_filled(data.table))
    target = reconsidered(data) if is_task_open and not hasattr(y, "cat") else data.target
    return replace(data, target=target.with_positive(positive))


def times_of(given: Dataset, rows: np.ndarray, X: Any, time: Any) -> np.ndarray:
    """Of these rows. `time` is a column's position, or a date or number for each given row."""
    if isinstance(time, int):
        clock = given.table.select([time])
    else:
        time = paired(X, time, "time")
        clock = as_table(time.to_frame() if hasattr(time, "to_frame") else pd.DataFrame({"time": time}))
    if clock.shape[0] != len(given):
        raise ValueError(
            f"X and time have inconsistent numbers of samples: {len(given)} and {clock.shape[0]}."
        )
    times = clock.values[rows, 0]
    if clock.levels[0] or np.isnan(times).any():
        raise ValueError(
            "time must hold a date or a number for every row; fill its gaps, or name another column."
        )
    return times
