"""Masks in, scores out."""

import math
from functools import reduce
from typing import Any

import joblib
import numpy as np
from numpy.typing import ArrayLike

from swarmsift.data import Dataset, Target
from swarmsift.models import Model, make_model, task_of
from swarmsift.models.batch import Batch, from_flips, from_masks
from swarmsift.models.knn.gpu.device import check_device
from swarmsift.models.plan import Plan
from swarmsift.scoring.fold_scorer import FoldScorer
from swarmsift.scoring.folds import Folds, make_generator
from swarmsift.scoring.metric import Metric


class SubsetScorer:
    """Cross-validated scores of subsets of a table's columns, for this package's searches or your own.

    Args:
        X: A pandas or polars frame, an array or a sparse matrix. No column is ever dropped.
        y: Classes or amounts. A row without one, or of weight 0, is neither trained on nor scored.
        estimator: One of `MODELS`, a `KNN`, a `NaiveBayes`, or any scikit-learn estimator.
        cv: "loo", "train", a number of shuffled and stratified folds, a splitter, or (train, test) pairs.
            The default is "loo" for knn, 10 for nb and otherwise 5; with groups, at most 10 folds.
        scoring: A scikit-learn name or a callable; by default accuracy, or R² for amounts.
        groups: Rows of one group never fall on both sides of a split.
        sample_weight: Reaches the metric, and the model if it takes weights.
        param_grid: A subset's score is that of its best point on this grid.
        n_jobs: Threads on the fast path, joblib workers on the general one. It never changes a score.
        device: "cpu", or "cuda" or "cuda:N" to find nearest neighbours on a GPU. It never changes a score.
        random_state: Seeds the folds, and a model that has no seed of its own.

    A score is the mean of the folds' scores, as in `cross_val_score`. All folds' rows are scored together
    where one fold alone cannot be: under "loo", or for ROC AUC when a fold lacks a class.

    Example:
        >>> from sklearn.datasets import load_iris
        >>> scorer = SubsetScorer(*load_iris(return_X_y=True))
        >>> scorer.score([[False, False, True, True]]).round(2)
        array([0.96])
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        estimator: Any = "knn",
        cv: Any = None,
        scoring: Any = None,
        *,
        groups: Any = None,
        sample_weight: Any = None,
        param_grid: Any = None,
        task: str = "auto",
        n_jobs: int | None = None,
        device: str = "cpu",
        random_state: Any = None,
    ) -> None:
        task = task_of(estimator) if task == "auto" and not isinstance(y, Target) else task
        data = X if isinstance(X, Dataset) else Dataset.of(X, y, groups, sample_weight, task=task)
        data.target.check_learnable()
        self.table, self.target = data.table, data.target
        self.metric = scoring if isinstance(scoring, Metric) else Metric(scoring, data.target)
        model = make_model(estimator, data.target, self.metric.needs_proba)
        points = grid_points(param_grid)
        model = model.for_grid(set().union(*points), data.target.task)
        model = model.choosing_among(len(data), data.table.shape[1])
        check_device(device)
        if device != "cpu" and not model.runs_on_gpu:
            raise ValueError(
                f"device {device!r} scores only 'knn', and scikit-learn's nearest neighbours on their fast "
                "path; use 'cpu' for this model"
            )
        folds, rng = Folds.of(cv, data).or_default(model.default_cv, data), make_generator(random_state)
        self.splits = folds.split(data, random_state if folds.has_own_seed else rng)
        # One core cannot count votes as fast as a GPU finds the voters.
        n_cores = n_jobs or (1 if device == "cpu" else -1)
        self.n_threads = 1 if n_cores == 1 else min(joblib.effective_n_jobs(n_cores), joblib.cpu_count())
        plan, seed = (
            Plan(data, self.splits, self.n_threads, np.flatnonzero(data.is_usable), device),
            int(rng.integers(2**31)),
        )
        self._points, self.tunable = (
            points,
            param_grid if isinstance(param_grid, dict) else None,
        )
        self._setting = plan, model, seed, n_jobs
        self._scorers = [self._scorer_at(point) for point in self._points]
        self.is_fast = all(scorer.is_fast for scorer in self._scorers) and self.metric.formula is not None
        self.n_failed = 0

    @property
    def batch_size(self) -> int:
        """How many subsets to score between two looks at the clock."""
        return min([scorer.batch_size for scorer in self._scorers]) // len(self._scorers) or 1

    @property
    def first_failure(self) -> Exception | None:
        """Why the first of the `n_failed` subsets had no score."""
        errors = [error for scorer in self._scorers for error in scorer.failures]
        unexplained = ValueError(f"the scorer ({self.metric.name}) gave NaN") if self.n_failed else None
        return errors[0] if errors else unexplained

    def score(self, masks: ArrayLike) -> np.ndarray:
        """(subsets, columns) booleans to (subsets,) scores; NaN for an empty subset or a failed model."""
        return self._score(*from_masks(self._checked(masks)))

    def score_flips(self, parent: ArrayLike, flips: ArrayLike) -> np.ndarray:
        """The scores of `parent` with each row of column numbers toggled; -1 fills a short row."""
        flips = np.asarray(flips)
        if flips.ndim != 2 or (flips.size and flips.dtype.kind not in "iu"):
            raise ValueError("flips must be a (subsets, flips) array of column numbers")
        return self._score(*from_flips(self._checked(parent)[0], flips))

    def score_at(self, masks: ArrayLike, params: list[dict[str, Any]]) -> np.ndarray:
        """Each subset's score with its own parameters of the model, on the grid or off it."""
        subsets = map(self._single, self._checked(masks))
        return np.array(
            [_mean_score(self._scorer_at(at), one)[0] for one, at in zip(subsets, params, strict=True)]
        )

    def fold_scores(self, mask: ArrayLike) -> np.ndarray:
        """One subset's score in each fold."""
        subset = self._single(mask)
        return self._best_scorer(subset).fold_scores(subset)[0]

    def best_params(self, mask: ArrayLike) -> dict[str, Any]:
        """The point of `param_grid` that gives this subset its score."""
        return self.best_model(mask)[1]

    def best_model(self, mask: ArrayLike) -> tuple[Model, dict[str, Any]]:
        """The unfitted model at that point, and the point."""
        best = self._best_scorer(self._single(mask))
        return best.model, dict(self._points[self._scorers.index(best)])

    def predict(self, mask: ArrayLike) -> np.ndarray:
        """Each row's predicted label or amount under `cv`, from the first split that tests it.

        A row that no split tests, such as an unlabelled one, is predicted from the other labelled rows.
        """
        subset = self._single(mask)
        scorer = self._best_scorer(subset)
        output = scorer.predictor.outputs[0]
        tested, first = np.unique(scorer.plan.rows, return_index=True)
        answers = scorer.respond(subset, output)[first]
        predictions = np.empty(self.table.shape[0], answers.dtype)
        predictions[tested] = answers
        rest = np.setdiff1d(np.arange(len(predictions)), tested)
        if len(rest):
            chosen = scorer.plan.data.select(subset.columns(0))
            fitted = scorer.model.train(chosen.take(np.setdiff1d(np.flatnonzero(chosen.is_usable), rest)))
            predictions[rest] = fitted.respond(chosen.table.take(rest), output)
        return self.target.decode(predictions)

    def _scorer_at(self, point: dict[str, Any]) -> FoldScorer:
        plan, model, seed, n_jobs = self._setting
        return FoldScorer(plan, model.configured(point, seed), self.metric, n_jobs)

    def _score(self, batch: Batch, sizes: np.ndarray) -> np.ndarray:
        if not len(sizes):
            return np.empty(0)
        if np.count_nonzero(sizes) < len(sizes):
            scores = np.full(len(sizes), np.nan)
            scores[sizes > 0] = self._score(batch.take(np.flatnonzero(sizes)), sizes[sizes > 0])
            return scores
        scores = reduce(np.fmax, [_mean_score(scorer, batch) for scorer in self._scorers])
        if math.isnan(scores.item(scores.argmax())):  # argmax stops at the first NaN
            self.n_failed += int(np.isnan(scores).sum())
        return scores

    def _best_scorer(self, subset: Batch) -> FoldScorer:
        if len(self._scorers) == 1:
            return self._scorers[0]
        return max(
            self._scorers, key=lambda scorer: np.nan_to_num(_mean_score(scorer, subset)[0], nan=-np.inf)
        )

    def _single(self, mask: ArrayLike) -> Batch:
        batch, sizes = from_masks(self._checked(mask))
        if len(sizes) != 1 or not sizes[0]:
            raise ValueError("give one mask, with at least one column")
        return batch

    def _checked(self, masks: ArrayLike) -> np.ndarray:
        given = np.asarray(masks)
        width = self.table.shape[1]
        if given.ndim not in (1, 2) or given.shape[-1] != width:
            raise ValueError(
                f"a mask needs one entry for each of the {width} columns, not shape {given.shape}"
            )
        if given.dtype != bool and not ((given == 0) | (given == 1)).all():
            raise ValueError("a mask must hold booleans, or 0 and 1")
        return (given if given.ndim == 2 else given[None]).astype(bool, copy=False)


def _mean_score(scorer: FoldScorer, batch: Batch) -> np.ndarray:
    folds = scorer.fold_scores(batch)
    return folds.ravel() if folds.shape[1] == 1 else np.add.reduce(folds, 1) / float(folds.shape[1])


def grid_points(param_grid: Any) -> list[dict[str, Any]]:
    if not param_grid:
        return [{}]
    from sklearn.model_selection import ParameterGrid

    try:
        return list(ParameterGrid(param_grid))
    except TypeError as error:
        raise ValueError(f"param_grid must map each parameter to a list of values: {error}") from None
