"""Random changes to whole populations of masks."""

import math

import numpy as np

from swarmsift.search.batches import Indices, Mask

# From this many bits on, partitioning row by row is quicker than sorting all rows.
_WIDE = 200


def round_half_up(value: float) -> int:
    return math.floor(value + 0.5)


def uniform(shape: int | tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Draws on [0, 1) in single precision, which halves the time and memory of wide swarms."""
    return rng.random(shape, dtype=np.float32)


def pick(pools: Mask, counts: Indices | list[int], rng: np.random.Generator) -> Mask:
    """For each row, `counts` random bits of its pool, or all of a smaller pool. No count may exceed a row."""
    n_rows, n_bits = pools.shape
    keys = rng.random(pools.shape)
    np.maximum(keys, ~pools, out=keys)
    ranked = np.empty((n_rows, n_bits + 1))
    ranked[:, :-1], ranked[:, -1] = keys, 1.0
    if n_bits < _WIDE:
        ranked.sort()
    else:
        for row, count in zip(ranked, counts, strict=True):
            row.partition(count)
    return keys < ranked[np.arange(n_rows), counts][:, None]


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
