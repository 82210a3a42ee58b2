"""Random changes to whole populations of masks."""

import math

import numpy as np

from swarmsift.search.batches import Indices, Mask
from swarmsift.search.compiled import compiled


def round_half_up(value: float) -> int:
    return math.floor(value + 0.5)


def uniform(shape: int | tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Draws on [0, 1) in single precision, which halves the time and memory of wide swarms."""
    return rng.random(shape, np.float32)


def pick(pools: Mask, counts: Indices, rng: np.random.Generator) -> Mask:
    """For each row, `counts` random bits of its pool, or all of a smaller pool."""
    picked = np.empty(pools.shape, bool)
    _pick_lowest(rng.random(pools.shape), pools, counts, picked)
    return picked


@compiled
def _pick_lowest(draws: np.ndarray, pools: Mask, counts: Indices, picked: Mask) -> None:
    """Closes in on the bar that so many draws lie under. They are uniform, so a few guesses find it."""
    for row in range(len(draws)):
        low, n_low, high, n_high = 0.0, 0, 1.0, 0
        for bit in range(draws.shape[1]):
            n_high += pools[row, bit]
        while n_low < counts[row] < n_high:
            guess, under = low + (high - low) * (counts[row] - n_low) / (n_high - n_low), 0
            if not low < guess < high:  # equal draws
                break
            for bit in range(draws.shape[1]):
                under += pools[row, bit] & (draws[row, bit] < guess)
            if under <= counts[row]:
                low, n_low = guess, under
            else:
                high, n_high = guess, under
        bar = high if n_high <= counts[row] else low
        for bit in range(draws.shape[1]):
            picked[row, bit] = pools[row, bit] & (draws[row, bit] < bar)


def of_sizes(sizes: Indices, n_bits: int, rng: np.random.Generator) -> Mask:
    """Random masks with the given numbers of bits."""
    return pick(np.ones((len(sizes), n_bits), dtype=bool), sizes, rng)


def splice(masks: Mask, donors: Mask, where: Mask) -> Mask:
    """`masks` with the positions in `where` copied from `donors`, zeros included."""
    return masks ^ ((masks ^ donors) & where)


def cross(mothers: Mask, fathers: Mask, where: Mask) -> Mask:
    """Both children of each pair, which exchange the positions in `where`: first children, then second."""
    exchanged = (mothers ^ fathers) & where
    return np.concatenate([mothers ^ exchanged, fathers ^ exchanged])


def mutate(masks: Mask, rate: float, rng: np.random.Generator) -> Mask:
    return masks ^ (uniform(masks.shape, rng) < rate)


def tournaments(merits: np.ndarray, count: int, rng: np.random.Generator) -> list[int]:
    """The winners of `count` tournaments of two."""
    merit, size = merits.tolist(), len(merits)
    drawn = [int(draw * size) for draw in rng.random(2 * count).tolist()]
    return [b if merit[b] > merit[a] else a for a, b in zip(drawn[:count], drawn[count:], strict=True)]
