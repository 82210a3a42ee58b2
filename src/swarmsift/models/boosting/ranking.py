"""Forward selection with a small booster.

At each step a few trees on the residuals shortlist columns by their gain, and the held-out loss picks one.
"""

from typing import NamedTuple

import numpy as np

from swarmsift.models.boosting.booster import Booster, EnsembleSize
from swarmsift.models.boosting.pairs import interacting_pairs
from swarmsift.models.compiler.threads import each
from swarmsift.models.ranking import Ranking, RankingTask

SEARCH = EnsembleSize(n_rounds=25, rate=0.3, max_leaves=8, max_depth=4, min_rows=10, l2=5.0)
SCOUT = SEARCH._replace(n_rounds=6)
N_BINS, N_SHORTLISTED = 32, 6
MOST_FEATURES, MOST_CELLS = 2000, 2e7
# Only so many columns stay in the running after the first look.
MOST_SCOUTED = 100
# Steps that the held-out loss decides, for two classes; more classes get fewer. Later ones go by gain alone.
CAREFUL_STEPS = 12
# The search ends after so many steps in a row without a lower loss.
PATIENCE = 4
# Roughly what one tree costs for each row.
_TREE_SECONDS = 2e-8


class _Fit(NamedTuple):
    """The held-out loss, each fold's evidence, and each column's gain on the training rows."""

    loss: float
    evidence: list[np.ndarray]
    gains: np.ndarray


def forward_boosting(task: RankingTask) -> Ranking:
    included, free = task.shortlist(MOST_FEATURES, MOST_CELLS)
    columns = np.r_[included, free]
    folds, bit = _Folds(task, columns), task.bit_of_column[columns]
    chosen = np.arange(len(columns)) < len(included)
    fit = folds.fit(chosen, SEARCH)
    first = folds.fit(np.ones_like(chosen), SCOUT, fit)
    pairs = [np.isin(bit, bit[pair]) for pair in interacting_pairs(*folds.residuals(first))]
    running = np.isin(bit, bit[np.argsort(-first.gains, kind="stable")[:MOST_SCOUTED]])
    running[len(included) : len(included) + MOST_SCOUTED // 2] = True
    n_careful = CAREFUL_STEPS * min(1, 8 / len(first.evidence[0]))

    ranked: list[int] = []
    best, n_idle = fit.loss, 0
    while (running & ~chosen).any() and n_idle < PATIENCE and not task.is_stopped():
        if chosen.sum() - len(included) >= task.most:
            break
        gains = np.bincount(bit, (folds.fit(running | chosen, SCOUT, fit) if ranked else first).gains)
        left = np.unique(bit[running & ~chosen])
        left = left[np.argsort(-gains[left] / np.sqrt(task.widths[left]), kind="stable")]
        if len(ranked) < n_careful:
            moves = [bit == one for one in left[:N_SHORTLISTED]]
        else:
            moves = [np.isin(bit, left[: 1 + len(ranked) // 6])]
        moves += [pair for pair in pairs if not chosen[pair].all()][:3]
        fits = folds.fit_each([chosen | move for move in moves], SEARCH)
        sizes = [1 + (move is not moves[0] and len(np.unique(bit[move & ~chosen])) > 1) for move in moves]
        at = int(
            np.argmax(
                [min(gain := fit.loss - new.loss, gain / size) for new, size in zip(fits, sizes, strict=True)]
            )
        )
        ranked += sorted(np.unique(bit[moves[at] & ~chosen]).tolist(), key=lambda one: -gains[one])
        chosen, fit = chosen | moves[at], fits[at]
        best, n_idle = (fit.loss, 0) if fit.loss < best else (best, n_idle + 1)
    rest = np.argsort(-np.bincount(bit, first.gains * ~chosen), kind="stable")[
        : len(np.unique(bit[~chosen & (first.gains > 0)]))
    ]
    is_cut = len(columns) < len(task.relevance) and len(free) < task.widths[task.free].sum()
    remark = (
        f"interactions were not searched beyond the {len(free):,} most relevant columns" if is_cut else ""
    )
    return Ranking(
        np.r_[ranked, rest].astype(np.intp), remark=remark, words="forward selection with small boosted trees"
    )


class _Folds:
    def __init__(self, task: RankingTask, columns: np.ndarray) -> None:
        data, seed = task.data.select(columns), int(task.rng.integers(2**31))
        self._folds, self._n_threads = [], task.n_threads
        for train, test in task.splits[:5]:
            held_out = data.take(test)
            booster = Booster(data.take(train), held_out.table, N_BINS, seed)
            weights = np.ones(len(test)) if held_out.weights is None else held_out.weights
            self._folds.append((booster, booster.loss.truth(held_out.target), weights))

    def fit(self, mask: np.ndarray, shape: EnsembleSize, start: _Fit | None = None) -> _Fit:
        return self.fit_each([mask], shape, start)[0]

    def fit_each(self, masks: list[np.ndarray], shape: EnsembleSize, start: _Fit | None = None) -> list[_Fit]:
        """The trees follow those of `start`. Only then are their gains worked out."""

        def fit_fold(fold: int, mask: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            booster, truth, weights = self._folds[fold]
            evidence = booster.blank_evidence() if start is None else start.evidence[fold].copy()
            gains = np.zeros(len(mask))
            if mask.any():
                trees = booster.grow(np.flatnonzero(mask), shape, evidence)
                gains += 0 if start is None else booster.gains(trees)
            losses = booster.loss.of_rows(evidence[:, booster.n_train :], truth)
            return losses @ weights * booster.loss.unit**2, evidence, gains

        tasks = [(fold, mask) for mask in masks for fold in range(len(self._folds))]
        seconds = len(tasks) * shape.n_rounds * self._folds[0][0].truth.size * _TREE_SECONDS
        parts, fits = each(fit_fold, tasks, self._n_threads, seconds), []
        for first in range(0, len(parts), len(self._folds)):
            losses, evidence, gains = zip(*parts[first : first + len(self._folds)], strict=True)
            fits.append(_Fit(sum(losses), list(evidence), np.sum(gains, axis=0)))
        return fits

    def residuals(self, fit: _Fit) -> tuple[np.ndarray, np.ndarray]:
        """The bins of one feature of each column, and what the fit leaves unexplained, on a fold's rows."""
        booster, truth, _ = self._folds[0]
        every_truth = np.hstack([booster.truth, truth])
        residual = booster.loss.slope(fit.evidence[0], every_truth, np.ones(every_truth.shape[1])).residual
        return booster.bins[np.unique(booster.binner.column, return_index=True)[1]], residual
