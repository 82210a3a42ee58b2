"""Read a Parquet file."""

import io
from typing import Any

import pandas as pd

from swarmsift.data.columns import spell_cells
from swarmsift.data.contents import Contents
from swarmsift.data.limits import check_bytes, check_cells
from swarmsift.data.names import quote, unique_names
from swarmsift.data.options import ReadOptions
from swarmsift.data.readers.rows import read_rows
from swarmsift.data.readers.typed import apply_options


def import_arrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise ValueError(
            'Parquet needs an extra; in the swarmsift folder, run: pip install ".[parquet]"'
        ) from None
    return pyarrow


def read_parquet(raw: bytes, options: ReadOptions) -> Contents:
    arrow = import_arrow()
    # Beside a gap, these would become floats and objects.
    nullable = {
        arrow.int64(): pd.Int64Dtype(),
        arrow.uint64(): pd.UInt64Dtype(),
        arrow.bool_(): pd.BooleanDtype(),
    }
    try:
        file = arrow.parquet.ParquetFile(io.BytesIO(raw))
        layout = file.metadata
        check_cells(layout.num_rows, layout.num_columns)
        check_bytes(
            sum(layout.row_group(i).total_byte_size for i in range(layout.num_row_groups)),
            "Unzipped, the file",
        )
        table = file.read()
        needed = {column.type: nullable.get(column.type) for column in table.columns if column.null_count}
        frame = table.to_pandas(date_as_object=False, types_mapper=needed.get)
    except (arrow.ArrowException, OSError) as error:
        raise ValueError(f"The Parquet file cannot be read ({quote(error)}); export it again.") from None
    if any(frame.index.names) or frame.index.dtype.kind == "O":
        frame = frame.reset_index(allow_duplicates=True)
    if options.transpose:
        cells = zip(*(spell_cells(column) for _, column in frame.items()), strict=True)
        return read_rows([list(map(str, frame.columns)), *map(list, cells)], options, "Parquet")
    frame = frame.reset_index(drop=True).set_axis(unique_names([str(name) for name in frame.columns]), axis=1)
    return apply_options(Contents(frame, "Parquet"), options)
