"""A simple genetic algorithm that follows Weka's GeneticSearch."""

import math
from dataclasses import dataclass

import numpy as np

from swarmsift.search.batches import Mask, Scores
from swarmsift.search.operators.initialisation import PopulationStrategy
from swarmsift.search.operators.variation import cross, mutate
from swarmsift.search.space import Space
from swarmsift.search.strategy import Steps, count, share


@dataclass(kw_only=True)
class Genetic(PopulationStrategy):
    """Roulette selection on linearly scaled scores, one-point crossover, and two copies of the best kept.

    The rules and defaults are those of Weka's GeneticSearch (20 individuals, 20 generations), after Goldberg
    (1989). It ends early when all scores are equal. Our readings: failed subsets stay out of the
    roulette, and an odd population drops the last child.
    """

    population_size: int = count(20, least=3)
    crossover: float = share(0.6)
    mutation: float = share(0.033)

    def random_masks(self, size: int, n_bits: int, rng: np.random.Generator) -> Mask:
        masks = np.zeros((size, n_bits), dtype=bool)
        for mask, draws in zip(masks, rng.integers(1, n_bits + 1, size), strict=True):
            mask[rng.integers(n_bits, size=draws)] = True
        return masks

    def search(self, space: Space, rng: np.random.Generator) -> Steps:
        size, n_bits = self.population_size, space.n_bits
        n_pairs = (size - 1) // 2
        positions = np.arange(n_bits)
        masks, scores = yield self.first_masks(size, n_bits, rng)
        for _ in space.iterations(self.iterations, 20):
            elite = scores.argmax()
            if len(tied := (scores == scores[elite]).nonzero()[0]) == size:
                return
            if len(tied) > 1:
                elite = tied[space.limits.sizes(masks.take(tied, 0)).argmin()]
            draws = rng.random((5, n_pairs))
            wheel = roulette_weights(scores).cumsum()
            mothers, fathers = wheel.searchsorted(draws[:2] * wheel[-1], side="right").tolist()
            places, chances, flips = draws[2:].tolist()
            cuts = [
                int(1 + place * (n_bits - 1)) if chance < self.crossover else 0
                for place, chance in zip(places, chances, strict=True)
            ]
            heads = positions < np.array(cuts)[:, None]
            children = mutate(
                cross(masks.take(mothers, 0), masks.take(fathers, 0), heads), self.mutation, rng
            )
            for pair in range(n_pairs):
                if mothers[pair] == fathers[pair]:  # one flip in one copy, and nothing else
                    children[pair::n_pairs] = masks[mothers[pair]]
                    children[pair, int(flips[pair] * n_bits)] ^= True
            masks, scores = yield np.concatenate([masks.take([elite, elite], 0), children[: size - 2]])


def roulette_weights(scores: Scores) -> Scores:
    """Goldberg's linear scaling: the best weighs twice the mean, unless the worst would then fall below 0.

    The common factor, the mean score, is left out; that makes the weights the same for scores of any range.
    """
    best, worst = scores.item(scores.argmax()), scores.item(scores.argmin())
    if best == worst:
        return np.ones(len(scores))
    if math.isfinite(best) and math.isfinite(worst):
        mean = scores.sum().item() / len(scores)
        return 1 + (scores - mean) / max(best - mean, mean - worst)
    weights, finite = (scores == best).astype(float), np.isfinite(scores)
    if len(np.unique(scores[finite])) > 1:
        weights[finite] = roulette_weights(scores[finite])
    return weights
