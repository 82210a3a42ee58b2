"""The job on which the default method searches: at most a sample of the rows, and often a smoother metric."""

from dataclasses import replace

import numpy as np

from swarmsift.data import Dataset
from swarmsift.models import Model
from swarmsift.models.estimator.model import EstimatorModel
from swarmsift.models.ranking import RankingTask
from swarmsift.scoring import Folds, Metric
from swarmsift.search import Budget
from swarmsift.selection.job import Job

MOST_ROWS = 5000
# A smooth guide is cheap for each row, so it gets this many for two classes, and fewer for more.
MOST_SMOOTH_ROWS = 20_000
# From so many rows on, or half as many of several classes, three folds tell subsets apart as well as five.
_LONG = 2000


def guide_for(job: Job, model: Model) -> Job:
    """`job` itself, where the model is its own guide and can take all the rows."""
    settings, data = job.settings, job.data
    is_smooth, n_strata = model.guides_smoothly, len(np.unique(data.target.strata))
    most = max(MOST_ROWS, MOST_SMOOTH_ROWS // max(n_strata - 1, 1)) if is_smooth else MOST_ROWS
    if not is_smooth and len(data) <= most:
        return job
    if len(data) > most:
        # A rare class gets more than its share, or too few of its rows would be left to learn from.
        turn = job.rng.random(len(data)) * np.sqrt(np.bincount(data.target.strata))[data.target.strata]
        data = data.take(np.sort(np.argsort(turn)[:most]))
    settings = replace(settings, models=(model.hastened(),), param_grid=None, callback=None)
    if is_smooth:
        if n_strata > 2 and not settings.metric.counts_rows_alike:
            data = replace(data, weights=np.sqrt(row_weights(job, data)))
        is_long = len(data) * (1 + (n_strata > 2)) >= _LONG
        folds = Folds(3 if is_long else 5) if settings.folds.follows_the_data else settings.folds
        settings = replace(settings, metric=Metric.smooth(data.target), folds=folds, device="cpu")
    whole = job.budget
    seconds = None if whole.time_limit is None else max(0.0, whole.time_limit - whole.elapsed) / 2
    budget = Budget(whole.max_evals, seconds, whole.patience, verbose=whole.verbose)
    return replace(job, data=data, settings=settings, budget=budget)


def without_unread(job: Job) -> Job:
    """With zeros in the columns that a user's model ignores, or its guide would count on them."""
    model, table = job.settings.model, job.data.table
    if not isinstance(model, EstimatorModel) or model.guide() is model or table.is_sparse:
        return job
    if not (unread := model.unread(table)).any():
        return job
    return replace(job, data=job.data.with_table(replace(table, matrix=np.where(unread, 0.0, table.values))))


def row_weights(job: Job, data: Dataset) -> np.ndarray:
    """How much each row counts under the job's metric, with a mean of 1."""
    weights, strata = np.ones(len(data)) if data.weights is None else data.weights, data.target.strata
    if not job.settings.metric.counts_rows_alike:
        weights = weights / np.bincount(strata, weights)[strata]
    return weights / weights.mean()


def ranking_task(guide: Job, relevance: np.ndarray) -> RankingTask:
    constraints = guide.constraints
    return RankingTask(
        data=guide.data,
        relevance=relevance,
        bit_of_column=guide.bit_of_column,
        included=constraints.include,
        free=constraints.free,
        most=len(relevance) if constraints.limits.has_costs else constraints.limits.most,
        row_weights=row_weights(guide, guide.data),
        splits=guide.scorer.splits,
        rng=guide.rng,
        is_stopped=lambda: guide.budget.stop_reason,
        n_threads=guide.scorer.n_threads,
    )
