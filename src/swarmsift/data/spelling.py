"""How people spell one cell: a gap, a number or a date."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

# Gaps wherever they stand. All three sets are in lower case.
CERTAIN_GAPS = frozenset(
    {"", "?", "<na>", "\\n", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
# Gaps among numbers, and most often among labels.
LIKELY_GAPS = frozenset({"na", "n/a", "n.a.", "nan", "null", "(null)", "nat"})
# Gaps among numbers, but ordinary labels among labels.
POSSIBLE_GAPS = frozenset(
    {
        "none",
        "nil",
        "missing",
        "unknown",
        "undefined",
        "nd",
        "n.d.",
        "n/d",
        ".",
        "..",
        "-",
        "--",
        "---",
        "–",
        "—",
    }
)
GAPS = CERTAIN_GAPS | LIKELY_GAPS | POSSIBLE_GAPS

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
INVISIBLE = "\ufeff\u200b\u200e\u200f"

PLAIN_NUMBER = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|(?i:inf(?:inity)?))", re.ASCII)
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽]|(?:USD|EUR|GBP|CHF) )"
_DRESSED_NUMBER = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>{_CURRENCY}?) ?(?P<inner>-?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)"
    r"(?P<exponent>(?:[eE][+-]?\d+)?)(?P<trailing>-?)(?P<after>(?: ?[%$€£¥₹₽]| ?°[CF]?| [A-Za-zμ/]{1,6})?)"
)
_DIGITS = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:([{groups}' ])(?:\d{{2,3}}\1)*\d{{3}}))(?:[{mark}]\d*)?")
    for mark, groups in ((".", ","), (",", "."))
}
_BARE = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
# By decimal mark: the thousands separator that goes with it, and a number in the strict form of 1,234.50.
SEPARATOR = {".": ",", ",": "."}
GROUPED = {
    mark: re.compile(rf"-?(?:[1-9]\d{{0,2}}(?:[{separator}]\d{{3}})++|\d+)(?:[{mark}]\d+)?", re.ASCII)
    for mark, separator in SEPARATOR.items()
}
_NAME_OR_DATE = re.compile(r"[A-Za-z]{4}|[A-Za-z]+\d|\d+[-/]\d")  # quicker to rule out than to try
_TYPOGRAPHY = str.maketrans("−–’", "--'")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_TIME = r"(?:(?:T|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?)?"
DATE = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?"
    r"|(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?:\d{4}|\d\d)"
    rf"|\d\d?[- ]{_MONTH}[- ](?:\d{{4}}|\d\d)|{_MONTH} \d\d?,? \d{{4}}){_TIME}",
    re.IGNORECASE,
)


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; None where it cannot be."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""

    @property
    def mark(self) -> str | None:
        """The decimal mark that this cell proves, if any."""
        return "," if self.with_point is None else "." if self.with_comma is None else None

    def value(self, decimal: str | None) -> float:
        value = self.with_comma if (self.mark or decimal) == "," else self.with_point
        assert value is not None
        return value


def clean(cell: str) -> str:
    """Drop stray spaces, and the apostrophe that keeps a spreadsheet from running text as a formula."""
    cell = cell.strip()
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).strip(INVISIBLE).strip()
    return cell[1:] if cell[:1] == "'" and cell[1:2] in FORMULA_STARTS and cell[-1] != "'" else cell


def read_number(cell: str) -> Number | None:
    """Read 1.5, 1,5, 1 234,5, (12.50), $1,200, 12% or 3 kg. None if the cell is no number."""
    if PLAIN_NUMBER.fullmatch(cell) and cell[-4:-3] != ".":
        value = float(cell)
        return Number(value, None if "." in cell else value)
    if _NAME_OR_DATE.match(cell):
        return None
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    cell = cell.removeprefix("'")
    if cell.startswith('="') and cell.endswith('"'):
        cell = cell[2:-1]
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    parts = _DRESSED_NUMBER.fullmatch(cell)
    if not parts or len(sign := parts["sign"] + parts["inner"] + parts["trailing"]) > 1:
        return None
    digits = parts["digits"]
    with_point, with_comma = (
        float(sign + digits.translate(_BARE[mark]) + parts["exponent"]) if form.fullmatch(digits) else None
        for mark, form in _DIGITS.items()
    )
    if with_point is None and with_comma is None:
        return None
    return Number(with_point, with_comma, parts["before"].strip() + parts["after"].strip())


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of these cells prove, if any does."""
    marks = Counter(number.mark for number in map(read_number, cells) if number and number.mark)
    return max(sorted(marks), key=marks.__getitem__, default=None)


def write_number(value: float) -> str:
    """The shortest spelling that reads back exactly."""
    return repr(value).removesuffix(".0")
