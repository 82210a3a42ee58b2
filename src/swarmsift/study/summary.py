"""From a comparison's runs to its curves, rankings and tables."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.citation import Citation
from swarmsift.data.names import counted
from swarmsift.search.result import best_so_far
from swarmsift.study.paper_tables import Measure, paper_tables
from swarmsift.study.render import figure
from swarmsift.study.results import (
    Comparison,
    Convergence,
    FrontPoint,
    Pair,
    Ranking,
    Run,
    TextTable,
    frame_of,
)
from swarmsift.study.statistics import compare_pairs, datasets_needed, rank_methods

# The stems of a comparison's files, with the plots and the page that the command adds.
OUTPUTS = (
    "runs", "curves", "results", "held_out", "summary", "pairs", "control",
    "convergence", "critical_difference", "report", "box_plots", "pareto_fronts", "paper_held_out_score",
    "paper_size", "paper_fitness", "paper_second_score", "paper_search_hypervolume",
    "paper_held_out_hypervolume", "paper_extremes",
)  # fmt: skip
_ALL_COLUMNS = "(all columns)"
_CURVE_POINTS = 100
_MOST_PAIRS_SHOWN = 15
_MEASURES = {
    "held_out_score": ("Held-out", ".4f"),
    "deviation": ("SD", ".4f"),
    "search_score": ("Search", ".4f"),
    "size": ("Size", ".1f"),
    "n_evals": ("Distinct subsets", ".0f"),
    "n_probes": ("Probes", ".0f"),
    "seconds": ("CPU seconds", ".3f"),
}
_HYPERVOLUMES = {
    "search_hypervolume": ("Search hypervolume", ".4f"),
    "held_out_hypervolume": ("Held-out hypervolume", ".4f"),
}
# The weight of the size in the fitness that most papers report.
USUAL_PENALTY = 0.01
type _Columns = dict[str, tuple[str, str]]
_OPTIMISTIC = "The search score is optimistic, since the columns were chosen for it."


def summarise_runs(
    runs: list[Run],
    metrics: dict[str, str],
    widths: dict[str, int],
    settings: dict[str, Any],
    protocol: str,
    budgets: dict[str, int | None],
    notes: list[str],
    citations: list[Citation],
) -> Comparison:
    """`runs` come by data set, then method.

    `widths` are the data sets' numbers of candidate columns, and `budgets` the subsets that each method was
    meant to score; None where it counted iterations.
    """
    weight = USUAL_PENALTY if settings["size_penalty"] is None else settings["size_penalty"]
    runs = [
        replace(run, fitness=(1 - weight) * (1 - run.search_score) + weight * run.size / widths[run.dataset])
        for run in runs
    ]
    frame, has_fronts = frame_of(runs), any(run.front for run in runs)
    columns = dict(_MEASURES)
    if second := settings["second_scoring"]:
        columns["second_score"] = f"Held-out {second}", ".4f"
    datasets, methods = list(metrics), frame["method"].unique().tolist()
    groups = frame.groupby(["dataset", "method"], sort=False)
    means = groups.mean(numeric_only=True).assign(deviation=groups["held_out_score"].std())
    held_out, search = (
        means[measure].unstack().loc[datasets, methods] for measure in ("held_out_score", "search_score")
    )
    ranking, search_ranking = rank_methods(held_out), rank_methods(search, "search score")
    first = frame[frame["method"] == methods[0]].groupby("dataset")["baseline_score"]
    baselines = pd.DataFrame({"held_out_score": first.mean(), "deviation": first.std(), "size": widths})
    tables = [
        _results(means, baselines.loc[datasets], columns),
        _side_by_side(held_out, baselines),
        _summary(means, baselines, columns, ranking, search_ranking),
    ]
    if ranking.pairs:
        shown = ranking.enough_datasets and len(ranking.pairs) <= _MOST_PAIRS_SHOWN
        tables.append(_pairs("pairs", "Every pair of methods, by held-out score", ranking.pairs, shown))
    if (control := settings["control"]) is not None and ranking.pairs:
        pairs = compare_pairs(
            held_out, [(method, control) for method in ranking.mean_ranks if method != control]
        )
        tables.append(_pairs("control", f"Each method against {control}, by held-out score", pairs, True))
    tables += paper_tables(
        frame, _paper_measures(columns | (_HYPERVOLUMES if has_fronts else {}), weight, settings), control
    )

    most = max(*filter(None, budgets.values()), frame["n_evals"].max(), 1)
    evals = np.unique(np.ceil(np.linspace(1, most, _CURVE_POINTS + 1)).astype(int))
    convergence = {
        name: _convergence([run for run in runs if run.dataset == name], evals) for name in datasets
    }
    return Comparison(
        citations=citations,
        title=f"{counted(len(methods), 'method')} on {counted(len(datasets), 'data set')}",
        protocol=protocol,
        tables=tables,
        csv_tables=[_runs(frame), _curves(convergence), *[_fronts(runs)] * has_fronts],
        notes=[ranking.verdict, *_cautions(frame, budgets, metrics, has_fronts), *notes],
        datasets=datasets,
        methods=methods,
        runs=runs,
        metrics=metrics,
        convergence=convergence,
        mean_convergence=_mean_convergence(list(convergence.values())),
        ranking=ranking,
        search_ranking=search_ranking,
        settings=settings,
    )


def _paper_measures(columns: _Columns, weight: float, settings: dict[str, Any]) -> list[Measure]:
    fitness = f"It is {1 - weight:g} (1 − search score) + {weight:g} (share of columns), and so optimistic."
    if settings["size_penalty"] is None:
        fitness += " Set the size penalty for the searches to minimise it."
    area = (
        "It is the area that a run's front, or else its one subset, dominates in score and share of columns."
    )
    return [
        Measure("held_out_score", "Held-out score"),
        Measure("size", "Columns chosen", ".1f", -1),
        Measure("fitness", "Penalised fitness", sign=-1, note=fitness),
        *(
            Measure(name, title, note=area * (name in _HYPERVOLUMES))
            for name, (title, _) in columns.items()
            if name not in _MEASURES
        ),
    ]


def _cautions(
    frame: pd.DataFrame, budgets: dict[str, int | None], metrics: dict[str, str], has_fronts: bool
) -> list[str]:
    remarks = {
        "Some runs ended before the budget was spent, having finished or run out of subsets": (
            frame["n_evals"] < frame["method"].map(budgets).astype(float)
        ),
        "Probes, such as those for the relevant-features vector, come on top of the budget": frame["n_probes"]
        > 0,
        "Some subsets failed or scored NaN, and ranked last": frame["n_failed"] > 0,
        "Runs without a held-out score are left out of the means": frame["held_out_score"].isna(),
    }
    if has_fronts:
        remarks["Runs saved in format 1 have no front or hypervolume"] = frame["held_out_hypervolume"].isna()
    notes = [
        f"{remark}: {', '.join(frame['method'][rows].unique())}."
        for remark, rows in remarks.items()
        if rows.any()
    ]
    if len(set(metrics.values())) > 1:
        notes.append("The data sets have different metrics, so trust the ranks more than means over them.")
    return notes


def _cells(means: pd.Series, columns: _Columns) -> list[str]:
    return [figure(means.get(measure, np.nan), pattern) for measure, (_, pattern) in columns.items()]


def _results(means: pd.DataFrame, baselines: pd.DataFrame, columns: _Columns) -> TextTable:
    rows = []
    for dataset, baseline in baselines.iterrows():
        rows += [[dataset, method, *_cells(row, columns)] for method, row in means.loc[dataset].iterrows()]
        rows.append([dataset, _ALL_COLUMNS, *_cells(baseline, columns)])
    header = ["Data set", "Method", *(label for label, _ in columns.values())]
    note = f"SD is the held-out score's standard deviation over the runs. {_OPTIMISTIC}"
    return TextTable("results", "Means over the runs", header, rows, 2, note)


def _side_by_side(held_out: pd.DataFrame, baselines: pd.DataFrame) -> TextTable:
    rows = [
        [dataset, *map(figure, [*row, baselines["held_out_score"][dataset]])]
        for dataset, row in held_out.iterrows()
    ]
    header = ["Data set", *held_out.columns, _ALL_COLUMNS]
    return TextTable("held_out", "Mean held-out scores", header, rows, in_summary=False)


def _summary(
    means: pd.DataFrame, baselines: pd.DataFrame, columns: _Columns, ranking: Ranking, by_search: Ranking
) -> TextTable:
    measures = {measure: column for measure, column in columns.items() if measure != "deviation"}
    overall = means.groupby("method").mean()
    rows = [
        [
            method,
            figure(rank, ".2f"),
            figure(by_search.mean_ranks[method], ".2f"),
            *_cells(overall.loc[method], measures),
        ]
        for method, rank in ranking.mean_ranks.items()
    ]
    rows.append([_ALL_COLUMNS, "", "", *_cells(baselines.mean(), measures)])
    header = ["Method", "Held-out rank", "Search rank", *(label for label, _ in measures.values())]
    note = f"Rank 1 is best. {_OPTIMISTIC}"
    return TextTable(
        "summary", "Means over the data sets", header, rows, note=note, in_summary=len(baselines) > 1
    )


def _pairs(name: str, title: str, pairs: list[Pair], in_summary: bool) -> TextTable:
    header = ["Method", "Against", "Wins", "Ties", "Losses", "Mean difference", "Wilcoxon p", "Holm p"]
    rows = [
        [
            pair.first,
            pair.second,
            *map(str, (pair.wins, pair.ties, pair.losses)),
            figure(pair.mean_difference, "+.4f"),
            figure(pair.p_value, ".3g"),
            figure(pair.holm_p_value, ".3g"),
        ]
        for pair in pairs
    ]
    note = "Wins, ties and losses count data sets. Holm's correction is over the rows of this table."
    if pairs[0].wins + pairs[0].ties + pairs[0].losses < (needed := datasets_needed(len(pairs))):
        note += f" There are too few data sets for any row to be significant; that takes {needed}."
    return TextTable(name, title, header, rows, 2, note, in_summary)


def _runs(frame: pd.DataFrame) -> TextTable:
    header = [*frame.columns.drop("columns"), "columns"]
    rows = [[*map(str, cells), " ".join(map(str, columns))] for *cells, columns in frame[header].to_numpy()]
    return TextTable("runs", "Every run", header, rows, 2)


def _fronts(runs: list[Run]) -> TextTable:
    rows = [
        [run.dataset, run.method, *map(str, (run.run, *figures)), " ".join(map(str, columns))]
        for run in runs
        for *figures, columns in run.front
    ]
    return TextTable(
        "pareto_fronts", "Every front", ["dataset", "method", "run", *FrontPoint._fields], rows, 2
    )


def _curves(convergence: dict[str, Convergence]) -> TextTable:
    rows = [
        [dataset, method, str(evals), *(figure(score, ".6g") for score in scores)]
        for dataset, curves in convergence.items()
        for method, mean in curves.mean.items()
        for evals, *scores in zip(curves.evals, mean, curves.low[method], curves.high[method], strict=True)
    ]
    header = ["dataset", "method", "evals", "mean_search_score", "lower_quartile", "upper_quartile"]
    return TextTable("curves", "Convergence", header, rows, 2)


def _convergence(runs: list[Run], evals: np.ndarray) -> Convergence:
    curves: dict[str, list[np.ndarray]] = {}
    for run in runs:
        counts, scores = np.array(run.history).reshape(-1, 2).T
        curves.setdefault(run.method, []).append(best_so_far(counts, scores, evals))
    low, high = (
        {method: np.quantile(rows, q, axis=0) for method, rows in curves.items()} for q in (0.25, 0.75)
    )
    return Convergence(evals, {method: np.mean(rows, axis=0) for method, rows in curves.items()}, low, high)


def _mean_convergence(each: list[Convergence]) -> Convergence:
    def mean(part: str) -> dict[str, np.ndarray]:
        return {
            method: np.mean([getattr(one, part)[method] for one in each], axis=0) for method in each[0].mean
        }

    return Convergence(each[0].evals, mean("mean"), mean("low"), mean("high"))
