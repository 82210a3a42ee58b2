"""PSO(4-2): mixed initialisation, and bests that prefer fewer features."""

from dataclasses import dataclass

import numpy as np

from swarmsift.search.batches import Mask
from swarmsift.search.compiled import compiled
from swarmsift.search.operators.bests import UPDATES, SizedBests
from swarmsift.search.operators.initialisation import STARTS, PopulationStrategy
from swarmsift.search.operators.swarm import ConstrictedRule, follow_repairs, real_positions
from swarmsift.search.operators.variation import uniform
from swarmsift.search.space import Space
from swarmsift.search.strategy import Steps, added_after_format_1, choice, count, share


@dataclass(kw_only=True)
class PSO42(ConstrictedRule, PopulationStrategy):
    """Real-valued PSO in which most particles start small, and an equal score with fewer features wins.

    Xue, Zhang and Browne (2014), "Particle swarm optimisation for feature selection in classification: Novel
    initialisation and updating mechanisms". The defaults (30 particles, 100 iterations) are those usually
    quoted for it; we could not check them against the paper. Our reading: a small start has at least one
    feature.

    The paper's other variants are the `init` values "coins", "small" and "large", and the `update` values
    "score_only", "both" (no worse in score or size) and "compromise" (fewer features may cost under 5% of
    the score). Only its abstract was available, so their rules are our readings.
    """

    swarm_size: int = count(30)
    threshold: float = share(0.6)
    update: str = added_after_format_1(choice(*UPDATES))

    def random_masks(self, size: int, n_bits: int, rng: np.random.Generator) -> Mask:
        return STARTS["mixed"](size, n_bits, rng)

    def search(self, space: Space, rng: np.random.Generator) -> Steps:
        masks, scores = yield from self.populate(self.swarm_size, space, rng)
        z = real_positions(masks, self.threshold, rng)
        v = self.max_velocity * (2 * uniform(z.shape, rng) - 1)
        bests = SizedBests(self.update, z, scores, masks, space.limits.widths)
        for _ in space.iterations(self.iterations, 100):
            self.accelerate(v, z, bests.p, bests.g, rng)
            proposed = np.empty(z.shape, dtype=bool)
            _advance(z, v, self.threshold, proposed)
            masks, scores = yield proposed
            if masks is not proposed:
                follow_repairs(z, masks, self.threshold)
            bests.land(z, scores, masks)


@compiled
def _advance(z: np.ndarray, v: np.ndarray, threshold: float, masks: Mask) -> None:
    zero, one = np.float32(0), np.float32(1)
    for particle in range(len(z)):
        for bit in range(z.shape[1]):
            place = z[particle, bit] + v[particle, bit]
            z[particle, bit] = place = zero if place < zero else one if place > one else place
            masks[particle, bit] = place > np.float32(threshold)
