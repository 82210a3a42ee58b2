"""From a path to features, a target and an account of what was read."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.contents import Contents, whole_as_integers
from swarmsift.data.convert import days
from swarmsift.data.dates import as_utc, coarsest_unit
from swarmsift.data.names import Notes, counted, find_column, quote, spelled_in, unique_names
from swarmsift.data.options import ReadOptions
from swarmsift.data.readers import parse, read_contents
from swarmsift.data.readers.sources import read_bytes
from swarmsift.data.row_names import find_row_names, subject_column
from swarmsift.data.sample_sheets import SampleSheet, join
from swarmsift.data.writers import check_table_output, write_columns


class LoadedFile:
    """A file as it was read. Make one with `load_file`.

    Attributes:
        X: The features: numbers, categoricals and datetimes. From a libsvm file, sparse columns.
        y: The target, or None if the file was loaded without one.
        set_aside: The columns that the file itself marks as no features, such as libsvm's qid.
        groups: Each row's subject, where a sample sheet says that rows share one; else None.
        display_names: A second name, such as a gene's symbol, for each column that has one.
        weights: The weight of each row, if the file gives any; else None.
        summary: One line that says what was read.
        notes: Each choice made in reading that the user may want to check.
    """

    def __init__(self, path: str | Path, contents: Contents, options: ReadOptions) -> None:
        self.path = path if str(path) == "-" else Path(path).expanduser().absolute()
        self._contents = contents
        if contents.frame.empty:
            raise ValueError("There are no rows of data; export the table again.")
        self._names: list[str] = contents.frame.columns.tolist()
        self._target = options.target_position(self._names, contents.target)
        self._target_is_last = options.target is None and self._target == len(self._names) - 1
        self._target_is_last &= not options.labels
        self.weights = contents.weights
        frame = _for_models(contents.frame, contents.notes)
        asked = {spelled_in(contents.frame.columns, typed) for typed in options.from_labels}
        marked = [self._names[j] for j in contents.set_aside if self._target not in (None, j)]
        marked = [name for name in marked if name not in asked]
        self._keys = [self._names[j] for j in contents.row_names if j != self._target]
        # A name that repeats stays, for the audit to see whether it names subjects.
        keys = [name for name in self._keys if self._target is not None and frame[name].is_unique]
        subjects = subject_column(frame[marked])
        self.groups: pd.Series | None = None if subjects is None else frame[subjects]
        if subjects is not None:
            contents.notes.add("names subjects, so by default each one's rows stay in one fold.", subjects)
        for name in marked:
            if name not in (*keys, subjects):
                contents.notes.add("left out, since the file marks it as no feature.", name)
        self.display_names = contents.display_names
        aside = list(dict.fromkeys([*marked, *(name for name in keys if name not in asked)]))
        target = [] if self._target is None else [self._names[self._target]]
        self.X: pd.DataFrame = frame.drop(columns=aside + target)
        self.set_aside: pd.DataFrame = frame[aside]
        if self.X.empty:
            raise ValueError("The file has only one column; check it, or set the delimiter option.")
        self.y: Any = _as_labels(frame[target[0]]) if target else None
        for name in self.X.columns[[dtype.kind == "M" for dtype in self.X.dtypes]]:
            contents.notes.add("dates, which count as days since 1970.", name)
        self.notes = contents.notes.lines()

    def column(self, name: str | int) -> str:
        """The file's own spelling of a column's name, typed in any letter case."""
        return self._names[find_column(self._names, name)]

    @cached_property
    def row_names(self) -> pd.DataFrame:
        """The columns that name the rows; there may be none."""
        frame = self._contents.frame
        target = [] if self._target is None else [self._names[self._target]]
        return frame[self._keys or [name for name in find_row_names(frame) if name not in target]]

    def write(self, path: str | Path, columns: Iterable[str], *, row_names: bool = False) -> None:
        """Write these columns and the target, after any `row_names`, in the extension's format."""
        check_table_output(path, self.path)
        columns = [name if name in self._contents.frame else self.column(name) for name in columns]
        names = [*(name for name in (self.row_names if row_names else ()) if name not in columns), *columns]
        positions = self._contents.frame.columns.get_indexer(names).tolist()
        if self._target is not None and self._target not in positions:
            positions.append(self._target)
        write_columns(path, self._contents, list(dict.fromkeys(positions)), self._target)

    def write_beside_names(self, path: str | Path, frame: pd.DataFrame) -> None:
        """Write the row names, then new columns."""
        check_table_output(path, self.path)
        own = self._contents.frame.columns.get_indexer(self.row_names.columns).tolist()
        spelled = self._contents.spelled(own)
        cells = {new: spelled[old] for new, old in enumerate(own) if old in spelled}
        both = pd.concat([part.reset_index(drop=True) for part in (self.row_names, frame)], axis=1)
        both.columns = pd.Index(unique_names(list(map(str, both.columns))))
        contents = Contents(both, "", spelled=lambda positions: cells)
        write_columns(path, contents, list(range(both.shape[1])), None)

    @cached_property
    def summary(self) -> str:
        kinds = [dtype.kind for dtype in self.X.dtypes]
        n_nominal, n_dates = kinds.count("O"), kinds.count("M")
        counts = {"numeric": len(kinds) - n_nominal - n_dates, "nominal": n_nominal, "date": n_dates}
        of_each_kind = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        gaps = self._contents.n_gaps
        parts = [
            counted(len(self.X), "row"),
            f"{counted(len(kinds), 'column')} ({of_each_kind})",
            counted(int(self.X.isna().to_numpy().sum() if gaps is None else gaps), "gap"),
        ]
        if self._contents.dropped_rows:
            parts.append(f"{counted(self._contents.dropped_rows, 'row')} without data dropped")
        if self.weights is not None:
            parts.append("row weights")
        source = "standard input" if str(self.path) == "-" else quote(Path(self.path).name)
        line = f"Read {source} ({self._contents.form}): {', '.join(parts)}"
        if self.y is not None:
            line += f"; target {quote(self.y.name)}" + (" (the last column)" if self._target_is_last else "")
            if unlabelled := int(self.y.isna().sum()):
                line += f", missing in {counted(unlabelled, 'row')}"
        return line + "."


def load_file(path: str | Path, target: str | int | None = None, **options: Any) -> LoadedFile:
    """Read a table from delimited text, ARFF, libsvm, a workbook, Parquet, .mat or .h5ad, zipped or not.

    Args:
        path: The file, or "-" for standard input. The contents tell the format, not the extension.
        target: The column to predict, by name in any letter case or by position from 0.
            None takes the one that the file marks or else the last, and False takes none.
        **options: header, delimiter, decimal, sheet, transpose, missing, nominal, date_order, labels, id
            and from_labels; see `ReadOptions`.
    """
    settings = ReadOptions(target, **options)
    if not settings.labels:
        contents = read_contents(path, settings)
        if settings.id:
            contents.row_names = [find_column(contents.frame.columns.tolist(), name) for name in settings.id]
        return LoadedFile(path, contents, settings)
    sheets, raw = [SampleSheet.read(sheet, settings) for sheet in settings.labels], read_bytes(path)
    contents = parse(raw, path, settings.for_part())
    if not settings.transpose and any(sheet.names_columns_of(contents.frame) for sheet in sheets):
        contents = parse(raw, path, replace(settings.for_part(), transpose=True))
    contents = join(contents, sheets, settings)
    settings.nominal_positions(contents.frame.columns.tolist())  # a mistyped one is an error
    return LoadedFile(path, contents, settings)


def read_table(
    path: str | Path, target: str | int | None = None, **options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a file as `(X, y)`. It takes the arguments of `load_file`, which also says what was read."""
    loaded = load_file(path, target, **options)
    return loaded.X, loaded.y


def _for_models(frame: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """The frame with dates in UTC, and durations and decimals as floats: the same from every format."""
    names = frame.columns[[dtype.kind in "mM" or dtype is np.dtype(object) for dtype in frame.dtypes]]
    frame = frame.copy(deep=False) if len(names) else frame
    for name in names:
        column = frame[name]
        if column.dtype.kind == "M":
            dates = as_utc(column)
            frame[name] = dates.astype(f"M8[{coarsest_unit(dates, ('us', 'ns'))}]")
        elif column.dtype.kind == "m":
            frame[name] = days(column)
            notes.add("times or durations, which count as days: 12:00 is 0.5.", name)
        else:
            frame[name] = column.astype(np.float64)
    return frame


def _as_labels(column: pd.Series) -> pd.Series:
    """Whole numbers as integers, so that a class spelled "1." is the class 1."""
    if column.isna().all():
        raise ValueError(f"The target {quote(column.name)} is empty; name another column as the target.")
    return whole_as_integers(column)
