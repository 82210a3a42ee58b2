"""Everything that one engine has scored, and the best of it."""

import math
from collections.abc import Iterable

import numpy as np

from swarmsift.search.batches import Batch, Mask
from swarmsift.search.result import HISTORY, Front

# Entries, of about 130 bytes each. Forward search on 10,000 columns would otherwise keep 50 million.
ROOMY = 1_000_000


class Archive:
    """Scores by key, the best subset of each size, and the succession of best subsets."""

    def __init__(self, n_bits: int, n_columns: int, size_penalty: float) -> None:
        self.scores: dict[int, float] = {}
        self.n_evals = 0
        self.n_failed = 0
        self.since_gain = 0  # candidates scored since the best fitness last rose
        self.best: Mask | None = None
        self.best_score = math.nan
        self._n_bits, self._n_columns, self.size_penalty = n_bits, n_columns, size_penalty
        self._front: dict[int, tuple[bytes, float]] = {}
        self._history: list[tuple[int, float, int, float]] = []

    def fitness(self, scores: Iterable[float], sizes: list[int]) -> Iterable[float]:
        """What the search maximises."""
        if not (weight := self.size_penalty):
            return scores
        rest, n_columns = 1 - weight, self._n_columns
        return [
            rest * score + weight * (1 - size / n_columns) for score, size in zip(scores, sizes, strict=True)
        ]

    def add(self, batch: Batch, scores: list[float], sizes: list[int]) -> list[int]:
        """Count newly scored subsets; a size of -1 marks one that may not be returned.

        Returns the rows that left a trace: those that entered the front, and those that failed.
        """
        front, notable, before = self._front, [], self.n_evals
        for row, score in enumerate(scores):
            size = sizes[row]
            self.since_gain += size >= 0
            if score != score:
                self.n_failed += 1
                notable.append(row)
                if self.best is None and size >= 0:
                    self.best = batch[row].copy()
            elif size >= 0 and (size not in front or score > front[size][1]):
                self.n_evals = before + row + 1
                self._improve(batch[row], score, size)
                notable.append(row)
        self.n_evals = before + len(scores)
        return notable

    def _improve(self, mask: Mask, score: float, size: int) -> None:
        self._front[size] = np.packbits(mask).tobytes(), score
        (fitness,) = self.fitness([score], [size])
        if self._history:
            _, _, best_size, best_fitness = self._history[-1]
            if (fitness, -size) <= (best_fitness, -best_size):
                return
        if not self._history or fitness > best_fitness:
            self.since_gain = 0
        self.best, self.best_score = mask.copy(), score
        self._history.append((self.n_evals, score, size, fitness))

    def forget_if_full(self, keys: list[int]) -> None:
        if len(self.scores) > ROOMY:
            for key in keys:
                self.scores.pop(key, None)

    def front(self) -> Front:
        return Front(self._n_bits, dict(self._front))

    def history(self) -> np.ndarray:
        return np.array(self._history, dtype=HISTORY)
