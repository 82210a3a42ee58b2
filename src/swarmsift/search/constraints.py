"""Which subsets may be returned: size bounds, fixed bits and a cost cap."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmsift.search.batches import Flips, Indices, Mask, Subsets
from swarmsift.search.checks import check_number
from swarmsift.search.limits import Limits, totals


class Constraints:
    """The feasible subsets of `n_bits` bits.

    `widths[j]` is the number of columns that bit j stands for (a feature group is one bit), and the size
    bounds count columns. Loose bounds are clamped; impossible ones raise ValueError.

    `free` lists the bits left to decide, and `limits` is what remains of the bounds for them. Strategies
    search only those bits, so none of them needs to know of `include` and `exclude`.
    """

    def __init__(
        self,
        n_bits: int,
        min_features: int | None = 1,
        max_features: int | None = None,
        include: Iterable[int] | None = (),
        exclude: Iterable[int] | None = (),
        costs: ArrayLike | None = None,
        max_cost: float | None = None,
        widths: ArrayLike | None = None,
    ) -> None:
        check_number("n_bits", n_bits, 1, whole=True)
        self.n_bits = int(n_bits)
        self.widths = self._per_bit("widths", widths, 1).astype(np.int64)
        self.n_columns = int(self.widths.sum())
        self.include = self._bit_set("include", include)
        self.exclude = self._bit_set("exclude", exclude)
        if (both := np.flatnonzero(self.include & self.exclude)).size:
            raise ValueError(f"Feature {both[0]} is in both include and exclude; take it out of one.")
        self._set_bounds(1 if min_features is None else min_features, max_features)
        self._set_costs(costs, max_cost)

        pinned = int(self.widths[self.include].sum())
        room = self.max_features - pinned
        money = self._cost_cap - self.costs[self.include].sum()
        self.free: Indices = np.flatnonzero(
            ~self.include & ~self.exclude & (self.widths <= room) & (self.costs <= money)
        )
        least = max(0, self.min_features - pinned)
        self.limits = Limits(self.widths[self.free], least, room, self.costs[self.free], money)
        self._all_free = len(self.free) == self.n_bits
        if self.limits.anchor is None:
            cap = "" if max_cost is None else f" and costs at most {max_cost:g}"
            raise ValueError(
                f"No subset has from {self.min_features} to {self.max_features} columns{cap}; "
                f"loosen min_features, max_features{' or max_cost' if cap else ' or the feature groups'}."
            )

    def _per_bit(self, name: str, values: ArrayLike | None, least: int) -> NDArray[np.float64]:
        if values is None:
            return np.full(self.n_bits, float(least))
        array = np.asarray(values, dtype=float)
        if array.shape != (self.n_bits,) or not (np.isfinite(array) & (array >= least)).all():
            raise ValueError(
                f"{name} must be {self.n_bits} finite numbers of at least {least}, one per feature."
            )
        return array

    def _bit_set(self, name: str, bits: Iterable[int] | None) -> Mask:
        mask = np.zeros(self.n_bits, dtype=bool)
        for bit in () if bits is None else bits:
            if isinstance(bit, bool | np.bool_):
                raise ValueError(f"{name} takes indices, not a mask; pass np.flatnonzero(mask).")
            check_number(f"Each index in {name}", bit, 0, self.n_bits - 1, whole=True)
            mask[int(bit)] = True
        return mask

    def _set_bounds(self, least: int, most: int | None) -> None:
        check_number("min_features", least, whole=True)
        available = int(self.widths[~self.exclude].sum())
        if most is not None:
            check_number("max_features", most, min(least, 1), whole=True)
            if least > most:
                raise ValueError(f"min_features={least} is above max_features={most}; lower the first.")
        if least > available:
            raise ValueError(f"min_features={least}, but only {available} columns can be chosen; lower it.")
        self.min_features = int(least)
        self.max_features = available if most is None else min(int(most), available)
        if (pinned := self.widths[self.include].sum()) > self.max_features:
            raise ValueError(f"include names {pinned} columns but max_features={most}; raise max_features.")

    def _set_costs(self, costs: ArrayLike | None, max_cost: float | None) -> None:
        self.costs = self._per_bit("costs", costs, 0)
        self.max_cost = max_cost
        self._cost_cap = math.inf
        if max_cost is None:
            return
        if costs is None:
            raise ValueError("max_cost needs costs: give one cost per feature.")
        check_number("max_cost", max_cost)
        self._cost_cap = max_cost * (1 + 1e-12)  # so that 0.1 + 0.2 fits under 0.3
        if (spent := self.costs[self.include].sum()) > self._cost_cap:
            raise ValueError(f"The included features cost {spent:g}, above max_cost={max_cost:g}; raise it.")

    def sizes(self, batch: Subsets) -> NDArray[np.int64]:
        """The number of columns in each subset."""
        return totals(batch, self.widths)

    def feasible(self, masks: Mask) -> Mask:
        """Whether each row of `masks` may be returned."""
        masks = np.asarray(masks, dtype=bool)
        part = self.restrict(masks)
        return self.limits.feasible(part) & (self.expand(part) == masks).all(axis=-1)

    def feasible_flips(self, flips: Flips) -> Mask:
        """Whether each row may be returned, without building the masks."""
        misplaced = np.r_[np.where(self.expand(self.restrict(flips.parent)) == flips.parent, 1, -1), 0]
        misplaced[self.free] = 0
        n_misplaced = (misplaced < 0).sum() + misplaced[flips.bits].sum(axis=1)
        sizes = self.sizes(flips)
        affordable = totals(flips, self.costs) <= self._cost_cap
        return (n_misplaced == 0) & (sizes >= self.min_features) & (sizes <= self.max_features) & affordable

    def repair(self, masks: Mask, rng: np.random.Generator, prefer: Mask | None = None) -> Mask:
        """Feasible masks close to `masks`; feasible rows come back unchanged. See `Limits.repair`."""
        part = self.restrict(np.asarray(masks, dtype=bool))
        return self.expand(self.limits.repair(part, rng, None if prefer is None else self.restrict(prefer)))

    def restrict(self, masks: Mask) -> Mask:
        """The free bits of whole masks."""
        return masks if self._all_free else masks[..., self.free]

    def expand(self, masks: Mask) -> Mask:
        """Whole masks from their free bits."""
        if self._all_free:
            return masks
        whole = np.tile(self.include, (*masks.shape[:-1], 1))
        whole[..., self.free] = masks
        return whole

    def expand_batch(self, batch: Subsets) -> Subsets:
        if self._all_free:
            return batch
        if not isinstance(batch, Flips):
            return self.expand(batch)
        return Flips(self.expand(batch.parent), np.where(batch.bits < 0, -1, self.free[batch.bits]))
