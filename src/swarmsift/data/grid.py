"""Rows of delimited cells, parsed at C speed as numbers or as text."""

from __future__ import annotations

import csv
import io
import operator
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.limits import check_cells

PIECE_BYTES = 2**24
# pandas pays for each column of each piece, so a piece of a wide table must still have many rows.
PIECE_BYTES_PER_COLUMN = 10_000
# From here on, that price makes Python's own parser the quicker one for text.
MANY_COLUMNS = 1000


class LongCellError(ValueError):
    """A cell beyond what the csv module takes, which is what a wide row is under the wrong delimiter."""


@dataclass
class Grid:
    """The rows of `data` (UTF-8, lines ending in a line feed) from byte `start`, which is on `first_line`.

    Short rows are padded with empty cells. Only the bytes are kept, since a Python string for
    every cell would take ten times the memory.
    """

    data: bytes
    width: int
    delimiter: str = ","
    start: int = 0
    first_line: int = 1

    def numbers(
        self, gaps: Iterable[str], decimal: str = ".", thousands: str | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """All cells as floats, and which columns hold finite numbers and nothing else but gaps.

        The `thousands` mark is skipped wherever it stands, so check its place with `shapes`.
        """
        most_rows = self.data.count(b"\n", self.start) + 1
        check_cells(most_rows, self.width)
        values = np.empty((most_rows, self.width))
        plain = np.ones(self.width, bool)
        done = 0
        for piece in self._parse(
            decimal=decimal, thousands=thousands, na_values=list(gaps), keep_default_na=False
        ):
            plain &= [dtype.kind in "iuf" for dtype in piece.dtypes]
            values[done : done + len(piece) - 1, plain] = piece.loc[:, plain].to_numpy(np.float64)[1:]
            done += len(piece) - 1
        values = values[:done]
        return values, plain & ~np.isinf(values).any(axis=0) & ~np.isnan(values).all(axis=0)

    def shapes(self, columns: list[int]) -> dict[int, set[str]]:
        """The distinct cells of each column when every digit but 0 is written 1. Numbers have few."""
        blurred = replace(self, data=self.data.translate(bytes.maketrans(b"23456789", b"11111111")))
        return {j: set(cells.tolist()) for j, cells in zip(columns, blurred.text(columns).T, strict=True)}

    def text(self, columns: Sequence[int]) -> np.ndarray:
        """The given columns as an object array of strings."""
        if not columns:
            return np.empty((0, 0), object)
        if len(columns) > MANY_COLUMNS:
            return self._wide_text(columns)
        wanted, order = np.unique(columns, return_inverse=True)
        pieces = self._parse(usecols=wanted.tolist(), dtype=object, na_filter=False)
        return np.concatenate([piece.to_numpy()[1:, order] for piece in pieces])

    def _wide_text(self, columns: Sequence[int]) -> np.ndarray:
        stream = io.BytesIO(self.data)
        stream.seek(self.start)
        pick = operator.itemgetter(*columns)
        rows = (row + [""] * (self.width - len(row)) for row in records(stream, self.delimiter))
        return np.array([list(map(sys.intern, pick(row))) for row in rows], object)

    def _parse(self, **how: Any) -> Iterator[pd.DataFrame]:
        # A header fixes the width. The row of zeros under it keeps pandas from taking a long first row
        # for one with an index, and a column of True and False for booleans.
        top = "".join(
            self.delimiter.join(row) + "\n" for row in (map(str, range(self.width)), "0" * self.width)
        )
        line = self.first_line
        for piece in self._pieces():
            try:
                frame = pd.read_csv(
                    io.BytesIO(top.encode() + piece),
                    sep=self.delimiter,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    low_memory=False,
                    **how,
                )
            except pd.errors.ParserError as error:
                raise _explain(str(error), line) from None
            line += len(frame) - 1
            yield frame

    def _pieces(self) -> Iterator[memoryview]:
        """Cut between rows, never inside quotes, so that the parser's own memory stays small."""
        size = max(PIECE_BYTES, PIECE_BYTES_PER_COLUMN * self.width)
        start = end = self.start
        quotes = 0
        while (cut := self.data.find(b"\n", end + size) + 1) > 0:
            quotes += self.data.count(b'"', end, cut)
            end = cut
            if quotes % 2 == 0:
                yield memoryview(self.data)[start:end]
                start = end
        yield memoryview(self.data)[start:]


def records(stream: io.BytesIO, delimiter: str) -> Iterator[list[str]]:
    """The rows from where the stream stands, which it leaves at the end of each."""

    def lines() -> Iterator[str]:
        for line in stream:
            check_cells(1, line.count(delimiter.encode()))
            yield line.decode()

    try:
        yield from csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    except csv.Error:
        raise LongCellError(
            "A cell is enormously long; close its quote, or set the delimiter option."
        ) from None


def as_delimited(rows: Iterable[Iterable[object]]) -> bytes:
    """Rows of cells as comma-separated text, which is how every format reaches the one parser."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()


def too_many_cells(line: int) -> ValueError:
    return ValueError(
        f"Line {line} has more cells than the table has columns; put quotes around text that holds "
        "the delimiter, or set the delimiter or header option."
    )


def _explain(message: str, first_line: int) -> ValueError:
    if found := re.search(r"in line (\d+)", message):
        return too_many_cells(first_line + int(found[1]) - 3)
    if found := re.search(r"starting at row (\d+)", message):
        return ValueError(
            f"A quote opens in line {first_line + int(found[1]) - 2} and never closes; close or remove it."
        )
    return ValueError(f"The text is not a table ({' '.join(message.split())}); check the delimiter option.")
