"""Tables as terminal text, CSV, Markdown and LaTeX. In each, a user's names stay text."""

import csv
import io
import math
import re
import textwrap
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from swarmsift.data import as_inert, atomic_write
from swarmsift.data.terminal import aligned, printable

if TYPE_CHECKING:
    from swarmsift.study.results import StudyResult, TextTable

_WIDTH = 110
# An underscore inside a word is harmless; the last three patterns would start a link.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@")
_LATEX = str.maketrans(
    {char: "\\" + char for char in "#$%&_{}"}
    | {char: "{" + char + "}" for char in "[]*"}  # after a row's \\ they would be its arguments
    | {"±": r"$\pm$", "−": "$-$"}
    | {
        char: f"\\text{name}{{}}"
        for char, name in {
            "\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater",
            "|": "bar", "`": "asciigrave",
        }.items()
    }
)  # fmt: skip


def figure(value: float, pattern: str = ".4f") -> str:
    """A number for a cell, which stays empty if there is none."""
    return "" if math.isnan(value) else format(value, pattern)


def to_text(table: TextTable) -> str:
    grid = _cells(table, str, "*{}")
    widths = [min(40, max(map(len, column))) for column in zip(*grid, strict=True)]
    widths[: table.n_labels] = [0] * table.n_labels
    lines = aligned([list(map(str.rjust, row, widths, strict=True)) for row in grid])
    return "\n".join([_wrapped(table.title), *lines, *([_wrapped(table.note)] if table.note else [])])


def to_csv(table: TextTable) -> str:
    text = io.StringIO()
    # The default line ending makes the writer quote a cell that holds either of its two characters.
    csv.writer(text).writerows(map(as_inert, row) for row in (table.header, *table.rows))
    return text.getvalue()


def to_markdown(table: TextTable) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(cells) + " |"

    rule = ["---"] * table.n_labels + ["---:"] * (len(table.header) - table.n_labels)
    head, *body = map(line, _cells(table, _markdown, "**{}**"))
    note = ["", _markdown(table.note)] if table.note else []
    return "\n".join([f"**{_markdown(table.title)}**", "", head, line(rule), *body, *note, ""])


def to_latex(table: TextTable) -> str:
    head, *body = (" & ".join(row) + r" \\" for row in _cells(table, _latex, r"\textbf{{{}}}"))
    caption = _latex(f"{table.title}. {table.note}".strip())
    alignment = "l" * table.n_labels + "r" * (len(table.header) - table.n_labels)
    opening = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
    ]
    closing = [r"\hline", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join([*opening, r"\hline", head, r"\hline", *body, *closing])


def summarise(findings: StudyResult) -> str:
    """Everything that suits a terminal."""
    tables = [to_text(table) for table in findings.tables if table.in_summary]
    notes = "\n".join(_wrapped(f"- {note}", "  ") for note in findings.notes)
    return "\n\n".join(filter(None, [f"{findings.title}\n{_wrapped(findings.protocol)}", *tables, notes]))


def save(folder: Path, tables: Iterable[TextTable], csv_only: Iterable[TextTable]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    texts = {f"{table.name}.csv": to_csv(table) for table in csv_only}
    for table in tables:
        for suffix, write in (("csv", to_csv), ("md", to_markdown), ("tex", to_latex)):
            texts[f"{table.name}.{suffix}"] = write(table)
    for name, text in texts.items():
        with atomic_write(folder / name) as temporary:
            temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def _cells(table: TextTable, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """The header and the rows. `bold` is the pattern of a bold cell."""
    grid = [list(map(escape, row)) for row in (table.header, *table.rows)]
    for row, column in table.bold:
        grid[row + 1][column] = bold.format(grid[row + 1][column])
    return grid


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(printable(text), _WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(lambda match: "\\" + match[0], printable(text))


def _latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", printable(text).translate(_LATEX))
