"""What the page of an assessment shows, worked out for its templates."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from swarmsift.assessment.result import Assessment, Predictions
from swarmsift.assessment.verdict import format_score, outlook, stability_in_words
from swarmsift.data import LoadedFile
from swarmsift.data.names import by_reason
from swarmsift.report import (
    curve_plots,
    formula_tables,
    prediction_plots,
    prediction_tables,
    profile_cards,
    selection_plots,
)
from swarmsift.report.methods import methods_paragraph
from swarmsift.report.stability_plot import plot_stability
from swarmsift.report.survival import plot_survival
from swarmsift.report.wording import metric_label


class _Layout(NamedTuple):
    """What a task's page has of its own.

    Attributes:
        predictions: The template that shows a set of predictions, and `tables` what works them out for it.
        cards: The small pictures; `bars_show` says what their bars stand for.
        linear: The sections of a linear model.
    """

    predictions: str
    tables: Callable[[Assessment, Predictions], dict[str, Any]]
    cards: Callable[[Assessment], profile_cards.Cards]
    bars_show: str
    linear: tuple[str, ...] = ("formula",)


_LAYOUTS = {
    "classification": _Layout("classes", prediction_tables.of_classes, profile_cards.class_cards, "share"),
    "regression": _Layout("amounts", prediction_tables.of_amounts, profile_cards.mean_cards, "mean"),
    "survival": _Layout(
        "risk_groups",
        prediction_tables.of_survival,
        profile_cards.event_cards,
        "rate",
        ("hazards", "formula"),
    ),
}


def overview(result: Assessment) -> dict[str, Any]:
    """The verdict, the scores and the chosen columns: all that a notebook shows."""
    losses = [abs(column.loss) for column in result.columns if math.isfinite(column.loss)]
    return {
        "result": result,
        "number": partial(format_score, result),
        "metric": metric_label(result),
        "tone": outlook(result),
        "steadiness": stability_in_words(result.stability),
        "baselines": partial(selection_plots.baselines, result),
        "has_losses": bool(losses),
        "has_stand_ins": any(column.stand_ins for column in result.columns),
        "largest_loss": max(losses, default=0) or 1,
    }


def context(result: Assessment, source: LoadedFile | None) -> dict[str, Any]:
    layout, formula = _LAYOUTS[result.task], result.formula
    paragraph, references = methods_paragraph(result)
    is_file = source is not None and str(source.path) != "-"
    cards, by_size = layout.cards(result), selection_plots.held_out_by_size(result)
    tested = filter(None, [result.on_test, result.held_out if result.folds else None])
    predicted = [(one, layout.tables(result, one)) for one in tested]
    # In the page's order. Each has a template of its name.
    applies = {
        "score": True,
        "columns": True,
        "pictures": cards.by_column,
        "predictions": predicted,
        **dict.fromkeys(layout.linear, formula),
        "size": len(by_size) > 1 or (result.has_strategy and len(result.front) > 2),
        "stability": result.folds,
        "convergence": result.has_strategy and len(result.history) > 1,
        "data": True,
        "methods": True,
    }
    return overview(result) | {
        "sections": [section for section, has_content in applies.items() if has_content],
        "layout": layout,
        "plots": selection_plots,
        "plot_stability": plot_stability,
        "plot_survival": plot_survival,
        "prediction_plots": prediction_plots,
        "curve_plots": curve_plots,
        "formula_tables": formula_tables,
        "predicted": predicted,
        "cards": cards,
        "formula": formula,
        "by_size": by_size,
        "source": source,
        "file_name": Path(source.path).name if source and is_file else None,
        "runners_up": _runners_up(result),
        "left_out": by_reason(result.excluded),
        "paragraph": paragraph,
        "references": references,
        "settings": result.changed_settings,
    }


def _runners_up(result: Assessment) -> list[int]:
    """Columns that most folds chose, though the final search did not."""
    positions = np.flatnonzero(~result.support & (result.frequencies > 0.5))
    return sorted(positions.tolist(), key=lambda j: -result.frequencies[j])
