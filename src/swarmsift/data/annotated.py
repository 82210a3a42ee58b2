"""AnnData, the annotated matrix of single-cell studies, as a frame."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.names import unique_names


def is_annotated(X: Any) -> bool:
    return hasattr(type(X), "var_names")


def as_frame(X: Any, wanted: Iterable[object] = ()) -> Any:
    """An AnnData's matrix, and any `wanted` columns of its `obs`. Anything else is returned as it is."""
    if not is_annotated(X):
        return X
    X = X.to_memory() if X.isbacked else X
    if X.X is None:
        raise ValueError("The AnnData has no matrix X; set X to the layer that you want.")
    names = unique_names(list(map(str, X.var_names)))
    frame = (
        sparse_frame(X.X, names) if hasattr(X.X, "tocsr") else pd.DataFrame(np.asarray(X.X), columns=names)
    )
    frame.index = X.obs_names
    beside = [name for name in dict.fromkeys(wanted) if name in X.obs and name not in frame]
    return pd.concat([frame, X.obs[beside]], axis=1) if beside else frame


def with_annotations(X: Any, y: Any, covariates: Any, time: Any) -> tuple[pd.DataFrame, pd.Series | None]:
    """The matrix beside the columns of `obs` that are named, and any subjects that its rows share."""
    from swarmsift.data.row_names import subject_column  # the audit needs tables, which need this module

    subjects = subject_column(X.obs.drop(columns=[getattr(y, "name", None)], errors="ignore"))
    named = [name for name in (*np.ravel(np.array(covariates, object)), time) if isinstance(name, str)]
    return as_frame(X, named), None if subjects is None else X.obs[subjects]


def sparse_frame(matrix: Any, names: Iterable[Any]) -> pd.DataFrame:
    frame = pd.DataFrame.sparse.from_spmatrix(matrix.astype(np.float64), columns=names)
    if frame.dtypes.iloc[0].fill_value != 0:  # pandas 3.0 takes what the matrix leaves out for NaN
        arrays = {name: column.array for name, column in frame.items()}
        with_zeros = partial(pd.arrays.SparseArray, fill_value=0.0)
        frame = pd.DataFrame({name: with_zeros(a.sp_values, a.sp_index) for name, a in arrays.items()})
    return frame
