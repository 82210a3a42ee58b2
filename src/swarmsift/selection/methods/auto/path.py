"""The nested subsets that a ranking gives under the constraints, and their scores so far."""

from collections.abc import Callable, Iterable

import numpy as np

from swarmsift.models.ranking import Ranking
from swarmsift.search import Constraints


class Prefixes:
    """Step i is the included bits and the ranking's first i bits, leaving out those that do not fit."""

    def __init__(
        self,
        constraints: Constraints,
        evaluate: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
        ranking: Ranking,
    ) -> None:
        self.constraints, self._evaluate, self.ranking = constraints, evaluate, ranking
        self._bits = _fitting(constraints, ranking.bits)
        pinned = constraints.widths[constraints.include].sum()
        self._sizes = pinned + np.r_[0, constraints.widths[self._bits].cumsum()]
        # A path that ends below min_features still has its last step, which is repaired.
        self._first = min(int(np.searchsorted(self._sizes, constraints.min_features)), len(self._bits))
        self._visited: set[int] = set()
        self.masks = np.zeros((0, constraints.n_bits), bool)
        self.scores = np.zeros(0)

    @property
    def sizes(self) -> np.ndarray:
        return self.constraints.sizes(self.masks)

    @property
    def largest(self) -> int:
        return int(self._sizes[-1])

    def mask_near(self, size: float) -> np.ndarray:
        """The first step that has this many columns, or else the last."""
        mask = self.constraints.include.copy()
        mask[self._bits[: self._step(size)]] = True
        return mask

    def _step(self, size: float) -> int:
        return min(max(int(self._sizes.searchsorted(max(round(size), 1))), self._first), len(self._bits))

    def visit(self, sizes: Iterable[float]) -> None:
        """Score the steps nearest to these numbers of columns, in the order given."""
        steps = [step for step in dict.fromkeys(map(self._step, sizes)) if step not in self._visited]
        if steps:
            self._visited.update(steps)
            masks, scores = self._evaluate(np.array([self.mask_near(size) for size in self._sizes[steps]]))
            self.masks = np.vstack([self.masks, masks[np.isfinite(scores)]])
            self.scores = np.r_[self.scores, scores[np.isfinite(scores)]]


def _fitting(constraints: Constraints, ranking: np.ndarray) -> np.ndarray:
    limits = constraints.limits
    if not limits.has_costs and not limits.has_groups:
        return ranking[: limits.most]
    room, money, taken = limits.most, limits.max_cost, []
    for bit, width, cost in zip(
        ranking, constraints.widths[ranking], constraints.costs[ranking], strict=True
    ):
        if width <= room and cost <= money:
            room, money = room - width, money - cost
            taken.append(bit)
    return np.array(taken, int)


def by_value_for_money(constraints: Constraints, ranking: np.ndarray) -> np.ndarray:
    """The ranking with cheap bits moved up, taking a bit's value to fall with the root of its rank."""
    price = constraints.costs[ranking] * np.sqrt(np.arange(1, len(ranking) + 1))
    return ranking[np.argsort(price, kind="stable")]
