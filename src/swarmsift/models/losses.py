"""What a model that adds up evidence minimises, for each kind of target."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from swarmsift.data import Target
from swarmsift.data.target import Output
from swarmsift.models.evidence import as_output


class Slope(NamedTuple):
    """A loss near some evidence.

    Attributes:
        residual: (lines, rows), minus its gradient.
        bend: Its second derivative along a change of the evidence.
        curvature: That of one line and one row, on average.
    """

    value: float
    residual: np.ndarray
    bend: Callable[[np.ndarray], float]
    curvature: Callable[[], float]


@dataclass(frozen=True, eq=False)
class Loss:
    """Learnt from the training rows. Amounts are standardised, so that no constant depends on their unit.

    Attributes:
        start: Each line's evidence before any column is seen.
        codes: The classes that the lines stand for.
    """

    start: np.ndarray
    codes: np.ndarray
    n_classes: int = 0
    centre: float = 0.0
    unit: float = 1.0

    is_quadratic: ClassVar[bool] = False
    # The share of the loss that a fit may leave ungained.
    tolerance: ClassVar[float] = 1e-7
    # The same under a tuned penalty. That is one of a coarse grid, so a closer fit would be no truer.
    tuned_tolerance: ClassVar[float] = 1e-5

    @classmethod
    def fit(cls, target: Target, weights: np.ndarray | None) -> Self:
        raise NotImplementedError

    def truth(self, target: Target) -> np.ndarray:
        """The target as `of_rows` and `slope` read it."""
        raise NotImplementedError

    def of_rows(self, evidence: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Each row's loss."""
        raise NotImplementedError

    def slope(self, evidence: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Slope:
        raise NotImplementedError

    def output(self, evidence: np.ndarray, output: Output) -> np.ndarray:
        return as_output(self.centre + self.unit * evidence.astype(float), output, self.codes, self.n_classes)


class SquaredError(Loss):
    is_quadratic = True

    @classmethod
    def fit(cls, target: Target, weights: np.ndarray | None) -> Self:
        centre = float(np.average(target.values, weights=weights))
        unit = float(np.sqrt(np.average((target.values - centre) ** 2, weights=weights)))
        return cls(np.zeros(1), np.empty(0, np.int64), 0, centre, unit or 1.0)

    def truth(self, target: Target) -> np.ndarray:
        return ((target.values - self.centre) / self.unit)[None]

    def of_rows(self, evidence: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return (evidence[0] - truth[0]) ** 2 / 2

    def slope(self, evidence: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Slope:
        value = float(self.of_rows(evidence, truth) @ weights)
        return Slope(
            value, (truth - evidence) * weights, lambda change: float(change[0] ** 2 @ weights), lambda: 1.0
        )


class LogLoss(Loss):
    @classmethod
    def fit(cls, target: Target, weights: np.ndarray | None) -> Self:
        codes = np.unique(target.values)
        log_counts = np.log(np.bincount(target.values, weights)[codes])
        start = np.diff(log_counts) if len(codes) == 2 else log_counts - log_counts.mean()
        return cls(start, codes, target.n_classes)

    def truth(self, target: Target) -> np.ndarray:
        return (target.values == self.codes[-len(self.start) :, None]).astype(float)

    def of_rows(self, evidence: np.ndarray, truth: np.ndarray) -> np.ndarray:
        losses = _log_total_and_proba(evidence)[0] - _over_lines(evidence * truth)
        # A class that the training rows lack costs every subset the same.
        return losses if len(evidence) == 1 else losses * truth.any(axis=0)

    def slope(self, evidence: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Slope:
        log_total, proba = _log_total_and_proba(evidence)

        def bend(change: np.ndarray) -> float:
            moved = proba * change
            return float((_over_lines(moved * change) - _over_lines(moved) ** 2) @ weights)

        def curvature() -> float:
            return float(((proba - proba * proba) @ weights).mean() / len(weights))

        value = float((log_total - _over_lines(evidence * truth)) @ weights)
        return Slope(value, (truth - proba) * weights, bend, curvature)


class PartialLikelihood(Loss):
    """Cox's, with Breslow's handling of tied times."""

    tolerance = tuned_tolerance = 1e-14

    @classmethod
    def fit(cls, target: Target, weights: np.ndarray | None) -> Self:
        return cls(np.zeros(1), np.empty(0, np.int64))

    def truth(self, target: Target) -> np.ndarray:
        """The rank of each row's time, and its event."""
        return np.array([np.unique(target.values[:, 0], return_inverse=True)[1], target.strata])

    def slope(self, evidence: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Slope:
        (rank, event), log_risk = truth, evidence[0] - evidence[0].max()
        risk, events = np.exp(np.maximum(log_risk, -300)) * weights, event * weights

        def at_risk(amounts: np.ndarray) -> np.ndarray:
            return np.bincount(rank, amounts)[::-1].cumsum()[::-1]

        total, n_events = at_risk(risk), np.bincount(rank, events)
        expected = risk * (n_events / total).cumsum()[rank]

        def bend(change: np.ndarray) -> float:
            return float(expected @ change[0] ** 2 - n_events @ (at_risk(risk * change[0]) / total) ** 2)

        value = float(n_events @ np.log(total) - events @ log_risk)
        return Slope(value, (events - expected)[None], bend, events.mean)


def _over_lines(values: np.ndarray) -> np.ndarray:
    """Their sum. On a small table, a call that is spared counts."""
    return values[0] if len(values) == 1 else np.add.reduce(values)


def _log_total_and_proba(evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of each row's total odds, and the lines' probabilities. One line stands against a line of 0."""
    top = np.maximum(evidence[0], 0) if len(evidence) == 1 else evidence.max(axis=0)
    odds = np.exp(evidence - top)
    total = odds[0] + np.exp(-top) if len(evidence) == 1 else odds.sum(axis=0)
    return top + np.log(total), odds / total


LOSSES: dict[str, type[Loss]] = {
    "classification": LogLoss,
    "regression": SquaredError,
    "survival": PartialLikelihood,
}


def loss_for(target: Target, weights: np.ndarray | None) -> Loss:
    return LOSSES[target.task].fit(target, weights)
