"""The metrics that score a whole batch of predictions at once. Each equals its scikit-learn namesake."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from swarmsift.data.concordance import Concordance
from swarmsift.data.target import Output
from swarmsift.models.compiler.jit import lean_kernel


class Truth:
    """The right answers, in the order of the predictions, cut into folds at ``bounds``."""

    def __init__(
        self,
        values: np.ndarray,
        weights: np.ndarray | None,
        bounds: np.ndarray,
        n_classes: int,
        positive: int,
    ) -> None:
        self.values: np.ndarray = values.astype(np.int32 if n_classes else np.float64)
        self.weights = np.ones(len(values)) if weights is None else np.array(weights, np.float64)
        self.weighted = weights is not None
        self.bounds, self.n_classes, self.positive = bounds, n_classes, positive
        self.total = np.add.reduceat(self.weights, bounds[:-1])

    def mean(self, amounts: np.ndarray) -> np.ndarray:
        """(subsets, rows) to the weighted mean of each fold."""
        return np.add.reduceat(amounts * self.weights, self.bounds[:-1], axis=1) / self.total

    def tally(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weight rightly called each class, and called it at all, as (subsets, folds, classes)."""
        hits, called = np.zeros((2, len(labels), len(self.total), self.n_classes))
        _tally(labels, self.values, self.weights, self.bounds, hits, called)
        return hits, called

    @cached_property
    def support(self) -> np.ndarray:
        """The weight of each class in each fold."""
        return self.tally(self.values[None])[0][0]

    @cached_property
    def concordances(self) -> list[tuple[slice, Concordance]]:
        folds = [slice(*ends) for ends in pairwise(self.bounds)]
        return [(rows, Concordance(self.values[rows], self.weights[rows])) for rows in folds]

    @cached_property
    def variance(self) -> np.ndarray:
        centres = np.repeat(self.mean(self.values[None])[0], np.diff(self.bounds))
        return self.mean((self.values - centres)[None] ** 2)[0]


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom == 0, np.inf, bottom)


def _accuracy(truth: Truth, labels: np.ndarray) -> np.ndarray:
    if truth.weighted:
        return truth.mean(labels == truth.values)
    shares = np.empty((len(labels), len(truth.total)))
    _share_right(labels, truth.values, truth.bounds, shares)
    return shares


def _balanced_accuracy(truth: Truth, labels: np.ndarray) -> np.ndarray:
    return _ratio(truth.tally(labels)[0], truth.support).sum(axis=2) / (truth.support > 0).sum(axis=1)


def _f1(truth: Truth, labels: np.ndarray, average: str) -> np.ndarray:
    hits, called = truth.tally(labels)
    seen = called + truth.support
    each = _ratio(2 * hits, seen)
    if average == "binary" and truth.positive >= 0:
        return np.ascontiguousarray(each[:, :, truth.positive])
    if average == "weighted":
        return (each * truth.support).sum(axis=2) / truth.total
    return each.sum(axis=2) / (seen > 0).sum(axis=2)


def _matthews(truth: Truth, labels: np.ndarray) -> np.ndarray:
    hits, called = truth.tally(labels)

    def spread(counts: np.ndarray) -> np.ndarray:
        return (counts * (counts.sum(axis=-1, keepdims=True) - counts)).sum(axis=-1)

    agreement = hits.sum(axis=2) * truth.total - (called * truth.support).sum(axis=2)
    return _ratio(agreement, np.sqrt(spread(called) * spread(truth.support)))


def _area(truth: Truth, leaning: np.ndarray, code: int) -> np.ndarray:
    areas = np.empty((len(truth.total), len(leaning)))
    signed = np.where(truth.values == code, truth.weights, -truth.weights)
    for fold, (first, last) in enumerate(pairwise(truth.bounds)):
        part = np.ascontiguousarray(leaning[:, first:last])
        _area_under_curve(part, np.argsort(part, axis=1), signed[first:last], areas[fold])
    return np.ascontiguousarray(areas.T)


def _roc_auc(truth: Truth, leaning: np.ndarray) -> np.ndarray:
    if leaning.ndim == 2:
        return _area(truth, leaning, truth.values.max())
    present = np.flatnonzero(truth.support.sum(axis=0)).tolist()
    codes = [truth.positive] if truth.positive >= 0 else present
    return np.add.reduce([_area(truth, leaning[:, :, code], code) for code in codes]) / len(codes)


def _neg_log_loss(truth: Truth, proba: np.ndarray) -> np.ndarray:
    tiny = np.finfo(np.float64).eps
    own = np.ascontiguousarray(proba[:, np.arange(len(truth.values)), truth.values])
    return truth.mean(np.log(np.clip(own, tiny, 1 - tiny)))


def _neg_squared_error(truth: Truth, values: np.ndarray) -> np.ndarray:
    return -truth.mean((values - truth.values) ** 2)


def _neg_root_squared_error(truth: Truth, values: np.ndarray) -> np.ndarray:
    return -np.sqrt(-_neg_squared_error(truth, values))


def _neg_absolute_error(truth: Truth, values: np.ndarray) -> np.ndarray:
    return -truth.mean(np.abs(values - truth.values))


def _r2(truth: Truth, values: np.ndarray) -> np.ndarray:
    error = _neg_squared_error(truth, values)
    return np.where(truth.variance > 0, 1 + _ratio(error, truth.variance), error == 0)


def _concordance(truth: Truth, risks: np.ndarray) -> np.ndarray:
    return np.column_stack([measure(risks[:, rows]) for rows, measure in truth.concordances])


def _root_explained_variance(truth: Truth, response: np.ndarray) -> np.ndarray:
    """The root of the share of variance that probabilities or amounts explain, with that share's sign.

    It is smooth, and moves like an AUC where the signal is weak and like an accuracy where it is strong.
    """
    if response.ndim == 2:
        share = _r2(truth, response)
    else:
        own = response[:, np.arange(len(truth.values)), truth.values]
        error = truth.mean(np.einsum("src,src->sr", response, response) - 2 * own + 1)
        prior = truth.support.sum(axis=0) / truth.total.sum()
        share = 1 - error / max(1 - prior @ prior, 1e-12)
    # Straight near 0, where the root would make much of nothing.
    return share / np.sqrt(np.abs(share) + 1 / len(truth.values))


class BatchMetric(NamedTuple):
    """``compute(truth, predictions)`` gives (subsets, folds), from the first of ``outputs`` on offer."""

    outputs: tuple[Output, ...]
    compute: Callable[[Truth, np.ndarray], np.ndarray]


SMOOTH = BatchMetric(("proba", "value"), _root_explained_variance)
SMOOTH_TASKS = ("classification", "regression")
FORMULAS = {
    "accuracy": BatchMetric(("label",), _accuracy),
    "balanced_accuracy": BatchMetric(("label",), _balanced_accuracy),
    "f1": BatchMetric(("label",), partial(_f1, average="binary")),
    "f1_macro": BatchMetric(("label",), partial(_f1, average="macro")),
    "f1_micro": BatchMetric(("label",), _accuracy),
    "f1_weighted": BatchMetric(("label",), partial(_f1, average="weighted")),
    "matthews_corrcoef": BatchMetric(("label",), _matthews),
    "roc_auc": BatchMetric(("decision", "proba"), _roc_auc),
    "roc_auc_ovr": BatchMetric(("proba",), _roc_auc),
    "neg_log_loss": BatchMetric(("proba",), _neg_log_loss),
    "concordance": BatchMetric(("risk",), _concordance),
    "r2": BatchMetric(("value",), _r2),
    "neg_mean_squared_error": BatchMetric(("value",), _neg_squared_error),
    "neg_root_mean_squared_error": BatchMetric(("value",), _neg_root_squared_error),
    "neg_mean_absolute_error": BatchMetric(("value",), _neg_absolute_error),
}


@lean_kernel
def _share_right(labels: np.ndarray, truth: np.ndarray, bounds: np.ndarray, shares: np.ndarray) -> None:
    for subset in range(len(labels)):
        for fold in range(len(bounds) - 1):
            called, actual = labels[subset, bounds[fold] :], truth[bounds[fold] : bounds[fold + 1]]
            right = np.int32(0)
            for row in range(len(actual)):
                right = np.int32(right + (called[row] == actual[row]))
            shares[subset, fold] = right / len(actual)


@lean_kernel
def _tally(
    labels: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    hits: np.ndarray,
    called: np.ndarray,
) -> None:
    for subset in range(len(labels)):
        for fold in range(len(bounds) - 1):
            for row in range(np.uint64(bounds[fold]), np.uint64(bounds[fold + 1])):
                label = max(labels[subset, row], 0)
                called[subset, fold, label] += weights[row]
                hits[subset, fold, label] += weights[row] * (label == truth[row])


@lean_kernel
def _area_under_curve(leaning: np.ndarray, order: np.ndarray, signed: np.ndarray, areas: np.ndarray) -> None:
    for subset in range(len(leaning)):
        area = positives = negatives = tied_positives = below = 0.0
        previous = -np.inf
        for row in order[subset]:
            if leaning[subset, row] != previous:
                area += tied_positives * (below + negatives) / 2
                previous, below, tied_positives = leaning[subset, row], negatives, 0.0
            tied_positives += max(signed[row], 0.0)
            positives += max(signed[row], 0.0)
            negatives += max(-signed[row], 0.0)
        areas[subset] = (area + tied_positives * (below + negatives) / 2) / (positives * negatives)
