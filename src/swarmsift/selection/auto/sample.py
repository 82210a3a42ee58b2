"""A job on some of its rows: a long table is searched on a sample."""

from dataclasses import replace

import numpy as np

from swarmsift.scoring import SubsetScorer
from swarmsift.search import Budget
from swarmsift.selection.auto.encoding import weighted_rows
from swarmsift.selection.job import Job

MAX_ROWS = 5000


def sampled(job: Job) -> Job:
    """The job on at most MAX_ROWS rows, with the model's default folds, and half of the time that is left."""
    rows = weighted_rows(job)
    turn = job.rng.random(len(rows))
    if job.target.task == "classification":
        # A rare class gets more than its share, or too few of its rows would be left to learn from.
        classes = job.target.values[rows]
        turn *= np.sqrt(np.bincount(classes))[classes]
    small = on_rows(job, rows[np.sort(np.argsort(turn)[:MAX_ROWS])])
    scorer = SubsetScorer(
        small.table,
        small.target,
        job.estimator,
        scoring=job.scoring,
        groups=small.groups,
        sample_weight=small.sample_weight,
        n_jobs=job.n_jobs,
        device=job.scorer.device,
        random_state=job.rng,
    )
    whole = job.budget
    seconds = None if whole.time_limit is None else max(0.0, whole.time_limit - whole.elapsed) / 2
    budget = Budget(whole.max_evals, seconds, whole.patience, verbose=whole.verbose)
    return replace(small, scorer=scorer, budget=budget)


def on_rows(job: Job, rows: np.ndarray) -> Job:
    """The job's data cut to these ascending rows. Its scorer still sees them all."""
    if len(rows) == job.table.shape[0]:
        return job
    groups, weights = (None if a is None else np.asarray(a)[rows] for a in (job.groups, job.sample_weight))
    table, target = job.table.take(rows), job.target.take(rows)
    return replace(job, table=table, target=target, groups=groups, sample_weight=weights)
