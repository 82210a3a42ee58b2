"""The only route to a score: constraints, archive, budget and checkpoint, applied to every batch."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from swarmsift.search.archive import Archive
from swarmsift.search.batches import Batch, Flips, Mask, Probe, Proposal, Scores, Stream, Subsets, Tuned
from swarmsift.search.budget import Budget
from swarmsift.search.checkpoint import Checkpoint, Journal
from swarmsift.search.checks import check_number
from swarmsift.search.constraints import Constraints
from swarmsift.search.driver import Driver
from swarmsift.search.keys import SubsetKeys
from swarmsift.search.ledger import SKIP, Ledger
from swarmsift.search.objective import ChunkedObjective, Objective
from swarmsift.search.result import SearchResult
from swarmsift.search.space import Space
from swarmsift.search.strategies import get_strategy


class Engine:
    """Scores subsets for a strategy (`run`) or for a procedure of your own (`evaluate`).

    No subset is scored twice, but for those of an exhaustive search, which are not remembered.
    With a `size_penalty` w the engine maximises the fitness
    `(1 - w) * score + w * (1 - size / columns)`; results still report the plain score. Ctrl-C stops the
    budget instead of raising, so the best subset so far is kept.

    `relevance` gives one number per bit, higher for a more relevant one. It is called at most once, and only
    if a strategy asks.
    """

    def __init__(
        self,
        objective: Objective,
        constraints: Constraints,
        budget: Budget | None = None,
        *,
        size_penalty: float = 0.0,
        checkpoint: Checkpoint | None = None,
        relevance: Callable[[], np.ndarray] | None = None,
        rng: np.random.Generator,
    ) -> None:
        check_number("size_penalty", size_penalty, 0, 1)
        self.constraints, self.rng = constraints, rng
        self.budget = Budget() if budget is None else budget
        self.archive = Archive(constraints.n_bits, constraints.n_columns, size_penalty)
        caller = ChunkedObjective(objective, constraints.n_bits)
        self.ledger = Ledger(caller, self.archive, self.budget, Journal(checkpoint))
        self._parameters = caller.parameters
        self._relevance = (
            None if relevance is None else cache(lambda: _of_free_bits(relevance(), constraints))
        )
        self._identify = SubsetKeys(constraints.widths).identify
        self._last_probe: Mask | None = None
        self._details: dict[str, Any] = {}

    def run(self, strategy: Any, max_evals: int | None = None) -> SearchResult:
        """Run a strategy, or its name. `max_evals` limits this run without ending a shared budget."""
        strategy = get_strategy(strategy)
        self.ledger.ends_at = math.inf if max_evals is None else self.archive.n_evals + max_evals
        try:
            if len(self.constraints.free):
                driver = Driver(self.answer, self.archive, self.ledger, self.rng)
                driver.run(strategy, lambda: self._new_space(strategy.finite))
        except KeyboardInterrupt:
            self.budget.stop("interrupted")
        finally:
            self.ledger.ends_at = math.inf
            self.budget.close()
        return self.result()

    def _new_space(self, finite: bool) -> Space:
        max_evals = int(self.ledger.room) if self.ledger.room < math.inf else None
        limits, n_parameters = self.constraints.limits, len(self._parameters)
        return Space(limits, self.budget, max_evals, self._details, finite, self._relevance, n_parameters)

    def evaluate(self, masks: Mask | Flips) -> tuple[Any, Scores]:
        """The masks as repaired, and their fitness: -inf for failures and for rows past the budget.

        Flips come back as they are; those that break the constraints score -inf.
        """
        constraints = self.constraints
        batch = _checked(masks, constraints.n_bits)
        if isinstance(batch, Flips):
            keys, sizes = self._identify(batch)
            keys = _only(keys, constraints.feasible_flips(batch))
        else:
            batch = constraints.repair(batch, self.rng)
            keys, sizes = self._identify(batch)
        try:
            return batch, self.ledger.score(batch, keys, sizes)
        except KeyboardInterrupt:
            self.budget.stop("interrupted")
            return batch, self.ledger.score(batch, keys, sizes)  # now only looks up what was scored

    def answer(self, proposal: Proposal) -> tuple[Batch, Scores]:
        """Score what a strategy yielded. Its masks cover only the free bits."""
        if isinstance(proposal, Probe):
            return self._answer_probe(proposal)
        if isinstance(proposal, Tuned):
            return self._answer_tuned(proposal)
        constraints, limits = self.constraints, self.constraints.limits
        batch = _checked(proposal.batch if isinstance(proposal, Stream) else proposal, limits.n_bits)
        whole = constraints.expand_batch(batch)
        if isinstance(proposal, Stream) and not isinstance(whole, Flips) and not self.archive.scores:
            return batch, self.ledger.stream(whole, constraints.sizes(whole).tolist())
        batch, whole, keys, sizes = self._admit(batch, whole)
        return batch, self.ledger.score(whole, keys, sizes)

    def _admit(self, batch: Subsets, whole: Subsets) -> tuple[Subsets, Subsets, list[int], list[int]]:
        """The batch within the bounds, over the free bits and over all, with its keys and sizes."""
        constraints, limits = self.constraints, self.constraints.limits
        keys, sizes = self._identify(whole)
        most = constraints.max_features
        if sizes and (
            limits.has_costs
            or min(sizes) < constraints.min_features
            or (most < constraints.n_columns and max(sizes) > most)
        ):
            if isinstance(batch, Flips):
                keys = _only(keys, limits.feasible(batch))
            else:
                best = self.archive.best
                batch = limits.repair(batch, self.rng, None if best is None else constraints.restrict(best))
                keys, sizes = self._identify(whole := constraints.expand(batch))
        return batch, whole, keys, sizes

    def _answer_tuned(self, proposal: Tuned) -> tuple[Batch, Scores]:
        parameters, points = self._parameters, np.asarray(proposal.points, float)
        masks = _checked(np.asarray(proposal.masks), self.constraints.limits.n_bits)
        if points.shape != (len(masks), len(parameters)) or not ((points >= 0) & (points <= 1)).all():
            raise ValueError(f"Tuned needs {len(parameters)} coordinates from 0 to 1 for each mask.")
        if not parameters:
            return self.answer(masks)
        masks, whole, keys, sizes = self._admit(masks, self.constraints.expand_batch(masks))
        keys = list(map(parameters.key, keys, points, strict=True))
        return masks, self.ledger.score(Tuned(np.asarray(whole), points), keys, sizes)

    def _answer_probe(self, proposal: Probe) -> tuple[Batch, Scores]:
        constraints, limits, ledger = self.constraints, self.constraints.limits, self.ledger
        batch = _checked(proposal.batch, limits.n_bits)
        keys, sizes = self._identify(whole := constraints.expand_batch(batch))
        if proposal.counted:
            fitness = ledger.score(whole, keys, sizes, limits.feasible(batch))
            if proposal.unique:
                self.archive.forget_if_full(keys)
        else:
            fitness = ledger.probe(whole, keys)
        if self.archive.best is None and fitness.max(initial=-math.inf) > -math.inf:
            self._last_probe = whole[int(fitness.argmax())].copy()
        return batch, fitness

    def result(self, best: Mask | None = None) -> SearchResult:
        """The outcome so far. `best` names a feasible subset to report instead of the fittest one."""
        self.budget.close()
        archive, constraints, point = self.archive, self.constraints, None
        if best is not None:
            best = np.array(best, dtype=bool)
            if best.shape != (constraints.n_bits,) or not constraints.feasible(best):
                raise ValueError("best must be one mask that meets the constraints; repair it first.")
            score = self._settle(best)
        elif archive.best is None:  # stopped before any feasible subset, or there is only one
            start = constraints.include if self._last_probe is None else self._last_probe
            best = constraints.repair(start[None], self.rng)[0].copy()
            score = self._settle(best)
        else:
            best, score, point = archive.best.copy(), archive.best_score, archive.best_point
        return SearchResult(
            best=best,
            score=score,
            n_evals=archive.n_evals,
            n_probes=len(self.ledger.probes),
            n_failed=archive.n_failed,
            stop_reason=self.budget.stop_reason,
            history=archive.history(),
            front=archive.front(),
            details={name: self._as_whole(value) for name, value in self._details.items()},
            params=self._params_at(point),
            front_params={size: self._params_at(at) for size, at in sorted(archive.front_points.items())},
        )

    def _params_at(self, point: np.ndarray | None) -> dict[str, Any]:
        return {} if point is None else self._parameters.at(point)

    def _as_whole(self, detail: Any) -> Any:
        is_mask = isinstance(detail, np.ndarray) and detail.dtype == bool
        fits = is_mask and detail.shape[-1:] == self.constraints.free.shape
        return self.constraints.expand(detail.copy()) if fits else detail

    def _settle(self, mask: Mask) -> float:
        (key,), (size,) = self._identify(mask[None])
        return self.ledger.settle(mask, key, size)


def _of_free_bits(relevance: np.ndarray, constraints: Constraints) -> Scores:
    values = np.asarray(relevance, float)
    if values.shape != (constraints.n_bits,):
        raise ValueError(f"relevance must give {constraints.n_bits} numbers, not shape {values.shape}.")
    return np.fmax(values[constraints.free], -np.inf)


def _only(keys: list[int], wanted: Mask) -> list[int]:
    return [key if keep else SKIP for key, keep in zip(keys, wanted.tolist(), strict=True)]


def _checked(batch: Any, n_bits: int) -> Subsets:
    """The batch with the right types and shapes. One mask alone is a batch of one."""
    if not isinstance(batch, Flips):
        masks = np.asarray(batch, bool)
        if masks.ndim not in (1, 2) or masks.shape[-1] != n_bits:
            raise ValueError(f"A batch of masks must have shape (batch, {n_bits}), not {masks.shape}.")
        return masks[None] if masks.ndim == 1 else masks
    parent, bits = np.asarray(batch.parent, bool), np.asarray(batch.bits, np.intp)
    if parent.shape != (n_bits,) or bits.ndim != 2:
        raise ValueError(f"Flips need a parent of {n_bits} bits and one row of bit indices per subset.")
    if bits.shape[1] > 1:
        ordered = np.sort(bits, axis=1)
        if ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any():
            raise ValueError("A row of Flips names one bit twice; pad short rows with -1.")
    return batch if parent is batch.parent and bits is batch.bits else Flips(parent, bits)
