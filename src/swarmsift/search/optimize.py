"""Any strategy on any function of a bit vector."""

import json
import math
import os
import warnings
from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmsift.search.batches import Mask
from swarmsift.search.budget import Budget, Progress
from swarmsift.search.checkpoint import Checkpoint, stored_version
from swarmsift.search.constraints import Constraints
from swarmsift.search.engine import Engine
from swarmsift.search.objective import Objective, as_objective
from swarmsift.search.result import SearchResult
from swarmsift.search.strategies import get_strategy


def optimize(
    function: Callable[[Mask], float] | Objective,
    n_bits: int,
    search: Any = "psoco1",
    max_evals: int | None = None,
    random_state: Any = None,
    *,
    min_features: int = 0,
    max_features: int | None = None,
    include: Iterable[int] | None = None,
    exclude: Iterable[int] | None = None,
    costs: ArrayLike | None = None,
    max_cost: float | None = None,
    size_penalty: float = 0.0,
    time_limit: float | None = None,
    patience: int | None = None,
    callback: Callable[[Progress], object] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    verbose: bool = False,
) -> SearchResult:
    """Maximise `function` over boolean vectors of length `n_bits`.

    `function` takes one vector and returns a number of any range; NaN ranks last. It must be deterministic,
    for no vector is scored twice. An object with `score(masks)`, such as a `SubsetScorer`, gets whole
    batches.

    `search` is a strategy or its name. Without `max_evals` it runs its published settings. The all-zero
    vector is a candidate unless `min_features` is set. `Constraints` and `Budget` explain the other
    arguments. Whatever the bounds, and apart from `max_evals`, PSOCO also scores the all-ones vector and its
    neighbours, and a strategy that asks for relevance scores each bit alone. A `checkpoint` adds four calls,
    which identify the function, and makes the default seed 0. They cannot see every change, so give a
    changed function a new file.

    >>> optimize(lambda bits: bits[:3].sum() - bits[3:].sum(), 8, "forward").best.nonzero()[0].tolist()
    [0, 1, 2]
    """
    objective, strategy = as_objective(function), get_strategy(search)
    constraints = Constraints(n_bits, min_features, max_features, include, exclude, costs, max_cost)
    budget = Budget(max_evals, time_limit, patience, callback, verbose)
    opened = None
    if checkpoint is not None:
        if random_state is None:
            random_state = 0  # resuming has to walk the same path
        opened = Checkpoint(
            checkpoint, _fingerprint(objective, constraints, strategy), stored_version(checkpoint)
        )
    rng = np.random.default_rng(random_state)
    result = Engine(
        objective, constraints, budget, size_penalty=size_penalty, checkpoint=opened, rng=rng
    ).run(strategy)
    if math.isnan(result.score):
        raise ValueError("The function gave NaN for every vector tried; it must return a number to maximise.")
    if result.n_failed:
        warnings.warn(f"The function gave NaN for {result.n_failed} vectors, which rank last.", stacklevel=2)
    return result


def _fingerprint(objective: Objective, constraints: Constraints, strategy: Any) -> str:
    """A function cannot be hashed, so it is known by its scores on a few fixed vectors."""
    rng = np.random.default_rng(0)
    masks = constraints.repair(rng.random((4, constraints.n_bits)) < [[0.2], [0.5], [0.5], [1]], rng)
    limits = constraints.limits
    facts = [
        np.asarray(objective.score(masks), dtype=float).tolist(),
        [constraints.include.tolist(), constraints.free.tolist(), limits.costs.tolist()],
        [limits.least, limits.most, limits.max_cost],
        type(strategy).__name__,
    ]
    return sha256(json.dumps(facts).encode()).hexdigest()
