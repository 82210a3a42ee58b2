"""The function being maximised, and how much of a batch to hand it at a time."""

import time
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from swarmsift.search.batches import Batch, Flips, Mask, Tuned
from swarmsift.search.parameters import Parameters

_SECONDS_PER_CALL = 0.05
_BITS_PER_CALL = 1 << 23


class Objective(Protocol):
    """Masks in, one score each out. It may also offer `score_flips(parent, flips)` and `batch_size`.

    To have its parameters tuned, it offers `tunable`, which maps each name to a list of values, and
    `score_at(masks, params)`, which takes one dict of values for each mask.
    """

    def score(self, masks: Mask, /) -> ArrayLike: ...


class Interrupted(KeyboardInterrupt):
    """Ctrl-C in the middle of a batch, with the scores of the rows finished before it."""

    def __init__(self, scores: list[float]) -> None:
        self.scores = scores


class FunctionObjective:
    """An objective made of a function of one bit vector."""

    def __init__(self, function: Callable[[Mask], float]) -> None:
        self._function = function

    def score(self, masks: Mask) -> list[float]:
        values = []
        try:
            for mask in masks.copy():  # the function is free to change or keep its argument
                values.append(self._function(mask))
        except KeyboardInterrupt:
            raise Interrupted(_numbers(values)) from None
        return _numbers(values)


def _numbers(values: list[Any]) -> list[float]:
    try:
        return list(map(float, values))
    except (TypeError, ValueError) as error:
        raise ValueError(f"The function must return one number for each bit vector: {error}.") from None


def as_objective(function: Any) -> Objective:
    """An object with `score(masks)` as it is, or a function of one bit vector wrapped as one."""
    if hasattr(function, "score"):
        return function
    if not callable(function):
        raise ValueError(f"Expected a function of a bit vector or a SubsetScorer, not {function!r}.")
    return FunctionObjective(function)


class ChunkedObjective:
    """Calls an objective in chunks short enough for the clock, Ctrl-C and the checkpoint to keep up.

    An objective that states no `batch_size` starts with one subset a call, and gets more while it is quick.
    """

    def __init__(self, objective: Objective, n_bits: int) -> None:
        self._objective: Any = objective
        self.parameters = Parameters(getattr(objective, "tunable", None))
        self._score_flips = getattr(objective, "score_flips", None)
        self._most_masks = max(1, _BITS_PER_CALL // n_bits)
        self._paced = 1

    def chunk_size(self, batch: Batch) -> int:
        size = getattr(self._objective, "batch_size", None) or self._paced
        if size <= self._most_masks or (self._score_flips and isinstance(batch, Flips)):
            return size
        return self._most_masks

    def score(self, batch: Batch) -> list[float]:
        count, started = len(batch), time.perf_counter()
        if isinstance(batch, Tuned):
            answer = self._objective.score_at(batch.masks, list(map(self.parameters.at, batch.points)))
        elif not isinstance(batch, Flips):
            answer = self._objective.score(batch)
        elif self._score_flips:
            answer = self._score_flips(batch.parent, batch.bits)
        else:
            answer = self._objective.score(batch.dense())
        if time.perf_counter() - started > _SECONDS_PER_CALL:
            self._paced = max(1, count // 2)
        elif count == self._paced:
            self._paced *= 2
        scores = np.asarray(answer, float)
        if scores.shape != (count,):
            raise ValueError(f"The objective gave scores of shape {scores.shape} for {count} subsets.")
        return scores.tolist()
