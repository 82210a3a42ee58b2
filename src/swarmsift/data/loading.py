"""From a path to features, a target and an account of what was read."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from swarmsift.data.arff import is_arff, read_arff
from swarmsift.data.contents import Contents
from swarmsift.data.delimited import read_delimited
from swarmsift.data.names import counted, find_column, listing, quote
from swarmsift.data.options import ReadOptions
from swarmsift.data.sources import ZIP, as_utf8, read_bytes
from swarmsift.data.spreadsheet import read_spreadsheet
from swarmsift.data.typed_formats import read_matlab, read_parquet, whole_as_integers
from swarmsift.data.writing import check_table_output, write_columns

OLD_EXCEL = b"\xd0\xcf\x11\xe0"


class LoadedFile:
    """A file as it was read. Make one with `load_file`.

    Attributes:
        X: Every column but the target: float64 numbers, categoricals and datetimes.
        y: The target, or None if the file was loaded without one.
        weights: The weight of each row, if an ARFF file gives any; else None.
        summary: One line that says what was read.
        notes: Each choice made in reading that the user may want to check.
    """

    def __init__(self, path: str | Path, contents: Contents, options: ReadOptions) -> None:
        self.path = path if str(path) == "-" else Path(path).expanduser().absolute()
        self._contents = contents
        frame = contents.frame
        if frame.empty:
            raise ValueError("There are no rows of data; export the table again.")
        self._names: list[str] = frame.columns.tolist()
        self._target = options.target_position(self._names)
        self.weights = contents.weights
        self.X: pd.DataFrame = frame
        self.y: Any = None
        if self._target is not None:
            if len(self._names) < 2:
                raise ValueError("The file has only one column; check it, or set the delimiter option.")
            self.X = frame.copy(deep=False)
            self.y = _as_labels(self.X.pop(self._names[self._target]))
        self._target_by_default = options.target is None
        self.notes = contents.notes.lines()
        if dates := [name for name, dtype in self.X.dtypes.items() if dtype.kind == "M"]:
            self.notes.append(f"{listing(dates)}: dates, which count as days since 1970.")

    def column(self, name: str | int) -> str:
        """The file's own spelling of a column's name, typed in any letter case."""
        return self._names[find_column(self._names, name)]

    def write(self, path: str | Path, columns: Iterable[str]) -> None:
        """Write all rows of these columns, then the target, in the format that the extension names."""
        check_table_output(path, self.path)
        position_of = {name: position for position, name in enumerate(self._names)}
        positions = [position_of[name if name in position_of else self.column(name)] for name in columns]
        if self._target is not None and self._target not in positions:
            positions.append(self._target)
        write_columns(path, self._contents, list(dict.fromkeys(positions)))

    @cached_property
    def summary(self) -> str:
        kinds = [dtype.kind for dtype in self.X.dtypes]
        n_nominal, n_dates = kinds.count("O"), kinds.count("M")
        counts = {"numeric": len(kinds) - n_nominal - n_dates, "nominal": n_nominal, "date": n_dates}
        of_each_kind = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        parts = [
            counted(len(self.X), "row"),
            f"{counted(len(kinds), 'column')} ({of_each_kind})",
            counted(self.X.size - int(self.X.notna().to_numpy().sum()), "gap"),
        ]
        if self._contents.dropped_rows:
            parts.append(f"{counted(self._contents.dropped_rows, 'row')} without data dropped")
        if self.weights is not None:
            parts.append("row weights")
        source = "standard input" if str(self.path) == "-" else quote(Path(self.path).name)
        line = f"Read {source} ({self._contents.form}): {', '.join(parts)}"
        if self.y is not None:
            line += f"; target {quote(self.y.name)}" + (
                " (the last column)" if self._target_by_default else ""
            )
            if unlabelled := int(self.y.isna().sum()):
                line += f", missing in {counted(unlabelled, 'row')}"
        return line + "."


def load_file(path: str | Path, target: str | int | None = None, **options: Any) -> LoadedFile:
    """Read a table from delimited text, ARFF, a workbook, Parquet or a .mat file, zipped or not.

    Args:
        path: The file, or "-" for standard input. The contents tell the format, not the extension.
        target: The column to predict, by name in any letter case or by position from 0.
            None takes the last column, and False takes none.
        **options: header, delimiter, decimal, sheet, transpose, missing, nominal and date_order;
            see `ReadOptions`.
    """
    settings = ReadOptions(target, **options)
    return LoadedFile(path, _read(path, settings), settings)


def read_table(
    path: str | Path, target: str | int | None = None, **options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a file as `(X, y)`. It takes the arguments of `load_file`, which also says what was read."""
    loaded = load_file(path, target, **options)
    return loaded.X, loaded.y


def _read(path: str | Path, options: ReadOptions) -> Contents:
    data = read_bytes(path)
    if data.startswith((ZIP, OLD_EXCEL)):
        return read_spreadsheet(data, options)
    if data.startswith(b"PAR1") and b"\0" in data:
        return read_parquet(data, options)
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    if data[124:128] in (b"\0\1IM", b"\1\0MI", b"\0\2IM") or (".mat" in suffixes and b"\0" in data):
        return read_matlab(data, options)
    data = as_utf8(data)
    if is_arff(data) or suffixes[-1:] == [".arff"]:
        return read_arff(data, options)
    return read_delimited(data, options)


def _as_labels(column: pd.Series) -> pd.Series:
    """Whole numbers as integers, so that a class spelled "1." is the class 1."""
    if column.isna().all():
        raise ValueError(f"The target {quote(column.name)} is empty; name another column as the target.")
    return whole_as_integers(column)
