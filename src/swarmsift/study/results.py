"""What a comparison and a reproduction hand back: plain data, ready to print or plot."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swarmsift.data.citation import Citation
from swarmsift.study import render


@dataclass(frozen=True)
class TextTable:
    """A table whose cells are already text. Its first `n_labels` columns are names, and the rest figures."""

    name: str  # the stem of its files
    title: str
    header: list[str]
    rows: list[list[str]]
    n_labels: int = 1
    note: str = ""
    in_summary: bool = True  # False where a terminal is better off without it
    bold: frozenset[tuple[int, int]] = frozenset()  # (row, column)

    def to_csv(self) -> str:
        return render.to_csv(self)

    def to_markdown(self) -> str:
        return render.to_markdown(self)

    def to_latex(self) -> str:
        return render.to_latex(self)

    def __str__(self) -> str:
        return render.to_text(self)


class FrontPoint(NamedTuple):
    """A subset that no other in its search beat on both size and search score."""

    size: int
    search_score: float
    held_out_score: float
    columns: list[int]


@dataclass(frozen=True)
class Run:
    """One search by one method on one split of one data set.

    Attributes:
        run: The number of the split, from 0. All methods share its rows and its seed.
        columns: The positions of the chosen columns; `size` counts them.
        search_score: Their score in the search, on the training rows. It is optimistic.
        held_out_score: Their score on the rows that the search never saw.
        baseline_score: The same for all candidate columns.
        n_evals: Distinct subsets scored against the budget; `n_probes` were scored apart from it.
        n_failed: Subsets on which the model failed.
        seconds: CPU time of the thread that searched.
        history: [evaluations, score] for each new best subset.
        fitness: `(1 - w) * (1 - search_score) + w * size / candidates`, where w is the study's size penalty,
            or else 0.01. Lower is better.
        second_score: The held-out score by `second_scoring`.
        front: By size, for a multi-objective search; otherwise empty.
        search_hypervolume: The area that the front, or else the one subset, dominates by its search scores;
            `held_out_hypervolume` takes the same subsets' held-out scores. None for a run of format 1.
    """

    dataset: str
    method: str
    run: int
    columns: list[int]
    size: int
    search_score: float
    held_out_score: float
    baseline_score: float
    n_evals: int
    n_probes: int
    n_failed: int
    seconds: float
    history: list[list[float]] = field(repr=False)
    fitness: float | None = None
    second_score: float | None = None
    search_hypervolume: float | None = None
    held_out_hypervolume: float | None = None
    front: list[FrontPoint] = field(default_factory=list, repr=False)


def frame_of(runs: list[Run]) -> pd.DataFrame:
    """Without the curves and fronts, and without a measure that no run has."""
    known = ({name: value for name, value in vars(run).items() if value is not None} for run in runs)
    return pd.DataFrame(known).drop(columns=["history", "front"])


@dataclass(frozen=True, eq=False)
class Convergence:
    """The search score of the best subset so far, for every method on one axis of evaluations.

    `mean`, `low` and `high` map each method to an array as long as `evals`: the mean over the runs and its
    quartiles. They are NaN until every run has a subset, and stay level after a run has ended.
    """

    evals: np.ndarray
    mean: dict[str, np.ndarray]
    low: dict[str, np.ndarray]
    high: dict[str, np.ndarray]


@dataclass(frozen=True)
class Pair:
    """Wilcoxon's signed-rank test of two methods over the data sets. `wins` are those of `first`."""

    first: str
    second: str
    wins: int
    ties: int
    losses: int
    mean_difference: float
    p_value: float
    holm_p_value: float


@dataclass(frozen=True)
class Ranking:
    """The methods ranked on each data set by their mean over the runs, and tests of those ranks.

    Attributes:
        measure: What was ranked: "held-out score" or "search score".
        mean_ranks: Method -> mean rank, where 1 is best; best first.
        friedman_p_value: NaN with fewer than two methods or two data sets.
        critical_difference: Nemenyi's, in ranks, at `alpha`; NaN in the same cases.
        cliques: The bars of a critical-difference diagram: each longest stretch of two or more methods, in
            the order of rank, in which no pair differs by the Holm-corrected Wilcoxon test.
        datasets_needed: With fewer data sets than this, that test cannot tell any pair apart.
        verdict: All this in a few sentences.
    """

    measure: str
    n_datasets: int
    mean_ranks: dict[str, float]
    friedman_statistic: float
    friedman_p_value: float
    critical_difference: float
    pairs: list[Pair]
    cliques: list[list[str]]
    datasets_needed: int
    alpha: float
    verdict: str

    @property
    def enough_datasets(self) -> bool:
        return self.n_datasets >= self.datasets_needed


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """What every study has: a title, what was done, its tables, and what else the reader should know.

    `tables` are for people, and `csv_tables` for programs.
    """

    title: str
    protocol: str
    tables: list[TextTable]
    csv_tables: list[TextTable]
    notes: list[str]

    def table(self, name: str) -> TextTable:
        tables = {table.name: table for table in self.tables + self.csv_tables}
        if name not in tables:
            raise ValueError(f"There is no table {name!r}; choose one of {', '.join(tables)}.")
        return tables[name]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write each of `tables` as CSV, Markdown and LaTeX, and each of `csv_tables` as CSV."""
        render.save(Path(folder).expanduser(), self.tables, self.csv_tables)

    def to_html(self: Any, path: str | Path | None = None) -> str | None:
        """Write the report, one offline page; without a path, return it as text."""
        from swarmsift import report

        if path is None:
            return report.report_html(self)
        report.write_report(self, path)
        return None

    def __repr__(self) -> str:
        return render.summarise(self)

    def _repr_html_(self: Any) -> str:
        from swarmsift.report import notebook_html

        return notebook_html(self)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(StudyResult):
    """The outcome of `compare`.

    Attributes:
        runs: Every run, by data set, method and split; `to_frame` gives them as a table.
        metrics: Data set -> the name of its metric.
        convergence: Data set -> its curves.
        mean_convergence: Their mean over the data sets; `low` and `high` are means of the quartiles.
        ranking: By held-out score; `search_ranking` is by search score.
        settings: Plain values: `runs`, `max_evals`, `estimator`, `random_state` and so on.
        citations: The sources of the methods.
    """

    datasets: list[str]
    methods: list[str]
    runs: list[Run]
    metrics: dict[str, str]
    convergence: dict[str, Convergence]
    mean_convergence: Convergence
    ranking: Ranking
    search_ranking: Ranking
    settings: dict[str, Any]
    citations: list[Citation]

    def to_frame(self) -> pd.DataFrame:
        """One row for each run."""
        return frame_of(self.runs)


@dataclass(frozen=True)
class WindowRatio:
    """The PSOCO paper's Figure 1: PSOCO2's mean size over its mean accuracy in percent, against the window.

    Each list is as long as `window_percent`, and averages the same data sets. `scored` takes the size of the
    subset that scored, and `final` that of its particle's last position, as the paper seems to have done.
    """

    window_percent: list[int]
    scored: list[float]
    final: list[float]
    published: list[float] | None
    datasets: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(StudyResult):
    """A paper's experiments, rerun.

    `tables` set our figures beside the published ones. `csv_tables` hold ours alone, with the columns and
    spellings of the published files.

    Attributes:
        paper: Its citation.
        missing: The data files that were not found.
        window_ratio: Figure 1 of the PSOCO paper; None for BANB, or if none of its data sets was found.
    """

    paper: str
    missing: list[str]
    window_ratio: WindowRatio | None = None
