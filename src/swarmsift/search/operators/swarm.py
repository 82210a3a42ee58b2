"""A swarm's memory, and the velocity rule of particle swarm optimisation."""

from dataclasses import dataclass

import numpy as np

from swarmsift.search.batches import Mask, Scores
from swarmsift.search.operators.initialisation import PopulationStrategy
from swarmsift.search.operators.variation import uniform
from swarmsift.search.strategy import count, number


class Swarm:
    """Positions `x` (bits or reals), velocities `v`, personal bests `p` and the global best `g`."""

    def __init__(self, positions: np.ndarray, scores: Scores) -> None:
        self.x, self.scores = positions, scores
        self.v = np.zeros(positions.shape, dtype=np.float32)
        self.p, self.p_scores = positions.copy(), scores.copy()
        self.stalls = 0  # iterations in a row that did not improve g
        self.lead_from_positions()

    def lead_from_positions(self) -> None:
        leader = self.scores.argmax()
        self.g, self.g_score = self.x[leader].copy(), self.scores[leader]

    def land(self, positions: np.ndarray, scores: Scores) -> None:
        """Take the new positions. Only a strictly higher score replaces p or g."""
        self.x, self.scores = positions, scores
        if len(better := (scores > self.p_scores).nonzero()[0]):
            self.p[better], self.p_scores[better] = positions.take(better, 0), scores[better]
        self.stalls += 1
        if scores[scores.argmax()] > self.g_score:
            self.lead_from_positions()
            self.stalls = 0


@dataclass(kw_only=True)
class VelocityStrategy(PopulationStrategy):
    """The settings and the velocity rule of Kennedy and Eberhart's swarm."""

    swarm_size: int = count(20)
    inertia: float = number(1.0)
    cognitive: float = number(2.0)
    social: float = number(2.0)
    max_velocity: float = number(6.0)

    def accelerate(
        self, v: np.ndarray, x: np.ndarray, p: np.ndarray, g: np.ndarray, rng: np.random.Generator
    ) -> None:
        """v <- clip(w v + c1 U (p - x) + c2 U (g - x)), in place."""
        if self.inertia != 1:
            v *= self.inertia
        x = x.astype(np.float32, copy=False)
        for best, weight in ((p, self.cognitive), (g, self.social)):
            pull = uniform(v.shape, rng)
            pull *= best.astype(np.float32, copy=False) - x
            pull *= weight
            v += pull
        v.clip(-self.max_velocity, self.max_velocity, out=v)

    def fly(self, swarm: Swarm, rng: np.random.Generator) -> Mask:
        """One step of binary PSO: the masks to score next."""
        self.accelerate(swarm.v, swarm.x, swarm.p, swarm.g, rng)
        return sample_bits(swarm.v, rng)


def sample_bits(velocities: np.ndarray, rng: np.random.Generator) -> Mask:
    """Set each bit with probability 1 / (1 + exp(-v)), written with tanh, which cannot overflow."""
    return 2 * uniform(velocities.shape, rng) - 1 < np.tanh(velocities * 0.5)


def real_positions(masks: Mask, threshold: float, rng: np.random.Generator) -> np.ndarray:
    """Coordinates that are uniform above the threshold where a bit is set, and below it elsewhere."""
    draws = uniform(masks.shape, rng)
    return np.where(masks, 1 - draws * (1 - threshold), draws * threshold)


def follow_repairs(positions: np.ndarray, masks: Mask, threshold: float) -> np.ndarray:
    """Move the coordinates that the constraints overruled to the middle of their side, in place."""
    overruled = (positions > threshold) != masks
    if np.count_nonzero(overruled):
        positions[overruled] = (threshold + masks[overruled]) / 2
    return positions
