"""The best subset that a search found at each size."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np


class Subset(NamedTuple):
    """A mask over all input columns, and the search's own (optimistic) score for it."""

    support: np.ndarray
    score: float


class Front(Mapping[int, Subset]):
    """Number of columns -> `Subset`, in order of size. It widens the search's packed masks on demand."""

    def __init__(
        self,
        over_bits: Mapping[int, tuple[np.ndarray, float]],
        bit_of_input: np.ndarray,
        included: np.ndarray,
    ) -> None:
        self._over_bits, self._bit_of_input, self._included = over_bits, bit_of_input, included

    def __getitem__(self, size: int) -> Subset:
        bits, score = self._over_bits[size]
        return Subset(as_support(bits, self._bit_of_input), score)

    def __iter__(self) -> Iterator[int]:
        return iter(self._over_bits)

    def __len__(self) -> int:
        return len(self._over_bits)

    def allows(self, support: np.ndarray) -> bool:
        """Whether it has only candidates, and all that were included."""
        required = as_support(self._included, self._bit_of_input)
        return bool((self._bit_of_input[support] >= 0).all() and support[required].all())

    @property
    def scores(self) -> dict[int, float]:
        """Number of columns -> the search's score."""
        return {size: score for size, (_, score) in self._over_bits.items()}

    def __repr__(self) -> str:
        return "Front({" + ", ".join(f"{size}: {score:.4g}" for size, score in self.scores.items()) + "})"


def as_support(bits: np.ndarray, bit_of_input: np.ndarray) -> np.ndarray:
    """A mask over the input columns; `bit_of_input` is -1 for a column that was no candidate."""
    return np.append(bits, False)[bit_of_input]


def support_at(size: int, chosen: np.ndarray, front: Front, ranking: np.ndarray | None) -> np.ndarray | None:
    """The best subset known of this size: the choice, one of the front, or else the head of a ranking."""
    if size == chosen.sum():
        return chosen
    if size in front:
        return front[size].support
    if ranking is None or not 0 < size <= len(ranking):
        return None
    head = ranking <= np.partition(ranking, size - 1)[size - 1]
    return head if head.sum() == size and front.allows(head) else None


def check_size(size: int, sizes: Collection[int]) -> None:
    """Refuse a size that the search did not visit, and name the nearest that it did."""
    if size not in sizes:
        nearest = sorted(sorted(sizes, key=lambda other: abs(other - size))[:5])
        raise ValueError(
            f"No subset of {size} columns was found; the nearest sizes are {', '.join(map(str, nearest))}. "
            f"Take one of those, or search again with both size bounds at {size}."
        )
