"""Fitting a linear model under a ridge penalty, and tuning that penalty.

The features are turned to their principal axes. There the loss's Hessian is nearly diagonal, so conjugate
gradients need few steps, and a wide table has no more axes than rows.
"""

from typing import NamedTuple

import numpy as np

from swarmsift.models.losses import Loss

_TUNING_ROUNDS, _STEPS_PER_ROUND, _MOST_STEPS = 2, 3, 300
# Beyond so many rows the coefficients are known more closely, and a tuned fit's tolerance shrinks in step.
_TOLERANT_ROWS = 2000
_TUNING_ROWS, _BLOCK_CELLS = 5000, 2**20
# Tried in units of an axis's mean sum of squares.
_PENALTIES = np.geomspace(1e-5, 1e2, 22)
# Tuning never penalises a log loss less, since separable classes would have no finite answer.
LEAST_PENALTY = 0.3


class Solution(NamedTuple):
    """`coefficients` is (lines, features). `penalty` weighs half their squares against the summed loss."""

    coefficients: np.ndarray
    intercept: np.ndarray
    penalty: float


def solve(
    features: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    loss: Loss,
    penalty: float | None = None,
) -> Solution:
    """`features` is (features, rows), and `weights` have a mean of 1. A `penalty` of None is tuned."""
    axes = _Axes(features, weights)
    tuned_tolerance = loss.tuned_tolerance * min(1, _TOLERANT_ROWS / len(weights))
    fit = _Fit(axes, truth, weights, loss, tuned_tolerance if penalty is None else loss.tolerance)
    if penalty is None:
        # The best penalty of a least-squares fit to the residuals, carried over by the loss's curvature.
        plain = _best_by_leave_one_out(axes, fit.slope.residual, weights)
        least = 0 if loss.is_quadratic else LEAST_PENALTY
        for _ in range(_TUNING_ROUNDS):
            fit.descend(max(plain * fit.slope.curvature(), least), _STEPS_PER_ROUND)
        penalty = max(plain * fit.slope.curvature(), least)
    fit.descend(penalty, _MOST_STEPS)
    coefficients = axes.coefficients(fit.weights_of_axes[:, :-1])
    return Solution(coefficients, fit.weights_of_axes[:, -1] - coefficients @ axes.means, penalty)


class _Axes:
    """The features' principal axes, and a last one for the intercept. A long table is never copied.

    `spread` is the weighted sum of squares along each.
    """

    def __init__(self, features: np.ndarray, weights: np.ndarray) -> None:
        self.means, root = features @ weights / len(weights), np.sqrt(weights)
        # A wide table's axes are held as sums of its centred rows.
        self._centred = features - self.means[:, None] if len(features) > len(weights) else None
        if self._centred is not None:
            between_rows = self._centred.T @ self._centred
            products = root[:, None] * between_rows * root
        else:
            products, step = np.zeros((len(features),) * 2), max(1000, _BLOCK_CELLS // len(features))
            for start in range(0, len(weights), step):
                block = (features[:, start : start + step] - self.means[:, None]) * root[start : start + step]
                products += block @ block.T
        spread, vectors = np.linalg.eigh(products)
        kept = spread > 1e-10 * spread[-1]
        self.spread, self._directions = spread[kept], vectors[:, kept].T
        # The rows' positions along the axes are `_turn @ _rows + _offset`.
        if self._centred is not None:
            self._directions = self._directions * root / np.sqrt(self.spread)[:, None]
            self._rows, self._turn = self._directions @ between_rows, np.eye(kept.sum() + 1, kept.sum())
            self._offset = np.append(np.zeros(kept.sum()), 1)
        else:
            self._rows, self._turn = features, np.vstack([self._directions, np.zeros(len(features))])
            self._offset = np.append(-self._directions @ self.means, 1)

    def coefficients(self, weights_of_axes: np.ndarray) -> np.ndarray:
        along = weights_of_axes @ self._directions
        return along if self._centred is None else along @ self._centred.T

    def positions(self, rows: slice) -> np.ndarray:
        return self._turn @ self._rows[:, rows] + self._offset[:, None]

    def evidence(self, weights_of_axes: np.ndarray) -> np.ndarray:
        return weights_of_axes @ self._turn @ self._rows + (weights_of_axes @ self._offset)[:, None]

    def products(self, lines: np.ndarray) -> np.ndarray:
        """Of (lines, rows) with each axis."""
        return lines @ self._rows.T @ self._turn.T + lines.sum(axis=1)[:, None] * self._offset


def _best_by_leave_one_out(axes: _Axes, residual: np.ndarray, weights: np.ndarray) -> float:
    if not len(axes.spread):
        return 1.0
    penalties, rows = _PENALTIES * axes.spread.mean(), slice(None, None, -(-len(weights) // _TUNING_ROWS))
    shrunk, design = 1 / (axes.spread + penalties[:, None]), axes.positions(rows)[:-1]
    kept = np.maximum(1 - (shrunk @ design**2 + 1 / len(weights)) * weights[rows], 1e-12)
    errors = np.zeros(len(penalties))
    for line, products in zip(residual[:, rows] / weights[rows], axes.products(residual), strict=True):
        errors += ((line - (shrunk * products[:-1]) @ design) / kept) ** 2 @ weights[rows]
    return float(penalties[errors.argmin()])


class _Fit:
    """The intercept is not penalised."""

    def __init__(
        self, axes: _Axes, truth: np.ndarray, weights: np.ndarray, loss: Loss, tolerance: float
    ) -> None:
        self._tolerance = tolerance
        self._axes, self._truth, self._weights, self._loss = axes, truth, weights, loss
        self._spread = np.append(axes.spread, len(weights))
        self.weights_of_axes = np.zeros((len(loss.start), len(self._spread)))
        self.weights_of_axes[:, -1] = loss.start
        self._evidence = np.repeat(loss.start[:, None], len(weights), axis=1)
        self.slope = loss.slope(self._evidence, truth, weights)

    def descend(self, penalty: float, n_steps: int) -> None:
        ridge = np.append(np.full(len(self._spread) - 1, penalty), 0)
        scale = 1 / (self._spread * self.slope.curvature() + ridge + 1e-12)
        direction, last = 0 * self.weights_of_axes, None
        for _ in range(n_steps):
            position = self.weights_of_axes
            downhill = self._axes.products(self.slope.residual) - ridge * position
            scaled = downhill * scale
            size = np.vdot(downhill, scaled)
            if size <= self._tolerance * (self.slope.value + 1e-9):
                return
            # Polak and Ribière's share of the last direction.
            kept = 0.0 if last is None else max(0.0, (size - np.vdot(downhill, last[0])) / last[1])
            direction, last = scaled + kept * direction, (scaled, size)
            change = self._axes.evidence(direction)
            bend = self.slope.bend(change) + np.vdot(direction * ridge, direction)
            if not bend > 0:
                return
            step, before = (
                np.vdot(downhill, direction) / bend,
                self.slope.value + np.vdot(position * ridge, position) / 2,
            )
            for _ in range(20):
                moved, evidence = position + step * direction, self._evidence + step * change
                slope = self._loss.slope(evidence, self._truth, self._weights)
                if slope.value + np.vdot(moved * ridge, moved) / 2 <= before:
                    break
                step /= 2
            else:
                return
            self.weights_of_axes, self._evidence, self.slope = moved, evidence, slope
