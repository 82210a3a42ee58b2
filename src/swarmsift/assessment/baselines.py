"""What a selection is measured against."""

from dataclasses import replace
from typing import Any

import numpy as np

from swarmsift.assessment.resampling import Contender
from swarmsift.data import Dataset
from swarmsift.data.association import associate
from swarmsift.models import Model
from swarmsift.selection.candidates import Candidates
from swarmsift.selection.settings import Settings


def baselines(
    settings: Settings, data: Dataset, candidates: Candidates, model: Model, support: np.ndarray, seed: int
) -> dict[Any, Contender]:
    """`model` and `support` are the selection's.

    All columns get each of the models, under ("all", its name).
    """
    order = np.argsort(-associate(data.table, data.target).relevance, kind="stable")
    order = order[candidates.allowed[order] & ~candidates.covariates[order]]
    own = replace(settings, models=(model,))

    def with_best(count: int) -> np.ndarray:
        mask = candidates.covariates.copy()
        mask[order[:count]] = True
        return mask

    rivals: dict[Any, Contender] = {"chance": Contender()}
    masks = {
        "filter": with_best((support & ~candidates.covariates).sum()),
        "covariates": candidates.covariates,
    }
    rivals |= {
        name: Contender(tuned(own, data, mask, seed), mask) for name, mask in masks.items() if mask.any()
    }
    for each in settings.models:
        # A table that is too large for every model is cut to its most relevant columns for the first.
        fits = each.widths(data.table)[order].cumsum() <= each.most_columns(len(data))
        most = max(int(fits.sum()), 1) if len(settings.models) > 1 else len(order)
        if most >= len(order) or each is settings.model:
            mask = with_best(most)
            rivals["all", each.name] = Contender(
                tuned(replace(settings, models=(each,)), data, mask, seed), mask
            )
    return rivals


def tuned(settings: Settings, data: Dataset, mask: np.ndarray, seed: int) -> Model:
    """A baseline gets its own best point of the grid, or the comparison would be unfair to it."""
    if not settings.param_grid:
        return settings.model.configured({}, seed)
    return settings.scorer(data.select(mask), seed).best_model(mask[mask])[0]


def keep_best_of_all[Fold: Any](folds: list[Fold]) -> tuple[list[Fold], str | None]:
    """The folds with the model that did best on all columns as their "all", and its name."""
    keys = [
        key for key in folds[0].outcomes if key[0] == "all" and all(key in fold.outcomes for fold in folds)
    ]
    best = max(keys, key=lambda key: np.nansum([fold.outcomes[key].score for fold in folds]), default=None)

    def kept(outcomes: dict[Any, Any]) -> dict[Any, Any]:
        named = {key: outcome for key, outcome in outcomes.items() if isinstance(key, str)}
        return named if best is None else named | {"all": outcomes[best]}

    return [replace(fold, outcomes=kept(fold.outcomes)) for fold in folds], best and best[1]
