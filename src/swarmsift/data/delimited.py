"""Read CSV and its relatives. Sheets and transposed tables come through here too."""

from __future__ import annotations

import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np

from swarmsift.data.body import Body
from swarmsift.data.columns import LONG_COLUMN, ColumnReader
from swarmsift.data.contents import Contents, build_frame
from swarmsift.data.grid import Grid, LongCellError, as_delimited, records
from swarmsift.data.layout import Layout, find_layout
from swarmsift.data.limits import check_cells
from swarmsift.data.names import Notes, counted, quote, unique_names
from swarmsift.data.options import ReadOptions
from swarmsift.data.spelling import GAPS, GROUPED, SEPARATOR, clean, read_number

DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
SAMPLE_ROWS = 1000
SAMPLE_CELLS = 200_000
FEWEST_SAMPLE_ROWS = 20
MOST_SAMPLE_LINES = 100_000


def read_delimited(data: bytes, options: ReadOptions) -> Contents:
    declared = re.match(rb'"?sep=([^\w\n])"?\n', data)
    if declared:
        data = data[declared.end() - 1 :]  # an empty line stays, so that lines keep their numbers
    delimiter = options.delimiter or (declared[1].decode("latin-1") if declared else _find_delimiter(data))
    if delimiter == " ":
        data = data.replace(b"\t", b" ")
    form = f"{DELIMITERS.get(delimiter, repr(delimiter))}-separated text"
    return read_cells(data, delimiter, options, form)


def read_cells(data: bytes, delimiter: str, options: ReadOptions, form: str, unit: str = "line") -> Contents:
    """Find the table in delimited UTF-8 text, and type its columns. Messages call a row a `unit`."""
    head, ends = _head(data, delimiter, skip=options.header or 0)
    layout = find_layout(head, options)
    if options.transpose:
        flipped = _transposed(data, delimiter, head, layout)
        upright = replace(options, transpose=False, header=None, decimal=options.decimal or layout.decimal)
        return read_cells(flipped, ",", upright, f"{form}, transposed", "column")

    given = _given_names(head, layout)
    # One column to spare lets a stray delimiter end any row.
    width = max(len(given), *map(len, head[layout.start :]), 0) + 1
    grid = Grid(data, width, delimiter, ends[layout.start], layout.start + 1)
    # Semicolons often go with decimal commas, so there 1.234 proves nothing.
    decimal = options.decimal or layout.decimal or ("." if delimiter == "," else None)
    spellings = {form for gap in GAPS for form in (gap, gap.upper(), gap.title())} | {"NaN", *options.missing}
    grouped: set[int] = set()
    if decimal and _is_long_and_grouped(head, decimal):
        values, plain = grid.numbers(spellings, decimal, SEPARATOR[decimal])
        grouped = _check_separators(grid, plain, decimal)
    else:
        values, plain = grid.numbers(spellings, decimal or ("\1" if delimiter == ";" else "."))

    names = unique_names(given + [""] * (width - len(given)))
    as_labels = options.nominal_positions(names[: len(given)])
    plain[list(as_labels)] = False
    text = _text_columns(grid, np.flatnonzero(~plain).tolist())
    notes = _layout_notes(head, layout, given, names)
    body = Body(values, plain, text, given, grid.first_line)
    rows, n_dropped = body.data_rows(notes)
    columns = body.real_columns(rows)
    names = [names[j] for j in columns]
    target = options.target_position(names)
    if target is not None and plain[columns[target]] and np.isnan(values[rows, columns[target]]).any():
        text |= _text_columns(grid, [columns[target]])  # to tell the user which words became gaps

    reader = ColumnReader(
        options,
        decimal,
        layout.numeric_gaps,
        lambda row: f"{unit} {grid.first_line + rows[row]}",
        notes=notes,
    )
    for name, j in zip(names, columns, strict=True):
        if decimal and j in grouped and plain[j]:
            reader.note_separator(name, decimal)
    typed = {
        position: reader.read(
            names[position], text[j][rows], nominal=j in as_labels, target=position == target
        )
        for position, j in enumerate(columns)
        if j in text
    }
    values = values[rows[:, None], columns]
    reader.blank_missing(values)
    return Contents(
        build_frame(names, values, typed),
        form
        + (", decimal commas" if decimal == "," else "")
        + (", no header" if layout.header is None else ""),
        notes,
        n_dropped,
        spelled=lambda chosen: grid.text([columns[position] for position in chosen])[rows],
    )


def _find_delimiter(data: bytes) -> str:
    """The mark that cuts the first lines into equally many cells, with no other mark left inside them."""

    def merit(delimiter: str) -> float:
        try:
            rows = [row for row in islice(records(io.BytesIO(sample), delimiter), 200) if any(row)]
        except LongCellError:
            return 0
        rows = rows[len(rows) // 3 :]
        cut = [row for row in rows if len(row) > 1]
        if 2 * len(cut) <= len(rows):
            return 0
        regular = Counter(map(len, cut)).most_common(1)[0][1] / len(rows)
        cells = [cell.strip() for row in cut for cell in row[:30]]
        tidy = sum(not re.search(r"[\t;|,]|\d \d", cell) or bool(read_number(cell)) for cell in cells) / len(
            cells
        )
        return (1 + regular) * (0.1 + tidy) * (0.3 if delimiter == " " else 1)

    end = 0
    for line in range(200):
        end = data.find(b"\n", end) + 1 or len(data)
        if end > 2**20 and line >= 5:
            break
    sample = data[:end]
    return max(",\t;| ", key=merit)


def _head(data: bytes, delimiter: str, skip: int) -> tuple[list[list[str]], list[int]]:
    """The first rows, cleaned, and the byte at which each starts."""
    stream = io.BytesIO(data)
    rows: list[list[str]] = []
    starts = [0]
    n_filled = n_cells = 0
    for row in islice(records(stream, delimiter), skip + MOST_SAMPLE_LINES):
        rows.append([clean(cell) for cell in row])
        starts.append(stream.tell())
        if any(rows[-1]) and len(rows) > skip:
            n_filled, n_cells = n_filled + 1, n_cells + len(row)
        if n_filled >= SAMPLE_ROWS or (n_cells >= SAMPLE_CELLS and n_filled >= FEWEST_SAMPLE_ROWS):
            break
    if not any(map(any, rows)):
        raise ValueError("The file is empty; export the table again.")
    return rows, starts


def _given_names(head: list[list[str]], layout: Layout) -> list[str]:
    body = [row for row in head[layout.start :] if any(row)]
    if not body:
        raise ValueError("There are no rows of data; export the table again, or check the header option.")
    usual = Counter(map(len, body)).most_common(1)[0][0]
    if layout.header is None:
        return [""] * usual
    names = [" ".join(name.split()) for name in head[layout.header]] or [""]
    names[0] = re.sub("^# (?!of )", "", names[0])  # as NumPy writes a header
    # R writes no name above its row names.
    if usual == len(names) + 1 and any(row[-1] for row in body if len(row) == usual):
        return ["", *names]
    return names


def _transposed(data: bytes, delimiter: str, head: list[list[str]], layout: Layout) -> bytes:
    names = _given_names(head, layout)
    check_cells(data.count(b"\n"), len(names))
    top = layout.start if layout.header is None else layout.header + 1
    rows = [row for row in islice(records(io.BytesIO(data), delimiter), top, None) if any(row[1:])]
    return as_delimited(zip_longest(*([] if layout.header is None else [names]), *rows, fillvalue=""))


def _is_long_and_grouped(head: list[list[str]], decimal: str) -> bool:
    """Whether the table has thousands separators, and so many rows that reading them as text is slow."""
    marked = (cell for row in head for cell in row if SEPARATOR[decimal] in cell)
    return len(head) >= LONG_COLUMN and any(map(GROUPED[decimal].fullmatch, marked))


def _check_separators(grid: Grid, plain: np.ndarray, decimal: str) -> set[int]:
    """The columns that have separators. One that has any out of place, as in 1,5, is no longer `plain`."""
    grouped = set()
    for j, shapes in grid.shapes(np.flatnonzero(plain).tolist()).items():
        if marked := [shape for shape in shapes if SEPARATOR[decimal] in shape and shape.lower() not in GAPS]:
            plain[j] = all(map(GROUPED[decimal].fullmatch, marked))
            grouped.add(j)
    return grouped


def _text_columns(grid: Grid, columns: list[int]) -> dict[int, np.ndarray]:
    return dict(zip(columns, grid.text(columns).T, strict=True))


def _layout_notes(head: list[list[str]], layout: Layout, given: list[str], names: list[str]) -> Notes:
    notes = Notes()
    skipped = [i for i in range(layout.start) if any(head[i]) and i != layout.header]
    if skipped:
        first = quote(next(filter(None, head[skipped[0]])))
        notes.add(
            f"Skipped {counted(len(skipped), 'row')} of titles or units above the data ({first}). "
            "The header option says which row holds the names."
        )
    if layout.header is None:
        notes.add(
            "No row of names, so the columns are called x0, x1, ... The header option can name such a row."
        )
    for name, original in zip(names, given, strict=False):
        if original and name != original:
            notes.add("numbered, because the name is repeated.", name)
    return notes
