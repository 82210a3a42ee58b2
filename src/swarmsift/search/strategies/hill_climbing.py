"""Steepest-ascent hill climbing with random restarts."""

import math
from dataclasses import dataclass

import numpy as np

from swarmsift.search.operators.local import climb, random_start
from swarmsift.search.space import Space
from swarmsift.search.strategy import Steps, Strategy, added_after_format_1, count


@dataclass(kw_only=True)
class HillClimbing(Strategy):
    """Takes the best strictly better neighbour, and starts afresh when there is none.

    `climbs=None` climbs until `max_evals` is spent, or five times without one (our choice). `iterations`
    limits the looks at all neighbours instead, over however many climbs.
    """

    climbs: int | None = count(None)
    iterations: int | None = added_after_format_1(count(None, least=0))

    def search(self, space: Space, rng: np.random.Generator) -> Steps:
        climbs, looks_left = self.climbs, math.inf
        if self.iterations is not None:
            climbs, looks_left = climbs or max(1, self.iterations), self.iterations
        for _ in space.iterations(climbs, 5):
            mask, score = yield from random_start(space, rng)
            _, _, steps = yield from climb(mask, score, space.limits, rng, max_steps=looks_left)
            if (looks_left := looks_left - steps - 1) <= 0:  # a climb's last look finds nothing
                return
