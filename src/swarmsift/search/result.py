"""What a search hands back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmsift.search.batches import Mask, Scores

HISTORY = np.dtype([("evals", np.int64), ("score", float), ("size", np.int64), ("fitness", float)])


class PackedFront(Mapping[int, tuple[Mask, float]]):
    """Size -> (mask, score) of the best subset found at that size. Masks are held as packed bits."""

    def __init__(self, n_bits: int, packed: dict[int, tuple[bytes, float]]) -> None:
        self._n_bits, self._packed = n_bits, packed

    def __getitem__(self, size: int) -> tuple[Mask, float]:
        bits, score = self._packed[size]
        return np.unpackbits(np.frombuffer(bits, dtype=np.uint8), count=self._n_bits).view(bool), score

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(self._packed))

    def __len__(self) -> int:
        return len(self._packed)

    def __repr__(self) -> str:
        return f"<Front of {len(self)} sizes>"


@dataclass(frozen=True, eq=False)
class SearchResult:
    """The outcome of a search.

    Attributes:
        best: The chosen mask. Among equally fit subsets it is the smallest, then the earliest.
        score: Its score, without any size penalty; NaN if every subset failed.
        n_evals: Distinct subsets scored against `max_evals`.
        n_probes: Subsets scored apart from `max_evals`, such as those behind the relevant-features vector.
        n_failed: Subsets that scored NaN.
        stop_reason: Why the budget ended the search, or None if the strategy finished.
        history: A record array with one row for each new best subset: `evals` so far, its `score`, its
            `size` and its `fitness` (the score with the size penalty, which never falls).
        front: Size -> (mask, score) of the best subset found at each size.
        details: What the strategy noted, such as PSOCO's `rfv`.
        params: The model's parameters at which `best` has its `score`; empty unless the strategy tuned them.
        front_params: The same for each size of `front`.
    """

    best: Mask
    score: float
    n_evals: int
    n_probes: int
    n_failed: int
    stop_reason: str | None
    history: NDArray[np.void] = field(repr=False)
    front: Mapping[int, tuple[Mask, float]] = field(repr=False)
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    params: dict[str, Any] = field(default_factory=dict, repr=False)
    front_params: dict[int, dict[str, Any]] = field(default_factory=dict, repr=False)

    def curve(self, evals: ArrayLike) -> Scores:
        """The score of the best subset after each given number of evaluations; NaN before the first."""
        return best_so_far(self.history["evals"], self.history["score"], evals)


def best_so_far(counts: np.ndarray, scores: np.ndarray, evals: ArrayLike) -> Scores:
    """Each of `scores` became the best after so many evaluations."""
    return np.append(np.nan, scores)[counts.searchsorted(np.asarray(evals), "right")]
