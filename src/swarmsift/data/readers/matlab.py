"""Read a matrix and its labels from a MATLAB file."""

import io
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.contents import Contents
from swarmsift.data.limits import check_cells
from swarmsift.data.names import fold, listing, quote
from swarmsift.data.options import ReadOptions
from swarmsift.data.readers.typed import apply_options
from swarmsift.data.table import default_names

MATLAB_MATRICES = ("x", "fea", "data", "features")
MATLAB_LABELS = ("y", "gnd", "label", "labels", "class", "target")
MATLAB_NOT_NUMBERS = ("cell", "char", "struct", "object", "function", "opaque", "unknown")


def read_matlab(raw: bytes, options: ReadOptions) -> Contents:
    if raw.startswith(b"MATLAB 7.3"):
        raise ValueError("This is a MATLAB 7.3 file; save it again with save(..., '-v7').")
    variables = {name: (shape, kind) for name, shape, kind in _scipy_reads("whosmat", raw)}
    matrix_name = _matrix_name(variables)
    shape = variables[matrix_name][0]
    check_cells(*shape)
    label_name = _label_name(variables, matrix_name, options.target)
    arrays = _scipy_reads(
        "loadmat", raw, spmatrix=False, variable_names=[matrix_name, label_name or matrix_name]
    )
    values = _dense(arrays[matrix_name])
    labels = _labels(label_name, _dense(arrays[label_name])) if label_name else None
    if values.dtype.kind == "c":
        raise ValueError(f"{quote(matrix_name)} holds complex numbers; save real ones.")
    if options.transpose or (labels is not None and len(labels) != len(values)):
        values = values.T
    frame = pd.DataFrame(values.astype(np.float64), columns=default_names(values.shape[1]), copy=False)
    if labels is not None:
        if len(labels) != len(frame):
            raise ValueError(
                f"There are {len(labels)} labels for {len(frame)} rows; check the transpose option."
            )
        frame[label_name] = labels
    return apply_options(Contents(frame, "MATLAB"), options)


def _scipy_reads(function: str, raw: bytes, **arguments: Any) -> Any:
    import scipy.io

    try:
        return getattr(scipy.io, function)(io.BytesIO(raw), **arguments)
    except Exception as error:  # SciPy reports a damaged file with whichever exception its parser hits
        raise ValueError(f"The MATLAB file cannot be read ({quote(error)}); save it again.") from None


def _matrix_name(variables: dict[str, tuple[tuple[int, ...], str]]) -> str:
    numeric = [
        name
        for name, (shape, kind) in variables.items()
        if len(shape) == 2 and kind not in MATLAB_NOT_NUMBERS
    ]
    found = [name for name in numeric if name.lower() in MATLAB_MATRICES]
    found = found or [name for name in numeric if min(variables[name][0]) > 1]
    if len(found) != 1:
        raise ValueError(
            f"The file holds {listing(variables) or 'nothing'}; save the matrix as X and its labels as Y."
        )
    return found[0]


def _label_name(variables: dict[str, tuple[tuple[int, ...], str]], matrix: str, target: object) -> str | None:
    """The variable with the labels. Without one, the target is a column of the matrix."""
    others = [name for name in variables if name != matrix]
    sizes = variables[matrix][0]
    fitting = [name for name in others if int(np.prod(variables[name][0])) in sizes]
    typed = [name for name in others if fold(name) == fold(str(target))]
    found = typed or [name for name in others if name.lower() in MATLAB_LABELS] or fitting
    if len(found) > 1 and target is None:
        raise ValueError(f"The labels may be {listing(found)}; name one as the target.")
    if found and found[0] not in fitting:
        raise ValueError(
            f"{quote(found[0])} does not hold one label for each row of {quote(matrix)}; save it so."
        )
    return found[0] if found else None


def _dense(array: Any) -> np.ndarray:
    return array.toarray() if hasattr(array, "toarray") else array


def _labels(name: str, array: np.ndarray) -> np.ndarray:
    cells = [np.ravel(cell) for cell in array.ravel()] if array.dtype == object else None
    if array.dtype.kind not in "biufUO" or (cells and any(cell.size > 1 for cell in cells)):
        raise ValueError(f"{quote(name)} holds neither numbers nor text; save the labels as one of those.")
    if cells is None:
        return array.ravel()
    return np.array([cell[0] if cell.size else None for cell in cells], object)
