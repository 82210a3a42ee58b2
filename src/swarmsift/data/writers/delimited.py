"""Write CSV and TSV, with each cell spelled as in the input wherever that reads back the same."""

import gzip
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.columns import ColumnReader, spell_cells
from swarmsift.data.contents import code_cells, whole_as_integers
from swarmsift.data.readers.dialect import COMMENT_SIGN
from swarmsift.data.spelling import (
    FORMULA_STARTS,
    GAPS,
    PLAIN_NUMBER,
    clean,
    read_number,
    shapes_of,
    write_number,
)


def write_delimited(
    path: Path,
    columns: list[pd.Series],
    spelled: list[np.ndarray | None],
    is_target: list[bool],
    delimiter: str,
    compress: bool,
) -> None:
    # Any mark that could be taken for the delimiter is quoted, and so is what could open a comment.
    needs_quotes = re.compile(rf'[",;|\t\n]|^{COMMENT_SIGN.pattern}(?!$)|^#').search
    table = []
    for column, cells, target in zip(columns, spelled, is_target, strict=True):
        header = _as_cells([column.name], needs_quotes)
        if cells is None and column.dtype == np.float64:  # plain numbers need no quotes, and seldom repeat
            table.append(header + _plain_numbers(column.to_numpy()))
        else:
            table.append(header + _as_cells(_spelling(column, cells, target).tolist(), needs_quotes))
    if len(table) == 1:  # or a gap would be a blank line, which readers skip
        table = [[cell or '""' for cell in table[0]]]
    opener: Any = gzip.open if compress else open
    with opener(path, "wt", encoding="utf-8", newline="") as stream:
        for lines in batched(map(delimiter.join, zip(*table, strict=True)), 10_000, strict=False):
            stream.write("\n".join(lines) + "\n")


def _as_cells(cells: list[Any], needs_quotes: Callable[[str], object]) -> list[str]:
    codes, texts = code_cells(cells)
    # A lone carriage return would start a new row.
    texts = [as_inert(text.replace("\r\n", "\n").replace("\r", "\n")) for text in texts]
    texts = ['"' + text.replace('"', '""') + '"' if needs_quotes(text) else text for text in texts]
    return np.array(texts, object)[codes].tolist()


def as_inert(text: str) -> str:
    """Text that a spreadsheet will show rather than run. Numbers and labels such as "+" are left alone."""
    if text[:1] == "'":  # one more keeps reading from taking the text's own apostrophe for ours
        return text if clean(text).count("'") == text.count("'") else "'" + text
    if text.startswith(FORMULA_STARTS) and text.strip("+-") and (text[0] == "=" or not read_number(text)):
        return "'" + text
    return text


def _plain_numbers(values: np.ndarray) -> list[str]:
    """As `write_number` spells them, and gaps as nothing."""
    texts = list(map(repr, values.tolist()))
    for row in np.flatnonzero((values == values.round()) | np.isnan(values)).tolist():
        texts[row] = "" if texts[row] == "nan" else write_number(values[row])
    return texts


def _spelling(column: pd.Series, cells: np.ndarray | None, target: bool) -> np.ndarray:
    """The input's spelling, unless it needs the options or the other columns that it was read with."""
    for spelling in () if cells is None else _own_spellings(column, cells):
        with suppress(ValueError):
            again = ColumnReader(in_doubt=",").read("", spelling, target=target)
            if whole_as_integers(pd.Series(again)).equals(column):
                return spelling
    return spell_cells(column)


def _own_spellings(column: pd.Series, cells: np.ndarray) -> Iterator[np.ndarray]:
    cells = np.array(list(map(clean, cells)), object)
    gaps = column.isna().to_numpy()
    if column.dtype.kind in "iuf" and not all(map(_is_portable, set(shapes_of(cells[~gaps].tolist())))):
        return
    if all(cell.lower() in GAPS for cell in set(cells[gaps])):
        yield cells
    yield np.where(gaps, "", cells)


def _is_portable(shape: str) -> bool:
    """Whether a number is spelled without regional marks, which the new file would make ambiguous."""
    number = read_number(shape)
    return bool(PLAIN_NUMBER.fullmatch(shape) or (number and number.unit and number.with_point is not None))
