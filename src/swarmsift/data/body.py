"""Below the header: which rows and columns are data, and which are blanks, remarks and totals."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from swarmsift.data.grid import too_many_cells
from swarmsift.data.names import Notes, counted
from swarmsift.data.spelling import clean, read_number

TOTALS = re.compile(r"(grand |sub)?totals?\b.*|(sum|summe|gesamt|average|mean|median|count):?", re.IGNORECASE)


@dataclass
class Body:
    """The cells below the header.

    Attributes:
        values: The numbers of the columns that are `plain`.
        text: The cells of the other columns, by position.
        names: The names as the header gives them; empty ones if there is no header.
        first_line: The line of the first row, for messages.
    """

    values: np.ndarray
    plain: np.ndarray
    text: dict[int, np.ndarray]
    names: list[str]
    first_line: int

    def data_rows(self, notes: Notes) -> tuple[np.ndarray, int]:
        """The rows that hold data, and how many others were dropped. Blank lines at the end do not count."""
        sizes = self._sizes(enough=2)
        dropped = self._remarks(sizes) | self._repeated_names()
        kept = np.flatnonzero((sizes > 0) & ~dropped)
        while len(kept) > 1 and self._is_totals(kept[-1], kept[:-1]):
            dropped[kept[-1]], kept = True, kept[:-1]
        if not len(kept):
            raise ValueError(
                "There are no rows of data; export the table again, or check the delimiter option."
            )
        if dropped.any():
            notes.add(
                f"Left out {counted(dropped.sum(), 'row')} of totals, remarks or repeated names, "
                f"from line {self.first_line + np.argmax(dropped)}."
            )
        return kept, int(kept[-1] + 1 - len(kept) + dropped[kept[-1] :].sum())

    def real_columns(self, rows: np.ndarray) -> list[int]:
        """The columns that have a name or a value. A value beyond the last name is an error."""
        columns = []
        for j, is_plain in enumerate(self.plain):
            if j < len(self.names) and (self.names[j] or is_plain):
                columns.append(j)
                continue
            filled = ~np.isnan(self.values[rows, j]) if is_plain else _is_filled(self.text[j][rows])
            if filled.any() and j >= len(self.names):
                raise too_many_cells(self.first_line + rows[np.argmax(filled)])
            if filled.any():
                columns.append(j)
        return columns

    def _sizes(self, enough: int) -> np.ndarray:
        """The number of filled cells in each row; the count of a row may stop once it has `enough`."""
        sizes = (~np.isnan(self.values) & self.plain).sum(axis=1)
        rows = np.arange(len(sizes))
        for cells in self.text.values():
            if not len(rows := rows[sizes[rows] < enough]):
                break
            sizes[rows] += _is_filled(cells[rows])
        return sizes

    def _remarks(self, sizes: np.ndarray) -> np.ndarray:
        """Rows with words in the first cell and nothing else."""
        remarks = np.zeros(len(sizes), bool)
        if 0 in self.text and len(self.names) > 2:
            lone = np.flatnonzero((sizes == 1) & _is_filled(self.text[0]))
            remarks[lone] = [not read_number(clean(cell)) for cell in self.text[0][lone]]
        return remarks

    def _repeated_names(self) -> np.ndarray:
        """Copies of the header, as where files were joined end to end."""
        repeats = np.full(len(self.values), any(self.names) and not self.plain.any())
        for j, name in enumerate(self.names):
            if not repeats.any():
                break
            repeats &= self.text[j] == name
        return repeats

    def _is_totals(self, row: int, above: np.ndarray) -> bool:
        """The word alone is not enough, since a brand or a level may be called Total."""
        cells = next((cells for cells in self.text.values() if cells[row].strip()), None)
        if cells is None or not TOTALS.fullmatch(clean(cells[row])) or (cells[above] == cells[row]).any():
            return False
        sizes = self._sizes(enough=len(self.plain))
        if sizes[row] < np.median(sizes[above]) or read_number(clean(cells[above[0]])):
            return True
        numbers, last = self.values[above][:, self.plain], self.values[row, self.plain]
        sums = np.nansum(numbers, axis=0)
        agree = np.isclose(last, sums, rtol=0.01) | np.isclose(last, sums / len(numbers), rtol=0.01)
        return 2 * agree.sum() > len(agree)


def _is_filled(cells: np.ndarray) -> np.ndarray:
    return np.fromiter(map(bool, map(str.strip, cells.tolist())), bool, len(cells))
