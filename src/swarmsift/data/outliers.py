"""Values so far out, such as a -9999 for a gap, that they would rule a mean or a variance."""

import numpy as np

# Only a column with a value beyond so many standard deviations is looked at, which spares sorting the rest.
_SUSPECT = 4
# The fences stand so many times the span of the middle 90% outside that span.
_REACH = 3


def fences(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the lowest and highest value to believe; infinite where it has none beyond them."""
    low, high = np.full(values.shape[1], -np.inf), np.full(values.shape[1], np.inf)
    sample = values[:: -(-len(values) // 50_000)]
    count, centred = np.full(values.shape[1], len(sample)), sample - sample.mean(axis=0)
    if np.isnan(centred[:1]).any():
        present = ~np.isnan(sample)
        count = np.maximum(present.sum(axis=0), 1)
        centred = np.where(present, sample - np.nansum(sample, axis=0) / count, 0)
    np.square(centred, out=centred)
    suspects = np.flatnonzero(centred.max(axis=0) * count > _SUSPECT**2 * centred.sum(axis=0))
    ordered, edge = np.sort(sample[:, suspects], axis=0), -(-count[suspects] // 20)
    bottom, top = (ordered[at, np.arange(len(suspects))] for at in (edge, count[suspects] - 1 - edge))
    reach = np.where(top > bottom, _REACH * (top - bottom), np.inf)
    low[suspects] = np.where(np.fmin.reduce(ordered) < bottom - reach, bottom - reach, -np.inf)
    high[suspects] = np.where(np.fmax.reduce(ordered) > top + reach, top + reach, np.inf)
    return low, high
