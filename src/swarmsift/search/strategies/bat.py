"""The bat algorithm of BANB."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from swarmsift.search.operators.initialisation import PopulationStrategy
from swarmsift.search.operators.variation import pick
from swarmsift.search.space import Space
from swarmsift.search.strategy import Steps, count, number, share


@dataclass(kw_only=True)
class Bat(PopulationStrategy):
    """Bats fly toward the best subset and try local walks whose length follows their loudness.

    Pallavi and Jayakumari (2015), "Hybridized Metaheuristic Algorithm for Feature Selection Guided with Naive
    Bayes Classifier", after Taha, Mustapha and Chen (2013) and Yang (2010). With naive Bayes as the model and
    its size penalty of 0.1, this is BANB. Defaults are the 2015 paper's; `max_velocity` is d / 3 and
    `max_loudness` d / 5, rounded up.

    Our readings: 250 iterations; velocity follows the difference in size from the best; a bat that is faster
    than its distance from the best lands on it and flips the surplus; a walk is accepted when it beats the
    best; the mean loudness is taken once per iteration, which makes the iteration one batch.
    """

    swarm_size: int = count(5)
    min_frequency: float = number(3.0)
    max_frequency: float = number(10.0)
    max_velocity: int | None = count(None)
    min_loudness: float = number(1.0)
    max_loudness: float | None = number(None)
    loudness_decay: float = share(0.6)
    pulse_rate: float = share(0.2)
    pulse_growth: float = number(0.6)
    default_size_penalty: ClassVar[float] = 0.1

    def search(self, space: Space, rng: np.random.Generator) -> Steps:
        size, n_bits = self.swarm_size, space.n_bits
        fastest = self.max_velocity or max(1, n_bits // 3)
        loudest = max(self.min_loudness, self.max_loudness or math.ceil(n_bits / 5))
        longest, band = min(loudest, n_bits), self.max_frequency - self.min_frequency
        # Lists and loops, since on five bats they are quicker than calls to NumPy.
        velocities, loudness, pulse = [1] * size, [float(loudest)] * size, [self.pulse_rate] * size
        mean_loudness = _mean(loudness)
        # The bits that may flip: a row for each bat's flight, for its own walk, and for its walk from g.
        pools = np.ones((3 * size, n_bits), dtype=bool)
        apart = pools[:size]
        masks, scores = yield self.first_masks(size, n_bits, rng)
        x, g, g_score = masks.copy(), masks[scores.argmax()].copy(), scores.max()
        g_size = int(g.sum())
        for t, _ in enumerate(space.iterations(self.iterations, 250), start=1):
            pitches, own_walks, best_walks, pulses, chances = rng.random((5, size)).tolist()
            np.not_equal(x, g, apart)
            sizes, distances, counts = np.add.reduce(x, 1).tolist(), np.add.reduce(apart, 1).tolist(), []
            for bat in range(size):
                frequency = self.min_frequency + band * pitches[bat]
                v = velocities[bat] = _whole(velocities[bat] + (g_size - sizes[bat]) * frequency, 1, fastest)
                if v > distances[bat]:
                    x[bat], apart[bat], v = g, True, min(v - distances[bat], n_bits)
                counts.append(v)
            counts += [
                _whole(draw * mean_loudness, self.min_loudness, longest) for draw in own_walks + best_walks
            ]
            flips = pick(pools, counts, rng)
            x ^= flips[:size]
            near_best = [bat for bat in range(size) if pulses[bat] > pulse[bat]]
            walks = x ^ flips[size:-size], g ^ flips[-size:].take(near_best, 0)
            masks, scores = yield np.concatenate([x, *walks])

            x = masks[:size].copy()
            if scores[scores.argmax()] <= g_score:
                continue
            rows = list(range(size))
            for bat in range(size):
                walk = size + bat
                if bat in near_best and scores[rival := 2 * size + near_best.index(bat)] > scores[walk]:
                    walk = rival
                if chances[bat] < loudness[bat] and scores[walk] > g_score:
                    rows[bat], x[bat] = walk, masks[walk]
                    loudness[bat] = max(self.min_loudness, self.loudness_decay * loudness[bat])
                    pulse[bat] = self.pulse_rate * (1 - math.exp(-self.pulse_growth * t))
            mean_loudness = _mean(loudness)
            if scores[leader := rows[scores[rows].argmax()]] > g_score:
                g, g_score, g_size = masks[leader], scores[leader], int(masks[leader].sum())


def _mean(values: list[float]) -> float:
    """Summed by NumPy, since the rounding of `sum` depends on the version of Python."""
    return float(np.add.reduce(values)) / len(values)


def _whole(value: float, low: float, high: float) -> int:
    """Round halves up, then clip."""
    whole: float = math.floor(value + 0.5)
    whole = low if whole < low else whole
    return int(high if whole > high else whole)
