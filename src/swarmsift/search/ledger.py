"""Scoring with the books kept: no subset twice, every limit exact, every score journalled."""

import math
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import numpy as np

from swarmsift.search.archive import Archive
from swarmsift.search.batches import Batch, Mask, Scores
from swarmsift.search.budget import Budget
from swarmsift.search.checkpoint import Journal
from swarmsift.search.objective import ChunkedObjective, Interrupted

SKIP = -1  # in place of a key: a row that is not to be scored
_UNSCORED = -math.inf
_PROOFS = 5


class Ledger:
    """The half of the engine that knows nothing of constraints or strategies.

    Subsets arrive with their keys and sizes, and leave with their fitness: -inf if they failed or were not
    scored.
    """

    def __init__(self, caller: ChunkedObjective, archive: Archive, budget: Budget, journal: Journal) -> None:
        self._caller, self._archive, self._budget, self._journal = caller, archive, budget, journal
        self.probes: dict[int, float] = {}
        self.ends_at: float = math.inf  # the archive's count at which the current run has to stop

    @property
    def room(self) -> float:
        """The number of subsets that may still be scored, perhaps inf."""
        room, left = self.ends_at - self._archive.n_evals, self._budget.remaining
        return room if left is None or room < left else left

    @property
    def stopped(self) -> bool:
        return self._budget.stop_reason is not None or self._archive.n_evals >= self.ends_at

    def score(self, batch: Batch, keys: list[int], sizes: list[int], feasible: Mask | None = None) -> Scores:
        """Score the new subsets against the budget. Only `feasible` ones (None: all) can become the best."""
        known = self._archive.scores
        scores: list[Any] = []
        fresh: dict[int, int] = {}
        for key in keys:
            if (score := known.get(key)) is None:
                fresh[key] = len(scores)
            scores.append(score)
        if fresh:
            fresh.pop(SKIP, None)
            self._score_fresh(
                batch, fresh, sizes if feasible is None else np.where(feasible, sizes, -1).tolist()
            )
            scores = [known.get(key, _UNSCORED) for key in keys]
        return self._fitness(scores, sizes)

    def _score_fresh(self, batch: Batch, row_of_key: dict[int, int], sizes: list[int]) -> None:
        archive, known, before = self._archive, self._archive.scores, self._archive.n_evals
        fresh_keys, fresh_rows = [*row_of_key], [*row_of_key.values()]
        for chunk in self._chunks(batch, len(fresh_keys)):
            keys, part, part_sizes = fresh_keys[chunk], batch, sizes
            if len(keys) < len(sizes):
                rows = fresh_rows[chunk]
                part, part_sizes = batch.take(rows, 0), [sizes[row] for row in rows]
            scores = self._measure(part, keys)
            archive.add(part, scores, part_sizes)
            for row, score in enumerate(scores):
                known[keys[row]] = score
        self._report(before)

    def stream(self, masks: Mask, sizes: list[int]) -> Scores:
        """Score subsets that never recur, remembering only those that improve the front."""
        archive, journal = self._archive, self._journal
        all_scores, before = [_UNSCORED] * len(masks), archive.n_evals
        for chunk in self._chunks(masks, len(masks)):
            part, position = masks[chunk], archive.n_evals
            if journal.is_unproven:
                self._prove(
                    part, [None if x == _UNSCORED else x for x in journal.replay_stream(position, len(part))]
                )
            scores = journal.replay_stream(position, len(part))
            if len(scores) < len(part):
                scores += self._ask(part[len(scores) :])
            journal.write_stream(position, scores, archive.add(part, scores, sizes[chunk]))
            all_scores[chunk.start : chunk.start + len(scores)] = scores
        self._report(before)
        return self._fitness(all_scores, sizes)

    def probe(self, batch: Batch, keys: list[int]) -> Scores:
        """Plain scores, apart from the budget's count and from the competition."""
        probes, known = self.probes, self._archive.scores
        fresh = {key: row for row, key in enumerate(keys) if key not in probes and key not in known}
        fresh_keys, fresh_rows = list(fresh), list(fresh.values())
        for chunk in self._chunks(batch, len(fresh), counted=False):
            scores = self._measure(batch.take(fresh_rows[chunk], 0), fresh_keys[chunk])
            self._archive.n_failed += sum(map(math.isnan, scores))
            probes.update(zip(fresh_keys[chunk], scores, strict=False))
        return np.fmax([probes.get(key, known.get(key, math.nan)) for key in keys], -np.inf)

    def settle(self, mask: Mask, key: int, size: int) -> float:
        """The score of a subset that is being returned. Past `max_evals` it counts as a probe."""
        archive = self._archive
        if key not in archive.scores:
            if not (scores := self._measure(mask[None], [key])):
                raise KeyboardInterrupt  # with nothing scored there is nothing to keep
            archive.add(mask[None], scores, [size])
            archive.scores[key] = scores[0]
            if self._budget.remaining == 0:
                archive.n_evals -= 1
                self.probes[key] = scores[0]
            else:
                self._budget.n_evals += 1
        return archive.scores[key]

    def _chunks(self, batch: Batch, count: int, *, counted: bool = True) -> Iterator[slice]:
        """Slices of `count` new subsets, cut so that any limit on their number falls at the end of one."""
        archive, budget, start = self._archive, self._budget, 0
        patience = budget.patience if counted else None
        while start < count and not self.stopped:
            size = count - start
            if size > 1:
                size = int(min(size, self._caller.chunk_size(batch), self.room if counted else size))
            if patience:
                size = min(size, max(1, patience - archive.since_gain))
            before = archive.n_evals
            yield slice(start, start + size)
            start += size
            budget.spend(archive.n_evals - before, archive.best_score)
            if budget.patience and archive.since_gain >= budget.patience:
                budget.stop("patience")

    def _measure(self, batch: Batch, keys: list[int]) -> list[float]:
        """Scores from the checkpoint or from earlier probes where there are any, else from the objective."""
        if self._journal.is_unproven:
            self._prove(batch, [self._journal.scores.get(key) for key in keys])
        replayed, probes = self._journal.scores, self.probes
        if not (replayed or probes) or not (
            found := {key: store[key] for store in (replayed, probes) for key in store.keys() & keys}
        ):
            scores = self._ask(batch)
            self._journal.write(keys, scores)
            return scores
        if rows := [row for row, key in enumerate(keys) if key not in found]:
            missing = [keys[row] for row in rows]
            found.update(zip(missing, self._measure(batch.take(rows, 0), missing), strict=False))
        return [found[key] for key in takewhile(found.__contains__, keys)]

    def _prove(self, batch: Batch, stored: list[Any]) -> None:
        if rows := [row for row, score in enumerate(stored) if score is not None][:_PROOFS]:
            self._journal.prove([stored[row] for row in rows], self._ask(batch.take(rows, 0)))

    def _ask(self, batch: Batch) -> list[float]:
        """The objective's scores. After Ctrl-C they may cover only the first rows, so callers zip loosely."""
        try:
            return self._caller.score(batch)
        except Interrupted as interruption:
            self._budget.stop("interrupted")
            return interruption.scores

    def _fitness(self, scores: list[float], sizes: list[int]) -> Scores:
        archive = self._archive
        if archive.size_penalty:
            scores = archive.fitness(scores, sizes)
        # fmax turns NaN into -inf. Besides failures, a penalty of 1 gives NaN, as 0 * inf.
        return (
            np.fmax(scores, -math.inf) if archive.n_failed or archive.size_penalty == 1 else np.array(scores)
        )

    def _report(self, n_evals_before: int) -> None:
        archive = self._archive
        if self._budget.callback and archive.n_evals > n_evals_before and archive.best is not None:
            self._budget.report(archive.best, archive.best_score)
