"""What the formats whose columns come with types have in common."""

from decimal import Decimal

import numpy as np
import pandas as pd

from swarmsift.data.columns import ColumnReader, spell_cells
from swarmsift.data.contents import Contents, build_frame
from swarmsift.data.options import ReadOptions
from swarmsift.data.spelling import EXACT_INTEGERS


def apply_options(contents: Contents, options: ReadOptions) -> Contents:
    """Type the text columns of a typed format, and honour the missing and nominal options."""
    frame = contents.frame
    names = frame.columns.tolist()
    reader = ColumnReader(options, typed=True, notes=contents.notes)
    as_labels = options.nominal_positions(names)
    numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], bool)
    numeric[list(as_labels)] = False
    values = np.empty(frame.shape)
    values[:, numeric] = frame.loc[:, numeric].to_numpy(np.float64, na_value=np.nan)
    reader.blank_missing(values)
    others, texts, missing = {}, {}, options.gap_spellings
    for position in np.flatnonzero(~numeric).tolist():
        column = frame.iloc[:, position]
        if isinstance(column.dtype, pd.CategoricalDtype):
            gaps = [level for level in column.cat.categories if str(level).strip().lower() in missing]
            others[position] = column.array.remove_categories(gaps)
        elif column.dtype.kind in "bmM" and position not in as_labels:
            others[position] = column.array
        else:
            texts[position] = spell_cells(column)
            typed = others[position] = reader.read(
                names[position], texts[position], nominal=position in as_labels
            )
            if typed.dtype.kind == "f" and Decimal in map(type, column):
                others[position] = np.where(np.isnan(typed), None, column)
    # Long integers, such as account numbers, would lose digits as floats.
    for position in np.flatnonzero(numeric & (np.abs(values) >= EXACT_INTEGERS).any(axis=0)).tolist():
        if (column := frame.iloc[:, position]).dtype.kind in "iu":
            others[position] = column.convert_dtypes().mask(np.isnan(values[:, position])).array
    contents.frame = build_frame(names, values, others)
    contents.spelled = lambda positions: texts
    return contents
