"""Everything that one engine has scored, and the best of it."""

import math

import numpy as np

from swarmsift.search.batches import Batch, Mask, Tuned
from swarmsift.search.result import HISTORY, PackedFront

# Entries, of about 130 bytes each. Forward search on 10,000 columns would otherwise keep 50 million.
MAX_ENTRIES = 1_000_000


class Archive:
    """Scores by key, the best subset of each size, and the succession of best subsets."""

    def __init__(self, n_bits: int, n_columns: int, size_penalty: float) -> None:
        self.scores: dict[int, float] = {}
        self.n_evals = 0
        self.n_failed = 0
        self.since_gain = 0  # candidates scored since the best fitness last rose
        self.best: Mask | None = None
        self.best_score = math.nan
        # Where the model's parameters stood, for the best subset and by size for the front; None if untuned.
        self.best_point: np.ndarray | None = None
        self.front_points: dict[int, np.ndarray | None] = {}
        self._n_bits, self._n_columns, self.size_penalty = n_bits, n_columns, size_penalty
        self._front: dict[int, tuple[bytes, float]] = {}
        # The score to beat at each size. Any score beats NaN, and none the last entry, for the size -1.
        self._bars = [math.nan] * (n_columns + 1) + [math.inf]
        self._history: list[tuple[int, float, int, float]] = []

    def fitness(self, scores: list[float], sizes: list[int]) -> list[float]:
        """What the search maximises under a size penalty."""
        weight, rest, n_columns = self.size_penalty, 1 - self.size_penalty, self._n_columns
        return [rest * score + weight * (1 - sizes[row] / n_columns) for row, score in enumerate(scores)]

    def add(self, batch: Batch, scores: list[float], sizes: list[int]) -> list[int]:
        """Count newly scored subsets; a size of -1 marks one that may not be returned.

        Returns the rows that left a trace: those that entered the front, and those that failed.
        """
        bars, notable, after_gain = self._bars, [], 0
        for row, score in enumerate(scores):
            if score <= bars[size := sizes[row]]:
                continue
            notable.append(row)
            if score != score:
                self.n_failed += 1
                if self.best is None and size >= 0:
                    self.best = batch[row].copy()
            elif self._improve(batch, row, score, size, self.n_evals + row + 1):
                self.since_gain, after_gain = 0, row + 1
        self.n_evals += len(scores)
        self.since_gain += len(scores) - after_gain - sizes[after_gain : len(scores)].count(-1)
        return notable

    def _improve(self, batch: Batch, row: int, score: float, size: int, n_evals: int) -> bool:
        """Put a subset on the front. Returns whether it raises the best fitness."""
        mask = batch[row]
        self.front_points[size] = point = batch.points[row].copy() if isinstance(batch, Tuned) else None
        self._front[size], self._bars[size] = (np.packbits(mask).tobytes(), score), score
        fitness = self.fitness([score], [size])[0] if self.size_penalty else score
        if self._history:
            _, _, best_size, best_fitness = self._history[-1]
            if (fitness, -size) <= (best_fitness, -best_size):
                return False
        self.best, self.best_score, self.best_point = mask.copy(), score, point
        self._history.append((n_evals, score, size, fitness))
        return len(self._history) == 1 or fitness > best_fitness

    def forget_if_full(self, keys: list[int]) -> None:
        if len(self.scores) > MAX_ENTRIES:
            for key in keys:
                self.scores.pop(key, None)

    def front(self) -> PackedFront:
        return PackedFront(self._n_bits, dict(self._front))

    def history(self) -> np.ndarray:
        return np.array(self._history, dtype=HISTORY)
