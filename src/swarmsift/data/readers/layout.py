"""Find the table in the first rows of a text file or sheet: its names, rows and decimal mark."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from swarmsift.data.dates import match_date
from swarmsift.data.names import Notes, counted, fold, quote, unique_names
from swarmsift.data.options import ReadOptions
from swarmsift.data.readers.dialect import usual_width
from swarmsift.data.readers.orange import Marks, read_marks
from swarmsift.data.spelling import GAPS, clean, decimal_mark, read_number, shapes_of, spell

SAMPLE_ROWS = 1000
SAMPLE_CELLS = 200_000
FEWEST_SAMPLE_ROWS = 20
MOST_SAMPLE_LINES = 100_000
# So many columns from each side of a wide table have a say.
EDGE_COLUMNS = 60


@dataclass
class Layout:
    """Where the table is. Rows count from 0.

    Attributes:
        header: The row of names, if there is one.
        start: The first row of data.
        names: One for each column, and empty where the file gives none.
        decimal: The decimal mark that the numbers prove, if they do.
        numeric_gaps: The spellings of a gap that stand among numbers.
    """

    header: int | None
    start: int
    names: list[str]
    decimal: str | None
    numeric_gaps: frozenset[str]
    marks: Marks
    notes: Notes

    def nominal_positions(self, options: ReadOptions) -> set[int]:
        chosen = options.nominal_positions(unique_names(self.names)) if options.has_nominal else set()
        return chosen.union(self.marks.nominal)


def first_rows(rows: Iterable[Sequence[object]], options: ReadOptions) -> list[list[str]]:
    """Enough rows to lay out the table, with their cells cleaned."""
    head: list[list[str]] = []
    skip = options.header or 0
    n_filled = n_cells = 0
    for row in islice(rows, skip + MOST_SAMPLE_LINES):
        head.append([clean(cell) if isinstance(cell, str) else spell(cell) for cell in row])
        if any(head[-1]) and len(head) > skip:
            n_filled, n_cells = n_filled + 1, n_cells + len(row)
        if n_filled >= SAMPLE_ROWS or (n_cells >= SAMPLE_CELLS and n_filled >= FEWEST_SAMPLE_ROWS):
            break
    if not any(map(any, head)):
        raise ValueError("The file is empty; export the table again.")
    return head


def find_layout(rows: list[list[str]], options: ReadOptions, header: int | None = None) -> Layout:
    """Lay out a table from its `first_rows`. A `header` that is already known is taken as it is."""
    rows = rows.copy()
    sample = _Sample(rows, GAPS | {spelling.lower() for spelling in options.missing})
    marks = read_marks(rows) if options.header in (None, 1) and not options.transpose else None
    if options.header is not None:
        if options.header > len(rows):
            raise ValueError(
                f"There is no row {options.header} to take the names from; check the header option."
            )
        header = options.header - 1 if options.header else None
    elif header is None:
        header = 0 if marks else sample.header(options.target)
    marks = marks or Marks()
    start = first = sample.top() if header is None else header + 1 + marks.n_rows
    while header is not None and start < len(rows) - 1 and sample.is_units(start):
        start += 1

    notes = Notes()
    if skipped := [
        row for row in rows[: start if header is None else header] + rows[first:start] if any(row)
    ]:
        notes.add(
            f"Skipped {counted(len(skipped), 'row')} of titles or units above the data "
            f"({quote(next(filter(None, skipped[0])))}). The header option says which row holds the names."
        )
    if header is None:
        notes.add(
            "No row of names, so the columns are called x0, x1, ... The header option can name such a row."
        )
    columns = [Counter(row[j] for row in sample.rows[start:]) for j in sample.numeric]
    # Among bands such as 1, "2 to 4" and "none", the word "none" is no gap.
    measured = [c for c in columns if all(n == 1 for cell, n in c.items() if sample.kind[cell] == "word")]
    gaps = frozenset(cell for column in measured for cell in column if cell.lower() in GAPS)
    return Layout(
        header,
        start,
        _names(rows, header, start),
        decimal_mark(list(set().union(*columns))),
        gaps,
        marks,
        notes,
    )


def kind_of(cell: str) -> str:
    if cell.lower() in GAPS:
        return "gap"
    return "number" if read_number(cell) else "date" if match_date(cell) else "word"


def are_row_names(rows: list[list[str]]) -> bool:
    """Whether the first cells could be R's row names, above which it writes no name."""
    cells = [row[0] for row in rows if len(row) > 1]
    n_fractions = sum(bool(read_number(cell)) and not cell.isdigit() for cell in cells)  # R calls a copy 7.1
    return len(set(cells)) == len(cells) > 2 * n_fractions


def _names(rows: list[list[str]], header: int | None, start: int) -> list[str]:
    body = [row for row in rows[start:] if any(row)]
    if not body:
        raise ValueError("There are no rows of data; export the table again, or check the header option.")
    usual = usual_width(body)
    if header is None:
        return [""] * usual
    names = [" ".join(name.split()) for name in rows[header]] or [""]
    if usual == len(names) + 1 and any(row[-1] for row in body if len(row) == usual):
        if not are_row_names([row for row in body if len(row) == usual]):
            raise ValueError(
                f"There are {len(names)} names for {usual} columns; add the missing name, "
                "or put quotes around text that holds the delimiter."
            )
        return ["", *names]
    return names


class _Sample:
    """The first rows, judged against the lower half of them, which is surely data."""

    def __init__(self, rows: list[list[str]], gaps: frozenset[str]) -> None:
        width = max(map(len, rows))
        shown = [j for j in range(width) if j < EDGE_COLUMNS or j >= width - EDGE_COLUMNS]
        self.rows = [[row[j] if j < len(row) else "" for j in shown] for row in rows]
        cells = list({cell for row in self.rows for cell in row})
        self.kind = {
            cell: "gap" if cell.lower() in gaps else kind_of(shape)
            for cell, shape in zip(cells, shapes_of(cells), strict=True)
        }
        self.filled = [i for i, row in enumerate(self.rows) if any(row)]
        body = [self.rows[i] for i in self.filled[len(self.filled) // 2 :]]
        self.n_used = sum(map(any, zip(*body, strict=True)))
        self.numeric: dict[int, str] = {}  # the columns of numbers or dates, and which they hold
        self.levels: dict[int, Counter[str]] = {}
        self.distinct_body = set(map(tuple, body))
        for j in range(len(shown)):
            kinds = Counter(self.kind[row[j]] for row in body)
            value = max("number", "date", key=kinds.__getitem__)
            if kinds[value] and kinds[value] >= kinds["word"]:
                self.numeric[j] = value
            elif kinds["word"]:
                counts = Counter(row[j] for row in self.rows)
                if 10 * sum(counts[row[j]] == 1 for row in body) <= len(body):
                    self.levels[j] = counts

    def top(self) -> int:
        """The first row that is no title or blank."""
        for i in self.filled:
            if self._is_wide(i) or self.kind[next(filter(None, self.rows[i]))] != "word":
                return i
        return self.filled[0]

    def header(self, target: object) -> int | None:
        top = self.top()
        run: list[int] = []
        for i in self.filled:
            if self._is_wide(i) and sum(self._votes(i)) > 0:
                run = [*run, i] if run and run[-1] == i - 1 else [i]
            elif run and self._is_wide(i) and not self._is_preamble(i):
                break
        if run:
            # Group names above the header and units below it repeat themselves or leave cells empty.
            best = max(run, key=lambda i: (i >= top, len(set(self.rows[i]) - {""})))
            if all(self._is_preamble(i, best) for i in self.filled if top <= i < run[0]):
                return best
        return top if self._names_some_columns(top, target) else None

    def is_units(self, i: int) -> bool:
        """Whether a row is a rule of dashes, or has words where numbers belong and nothing like data."""
        row = self.rows[i]
        if self.numeric and any(row) and not "".join(row).strip("-=:+"):
            return True
        return any(self._is_name(i, j) for j in self.numeric) and min(self._votes(i)) > 0

    def _is_name(self, i: int, j: int) -> bool:
        """Whether a cell cannot be a value of its column, as a band such as "new" among ages can."""
        row = tuple(self.rows[i])
        is_foreign = self.kind[row[j]] not in ("gap", "number", self.numeric[j])
        return is_foreign and not any(other[j] == row[j] and other != row for other in self.distinct_body)

    def _is_wide(self, i: int) -> bool:
        return 2 * self._size(i) > self.n_used

    def _size(self, i: int) -> int:
        return sum(map(bool, self.rows[i]))

    def _is_preamble(self, i: int, header: int | None = None) -> bool:
        """Whether a row such as "Rows exported, 150" stands apart from the table below it."""
        if self.kind[self.rows[i][0]] != "word":
            return not self._is_wide(i)
        if header is None:
            return self._size(i) == 2 and (0 in self.numeric or self.n_used > 2)
        return self._size(i) < self._size(header) or not all(map(any, self.rows[i:header]))

    def _votes(self, i: int) -> list[int]:
        """From each column that can tell: 1 if the cell looks like a name, -1 if it looks like data."""
        row = self.rows[i]
        votes = [1 if self._is_name(i, j) else -1 for j in self.numeric if self.kind[row[j]] != "gap"]
        return votes + [1 if counts[row[j]] == 1 else -1 for j, counts in self.levels.items() if row[j]]

    def _names_some_columns(self, i: int, target: object) -> bool:
        """Whether a row is a header although most of its names are numbers, such as years or wavelengths."""
        row = [cell for cell in self.rows[i] if cell]
        if isinstance(target, str) and any(
            fold(cell) == fold(target) and self.kind[cell] == "word" for cell in row
        ):
            return True
        first = row[:EDGE_COLUMNS]
        if len(row) > 2 and first == [str(j) for j in range(len(first))]:
            return True
        votes = self._votes(i)
        if not self.numeric:
            return sum(votes) >= 0
        numbers = [number.value(".") for number in map(read_number, row) if number]
        in_order = numbers in (sorted(set(numbers)), sorted(set(numbers), reverse=True))
        words = [j for j in self.numeric if self._is_name(i, j)]
        return bool(words and len(set(row)) == len(row)) or (1 in votes and in_order)
