"""An assessment as plain text."""

import math
from typing import TYPE_CHECKING, Any

from swarmsift.assessment.verdict import format_score
from swarmsift.data.names import counted, left_out_lines, listing, quote
from swarmsift.data.terminal import aligned, printable
from swarmsift.discovery.findings import USUAL_FDR

if TYPE_CHECKING:
    from swarmsift.assessment.result import Assessment

MOST_TABLE_ROWS = 40
MOST_NAMES = 400


def summarise(result: Assessment, *, notes: bool = True) -> str:
    sections = [
        _scores(result),
        [result.verdict],
        _columns(result),
        left_out_lines(result.excluded),
        _method(result),
    ]
    if notes:
        sections.append([f"Note: {note}" for note in result.notes])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)


def _scores(result: Assessment) -> list[str]:
    rows = [] if result.test is None else _against_baselines(result, "Test", result.test.scores)
    if result.folds:
        rows += _against_baselines(result, "Held-out", result)
        if not math.isnan(result.p_value):
            rows.append(
                ["Permutation p", f"{result.p_value:.3f}", f"from {result.n_permutations:,} shuffled targets"]
            )
        if not math.isnan(result.stability):
            rows.append(
                [
                    "Stability",
                    f"{result.stability:z.2f}",
                    "1 if every fold chose the same columns, 0 if at random",
                ]
            )
    own = [
        "Search's own score",
        format_score(result, result.search_score),
        "optimistic: the columns were chosen to raise it",
    ]
    width = max(len(row[1]) for row in [*rows, own])
    return aligned([[label, figure.rjust(width), remark] for label, figure, remark in [*rows, own]])


def _against_baselines(result: Assessment, title: str, scores: Any) -> list[list[str]]:
    low, high = (format_score(result, end) for end in scores.interval)
    has_choice = scores is result and result.settings["estimator"] == "auto" and result.baseline_model
    lines = [
        (f"{title} {result.metric_label}", scores.score, f"95% interval {low} to {high}"),
        (
            f"  all columns ({result.n_candidates:,})",
            scores.baseline_score,
            f"with {result.baseline_model}" if has_choice else "",
        ),
        ("  covariates alone", scores.covariate_score, listing(result.covariates)),
        ("  simple filter", scores.filter_score, "as many columns, ranked one at a time"),
        ("  chance", scores.chance_score, "the best constant guess"),
    ]
    return [
        [label, format_score(result, score), remark]
        for label, score, remark in lines
        if not math.isnan(score)
    ]


def _columns(result: Assessment) -> list[str]:
    title = (
        f"Chosen: {len(result.columns):,} of {counted(len(result.names) - len(result.covariates), 'column')}"
    )
    marked = [result.shown(column.name) + " *" * column.is_finding for column in result.columns]
    tabled = result.columns[:MOST_TABLE_ROWS] if result.folds else []
    rows = [
        [
            f"  {name}",
            f"{round(column.frequency * len(result.folds))}/{len(result.folds)}",
            format_score(result, column.loss, sign=" "),
            ", ".join(result.shown(stand_in.name) for stand_in in column.stand_ins),
        ]
        for column, name in zip(tabled, marked, strict=False)
    ]
    lines = [title, *aligned([["  column", "folds", "lost without", "stand-ins"], *rows] if rows else [])]
    if rest := marked[len(tabled) :]:
        more = f" and {len(rest) - MOST_NAMES:,} more" if len(rest) > MOST_NAMES else ""
        lines.append(f"  {'and ' if tabled else ''}{', '.join(rest[:MOST_NAMES])}{more}")
    if any(column.is_finding for column in result.columns):
        lines.append(f"  * A finding of discover: it matters given all other columns (FDR {USUAL_FDR}).")
    return lines


def _method(result: Assessment) -> list[str]:
    selector, settings = result.selector, result.settings
    tuned = ", ".join(f"{name}={value}" for name, value in selector.best_params_.items())
    probes = f" and {counted(selector.n_probes_, 'probe')}" if selector.n_probes_ else ""
    stop = f", stopped by {selector.stop_reason_}" if selector.stop_reason_ else ""
    positive = "" if result.positive is None else f" with the positive class {quote(result.positive)}"
    model = settings["estimator"]
    if model == "auto":
        agree = sum(fold.model == selector.estimator_name_ for fold in result.folds)
        model = selector.estimator_name_ + (
            f" (as in {agree} of the folds)" if agree < len(result.folds) else ""
        )
    shared = result.test.n_shared if result.test else 0
    lines = [
        f"Target {quote(result.target)} ({result.task}){positive}, {counted(result.rows, 'row')}, "
        f"{counted(len(result.folds), 'outer fold')}, seed {result.seed}.",
        result.dependence,
        f"Left out {counted(shared, 'test row')} that the training table has too." * bool(shared),
        f"Model {model}{f' with {tuned}' if tuned else ''}; search {settings['search']}: "
        f"{counted(selector.n_evals_, 'subset')}{probes}{stop}{'; ' * bool(result.remark)}{result.remark}.",
    ]
    return list(filter(None, lines))
