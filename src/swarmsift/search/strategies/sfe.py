"""SFE: simple, fast and efficient selection for wide tables."""

import math
from dataclasses import dataclass

import numpy as np

from swarmsift.search.batches import Indices, Mask
from swarmsift.search.compiled import compiled
from swarmsift.search.operators.local import random_start
from swarmsift.search.space import Space
from swarmsift.search.strategy import Steps, Strategy, count, share


@dataclass(kw_only=True)
class SFE(Strategy):
    """One subset sheds random features, many at first and few at the end, and gains one when it cannot shed.

    Ahadzadeh et al. (2023), "SFE: A Simple, Fast and Efficient Feature Selection Algorithm for
    High-Dimensional Data". The share of all features that a step clears falls linearly over the budget. Our
    readings: a tie is accepted; 6,000 steps without `max_evals`; a step that would go below `min_features`
    adds instead.
    """

    iterations: int | None = count(None, least=0)
    start_rate: float = share(0.3)
    end_rate: float = share(0.001)

    def search(self, space: Space, rng: np.random.Generator) -> Steps:
        mask, score = yield from random_start(space, rng)
        fewest = max(1, space.limits.min_bits)
        n_bits, start_rate, change = space.n_bits, self.start_rate, self.end_rate - self.start_rate
        order = np.empty(n_bits, np.intp)
        size = _list_bits(mask, order)
        for progress in space.iterations(self.iterations, 6000):
            trial, can_shed = mask.copy(), size > fewest
            if can_shed:
                draws = rng.random(math.ceil((start_rate + progress * change) * n_bits))
                can_shed = _shed(trial, order, size, draws, fewest)
            if not can_shed and size < n_bits:
                trial[order.item(size + int(rng.random() * (n_bits - size)))] = True
            masks, scores = yield trial
            if (trial_score := scores.item()) >= score:
                mask, score = masks[0], trial_score
                size = _list_bits(mask, order)


@compiled
def _list_bits(mask: Mask, order: Indices) -> int:
    """List the set bits and then the others. Returns the number of the former."""
    size = 0
    for bit in range(len(mask)):
        size += mask[bit]
    next_set, next_unset = 0, size
    for bit in range(len(mask)):
        order[next_set if mask[bit] else next_unset] = bit
        next_set, next_unset = next_set + mask[bit], next_unset + (not mask[bit])
    return size


@compiled
def _shed(mask: Mask, order: Indices, size: int, draws: np.ndarray, fewest: int) -> bool:
    """Clear one of the set bits for each draw, unless fewer than `fewest` would be left."""
    left = size
    for draw in draws:
        bit = order[int(draw * size)]
        left -= mask[bit]
        mask[bit] = False
    if left < fewest:
        for place in range(size):
            mask[order[place]] = True
    return left >= fewest
