"""The options that settle whatever a file leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from swarmsift.data.names import find_column, fold, spelled_in

DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass
class ReadOptions:
    """How to read a file. Whatever is left at None is worked out from the file.

    Attributes:
        target: The column to predict; by default the one that the file marks, or else the last. In Python,
            also a position from 0, or False for none.
        header: The row of names, counted from 1; 0 if there is none.
        delimiter: The character between cells, or "tab" or "space".
        decimal: The decimal mark: a point or a comma.
        sheet: The workbook's sheet, by name or by number from 1.
        transpose: The file has a row for each feature, such as a gene.
        missing: Further spellings of a gap, such as -999.
        nominal: Columns to read as categories, exactly as they are spelled.
        date_order: "dmy" or "mdy", for dates such as 01/02/2024.
        labels: Sample sheets to join by name.
        id: The column that names the rows; give a sheet's too if it is called otherwise.
        from_labels: The columns to take from the sheets, besides the target.
    """

    target: str | int | None = None
    header: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | int | None = None
    transpose: bool = False
    missing: Sequence[str] = ()
    nominal: Sequence[str] = ()
    date_order: str | None = None
    labels: Sequence[str] = ()
    id: Sequence[str] = ()
    from_labels: Sequence[str] = ()
    # Nominal columns that the file may lack.
    _categories: Sequence[str] = field(default=(), repr=False)
    # The columns of a model or a selection. If any are named, no other's contents can be an error.
    needed: Sequence[str] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        self.missing, self.nominal = _as_strings(self.missing), _as_strings(self.nominal)
        self.labels, self.id, self.from_labels = map(_as_strings, (self.labels, self.id, self.from_labels))
        if self.delimiter is not None:
            self.delimiter = DELIMITER_NAMES.get(self.delimiter, self.delimiter)
            if len(self.delimiter.encode()) != 1 or self.delimiter in '"\r\n' or self.delimiter.isalnum():
                raise ValueError(
                    f"The delimiter option takes one mark, 'tab' or 'space', not {self.delimiter!r}."
                )
        if self.header is not None and (not isinstance(self.header, int) or self.header < 0):
            raise ValueError(
                f"The header option takes a row number from 1, or 0 for none, not {self.header!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal option takes '.' or ',', not {self.decimal!r}.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise ValueError(f"The date order option takes 'dmy' or 'mdy', not {self.date_order!r}.")

    def target_position(self, names: Sequence[str], marked: int | None = None) -> int | None:
        if self.target is False:
            return None
        if self.target is None:
            return len(names) - 1 if marked is None else marked
        return find_column(names, self.target)

    def nominal_positions(self, names: Sequence[str]) -> set[int]:
        present = set(map(fold, names)) if self._categories else set()
        found = [name for name in self._categories if fold(name) in present]
        return {find_column(names, name) for name in (*self.nominal, *found)}

    @property
    def gap_spellings(self) -> set[str]:
        return {spelling.strip().lower() for spelling in self.missing}

    @property
    def has_nominal(self) -> bool:
        return bool(self.nominal or self._categories)

    def needs(self, name: str) -> bool:
        return not self.needed or spelled_in(self.needed, name) is not None

    def for_part(self) -> Self:
        """For one of several parts of a table: it may lack the target and the nominal columns."""
        return replace(self, target=False, nominal=(), _categories=(*self.nominal, *self._categories))


def _as_strings(given: object) -> tuple[str, ...]:
    if given is None:
        return ()
    return tuple(map(str, given)) if isinstance(given, list | tuple | set) else (str(given),)
