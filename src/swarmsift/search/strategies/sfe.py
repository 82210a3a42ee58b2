"""SFE: simple, fast and efficient selection for wide tables."""

import math
from dataclasses import dataclass

import numpy as np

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
        selected, others = mask.nonzero()[0], (~mask).nonzero()[0]
        for progress in space.iterations(self.iterations, 6000):
            trial, can_shed = mask.copy(), len(selected) > fewest
            if can_shed:
                rate = self.start_rate + progress * (self.end_rate - self.start_rate)
                draws = rng.random(math.ceil(rate * space.n_bits)) * float(len(selected))
                trial[selected[draws.astype(np.intp)]] = False
                can_shed = len(selected) - len(draws) >= fewest or int(np.count_nonzero(trial)) >= fewest
            if not can_shed:
                trial[selected] = True
                if len(others):
                    trial[others[int(rng.random() * len(others))]] = True
            masks, scores = yield trial
            if scores[0] >= score:
                mask, score = masks[0], scores[0]
                selected, others = mask.nonzero()[0], (~mask).nonzero()[0]
