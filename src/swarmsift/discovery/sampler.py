"""A Gibbs sampler over the subsets of a linear model's features, with the coefficients integrated out."""

import numpy as np

from swarmsift.models.compiler.jit import lean_kernel, subroutine

# So many members a sweep may hand their place to another feature.
_SWAPS = 4
# A move with log odds below this is never made, which spares the logarithms.
_HOPELESS = -12.0


def sample_subsets(
    products: np.ndarray,
    log_prior: np.ndarray,
    start: np.ndarray,
    n_rows: float,
    ridge: float,
    n_sweeps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Sweeps by features: the members after each sweep.

    The prior of a subset of k features is k! times their `exp(log_prior)`. Coefficients are normal, with the
    noise's variance over `ridge`. `products` are the cross-products of the features, with `ridge` added on
    their diagonal, and of the outcomes, which come last.
    """
    subsets = np.empty((n_sweeps, len(log_prior)), bool)
    log_draws, draws = -rng.standard_exponential(subsets.shape), rng.random((n_sweeps, _SWAPS, 2))
    # Goodnight's sweep operator, kept for the rows of the members and the outcomes, and for the diagonal.
    state = products.copy(), products.diagonal().copy(), np.zeros(len(products), bool), np.empty(len(start))
    _sweep(products, log_prior, start, float(n_rows), float(ridge), log_draws, draws, state, subsets)
    return subsets


@lean_kernel
def _sweep(
    products: np.ndarray,
    log_prior: np.ndarray,
    start: np.ndarray,
    n_rows: float,
    ridge: float,
    log_draws: np.ndarray,
    draws: np.ndarray,
    state: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    subsets: np.ndarray,
) -> None:
    width, size = len(log_prior), len(products)
    n_outcomes = size - width
    swept, diagonal, is_member, odds = state
    count = 0
    for j in range(width):
        if start[j]:
            count += _toggle(products, swept, diagonal, is_member, width, j)
    power, half = n_rows * n_outcomes / 2, n_outcomes / 2

    for sweep in range(len(subsets)):
        residual, log_count = _residual(diagonal, width), np.log(count + 1)
        for j in range(width):
            pivot, gain = abs(diagonal[j]), 0.0
            for outcome in range(width, size):
                gain += np.square(swept[outcome, j]) / pivot
            if is_member[j]:
                fit = power * np.log1p(gain / residual) + half * np.log(ridge * pivot)
                change = -(fit + log_prior[j] + np.log(count))
            else:
                change = power * gain / (residual - gain) + log_prior[j] + log_count
                if change < log_draws[sweep, j] or 2 * count >= n_rows:  # an upper bound
                    continue
                fit = -power * np.log1p(-gain / residual) + half * np.log(ridge / pivot)
                change = fit + log_prior[j] + log_count
            if log_draws[sweep, j] < -np.log1p(np.exp(-change)):
                count += _toggle(products, swept, diagonal, is_member, width, j)
                residual, log_count = _residual(diagonal, width), np.log(count + 1)

        for swap in range(_SWAPS if count else 0):
            leaver, place = -1, int(draws[sweep, swap, 0] * count)
            while place >= 0:
                leaver += 1
                place -= is_member[leaver]
            own, lost = -diagonal[leaver], 0.0
            for outcome in range(width, size):
                lost += np.square(swept[outcome, leaver]) / own
            residual = _residual(diagonal, width)
            top = kept = log_prior[leaver] + half * np.log(own)
            for j in range(width):
                odds[j] = kept if j == leaver else -np.inf
                if not is_member[j]:
                    lean = swept[leaver, j] / own
                    pivot, gain = diagonal[j] + lean * swept[leaver, j], 0.0
                    for outcome in range(width, size):
                        gain += np.square(swept[outcome, j] + lean * swept[outcome, leaver]) / pivot
                    left = max(residual + lost - gain, 1e-300) / residual
                    if power * (1 / left - 1) > _HOPELESS:
                        odds[j] = log_prior[j] - power * np.log(left) - half * np.log(pivot)
                        top = max(top, odds[j])
            total = 0.0
            for j in range(width):
                if odds[j] > top + _HOPELESS:
                    total += np.exp(odds[j] - top)
                odds[j] = total
            heir = 0
            while odds[heir] <= total * draws[sweep, swap, 1]:
                heir += 1
            if heir != leaver:
                _toggle(products, swept, diagonal, is_member, width, leaver)
                _toggle(products, swept, diagonal, is_member, width, heir)
        for j in range(width):
            subsets[sweep, j] = is_member[j]


@subroutine
def _residual(diagonal: np.ndarray, width: int) -> float:
    total = 0.0
    for outcome in range(width, len(diagonal)):
        total += diagonal[outcome]
    return total


@subroutine
def _toggle(
    products: np.ndarray, swept: np.ndarray, diagonal: np.ndarray, is_member: np.ndarray, width: int, j: int
) -> int:
    """Add or drop feature j, and return the change in the number of members."""
    size, row, pivot = len(diagonal), swept[j], diagonal[j]
    if not is_member[j]:
        for k in range(size):
            row[k] = products[j, k]
        for member in range(width):
            if is_member[member]:
                factor, other = products[j, member], swept[member]
                for k in range(size):
                    row[k] -= factor * other[k]
        for member in range(width):
            if is_member[member]:
                row[member] = swept[member, j]
    for i in range(size):
        if i != j and (is_member[i] or i >= width):
            factor, other = row[i] / pivot, swept[i]
            for k in range(size):
                other[k] -= factor * row[k]
            other[j] = row[i] / abs(pivot)
    for k in range(size):
        diagonal[k] -= np.square(row[k]) / pivot
        row[k] /= abs(pivot)
    diagonal[j] = row[j] = -1 / pivot
    is_member[j] = not is_member[j]
    return 1 if is_member[j] else -1
