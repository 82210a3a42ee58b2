"""PSO(4-2): mixed initialisation, and bests that prefer fewer features."""

from dataclasses import dataclass

import numpy as np

from swarmsift.search.batches import Mask, Scores
from swarmsift.search.compiled import compiled
from swarmsift.search.operators.swarm import VelocityStrategy, follow_repairs, real_positions
from swarmsift.search.operators.variation import of_sizes, uniform
from swarmsift.search.space import Space
from swarmsift.search.strategy import Steps, count, number, share


@dataclass(kw_only=True)
class PSO42(VelocityStrategy):
    """Real-valued PSO in which most particles start small, and an equal score with fewer features wins.

    Xue, Zhang and Browne (2014), "Particle swarm optimisation for feature selection in classification: Novel
    initialisation and updating mechanisms". The defaults (30 particles, 100 iterations) are those usually
    quoted for it; we could not check them against the paper. Our reading: a small start has at least one
    feature.
    """

    swarm_size: int = count(30)
    inertia: float = number(0.7298)
    cognitive: float = number(1.49618)
    social: float = number(1.49618)
    threshold: float = share(0.6)

    def random_masks(self, size: int, n_bits: int, rng: np.random.Generator) -> Mask:
        sizes = rng.integers((n_bits + 1) // 2, n_bits + 1, size)
        sizes[: 2 * size // 3] = max(1, n_bits // 10)
        return of_sizes(sizes, n_bits, rng)

    def search(self, space: Space, rng: np.random.Generator) -> Steps:
        masks, scores = yield self.first_masks(self.swarm_size, space.n_bits, rng)
        z = real_positions(masks, self.threshold, rng)
        v = self.max_velocity * (2 * uniform(z.shape, rng) - 1)
        p, p_scores, p_sizes = z.copy(), scores.copy(), space.limits.sizes(masks)
        leader = np.lexsort((p_sizes, -p_scores))[0]
        for _ in space.iterations(self.iterations, 100):
            self.accelerate(v, z, p, p[leader], rng)
            proposed = np.empty(z.shape, dtype=bool)
            _advance(z, v, self.threshold, proposed)
            masks, scores = yield proposed
            if masks is not proposed:
                follow_repairs(z, masks, self.threshold)
            leader = _keep_bests(z, scores, masks, space.limits.widths, p, p_scores, p_sizes, leader)


@compiled
def _advance(z: np.ndarray, v: np.ndarray, threshold: float, masks: Mask) -> None:
    zero, one = np.float32(0), np.float32(1)
    for particle in range(len(z)):
        for bit in range(z.shape[1]):
            place = z[particle, bit] + v[particle, bit]
            z[particle, bit] = place = zero if place < zero else one if place > one else place
            masks[particle, bit] = place > np.float32(threshold)


@compiled
def _keep_bests(
    z: np.ndarray,
    scores: Scores,
    masks: Mask,
    widths: np.ndarray,
    p: np.ndarray,
    p_scores: Scores,
    p_sizes: np.ndarray,
    leader: int,
) -> int:
    """Returns the particle whose best is now the swarm's."""
    for particle in range(len(z)):
        size = 0
        for bit in range(len(widths)):
            size += widths[bit] if masks[particle, bit] else 0
        merit = scores[particle], -size
        if merit > (p_scores[particle], -p_sizes[particle]):
            if merit > (p_scores[leader], -p_sizes[leader]):
                leader = particle
            p_scores[particle], p_sizes[particle] = scores[particle], size
            for bit in range(z.shape[1]):
                p[particle, bit] = z[particle, bit]
    return leader
