"""A swarm's memory, and the velocity rule of particle swarm optimisation."""

from dataclasses import dataclass

import numpy as np
from numpy import float32 as single

from swarmsift.search.batches import Mask, Scores
from swarmsift.search.compiled import compiled
from swarmsift.search.operators.initialisation import PopulationStrategy
from swarmsift.search.operators.transfer import TRANSFERS, transfer_bits
from swarmsift.search.operators.variation import uniform
from swarmsift.search.strategy import added_after_format_1, choice, count, number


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
        self.stalls += 1
        if _keep_bests(positions, scores, self.p, self.p_scores) > self.g_score:
            self.lead_from_positions()
            self.stalls = 0


@compiled
def _keep_bests(x: np.ndarray, scores: Scores, p: np.ndarray, p_scores: Scores) -> float:
    """Returns the highest of `scores`."""
    top = -np.inf
    for particle in range(len(x)):
        if scores[particle] > top:
            top = scores[particle]
        if scores[particle] > p_scores[particle]:
            p_scores[particle] = scores[particle]
            for bit in range(x.shape[1]):
                p[particle, bit] = x[particle, bit]
    return top


@dataclass(kw_only=True)
class VelocityRule:
    """The settings and the velocity rule of Kennedy and Eberhart's swarm."""

    swarm_size: int = count(20)
    inertia: float = number(1.0)
    cognitive: float = number(2.0)
    social: float = number(2.0)
    max_velocity: float = number(6.0)

    def accelerate(
        self, v: np.ndarray, x: np.ndarray, p: np.ndarray, g: np.ndarray, rng: np.random.Generator
    ) -> None:
        """v <- clip(w v + c1 U (p - x) + c2 U (g - x)), in place. Each particle may have its own g."""
        settings = self.inertia, self.cognitive, self.social, self.max_velocity
        _accelerate(v, x, p, g[None] if g.ndim == 1 else g, uniform((2, *v.shape), rng), *settings)


@dataclass(kw_only=True)
class ConstrictedRule(VelocityRule):
    """The coefficients with which a swarm of real positions settles."""

    inertia: float = number(0.7298)
    cognitive: float = number(1.49618)
    social: float = number(1.49618)


@dataclass(kw_only=True)
class BinarySwarmStrategy(VelocityRule, PopulationStrategy):
    """A swarm of masks. `transfer` turns its velocities into bits: "s1" to "s4", or "v1" to "v4".

    A V-shaped function flips bits for as long as they have speed, so it needs a low `inertia`, such as 0.4.
    """

    transfer: str = added_after_format_1(choice("s2", *(name for name in TRANSFERS if name != "s2")))

    def fly(self, v: np.ndarray, x: Mask, p: Mask, g: Mask, rng: np.random.Generator) -> Mask:
        """One step of binary PSO, which changes `v` in place: the masks to score next."""
        self.accelerate(v, x, p, g, rng)
        return transfer_bits(self.transfer, v, x, rng)


@compiled
def _accelerate(
    v: np.ndarray,
    x: np.ndarray,
    p: np.ndarray,
    g: np.ndarray,
    draws: np.ndarray,
    inertia: float,
    cognitive: float,
    social: float,
    max_velocity: float,
) -> None:
    w, c1, c2, most = single(inertia), single(cognitive), single(social), single(max_velocity)
    for particle in range(len(v)):
        leader = particle if len(g) > 1 else 0
        for bit in range(v.shape[1]):
            here = single(x[particle, bit])
            speed = w * v[particle, bit]
            speed += draws[0, particle, bit] * (single(p[particle, bit]) - here) * c1
            speed += draws[1, particle, bit] * (single(g[leader, bit]) - here) * c2
            v[particle, bit] = most if speed > most else -most if speed < -most else speed


def real_positions(masks: Mask, threshold: float, rng: np.random.Generator) -> np.ndarray:
    """Coordinates that are uniform above the threshold where a bit is set, and below it elsewhere."""
    draws = uniform(masks.shape, rng)
    return np.where(masks, 1 - draws * (1 - threshold), draws * threshold)


@compiled
def follow_repairs(positions: np.ndarray, masks: Mask, threshold: float) -> None:
    """Move the coordinates that the constraints overruled to the middle of their side, in place."""
    unset, set_ = single(threshold / 2), single((threshold + 1) / 2)
    for particle in range(len(positions)):
        for bit in range(positions.shape[1]):
            place, is_set = positions[particle, bit], masks[particle, bit]
            positions[particle, bit] = (
                place if (place > single(threshold)) == is_set else set_ if is_set else unset
            )
