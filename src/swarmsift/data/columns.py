"""Decide whether a column of text holds numbers, dates or labels. Every format and frame decides it here."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.contents import categorical, code_cells
from swarmsift.data.dates import read_dates, spell_dates
from swarmsift.data.names import Notes, quote
from swarmsift.data.options import ReadOptions
from swarmsift.data.spelling import (
    CERTAIN_GAPS,
    EXACT_INTEGERS,
    GAPS,
    LIKELY_GAPS,
    Number,
    bare_digits,
    clean,
    read_number,
    shapes_of,
    spell,
)

FEW_NUMBERS = 5
MOST_STEPS = 20
MANY_WORDS = 10
SYMBOL = re.compile(r"(?!no$).{0,2}|(?:(.)\1++)++", re.DOTALL)
HAS_NUMBER = re.compile(r"\d|[iI][nN][fF]")
BAND = re.compile(
    r"[<>≤≥]=? ?\d|\d ?(\+|plus|[-–] ?\d|to ?\d|(or|and|&) )|\b(than|over|under|above|below|least|up to) \d",
    re.IGNORECASE,
)


@dataclass
class ColumnReader:
    """Types the text columns of one table.

    Attributes:
        decimal: The decimal mark for a column that does not prove its own.
        in_doubt: The marks that may just as well group thousands here, which makes 1,234 an error.
        numeric_gaps: How this table spells the gaps in its columns of numbers.
        place: Says where a row is, for messages.
        typed: The format has a null of its own, so a word among labels is always a label.
    """

    options: ReadOptions = field(default_factory=ReadOptions)
    decimal: str = "."
    in_doubt: str = ""
    numeric_gaps: frozenset[str] = frozenset()
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    typed: bool = False
    notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        self._missing = self.options.gap_spellings
        self._gaps = GAPS | self._missing

    def read(self, name: str, cells: np.ndarray, *, nominal: bool = False, target: bool = False) -> Any:
        """An object array of strings, and a sheet's floats, as numbers, dates, durations or a categorical."""
        try:
            return self._read(name, cells, nominal, target)
        except ValueError:
            if self.options.needs(name):
                raise
            return self._read(name, cells, True, target)

    def _read(self, name: str, cells: np.ndarray, nominal: bool, target: bool) -> Any:
        codes, distinct = code_cells(cells.tolist())
        texts = list(map(spell, distinct)) if float in set(map(type, distinct)) else distinct
        has_digits = not nominal and HAS_NUMBER.search("".join(texts))
        if has_digits and (numbers := self._numbers(name, texts, distinct, codes, target)) is not None:
            return numbers[codes]
        texts = list(map(clean, texts))
        if nominal:
            return self._categorical(codes, texts, CERTAIN_GAPS | self._missing)
        if has_digits and (dates := self.dates(name, texts)) is not None:
            return dates[codes]
        gaps = self._gaps_among_labels(name, texts, target)
        if all(text.lower() in gaps for text in texts):
            return np.full(len(codes), np.nan)
        return self._categorical(codes, self._unify(name, texts, codes), gaps)

    def dates(self, name: str, texts: Sequence[str]) -> np.ndarray | None:
        """The texts as dates or durations, if all are such or gaps."""
        filled = [i for i, text in enumerate(texts) if text.lower() not in self._gaps]
        dates = read_dates(name, [texts[i] for i in filled], self.options.date_order, self.notes)
        if dates is None:
            return None
        values = np.full(len(texts), "NaT", dates.dtype)
        values[filled] = dates
        return values

    def blank_missing(self, values: np.ndarray) -> None:
        """Turn the numbers that the user declared as gaps, such as -999, into NaN in place."""
        numbers = map(read_number, self._missing)
        codes = [number.value(self.decimal) for number in numbers if number and not number.unit]
        if codes:
            values[np.isin(values, codes)] = np.nan

    def _numbers(
        self, name: str, texts: list[str], stored: list[Any], codes: np.ndarray, target: bool
    ) -> Any:
        """The value of each distinct cell, or None if the column holds dates or labels."""
        # A fraction that a sheet stores as a number has no decimal mark to doubt, so 0 stands in for it.
        known = {} if stored is texts else {i: x for i, x in enumerate(stored) if type(x) is float and x % 1}
        spelled = texts
        if known or self._missing:
            spelled = [
                "" if clean(text).lower() in self._missing else "0" if i in known else text
                for i, text in enumerate(texts)
            ]
        shape_of, raw_shapes = code_cells(shapes_of(spelled))
        shapes = list(map(clean, raw_shapes))
        filled = [k for k, shape in enumerate(shapes) if shape.lower() not in GAPS]
        numbers = {k: number for k in filled if (number := read_number(shapes[k]))}
        if not numbers:
            return None

        def cite(i: Any) -> str:
            row = int(np.argmax(codes == i))
            return f"Column {quote(name)} has {quote(clean(texts[i]))} in {self.place(row)}"

        if strays := _strays(filled, numbers):
            is_stray = np.isin(shape_of, strays)
            is_number = np.isin(shape_of, list(numbers)) & ~is_stray
            self._check_mixture(name, np.array(texts, object), np.bincount(codes), is_number, is_stray, cite)
            return None
        if target:
            self._note_gaps(name, {shape for shape in shapes if shape.lower() in GAPS})
        decimal = self._decimal(name, numbers, texts, shape_of, cite)

        values, digits = np.full(len(texts), np.nan), np.array(spelled, object)
        signs = np.zeros(len(shapes))
        for mark in {number.mark or decimal for number in numbers.values()}:
            alike = [k for k, number in numbers.items() if (number.mark or decimal) == mark]
            signs[alike] = [numbers[k].value(mark) for k in alike]
            chosen = np.isin(shape_of, alike) & np.isfinite(signs)[shape_of]
            if chosen.any():
                digits[chosen] = bare_digits(digits[chosen].tolist(), [raw_shapes[k] for k in alike], mark)
                values[chosen] = digits[chosen].astype(np.float64)
        values = np.copysign(values, signs[shape_of])
        if (infinite := np.isinf(values) | np.isinf(signs)[shape_of]).any():
            raise ValueError(
                f"{cite(np.argmax(infinite))}, which is infinite; "
                "correct it, or list it in the missing option."
            )
        values[list(known)] = list(known.values())
        for unit in sorted({number.unit for number in numbers.values()} - {""}):
            self.notes.add(f"read as numbers, without the {quote(unit)}.", name)
        self.blank_missing(values)
        return values if known else with_long_integers(values, digits)

    def _decimal(
        self, name: str, numbers: dict[int, Number], texts: list[str], shape_of: np.ndarray, cite: Callable
    ) -> str:
        """The mark under which to read cells such as 1,234, which prove none themselves."""
        if self.options.decimal:
            return self.options.decimal
        proven = {number.mark for number in numbers.values() if number.mark}
        decimal = min(proven, default=self.decimal)
        for k, number in numbers.items():
            if number.mark is None and number.with_point != number.with_comma:
                mark = "." if abs(number.value(".")) < abs(number.value(",")) else ","
                if len(proven) > 1 or (not proven and mark in self.in_doubt):
                    first = np.argmax(shape_of == k)
                    cell = read_number(clean(texts[first])) or number
                    raise ValueError(
                        f"{cite(first)}, which may be {cell.with_point:g} or {cell.with_comma:g}; "
                        "set the decimal option to '.' or ','."
                    )
                if mark != decimal:
                    self.notes.add(f"read {mark!r} as a thousands separator.", name)
        return decimal

    def _check_mixture(
        self,
        name: str,
        texts: np.ndarray,
        counts: np.ndarray,
        is_number: np.ndarray,
        is_stray: np.ndarray,
        cite: Callable,
    ) -> None:
        """Let numbers and words be labels together only where that is plainly what they are."""
        numbers, strays = texts[is_number], texts[is_stray]
        stray_rows, all_rows = counts[is_stray].sum(), counts[is_stray | is_number].sum()
        if len(strays) >= len(numbers) and 2 * stray_rows > all_rows:
            return
        scale = stray_rows > 1 and _is_scale(numbers, strays, stray_rows, all_rows)
        serials = len(strays) > MANY_WORDS and 10 * stray_rows > all_rows  # 113803, PC 17599
        if not (scale or serials):
            raise ValueError(
                f"{cite(np.argmax(is_stray))} among numbers; correct it, list it in the missing option, "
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
    """The shapes that are not numbers, or not in the column's unit: 5 lb does not belong among kg."""
    units = {k: re.sub(r"(?<=[a-z]{2})s$", "", number.unit) for k, number in numbers.items()}  # year, years
    usual = next(filter(None, units.values()), "")
    # A word after one number in a column of bare ones ("5 approx") is a remark rather than a unit.
    if usual.isalpha() and 2 * list(units.values()).count(usual) < len(units):
        usual = ""
    return [k for k in filled if units.get(k) not in ("", usual)]


def _is_scale(numbers: np.ndarray, strays: np.ndarray, stray_rows: int, all_rows: int) -> bool:
    """Whether these are a few steps, as in 2, 3, 5more, rather than measurements with remarks among them."""
    if not FEW_NUMBERS < len(numbers) <= MOST_STEPS:
        return len(numbers) <= FEW_NUMBERS
    steps = [re.fullmatch(r"\d+( [a-z]+)?", clean(number), re.IGNORECASE) for number in numbers]
    has_bands = all(steps) and any(map(BAND.search, strays))  # 0, 1, ..., 9, 10+
    has_units = all(step and step[1] for step in steps)  # new, 1 year, ..., 7 years
    recur = 2 * len(numbers) <= all_rows - stray_rows
    return sum([recur, has_bands, has_units]) > 1 or (recur and 10 * stray_rows > all_rows)


def with_long_integers(values: np.ndarray, digits: Sequence[str] | np.ndarray) -> Any:
    """The values, or integers if floats would lose some of their `digits`, as of account numbers."""
    if (abs(values) >= EXACT_INTEGERS).any():
        with suppress(ValueError, TypeError, OverflowError):  # some are fractions, or too long for 64 bits
            whole = [
                None if value != value else abs(int(text)) * (-1 if value < 0 else 1)
                for value, text in zip(values.tolist(), digits, strict=True)
            ]
            return pd.array(whole, "Int64" if max(n or 0 for n in whole) < 2**63 else "UInt64")
    return values


def spell_cells(column: pd.Series) -> np.ndarray:
    """A typed column as an object array of strings, with empty ones for gaps."""
    cells = spell_dates(column) if column.dtype.kind in "mM" else list(map(spell, column.tolist()))
    return np.where(column.isna(), "", np.array(cells, object))
