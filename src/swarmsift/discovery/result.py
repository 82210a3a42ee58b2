"""What `discover` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.contents import Contents
from swarmsift.data.names import by_reason, counted, left_out_lines, listing, quote
from swarmsift.data.plain import as_plain
from swarmsift.data.terminal import aligned, printable
from swarmsift.data.writers import check_table_output, write_columns

MOST_PRINTED = 40


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    """The columns that can be claimed, and what is known of every other.

    Attributes:
        selected: The columns that matter given the others, the surest first. There may be none.
        sets: Lists of correlated columns. In each, one matters, but the rows cannot tell which.
        set_evidence: For each set, the probability that it holds a column that matters.
        table: A row for each tested column, the findings first. `direction`, `effect`, `correlation`, `p` and
            `q` are of the column on its own, adjusted for the covariates, and of the `level` and `class`
            named. `effect` is how far the column moves, in its own unit, from the other classes to that one,
            or for a standard deviation of the outcome. `evidence` is the probability that it matters given
            the others.
        higher_means: What the direction "up" says, in words that follow "higher".
        excluded: Why a column was not tested, by name.
    """

    selected: list[str]
    sets: list[list[str]]
    set_evidence: list[float]
    table: pd.DataFrame
    fdr: float
    names: tuple[str, ...]
    target: str
    higher_means: str
    rows: int
    covariates: list[str]
    excluded: dict[str, str]
    notes: list[str]
    seed: int

    @property
    def support(self) -> np.ndarray:
        """`selected` as a mask over the columns of X."""
        return pd.Index(self.names).isin(self.selected)

    @property
    def n_associated(self) -> int:
        """How many columns go with the target on their own, by their q-values."""
        return int((self.table.q <= self.fdr).sum())

    @property
    def verdict(self) -> str:
        count, rate = len(self.selected), f"at a false discovery rate of {self.fdr:g}"
        adjusted = f" and {listing(self.covariates)}" * bool(self.covariates)
        claim = (
            f"{count:,} of {counted(len(self.table), 'column')} {'matters' if count == 1 else 'matter'}"
            if count
            else "No single column can be claimed to matter"
        )
        sentences = [f"{claim} for {quote(self.target)} given the others{adjusted}, {rate}."]
        if self.sets:
            which = "1 set" if len(self.sets) == 1 else f"each of {len(self.sets):,} sets"
            sentences.append(f"In {which} of correlated columns, one matters, but it is unclear which.")
        alone = f"{self.n_associated:,} {'goes' if self.n_associated == 1 else 'go'}"
        sentences.append(
            f"Taken one at a time, {alone if self.n_associated else 'none goes'} with it at that rate."
        )
        return " ".join(sentences)

    def shown(self, name: str) -> str:
        """A column's label, or else its name."""
        return self.table.label[name] if "label" in self.table else name

    def left_out(self) -> dict[str, list[str]]:
        """The excluded columns by reason."""
        return by_reason(self.excluded)

    def write(self, path: str | Path) -> None:
        """Write `table` in the format that the extension names: .csv, .xlsx, .parquet, ..."""
        check_table_output(path)
        frame = self.table.reset_index().astype({"set": float, "finding": np.int64})
        words = frame.columns[[dtype.kind == "O" for dtype in frame.dtypes]]
        frame[words] = frame[words].astype(str).astype("category")
        write_columns(path, Contents(frame, "table"), list(range(frame.shape[1])), None)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the names, in JSON's types."""
        plain = {name: value for name, value in vars(self).items() if name not in ("names", "table")}
        table = self.table.reset_index().to_dict("records")
        return as_plain({"verdict": self.verdict} | plain | {"table": table})

    def summary(self, *, notes: bool = True) -> str:
        """As `swarmsift discover` prints it."""
        sections = [[self.verdict], self._listed("Findings", self.selected)]
        for number, (columns, evidence) in enumerate(zip(self.sets, self.set_evidence, strict=True), 1):
            sections.append(self._listed(f"Set {number} (evidence {evidence:.2f})", columns))
        if not self.selected and not self.sets:
            strongest = self.table.index[: min(self.n_associated, 10)].tolist()
            sections.append(self._listed("The strongest on their own, which are no findings", strongest))
        closing = [f'{counted(self.rows, "row")}, seed {self.seed}. "up" means higher {self.higher_means}.']
        closing += left_out_lines(self.excluded)
        sections.append(closing + [f"Note: {note}" for note in self.notes if notes])
        return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)

    def _listed(self, title: str, columns: list[str]) -> list[str]:
        if not columns:
            return []
        shown = self.table.loc[columns[:MOST_PRINTED]].drop(columns=["correlation", "finding", "set"])
        formats = {"effect": "{: .3g}", "p": "{:.2g}", "q": "{:.2g}", "evidence": "{:.2f}"}
        rows = [
            [f"  {name}", *(formats.get(key, "{}").format(value) for key, value in row.items())]
            for name, row in shown.iterrows()
        ]
        more = [f"  and {len(columns) - MOST_PRINTED:,} more"] * (len(columns) > MOST_PRINTED)
        return [title, *aligned([["  column", *shown.columns], *rows]), *more]

    def __str__(self) -> str:
        return self.summary()

    def __repr__(self) -> str:
        return f"<Discovery: {self.verdict}>"
