"""The steps of the default method."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swarmsift.search import Engine, Flips, SearchResult
from swarmsift.selection.auto.encoding import weighted_rows
from swarmsift.selection.auto.path import Path, by_value_for_money
from swarmsift.selection.auto.ranking import VIEWS, by_relevance, rankings
from swarmsift.selection.auto.sample import MAX_ROWS, on_rows, sampled
from swarmsift.selection.auto.sizing import Appraiser
from swarmsift.selection.auto.trials import Trials
from swarmsift.selection.job import Job
from swarmsift.selection.relevance import relevance

# The standard errors by which another ranking must beat the first, and a pruned subset the unpruned.
HANDICAP = 0.75
# Pairs of rows that the last scoring of a long table may compare: a kNN's work grows with them.
_ROW_PAIRS = 7e9
# All columns are scored too, unless they are more than this many times the favoured sizes.
_WHOLE_RATIO = 10


class Effort(NamedTuple):
    """How many subsets a model is asked to score."""

    coarse_ratio: float  # between the sizes at which rankings are compared
    fine_ratio: float  # between the sizes near the best one
    every_size_to: int
    prune_to: int  # larger subsets are not pruned


FAST = Effort(2**0.5, 1.1, every_size_to=50, prune_to=50)
SLOW = Effort(2, 1.2, every_size_to=0, prune_to=8)


def select(job: Job) -> SearchResult:
    """Choose a subset. It is seldom the one with the top score, which owes most to luck."""
    engine = job.engine("auto")
    if not len(job.constraints.free):
        return engine.result()
    try:
        counted = on_rows(job, weighted_rows(job))
        relevances = relevance(counted.table, counted.target)
        effort = FAST if job.scorer.is_fast else SLOW
        if job.table.shape[0] > MAX_ROWS:
            return _select_on_sample(job, engine, relevances, effort)
        return engine.result(_search(job, engine, relevances, effort))
    except KeyboardInterrupt:
        job.budget.stop("interrupted")
        return engine.result()


def _search(job: Job, engine: Engine, relevances: np.ndarray, effort: Effort) -> np.ndarray:
    trials, appraiser = Trials(job, engine, relevances), Appraiser.of(job, relevances)
    orders = rankings(job, relevances, VIEWS)
    if job.constraints.limits.has_costs:
        orders.append(by_value_for_money(job.constraints, orders[0]))
    paths = [Path(trials, order) for order in orders]
    if _has_needles(job, appraiser):
        paths.append(Path(trials, by_relevance(job, relevances), is_plain=True))
    _climb(paths, appraiser, effort.coarse_ratio)
    if not any(len(path.scores) for path in paths):
        return job.constraints.repair(paths[0].mask_near(appraiser.floor)[None], job.rng)[0]
    if paths[0].largest == job.table.shape[1] <= _WHOLE_RATIO * appraiser.ceiling:
        paths[0].visit([paths[0].largest])
        appraiser = replace(appraiser, whole=paths[0].score_at(paths[0].largest))

    path, best = _worthiest(paths, appraiser)
    size = path.sizes[best]
    near = size * effort.fine_ratio ** np.arange(-8, 9)
    path.visit(near[np.abs(np.log(near / size)) < np.log(2)])
    path.visit(range(1, effort.every_size_to + 1))
    mask = path.masks[_worthiest([path], appraiser)[1]]
    return _pruned(trials, appraiser, mask) if mask.sum() <= effort.prune_to else mask


def _has_needles(job: Job, appraiser: Appraiser) -> bool:
    """Whether a few columns are evident in a wide table. Elimination then lets noise in among them."""
    return 0 < appraiser.evident <= appraiser.ceiling and job.table.shape[1] > len(weighted_rows(job))


def _climb(paths: list[Path], appraiser: Appraiser, ratio: float) -> None:
    """Score each path from the floor down, then up to the ceiling and to four times the best size."""

    def visit(size: float) -> None:
        for path in paths:
            path.visit([size])

    top = appraiser.floor
    for size in top / ratio ** np.arange(np.log(top) / np.log(ratio) + 1):
        visit(size)
    while top < max(path.largest for path in paths):
        if top >= appraiser.ceiling and any(len(path.scores) for path in paths):
            path, best = _worthiest(paths, appraiser)
            if round(top) >= 4 * path.sizes[best]:
                return
        top *= ratio
        visit(top)


def _worthiest(paths: list[Path], appraiser: Appraiser) -> tuple[Path, int]:
    """The best path, and which of its scored subsets is the best."""
    scored = [path for path in paths if len(path.scores)]
    best = max(path.scores.max() for path in scored)
    worths = []
    for path in scored:
        handicap = (path is not scored[0]) * HANDICAP * appraiser.error(best)
        worth = appraiser.worth(path.sizes, appraiser.smoothed(path.sizes, path.scores, best), best)
        worths.append(worth + appraiser.head_start(best) if path.is_plain else worth - handicap)
    winner = int(np.argmax([worth.max() for worth in worths]))
    return scored[winner], int(worths[winner].argmax())


def _pruned(trials: Trials, appraiser: Appraiser, mask: np.ndarray) -> np.ndarray:
    """Drop one bit at a time while that clearly pays: a ranking puts near copies side by side."""
    constraints, score = trials.constraints, trials.evaluate(mask)[1][0]
    while len(members := np.flatnonzero(mask & ~constraints.include)):
        drops = Flips(mask, members[:, None])
        scores = trials.evaluate(drops)[1]
        worths = appraiser.worth(np.maximum(constraints.sizes(drops), 1), scores, score)
        to_beat = appraiser.worth(constraints.sizes(mask), score, score) + HANDICAP * appraiser.error(score)
        if worths.max() <= to_beat:
            break
        mask, score = drops[int(worths.argmax())], scores[worths.argmax()]
    return mask


def _select_on_sample(job: Job, engine: Engine, relevances: np.ndarray, effort: Effort) -> SearchResult:
    """Search a sample of the rows; then score its choice, and the sizes nearest to it, on them all."""
    n_affordable = int(_ROW_PAIRS / job.table.shape[0] ** 2) if job.scorer.is_fast else 0
    effort = effort._replace(every_size_to=min(effort.every_size_to, n_affordable))
    small = sampled(job)
    screen = small.engine("sample")
    found = screen.result(_search(small, screen, relevances, effort))
    if small.budget.stop_reason == "interrupted":
        job.budget.stop("interrupted")
    size = job.constraints.sizes(found.best)
    others = sorted(set(found.front) - {int(size)}, key=lambda other: (abs(np.log(other / size)), other))
    n_others = max(2, n_affordable - 1)
    finalists = np.array([found.best, *(found.front[other][0] for other in others[:n_others])])
    masks, scores = Trials(job, engine, relevances).evaluate(finalists)
    best = found.best
    if np.isfinite(scores).any():
        appraiser = Appraiser.of(job, relevances)
        best = masks[appraiser.worth(job.constraints.sizes(masks), scores, scores.max()).argmax()]
    result = engine.result(best)
    return replace(result, n_probes=found.n_evals, stop_reason=result.stop_reason or found.stop_reason)
