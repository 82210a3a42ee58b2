"""Decide whether a column of text holds numbers, dates or labels. Every format decides it here."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.contents import categorical, code_cells
from swarmsift.data.dates import read_dates
from swarmsift.data.names import Notes, quote
from swarmsift.data.options import ReadOptions
from swarmsift.data.spelling import (
    CERTAIN_GAPS,
    GAPS,
    GROUPED,
    LIKELY_GAPS,
    SEPARATOR,
    Number,
    clean,
    read_number,
    write_number,
)

FEW_NUMBERS = 5
MANY_WORDS = 10
LONG_COLUMN = 1000
SYMBOL = re.compile(r"(?!no$).{0,2}|(?:(.)\1++)++", re.DOTALL)


@dataclass
class ColumnReader:
    """Types the text columns of one table.

    Attributes:
        decimal: The decimal mark for a column that does not prove its own; None makes 1,234 an error.
        numeric_gaps: How this table spells the gaps in its columns of numbers.
        place: Says where a row is, for messages.
        typed: The format has a null of its own, so a word among labels is always a label.
    """

    options: ReadOptions
    decimal: str | None = "."
    numeric_gaps: frozenset[str] = frozenset()
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    typed: bool = False
    notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        self._missing = {spelling.strip().lower() for spelling in self.options.missing}
        self._gaps = GAPS | self._missing
        self._read_number = lru_cache(maxsize=4096)(read_number)

    def read(self, name: str, cells: np.ndarray, *, nominal: bool = False, target: bool = False) -> Any:
        """An object array of strings as a float array, a datetime array or a categorical."""
        if not (nominal or target) and (values := self._grouped_numbers(name, cells)) is not None:
            return values
        codes, distinct = code_cells(cells)
        texts = [clean(text) for text in distinct]
        if nominal:
            return self._categorical(codes, texts, CERTAIN_GAPS | self._missing)
        filled = [i for i, text in enumerate(texts) if text.lower() not in self._gaps]
        numbers = {i: number for i in filled if (number := self._read_number(texts[i]))}

        def cite(i: int) -> str:
            return f"Column {quote(name)} has {quote(texts[i])} in {self.place(int(np.argmax(codes == i)))}"

        if numbers:
            strays = _strays(filled, numbers)
            if not strays:
                if target:
                    self._note_gaps(name, {text for text in texts if text.lower() in self._gaps})
                return self._values(name, numbers, len(texts), cite)[codes]
            self._check_mixture(name, numbers, strays, codes, cite)
        elif (
            filled
            and (dates := read_dates(name, [texts[i] for i in filled], self.options, self.notes)) is not None
        ):
            moments = np.full(len(texts), "NaT", dates.dtype)
            moments[filled] = dates
            return moments[codes]
        gaps = self._gaps_among_labels(name, texts, target)
        return self._categorical(codes, self._unify(name, texts, codes), gaps)

    def blank_missing(self, values: np.ndarray) -> None:
        """Turn the numbers that the user declared as gaps, such as -999, into NaN in place."""
        numbers = map(read_number, self._missing)
        codes = [number.value(self.decimal) for number in numbers if number and not number.unit]
        if codes:
            values[np.isin(values, codes)] = np.nan

    def note_separator(self, name: str, decimal: str) -> None:
        if not self.options.decimal:
            self.notes.add(f"read {SEPARATOR[decimal]!r} as a thousands separator.", name)

    def _grouped_numbers(self, name: str, cells: np.ndarray) -> np.ndarray | None:
        """A short cut for a long column such as 1,234.50 that keeps to the table's own decimal mark."""
        if len(cells) < LONG_COLUMN or self.decimal is None:
            return None
        separator, number, gaps = SEPARATOR[self.decimal], GROUPED[self.decimal], self.numeric_gaps | {""}
        if not all(cell in gaps or number.fullmatch(cell) for cell in cells):
            return None
        is_gap = np.fromiter(map(gaps.__contains__, cells.tolist()), bool, len(cells))
        text = " ".join(cells[~is_gap].tolist())
        values = np.full(len(cells), np.nan)
        values[~is_gap] = np.fromiter(
            map(float, text.replace(separator, "").replace(",", ".").split()), float
        )
        if not np.isfinite(values[~is_gap]).all():
            return None
        if separator in text:
            self.note_separator(name, self.decimal)
        self.blank_missing(values)
        return values

    def _values(
        self, name: str, numbers: dict[int, Number], size: int, cite: Callable[[int], str]
    ) -> np.ndarray:
        marks = {number.mark for number in numbers.values()} - {None}
        decimal = self.options.decimal or (
            marks.pop() if len(marks) == 1 else None if marks else self.decimal
        )
        values = np.full(size, np.nan)
        for i, number in numbers.items():
            if number.mark is None and number.with_point != number.with_comma:
                if decimal is None:
                    raise ValueError(
                        f"{cite(i)}, which may be {number.with_point:g} or {number.with_comma:g}; "
                        "set the decimal option to '.' or ','."
                    )
                if abs(number.value(decimal)) >= 1000:
                    self.note_separator(name, decimal)
            values[i] = number.value(decimal)
        if np.isinf(values).any():
            raise ValueError(
                f"{cite(int(np.argmax(np.isinf(values))))}, which is infinite; "
                "correct it, or list it in the missing option."
            )
        for unit in {number.unit for number in numbers.values()} - {""}:
            self.notes.add(f"read as numbers, without the {quote(unit)}.", name)
        self.blank_missing(values)
        return values

    def _check_mixture(
        self,
        name: str,
        numbers: dict[int, Number],
        strays: list[int],
        codes: np.ndarray,
        cite: Callable[[int], str],
    ) -> None:
        """Let numbers and words be labels together only where that is plainly what they are."""
        counts = np.bincount(codes)
        stray_rows, all_rows = counts[strays].sum(), counts[list({*numbers, *strays})].sum()
        n_numbers = len(numbers.keys() - strays)
        if len(strays) >= n_numbers and 2 * stray_rows > all_rows:
            return
        scale = n_numbers <= FEW_NUMBERS and stray_rows > 1  # 2, 3, 4, 5more
        serials = len(strays) > MANY_WORDS and 10 * stray_rows > all_rows  # 113803, PC 17599
        if not (scale or serials):
            raise ValueError(
                f"{cite(strays[0])} among numbers; correct it, list it in the missing option, "
                "or list the column in the nominal option."
            )
        self.notes.add(
            "numbers mixed with words, so read as categories. Gaps can be listed in the missing option.",
            name,
        )

    def _gaps_among_labels(self, name: str, texts: list[str], target: bool) -> frozenset[str]:
        """Which words are gaps here. "None" and "NA" can be labels, so the rest of the file decides."""
        gaps = CERTAIN_GAPS | self._missing
        for word in texts:
            key = word.lower()
            if key not in GAPS or key in gaps or self.typed:
                continue
            among_codes = word == "NA" and sum(bool(re.fullmatch("[A-Z]{2}", text)) for text in texts) > max(
                1, len(texts) / 2
            )
            usual = key in LIKELY_GAPS and not (target and key in ("na", "null"))
            if not among_codes and (usual or word in self.numeric_gaps):
                gaps |= {key}
                self._note_gaps(name, {word})
            elif key in LIKELY_GAPS or target:
                self.notes.add(
                    f"kept {quote(word)} as a label. If it is a gap, list it in the missing option.", name
                )
        return gaps

    def _unify(self, name: str, texts: list[str], codes: np.ndarray) -> list[str]:
        """Spell "Yes", "YES" and "yes." in the commonest way. Symbols such as AA, Aa and aa stay apart."""
        keys = [
            " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")
            for text in texts
        ]
        if self.typed or len(set(keys)) == len(set(texts)):
            return texts
        commonest = {keys[i]: texts[i] for i in np.argsort(np.bincount(codes), kind="stable")}
        unified = [
            text if SYMBOL.fullmatch(key) or key in GAPS - {"none"} else commonest[key]
            for key, text in zip(keys, texts, strict=True)
        ]
        for text, spelling in zip(texts, unified, strict=True):
            if text != spelling:
                remark = (
                    f"read {quote(text)} as {quote(spelling)}. The nominal option keeps such spellings apart."
                )
                self.notes.add(remark, name)
                break
        return unified

    def _note_gaps(self, name: str, words: set[str]) -> None:
        for word in sorted(words):
            if word.lower() not in CERTAIN_GAPS | self._missing:
                self.notes.add(
                    f"read {quote(word)} as a gap. If it is a label, list the column in the nominal option.",
                    name,
                )

    def _categorical(self, codes: np.ndarray, texts: Sequence[str], gaps: frozenset[str]) -> pd.Categorical:
        levels = sorted({text for text in texts if text.lower() not in gaps})
        if all(level.isascii() and level.isdigit() for level in levels):
            levels.sort(key=len)
        return categorical(codes, texts, levels)


def _strays(filled: list[int], numbers: dict[int, Number]) -> list[int]:
    """The spellings that are not numbers, or not in the column's unit: 5 lb does not belong among kg."""
    units = [number.unit for number in numbers.values()]
    usual = next(filter(None, units), "")
    # A word after one number in a column of bare ones ("5 approx") is a remark rather than a unit.
    if usual.isalpha() and 2 * units.count(usual) < len(units):
        usual = ""
    return [i for i in filled if i not in numbers or numbers[i].unit not in ("", usual)]


def spell_cells(column: pd.Series) -> np.ndarray:
    """A typed column as an object array of strings, with empty ones for gaps."""
    if column.dtype.kind == "f":
        cells = [write_number(value) for value in column.to_numpy(np.float64, na_value=np.nan).tolist()]
    else:
        cells = [str(cell) for cell in (column.astype(str) if column.dtype.kind == "M" else column).tolist()]
    return np.where(column.isna(), "", np.array(cells, object))
